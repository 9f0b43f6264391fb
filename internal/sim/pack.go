package sim

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"reflect"
)

// packed is a problem and its result, with what cannot be reached through them
// until they are whole.
type packed struct {
	problem    *Problem
	result     *Result
	churn      Maybe[Churn]
	capacities []Vector // by class, as the policy enforced them
}

// parts lists all that is written and read. Nodes and classes follow from it.
func (k *packed) parts() []any {
	p, w, r := k.problem, k.problem.Workload, k.result
	return []any{
		&w.Resources, &w.Jobs, &w.Tasks, &w.Shapes, &w.Users, &w.Queues, &w.Reservations, &w.LabelSets, &w.demands,
		&w.jobNames.text, &w.jobNames.ends, &w.taskNames.text, &w.taskNames.ends,
		&w.jobTasks.starts, &w.jobTasks.items, &w.parents.starts, &w.parents.items, &w.children.starts, &w.children.items,
		&w.parentBytes, &w.order, &w.onLabels, &w.recordedStarts, &w.cpuUsed, &w.memoryUsed,
		&w.masters, &w.reserved, &w.masterTasks, &w.clusters,
		&p.Cluster, &p.Capacity, &p.Uniform, &p.demands, &p.machine, &k.churn, &k.capacities,
		&r.Placements, &r.Outcomes, &r.Refusals, &r.NodeChanges,
	}
}

// A postponed part is a long list. An empty one stands in its place, and it follows all the others.
type postponed struct{ Part, Length int }

// Pack encodes a problem and its result, but for the steps and the report.
func Pack(to io.Writer, p *Problem, result *Result) error {
	k := packed{problem: p, result: result}
	if p.Churn != nil {
		k.churn = Some(*p.Churn)
	}
	for _, class := range p.Classes {
		k.capacities = append(k.capacities, class.Capacity)
	}
	encoder := gob.NewEncoder(to)
	var later []postponed
	parts := k.parts()
	for i, part := range parts {
		if list := asLong(part); list != nil && list.length() > packedRows {
			later, part = append(later, postponed{i, list.length()}), reflect.New(reflect.TypeOf(part).Elem()).Interface()
		}
		if err := encoder.Encode(part); err != nil {
			return err
		}
	}
	for _, list := range later {
		if err := errors.Join(encoder.Encode(list), asLong(parts[list.Part]).write(encoder)); err != nil {
			return err
		}
	}
	return nil
}

var errPacking = errors.New("the packed run is damaged")

// Unpack decodes what Pack encoded. It does not see that an id or a time was changed, so check the bytes first.
func Unpack(from *bytes.Reader) (*Problem, *Result, error) {
	p := &Problem{Workload: &Workload{}}
	k := packed{problem: p, result: &Result{}}
	decoder := gob.NewDecoder(from)
	parts := k.parts()
	for _, part := range parts {
		if err := decoder.Decode(part); err != nil {
			return nil, nil, err
		}
	}
	for {
		var list postponed
		err := decoder.Decode(&list)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, nil, err
		}
		if list.Part < 0 || list.Part >= len(parts) || asLong(parts[list.Part]) == nil {
			return nil, nil, errPacking
		}
		if err := asLong(parts[list.Part]).read(decoder, list.Length, from.Len()); err != nil {
			return nil, nil, err
		}
	}
	if err := p.Cluster.Validate(); err != nil {
		return nil, nil, err
	}
	if k.churn.Known {
		p.Churn = &k.churn.Value
	}
	if p.listNodes(); len(k.capacities) != len(p.Classes) {
		return nil, nil, errPacking
	}
	for i := range p.Classes {
		p.Classes[i].Capacity = k.capacities[i]
	}
	return p, k.result, nil
}

// GobEncode writes JSON, which unlike gob puts a map in order.
func (c *Cluster) GobEncode() ([]byte, error) { return json.Marshal(c) }

// GobDecode reads what GobEncode wrote.
func (c *Cluster) GobDecode(text []byte) error { return json.Unmarshal(text, c) }
