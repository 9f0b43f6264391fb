package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// ErrDamaged says that a run is done, but that its result file is not as it was written.
var ErrDamaged = fmt.Errorf("%w file that can be read: it is damaged or missing", ErrNoResult)

var errAltered = errors.New("its content has changed")

const (
	// A page waits only briefly for the check of a file of this size, and then reads it on trust.
	largeResult   = 32 << 20
	largePatience = 20 * time.Millisecond
)

// resultChecks remembers what was found in result files, so that each is read through only once.
// SQLite alone would not do: it takes most changed bytes for other numbers.
type resultChecks struct {
	sync.Mutex
	byRun map[int64]*resultCheck
	// Large files take turns, or a comparison of many would wait behind their checks.
	large      atomic.Int32
	largeTurns sync.Mutex
}

type resultCheck struct {
	of    fileState
	ended chan struct{}
	err   error
}

// A fileState changes when a file, or what it should hold, does.
type fileState struct {
	bytes, modified int64
	checksum        sql.Null[uint32]
}

func damaged(id int64, cause error) error {
	if path, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = path.Err
	}
	return fmt.Errorf("run %d %w (%w); its page offers to run it again", id, ErrDamaged, cause)
}

// Damaged says whether the run's result file is known, or quickly found, to be damaged or missing.
func (s *Store) Damaged(ctx context.Context, run Run) bool {
	return errors.Is(s.checkFile(ctx, run, false), ErrDamaged)
}

// VerifyResult gives ErrDamaged unless the whole file is as it was written, however long that takes to tell.
func (s *Store) VerifyResult(ctx context.Context, run Run) error { return s.checkFile(ctx, run, true) }

func (s *Store) checkFile(ctx context.Context, run Run, patient bool) error {
	if run.Status != Done || run.SummaryOnly {
		return nil
	}
	info, err := os.Stat(s.ResultPath(run.ID))
	if err != nil {
		return damaged(run.ID, err)
	}
	check, begun := s.beginCheck(run.ID, fileState{info.Size(), info.ModTime().UnixNano(), run.checksum})
	var enough <-chan time.Time
	if !patient && info.Size() >= largeResult {
		if !check.hasEnded() && (!begun || s.checks.large.Load() > 1) {
			return nil
		}
		enough = time.After(largePatience)
	}
	select {
	case <-check.ended:
		return check.err
	case <-enough:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *resultCheck) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// beginCheck returns the check of the file in this state, and whether it is a new one. A failed one
// is not remembered unless the file was at fault, as when the process was only short of descriptors.
func (s *Store) beginCheck(id int64, state fileState) (check *resultCheck, begun bool) {
	s.checks.Lock()
	defer s.checks.Unlock()
	if check = s.checks.byRun[id]; check != nil && check.of == state {
		if !check.hasEnded() || check.err == nil || errors.Is(check.err, errAltered) || IsCorrupt(check.err) {
			return check, false
		}
	}
	if s.checks.byRun == nil {
		s.checks.byRun = map[int64]*resultCheck{}
	}
	check = &resultCheck{of: state, ended: make(chan struct{})}
	s.checks.byRun[id] = check
	large := state.bytes >= largeResult
	if large {
		s.checks.large.Add(1)
	}
	go func() {
		defer close(check.ended)
		if large {
			s.checks.largeTurns.Lock()
			defer s.checks.largeTurns.Unlock()
			defer s.checks.large.Add(-1)
		}
		if check.err = verifyResult(context.Background(), s.ResultPath(id), state.checksum); check.err != nil && !errors.Is(check.err, ErrNewer) {
			check.err = damaged(id, check.err)
		}
	}()
	return check, true
}

// verifyResult tests only the structure of a file that is older than checksums.
func verifyResult(ctx context.Context, path string, want sql.Null[uint32]) error {
	if want.Valid {
		if got, err := checksumOf(path); err != nil || got == want.V {
			return err
		}
	}
	result, err := OpenResult(ctx, path)
	if err != nil {
		return err
	}
	defer result.Close()
	if want.Valid {
		return errAltered
	}
	return quickCheck(ctx, result.db)
}

func newChecksum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

func checksumOf(path string) (uint32, error) {
	sum := newChecksum()
	err := feed(sum, path)
	return sum.Sum32(), err
}

func feed(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// keepResult applies a statement to a run whose result file, if it has one, is new. If that fails, the file is removed.
func (s *Store) keepResult(ctx context.Context, id int64, statement string, args ...any) error {
	sum, err := checksumOf(s.ResultPath(id))
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		checksum := sql.Null[uint32]{V: sum, Valid: err == nil}
		if err = s.keepRoom(ctx); err == nil {
			err = s.changeRun(ctx, id, statement+`, checksum = ?`, append(args, checksum)...)
		}
	}
	if err != nil {
		return errors.Join(err, removeIfPresent(s.ResultPath(id)))
	}
	return nil
}

// VerifyUpload tests that the file still has the hash that names it.
func (s *Store) VerifyUpload(u Upload) error { return verifyUpload(s.UploadPath(u), u.Hash) }

func verifyUpload(path, want string) error {
	digest := sha256.New()
	if err := feed(digest, path); err != nil || hex.EncodeToString(digest.Sum(nil)) == want {
		return err
	}
	return errAltered
}

// Redo gives up the result file of a run that is done, and queues the run. One that was imported goes
// back to its summary instead, against which it is checked when it is next opened.
func (s *Store) Redo(ctx context.Context, run Run) error {
	statement := requeue + `, summary = NULL`
	if run.Imported {
		statement = `UPDATE runs SET summary_only = 1`
	}
	_, err := s.db.ExecContext(ctx, statement+`, checksum = NULL WHERE id = ? AND status = 'done'`, run.ID)
	return about("run", run.ID, err)
}
