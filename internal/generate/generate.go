// Package generate makes synthetic workloads from a seed, as native CSV.
package generate

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"makespanner/internal/cluster"
	"makespanner/internal/limits"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// Kinds lists every generator.
var Kinds = []*Kind{&graphsKind, &arrivalsKind}

// A Kind is a family of workloads.
type Kind struct {
	Name, Title, Summary string
	Parameters           []Parameter

	plan func(*values) *Plan
}

// A Parameter is a setting of a generator.
type Parameter struct {
	Name, Help, Default string
	Choices             []string // unless it is typed freely
}

// A ParameterError says which parameter is wrong.
type ParameterError struct{ Name, Reason string }

func (e *ParameterError) Error() string { return e.Name + ": " + e.Reason }

// A Plan is a workload that is ready to be written.
type Plan struct {
	// Cluster is the one that the workload was sized for.
	Cluster sim.Cluster

	header string
	// rows calls row for each task, with the same tasks for the same seed.
	rows func(seed uint64, row func(cells ...string) bool)
}

// Lookup finds a generator by name.
func Lookup(name string) (*Kind, error) {
	var names []string
	for _, kind := range Kinds {
		if strings.EqualFold(kind.Name, name) {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return nil, fmt.Errorf("there is no generator %q; choose from %s", name, strings.Join(names, ", "))
}

// Plan checks the parameters. Its errors are *ParameterError.
func (k *Kind) Plan(given map[string]string) (*Plan, error) {
	v := &values{texts: map[string]string{}}
	var names []string
	for _, parameter := range k.Parameters {
		text := cmp.Or(strings.TrimSpace(given[parameter.Name]), parameter.Default)
		if parameter.Choices != nil {
			if text = strings.ToLower(text); !slices.Contains(parameter.Choices, text) {
				v.fail(parameter.Name, "%q is not one of %s", text, strings.Join(parameter.Choices, ", "))
			}
		}
		v.texts[parameter.Name], names = text, append(names, parameter.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			v.fail(name, "%s has no such parameter; it takes %s", k.Name, strings.Join(names, ", "))
		}
	}
	plan := k.plan(v)
	if v.err != nil {
		return nil, v.err
	}
	return plan, nil
}

// Write streams the workload that the seed gives.
func (p *Plan) Write(ctx context.Context, w io.Writer, seed uint64) error {
	out := bufio.NewWriter(w)
	_, err := out.WriteString(p.header + "\n")
	p.rows(seed, func(cells ...string) bool {
		_, err = out.WriteString(strings.Join(cells, ",") + "\n")
		err = cmp.Or(err, ctx.Err())
		return err == nil
	})
	return cmp.Or(err, out.Flush())
}

// WriteWithCluster streams a zip of the workload and its cluster, which reads as
// one trace.
func (p *Plan) WriteWithCluster(ctx context.Context, w io.Writer, seed uint64) error {
	nodes, err := cluster.YAML(p.Cluster)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	file, err := archive.Create("cluster.yaml")
	if err == nil {
		_, err = file.Write(nodes)
	}
	if err == nil {
		file, err = archive.Create("trace.csv")
	}
	if err == nil {
		err = p.Write(ctx, file, seed)
	}
	return cmp.Or(err, archive.Close())
}

// stream returns one of a seed's independent sequences of draws.
func stream(seed, number uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, number)) }

// values reads parameters, and keeps the first fault.
type values struct {
	texts map[string]string
	err   error
}

func (v *values) fail(name, format string, args ...any) {
	if v.err == nil {
		v.err = &ParameterError{name, fmt.Sprintf(format, args...)}
	}
}

func (v *values) whole(name string, most int) int {
	n, err := strconv.Atoi(v.texts[name])
	if err != nil || n < 1 || n > most {
		v.fail(name, "%q is not a whole number from 1 to %s", v.texts[name], quantity.Count(int64(most)))
	}
	return n
}

func (v *values) tasks(name string) int {
	n, _ := strconv.Atoi(v.texts[name])
	v.checkTasks(name, n)
	return v.whole(name, limits.Tasks.Int())
}

func (v *values) checkTasks(name string, tasks int) {
	if tasks > limits.Tasks.Int() {
		v.fail(name, "%s", limits.Tasks.Refusal("that makes more than %s tasks"))
	}
}

func (v *values) number(name string, least, most float64) float64 {
	n, err := strconv.ParseFloat(v.texts[name], 64)
	if inRange := n >= least && n <= most; err != nil || !inRange {
		v.fail(name, "%q is not a number from %v to %v", v.texts[name], least, most)
	}
	return n
}
