package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

// Replay returns the run as it happened, from the file alone.
func (r *Result) Replay(ctx context.Context) (*analysis.Replay, error) {
	if r.Spec.EachJob {
		return nil, ErrEachJob
	}
	problem, result, err := r.unpack(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("the run %w that can be replayed; run it again (%w)", ErrNoResult, err)
	}
	return &analysis.Replay{Problem: problem, Result: result, Rules: r.Spec.Rules(), Until: r.To}, nil
}

// ErrEachJob is the refusal to replay a run that is many.
var ErrEachJob = fmt.Errorf("a run of each job alone %w to look inside; run one of its jobs", ErrNoResult)

func (r *Result) unpack(ctx context.Context) (*sim.Problem, *sim.Result, error) {
	parts, err := all(ctx, r.db, scanValue[[]byte], `SELECT part FROM replay ORDER BY id`)
	if err != nil {
		return nil, nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, nil, err
	}
	defer decoder.Close()
	packed, err := decoder.DecodeAll(slices.Concat(parts...), nil) // which verifies the checksum
	if err != nil {
		return nil, nil, err
	}
	return sim.Unpack(bytes.NewReader(packed))
}

func writeReplay(to partSink, run *analysis.Run) error {
	encoder, err := zstd.NewWriter(replayRows(to),
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<17))
	if err != nil {
		return err
	}
	return errors.Join(sim.Pack(encoder, run.Problem, run.Result), encoder.Close())
}

// replayRows makes a row of each write. Reading a million tasks back from their own rows
// would take many seconds, so the file also holds the run in one packed piece.
type replayRows partSink

func (add replayRows) Write(part []byte) (int, error) { return len(part), add("replay", part) }

func (w *writer) writeNodeChanges(changes []sim.NodeChange) {
	rows := w.Tree("node_changes", "node_id", "at_us", "state")
	for _, change := range changes {
		rows.Add(rowID(change.Node), int64(change.At), change.State.String())
	}
}
