package store

import (
	"context"
	"os"
	"path/filepath"
	"runtime/debug"
)

// A run must not bring the server down for ever, nor fail because somebody killed the server.
// A crash leaves a report, and is most likely the fault of what was running. A kill leaves
// none, and is more often a person's doing than the kernel's answer to a run's memory.
const (
	blameForKill  = 1
	blameForCrash = 50
	mostBlame     = 150
)

const blamedFailure = "the server ended suddenly too often while this was running, and it may be the cause; " +
	"look for a crash or a lack of memory in the server's log before you run it again"

// RecordCrashes has the Go runtime write its report into the lock file too, should the
// process crash. That is how the next Open tells a crash from a kill.
func (s *Store) RecordCrashes() error {
	file, err := os.OpenFile(filepath.Join(s.dir, lockFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return debug.SetCrashOutput(file, debug.CrashOptions{})
}

// recoverWork queues interrupted runs again, and forgets the uploads and the sweeps' generated traces of
// requests that were never answered. It leaves alone the runs of remote workers, which may have gone on.
func (s *Store) recoverWork(ctx context.Context) error {
	lock, blame := filepath.Join(s.dir, lockFile), blameForKill
	if report, err := os.Stat(lock); err == nil && report.Size() > 0 {
		blame = blameForCrash
	}
	const interrupted = ` WHERE status = 'running' AND NOT offered`
	if _, err := s.db.ExecContext(ctx, `
		UPDATE runs SET status = 'failed', error = ?, finished_at = ?, blame = 0`+interrupted+` AND blame + ? >= ?;
		`+requeue+`, blame = blame + ?`+interrupted+`;
		DELETE FROM uploads WHERE NOT waits;
		DELETE FROM traces WHERE swept AND id NOT IN (SELECT trace_id FROM runs UNION ALL SELECT trace_id FROM deleted_runs)`, blamedFailure, now(), blame, mostBlame, blame); err != nil {
		return err
	}
	return os.Truncate(lock, 0)
}
