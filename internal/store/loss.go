package store

import (
	"context"
	"database/sql"
	"fmt"
	"os"
)

// A Kind is a kind of thing that users can delete.
type Kind string

// The kinds.
const (
	KindTrace         Kind = "trace"
	KindRun           Kind = "run"
	KindExperiment    Kind = "experiment"
	KindCluster       Kind = "cluster"
	KindConfiguration Kind = "configuration"
	KindFormula       Kind = "formula"
	KindMapping       Kind = "mapping"
)

// Kinds lists every kind, each after those that it refers to.
var Kinds = []Kind{KindTrace, KindRun, KindExperiment, KindCluster, KindConfiguration, KindFormula, KindMapping}

func (k Kind) table() string        { return string(k) + "s" }
func (k Kind) deletedTable() string { return "deleted_" + k.table() }

// A Loss says what goes when something is deleted.
type Loss struct {
	Kind Kind `json:"kind"`
	// Name is that of the thing or, for runs, of their trace, if they have the same.
	Name    string `json:"name"`
	Traces  int    `json:"traces"`
	Runs    int    `json:"runs"`
	Pending int    `json:"pending"` // runs that are queued or running
	Bytes   int64  `json:"bytes"`   // of result files and uploads
	// Experiments are those that stay, but lose points.
	Experiments []LostPoints `json:"experiments"`
}

// LostPoints counts the points that an experiment loses with their runs.
type LostPoints struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Points int    `json:"points"`
}

// A selection holds the ids of rows.
type selection map[Kind][]int64

// inList ends a condition that something is among the ids in the first argument.
const inList = ` IN (SELECT value FROM json_each(?1))`

// LossOf says what Delete would take. It returns ErrNotFound if none of the ids exists.
func (s *Store) LossOf(ctx context.Context, kind Kind, ids ...int64) (Loss, error) {
	going, err := selectGoing(ctx, s.db, kind, ids)
	if err != nil {
		return Loss{}, err
	}
	return s.weigh(ctx, s.db, kind, going)
}

// selectGoing returns those of the things that exist, and all that goes with them.
func selectGoing(ctx context.Context, db querier, kind Kind, ids []int64) (going selection, err error) {
	going = selection{}
	add := func(kind Kind, query string, arg any) {
		if err == nil {
			var found []int64
			found, err = all(ctx, db, scanValue[int64], query, arg)
			going[kind] = append(going[kind], found...)
		}
	}
	add(kind, `SELECT id FROM `+kind.table()+` WHERE id`+inList, asJSON{ids})
	if err == nil && len(going[kind]) == 0 {
		if len(ids) == 1 {
			return nil, about(string(kind), ids[0], sql.ErrNoRows)
		}
		return nil, fmt.Errorf("what was chosen %w", ErrNotFound)
	}
	for _, id := range going[kind] {
		switch kind {
		case KindTrace:
			add(KindRun, `SELECT id FROM runs WHERE trace_id = ?`, id)
		case KindExperiment:
			add(KindRun, `SELECT id FROM runs WHERE `+doomedRuns, id)
			add(KindTrace, `SELECT trace_id FROM runs WHERE trace_id IN (SELECT id FROM traces WHERE swept) GROUP BY trace_id HAVING min(`+doomedRuns+`)`, id)
		}
	}
	return going, err
}

func (s *Store) weigh(ctx context.Context, db querier, kind Kind, going selection) (loss Loss, err error) {
	loss = Loss{Kind: kind, Traces: len(going[KindTrace]), Runs: len(going[KindRun])}
	runs := asJSON{going[KindRun]}
	named := `SELECT name FROM ` + kind.table() + ` WHERE id` + inList
	if kind == KindRun {
		named = `SELECT name FROM traces WHERE id IN (SELECT trace_id FROM runs WHERE id` + inList + `)`
	}
	var withFiles []int64
	err = db.QueryRowContext(ctx, `SELECT
			(SELECT iif(count(*) = 1, name, '') FROM (`+named+`)),
			(SELECT coalesce(sum(bytes), 0) FROM (SELECT bytes FROM traces WHERE NOT `+isMissing+`
				GROUP BY hash HAVING min(id IN (SELECT value FROM json_each(?2))))),
			count(*) FILTER (WHERE status IN ('queued', 'running')),
			json_group_array(id) FILTER (WHERE status = 'done' AND NOT summary_only)
		FROM runs WHERE id IN (SELECT value FROM json_each(?3))`,
		asJSON{going[kind]}, asJSON{going[KindTrace]}, runs).Scan(&loss.Name, &loss.Bytes, &loss.Pending, asJSON{&withFiles})
	if err != nil {
		return loss, err
	}
	for _, run := range withFiles {
		if file, err := os.Stat(s.ResultPath(run)); err == nil {
			loss.Bytes += file.Size()
		}
	}
	loss.Experiments, err = all(ctx, db, func(row scanner) (p LostPoints, err error) {
		err = row.Scan(&p.ID, &p.Name, &p.Points)
		return p, err
	}, `SELECT id, name, count(*) FROM points JOIN experiments ON id = experiment_id
		WHERE ?2 AND run_id`+inList+` GROUP BY id ORDER BY id`, runs, kind != KindExperiment)
	return loss, err
}
