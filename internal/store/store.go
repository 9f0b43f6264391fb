// Package store holds all SQL. A data folder has a catalogue of traces and
// runs, the uploaded files by content hash, and a result file for each run.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"makespanner/migrations"
)

// The parts of a data folder.
const (
	catalogFile   = "catalog.db"
	lockFile      = "server.lock"
	uploadsFolder = "uploads"
	resultsFolder = "results"
)

// Errors that callers tell apart. The errors that wrap them are fit to show.
var (
	ErrNotFound = errors.New("does not exist; it may have been deleted")
	ErrNoResult = errors.New("has no result")
	ErrNewer    = errors.New("was written by a newer version of Makespanner; upgrade to open it")
)

// A Store is an open data folder. It is safe for concurrent use.
type Store struct {
	dir  string
	db   *sql.DB
	lock *flock.Flock
	// uploads keeps a trace's file and row together, when the same content is
	// deleted and uploaded at once.
	uploads  sync.Mutex
	clusters runClusters
	decoded  decodedResults
}

// Open opens the data folder, or creates it. Runs that were interrupted are
// queued again, and files that were left half-written are removed.
func Open(ctx context.Context, dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	s := &Store{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another server is using %s; stop it, or choose another folder with --data", dir)
	}
	s.db = openSQLite(filepath.Join(dir, catalogFile),
		"_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_busy_timeout=30000&_txlock=immediate&_stmt_cache_size=64")
	for _, step := range []func(context.Context) error{s.checkOwnership, s.migrate, s.requeueInterrupted, s.removeStrays} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("open %s: %w", dir, err), s.Close())
		}
	}
	return s, nil
}

// IsDataFolder says whether Open would find a catalogue, and not begin one.
func IsDataFolder(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, catalogFile))
	return err == nil
}

// Dir returns the absolute path of the data folder.
func (s *Store) Dir() string { return s.dir }

// Close releases the data folder.
func (s *Store) Close() error { return errors.Join(s.db.Close(), s.lock.Unlock()) }

// checkOwnership refuses to begin a new catalogue beside existing files, all of
// which it would take for strays.
func (s *Store) checkOwnership(context.Context) error {
	if _, err := os.Stat(filepath.Join(s.dir, catalogFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, folder := range []string{uploadsFolder, resultsFolder} {
		if entries, _ := os.ReadDir(filepath.Join(s.dir, folder)); len(entries) > 0 {
			return fmt.Errorf("it has files in %s but no %s; put that back, or choose another folder with --data", folder, catalogFile)
		}
	}
	return nil
}

func (s *Store) migrate(ctx context.Context) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, migrations.FS, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read %s: %w", catalogFile, err)
	}
	if current > latest {
		return fmt.Errorf("%s %w", catalogFile, ErrNewer)
	}
	_, err = provider.Up(ctx)
	return err
}

// ownFile matches the names that the store gives to files.
var ownFile = regexp.MustCompile(`^([0-9a-f]{64}|[0-9]+\.db|` + regexp.QuoteMeta(draftPrefix) + `.*)$`)

// removeStrays removes what a crash left: drafts, and files without a row.
func (s *Store) removeStrays(ctx context.Context) error {
	for folder, query := range map[string]string{
		uploadsFolder: usedHashes,
		resultsFolder: usedResults,
	} {
		folder = filepath.Join(s.dir, folder)
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		wanted := map[string]bool{}
		for name, err := range each(ctx, s.db, scanValue[string], query) {
			if err != nil {
				return err
			}
			wanted[name] = true
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if name := entry.Name(); !wanted[name] && ownFile.MatchString(name) {
				if err := os.Remove(filepath.Join(folder, name)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
