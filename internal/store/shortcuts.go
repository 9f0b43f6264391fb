package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"

	"makespanner/internal/analysis"
	"makespanner/internal/explain"
	"makespanner/internal/policy/yarn"
)

// Shortcuts let the pages of a large run read a small part of its file. They say nothing that the other
// tables do not, so a file may lack them. Each has a head, which says in which rows its parts are, and
// the last row says where the heads are.
const (
	staysHead = iota
	jobsHead
	overviewHead
)

// shortcutSizes is a variable so that tests reach every path with small runs.
var shortcutSizes = struct {
	large      int // the placements, or jobs, from which a run has shortcuts
	aside      int // the placements from which several goroutines make a file
	huge       int // the placements that take too long to go through for one chart
	longest    int // placements that are copied for the Gantt chart
	tile       int // stays in a part
	instants   int // at which sums are kept: so many by time, and as many by starts
	jobsInPart int // a multiple of 64
	leaders    int // jobs that are listed for each order
	sortedJobs int // the most that SQLite sorts at once for a page
}{large: 100_000, aside: 100_000, huge: 1_000_000, longest: 30_000, tile: 256, instants: 2000, jobsInPart: 1 << 16, leaders: 2000, sortedJobs: 20_000}

// mostStoredLinks keeps an overview quick to read.
const mostStoredLinks = 100_000

type shortcutWriter struct {
	jobs     []analysis.JobResult
	placedIn []string

	to    partSink
	count int64
	err   error // the first
}

func (s *shortcutWriter) write(to partSink, run *analysis.Run) error {
	s.to = to
	var heads [overviewHead + 1]int64
	placements := len(run.Result.Placements)
	if len(s.jobs) >= shortcutSizes.large {
		heads[jobsHead] = s.encode(s.indexJobs(run.Problem, s.jobs, s.placedIn))
	}
	s.jobs = nil // what follows needs their memory
	if placements >= shortcutSizes.large {
		heads[staysHead] = s.encode(s.indexStays(run.Problem, run.Result))
	}
	if placements >= shortcutSizes.huge && s.err == nil {
		log, _ := run.Result.Report.(*yarn.Log)
		if overview := explain.NewWaits(run.Problem, run.Result, log).Overview(); len(overview.Chain.Links) <= mostStoredLinks {
			heads[overviewHead] = s.encode(overview)
		}
	}
	if s.count > 0 {
		s.encode(heads[:])
	}
	return s.err
}

// add returns the part's row. The caller may use the bytes again.
func (s *shortcutWriter) add(part []byte) int64 {
	if s.err == nil {
		s.err = s.to("shortcuts", part)
	}
	s.count++
	return s.count
}

// encode adds a checksum, since readers trust the sizes and places in what they decode.
func (s *shortcutWriter) encode(value any) int64 {
	var part bytes.Buffer
	if s.err == nil {
		s.err = gob.NewEncoder(&part).Encode(value)
	}
	return s.add(binary.BigEndian.AppendUint32(part.Bytes(), crc32.ChecksumIEEE(part.Bytes())))
}

// readHead returns nil if the file has no such shortcut.
func readHead[T any](ctx context.Context, r *Result, which int) (*T, error) {
	var last int64
	err := r.db.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'shortcuts'`).Scan(&last)
	if err == nil && last > 0 {
		err = r.db.QueryRowContext(ctx, `SELECT coalesce(max(id), 0) FROM shortcuts`).Scan(&last)
	}
	if err != nil || last == 0 {
		return nil, err
	}
	var heads []int64
	if err := r.decodePart(ctx, last, &heads); err != nil || which >= len(heads) || heads[which] == 0 {
		return nil, err
	}
	head := new(T)
	if err := r.decodePart(ctx, heads[which], head); err != nil {
		return nil, err
	}
	return head, nil
}

func (r *Result) decodePart(ctx context.Context, id int64, into any) error {
	return r.readPart(ctx, id, func(part []byte) error {
		rest := bytes.NewBuffer(part)
		if err := gob.NewDecoder(rest).Decode(into); err != nil || rest.Len() == 0 { // older files have no checksum
			return err
		}
		if rest.Len() != crc32.Size || binary.BigEndian.Uint32(rest.Bytes()) != crc32.ChecksumIEEE(part[:len(part)-crc32.Size]) {
			return errDamagedPart
		}
		return nil
	})
}

// readPart lends the bytes to use.
func (r *Result) readPart(ctx context.Context, id int64, use func([]byte) error) error {
	used, err := all(ctx, r.db, func(row scanner) (none struct{}, err error) {
		var part sql.RawBytes
		if err := row.Scan(&part); err != nil {
			return none, err
		}
		return none, use(part)
	}, `SELECT part FROM shortcuts WHERE id = ?`, id)
	if err == nil && len(used) == 0 {
		err = sql.ErrNoRows
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the run %w (%w)", ErrDamaged, err)
	}
	return err
}

var errDamagedPart = errors.New("a shortcut is damaged")

// Overview returns why the run waited and what set its makespan, or nil if that must be worked out from its replay.
func (r *Result) Overview(ctx context.Context) (*explain.Overview, error) {
	return readHead[explain.Overview](ctx, r, overviewHead)
}
