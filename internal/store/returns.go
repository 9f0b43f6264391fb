package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/spec"
)

// ErrInvalid says that a result from elsewhere is not that of its run.
var ErrInvalid = errors.New("the result is not valid")

// A Return is how a run ended on a remote worker.
type Return struct {
	Run     int64
	Summary *analysis.Summary // nil if it failed,
	Failure string            // for this reason
	Took    time.Duration
	// Kept is set by Settle. It stays false for a run that is no longer on offer.
	Kept bool

	file     *draft
	checksum sql.Null[uint32]
}

// ReceiveResult writes a returned result file aside, and checks that it is whole and
// has the spec and the summary that it should. Settle must follow, if it succeeds.
func (s *Store) ReceiveResult(ctx context.Context, r *Return, sp spec.Spec, content io.Reader) error {
	file, err := newDraft(filepath.Join(s.dir, resultsFolder))
	if err != nil {
		return err
	}
	sum := newChecksum()
	if _, err = io.Copy(io.MultiWriter(file, sum), content); err == nil {
		if err = checkResult(ctx, file.Name(), sp, r.Summary); err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	if err == nil {
		err = errors.Join(file.Sync(), file.Close(), s.keepRoom(ctx))
	}
	if err != nil {
		file.discard()
		return err
	}
	r.file, r.checksum = &file, sql.Null[uint32]{V: sum.Sum32(), Valid: true}
	return nil
}

func checkResult(ctx context.Context, path string, sp spec.Spec, summary *analysis.Summary) error {
	result, err := OpenResult(ctx, path)
	if err != nil {
		return err
	}
	defer result.Close()
	switch {
	case result.Spec.Hash() != sp.Hash():
		return errors.New("its file is of another spec")
	case !result.Summary.Equal(summary):
		return errors.New("its file has another summary")
	}
	if err := quickCheck(ctx, result.db); err != nil {
		return fmt.Errorf("its file is damaged: %w", err)
	}
	return nil
}

// Settle records the returns in one transaction. Only a run that is on offer takes
// one, so a second return of a run changes nothing.
func (s *Store) Settle(ctx context.Context, returns []*Return) (err error) {
	defer func() {
		for _, r := range returns {
			if r.Kept = r.Kept && err == nil; r.file != nil {
				r.file.discard()
			}
		}
	}()
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to undo after Commit
	for _, r := range returns {
		if err := s.settle(ctx, tx, r); err != nil {
			return about("run", r.Run, err)
		}
	}
	if err := syncFolder(filepath.Join(s.dir, resultsFolder)); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *Store) settle(ctx context.Context, tx *sql.Tx, r *Return) error {
	status, summary := Failed, any(nil)
	if r.Summary != nil {
		status, summary = Done, asJSON{r.Summary}
	}
	result, err := tx.ExecContext(ctx, `
		UPDATE runs SET status = ?, summary = ?, checksum = ?, error = ?, started_at = ?, finished_at = ?, offered = 0 WHERE id = ? AND `+onOffer,
		status, summary, r.checksum, r.Failure, now().Add(-r.Took), now(), r.Run)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if r.Kept = changed > 0; r.Kept && r.file != nil {
		return os.Rename(r.file.Name(), s.ResultPath(r.Run))
	}
	return err
}
