package runner

import (
	"context"
	"errors"
	"fmt"

	"makespanner/internal/memory"
	"makespanner/internal/quantity"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// ErrTooLarge is the refusal of work that the machine's memory cannot hold.
var ErrTooLarge = errors.New("too large for the machine's memory")

// budgetOf leaves a quarter of the memory to garbage, pages, small work and estimates that are too low.
func budgetOf(bytes int64) int64 { return bytes / 4 * 3 }

func inWords(bytes int64) string { return quantity.Memory(float64(bytes) / (1 << 20)) }

// admit waits until there is memory for the need, and takes it from the caches if they have it.
func (e *Executor) admit(ctx context.Context, need memory.Need, waiting func()) (leave func(), err error) {
	if leave, err = e.gate.Enter(ctx, need, waiting); err == nil {
		e.trimCaches()
	}
	return leave, err
}

func (e *Executor) trimCaches() {
	free := e.gate.Free()
	e.replays.trim(free - e.traces.trim(free))
}

// admitRun admits a run of the trace, or refuses one that would not fit even alone.
// It holds no trace while it waits.
func (e *Executor) admitRun(ctx context.Context, record store.Trace, s spec.Spec, recordSteps bool, m *Meter) (leave func(), err error) {
	parsed, err := e.admitted(ctx, record, m)
	if err != nil {
		return nil, err
	}
	need := memory.Need{Own: estimate(parsed, s, recordSteps), Shared: sizeOfTrace(parsed), Key: record.ID}
	if need.Total() > e.memory {
		return nil, fmt.Errorf("the run is %w: it needs about %s of %s; run fewer of the trace's jobs, or give it more with --memory",
			ErrTooLarge, inWords(need.Total()), inWords(e.memory))
	}
	defer m.waiting.Store(false)
	return e.admit(ctx, need, m.wait)
}
