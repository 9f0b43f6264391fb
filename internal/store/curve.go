package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"makespanner/internal/sim"
)

// A Curve is a series over time, as intervals end to end. Steps that take no
// time are no part of it.
type Curve struct {
	Points []Point
	// Exact says that every point is one step, so its Min, Mean and Max agree.
	Exact bool
}

// A Point holds the true least, time-weighted mean and greatest value of a
// series from Start to End.
type Point struct {
	Start, End     sim.Time
	Min, Mean, Max float64
}

// Usage returns how much of the named resource was in use within the window, in
// the resource's unit, as at most that many points. A resource that the run
// never used gives one point of 0.
func (r *Result) Usage(ctx context.Context, resource string, window Window, points int) (Curve, error) {
	return r.curve(ctx, r.stepSeries(r.resource(resource).series, float64(sim.Unit)), window, points)
}

func (r *Result) resource(name string) Resource {
	if i := slices.IndexFunc(r.Resources, func(res Resource) bool { return res.Name == name }); i >= 0 {
		return r.Resources[i]
	}
	return Resource{}
}

func quoteColumn(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Waiting is like Usage, for the number of instances ready but not running.
func (r *Result) Waiting(ctx context.Context, window Window, points int) (Curve, error) {
	return r.curve(ctx, r.stepSeries("waiting", 1), window, points)
}

// Running is like Usage, for the number of instances running.
func (r *Result) Running(ctx context.Context, window Window, points int) (Curve, error) {
	return r.curve(ctx, r.stepSeries("running", 1), window, points)
}

// CountSteps counts those that end in the window.
func (r *Result) CountSteps(ctx context.Context, window Window) (int, error) {
	before, err := r.countBefore(ctx, r.steps, "end_us", window.From)
	if err != nil {
		return 0, err
	}
	until, err := r.countBefore(ctx, r.steps, "end_us", window.To+1)
	return until - before, err
}

// A series is a value for each of some steps, which run end to end from the run's start.
type series struct {
	name string // in rollups; "" if the value is always 0
	rowRange
	// scan reads end_us and then columns.
	columns string
	scan    func(scanner) (end, value int64, err error)
	unit    float64
}

func (r *Result) stepSeries(column string, unit float64) series {
	return series{column, r.steps, quoteColumn(column), func(row scanner) (end, value int64, err error) {
		err = row.Scan(&end, &value)
		return end, value, err
	}, unit}
}

func (r *Result) curve(ctx context.Context, of series, window Window, points int) (Curve, error) {
	window = Window{max(window.From, r.From), min(window.To, r.To)}
	if window.From >= window.To {
		return Curve{Exact: true}, nil
	}
	if of.name == "" {
		return Curve{Points: []Point{{Start: window.From, End: window.To}}, Exact: true}, nil
	}
	t := &tracer{Result: r, series: of, window: window}
	if err := t.trace(ctx, max(points, 2)); err != nil {
		return Curve{}, fmt.Errorf("read the %s curve: %w", of.name, err)
	}
	curve := Curve{Points: make([]Point, len(t.spans)), Exact: t.width == 0}
	for i, s := range t.spans {
		curve.Points[i] = Point{s.start, s.end, float64(s.min) / of.unit, s.mean / of.unit, float64(s.max) / of.unit}
	}
	return curve, nil
}

// A tracer descends the roll-ups, and opens only the blocks that are longer than
// a point may be or that cross the window's edge. So its work depends on the
// number of points, not of steps, however unevenly those lie in time.
type tracer struct {
	*Result
	series series
	window Window
	width  sim.Time // the longest that a point of several steps may last
	spans  []span
}

// A block is a row of rollups or, at level 0, of steps.
type block struct {
	index int
	span
}

func (t *tracer) trace(ctx context.Context, points int) error {
	first, err := t.countBefore(ctx, t.series.rowRange, "end_us", t.window.From+1)
	if err != nil {
		return err
	}
	last, err := t.countBefore(ctx, t.series.rowRange, "end_us", t.window.To)
	if err != nil {
		return err
	}
	if last-first < points {
		return t.descend(ctx, 0, first, last+1, t.window.From)
	}
	// Any two neighbours last longer than width, which bounds their number.
	t.width = (t.window.To-t.window.From)/sim.Time(points/2) + 1
	return t.descend(ctx, topLevel(t.series.count), 0, fanOut, t.From)
}

// descend adds a level's blocks from first up to limit, which begin at start.
func (t *tracer) descend(ctx context.Context, level, first, limit int, start sim.Time) error {
	blocks, err := t.read(ctx, level, first, limit, start)
	for i := 0; i < len(blocks) && err == nil; i++ {
		switch b := blocks[i]; {
		case b.end <= t.window.From || b.start >= t.window.To:
		case level > 0 && t.tooCoarse(b.span):
			for i+1 < len(blocks) && blocks[i+1].end <= t.window.To && t.tooCoarse(blocks[i+1].span) {
				i++ // neighbours share a query
			}
			err = t.descend(ctx, level-1, b.index*fanOut, (blocks[i].index+1)*fanOut, b.start)
		default:
			t.add(b.span)
		}
	}
	return err
}

func (t *tracer) tooCoarse(s span) bool {
	return s.length() > t.width || s.start < t.window.From || s.end > t.window.To
}

func (t *tracer) add(s span) {
	s.start, s.end = max(s.start, t.window.From), min(s.end, t.window.To)
	if last := len(t.spans) - 1; last >= 0 && s.end-t.spans[last].start <= t.width {
		t.spans[last] = t.spans[last].join(s)
	} else if s.length() > 0 {
		t.spans = append(t.spans, s)
	}
}

func (t *tracer) read(ctx context.Context, level, first, limit int, start sim.Time) ([]block, error) {
	if level > 0 {
		return all(ctx, t.db, func(row scanner) (b block, err error) {
			err = row.Scan(&b.index, (*int64)(&b.start), (*int64)(&b.end), &b.min, &b.mean, &b.max)
			return b, err
		}, `SELECT block, start_us, end_us, min, mean, max FROM rollups
			WHERE series = ? AND level = ? AND block >= ? AND block < ? ORDER BY block`, t.series.name, level, first, limit)
	}
	rows := t.series.rowRange
	return all(ctx, t.db, func(row scanner) (block, error) {
		end, value, err := t.series.scan(row)
		step := block{span: stepSpan(start, sim.Time(end), value)}
		start = step.end
		return step, err
	}, `SELECT end_us, `+t.series.columns+` FROM `+rows.table+` WHERE id > ? AND id <= ? ORDER BY id`,
		rows.skip+first, rows.skip+min(limit, rows.count))
}
