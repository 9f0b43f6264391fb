package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"makespanner/internal/runner"
	"makespanner/internal/spec"
)

const (
	// remembered is how long a worker is listed after its last report.
	remembered = 15 * time.Minute
	// mostRoom bounds what one worker's report can make the server offer.
	mostRoom = 10_000
)

// A State says whether a worker takes runs.
type State string

// The states of a worker.
const (
	Working State = "working"
	Silent  State = "silent" // for longer than the lease
	Left    State = "left"
	Refused State = "refused"
)

// A Member is a worker as the server knows it.
type Member struct {
	ID, Name string
	Local    bool // the server's own machine
	State    State
	Refusal  string
	Slots    int
	Running  map[int64]runner.Progress
	// Fetched counts the bytes of the traces that it has been sent.
	Fetched       int64
	Joined, Heard time.Time
	History       History

	room int
	held []int64
}

// A roster holds the workers' reports, and which runs they may keep.
type roster struct {
	lease time.Duration

	mu      sync.Mutex
	members map[string]*Member
	wanted  map[int64]bool
}

// Members lists the workers that were heard lately, by name.
func (d *Dispatcher) Members() []Member {
	var members []Member
	d.roster.each(func(m *Member) { members = append(members, *m) })
	slices.SortFunc(members, func(a, b Member) int { return cmp.Or(cmp.Compare(a.Name, b.Name), a.Joined.Compare(b.Joined)) })
	return members
}

func (d *Dispatcher) answerReport(message *nats.Msg) {
	var heard report
	if json.Unmarshal(message.Data, &heard) != nil && heard.Protocol == protocol {
		return
	}
	reply, joined := d.roster.hear(heard)
	if joined {
		d.Log.Info("worker joined", "name", heard.Name, "slots", heard.Slots, "refusal", reply.Refusal)
	}
	if text, err := json.Marshal(reply); err == nil {
		_ = message.Respond(text) // it will ask again
	}
}

func refusalOf(heard report) string {
	switch {
	case heard.Engine != spec.Engine:
		return fmt.Sprintf("it has version %d of the engine and the server has %d, so their results could differ; install the same Makespanner on both", heard.Engine, spec.Engine)
	case heard.Protocol != protocol:
		return "it is of another release than the server; install the same Makespanner on both"
	}
	return ""
}

func (r *roster) hear(heard report) (reply answer, joined bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.members[heard.ID]
	if joined = m == nil; joined {
		m = &Member{ID: heard.ID, Name: runner.CleanName(heard.Name), Joined: time.Now()}
		r.members[heard.ID] = m
	}
	m.State, m.Refusal, m.Heard = Working, refusalOf(heard), time.Now()
	m.Slots, m.room, m.held, m.Running, m.Fetched = upTo(heard.Slots, mostRoom), upTo(heard.Room, mostRoom), heard.Held, heard.Running, upTo(heard.Fetched, mostBytes)
	m.History.Add(m.Heard, heard.Vitals)
	if m.Refusal != "" {
		m.retire(Refused)
	} else if heard.Leaving {
		m.retire(Left)
	}
	reply = answer{Refusal: m.Refusal, Lease: r.lease}
	for _, run := range heard.Held {
		if !r.wanted[run] {
			reply.Stop = append(reply.Stop, run)
		}
	}
	return reply, joined
}

func (m *Member) retire(state State) { m.State, m.room, m.held, m.Running = state, 0, nil, nil }

// each visits the members, in their state as of now.
func (r *roster) each(visit func(*Member)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.members, func(_ string, m *Member) bool { return time.Since(m.Heard) > max(remembered, r.lease) })
	for _, m := range r.members {
		if m.State == Working && time.Since(m.Heard) > r.lease {
			m.retire(Silent)
		}
		visit(m)
	}
}

// want lets workers keep the runs from now on or, with replace, these alone.
func (r *roster) want(runs []int64, replace bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if replace {
		clear(r.wanted)
	}
	for _, run := range runs {
		r.wanted[run] = true
	}
}

// holds says whether a living worker, other than one, has the run in hand. A dead
// one has been silent for over half a lease by the time that its run is redelivered.
func (r *roster) holds(run int64, except string) (held bool) {
	r.each(func(m *Member) {
		held = held || m.ID != except && time.Since(m.Heard) < r.lease/2 && slices.Contains(m.held, run)
	})
	return held
}

// credit counts a run as done by a worker.
func (r *roster) credit(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m := r.members[id]; m != nil {
		m.History.Done++
	}
}

func (r *roster) nameOf(id string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m := r.members[id]; m != nil {
		return m.Name
	}
	return "a worker"
}
