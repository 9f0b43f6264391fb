// Package store holds all SQL. A data folder has a catalogue of traces and
// runs, the uploaded files by content hash, and a result file for each run.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/gofrs/flock"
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
	checks   resultChecks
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
	for _, step := range []func(context.Context) error{s.inspect, s.migrate, s.recoverWork, s.removeStrays} {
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

func (s *Store) migrate(ctx context.Context) error { return migrate(ctx, s.db) }

const hashPattern = `[0-9a-f]{64}`

// IsHash says whether text is a SHA-256 as uploads are named by it, and so safe as a file's name.
var IsHash = regexp.MustCompile(`^` + hashPattern + `$`).MatchString

// ownFile matches the names that the store gives to files.
var ownFile = regexp.MustCompile(`^(` + hashPattern + `|[0-9]+\.db|` + regexp.QuoteMeta(draftPrefix) + `.*)$`)

// removeStrays removes what a crash left: drafts, and files without a row.
func (s *Store) removeStrays(ctx context.Context) error {
	files, err := namedFiles(ctx, s.db)
	if err != nil {
		return err
	}
	return removeAllBut(s.dir, files)
}

// A namedFile is a file that a catalogue names, even for something that is deleted.
type namedFile struct {
	folder, name string
	checksum     sql.Null[uint32] // of a result
}

func (f namedFile) in(dir string) string { return filepath.Join(dir, f.folder, f.name) }

func namedFiles(ctx context.Context, db *sql.DB) ([]namedFile, error) {
	return all(ctx, db, func(row scanner) (f namedFile, err error) {
		err = row.Scan(&f.folder, &f.name, &f.checksum)
		return f, err
	}, `SELECT ?1, hash, NULL FROM uploads
		UNION SELECT ?1, hash, NULL FROM traces WHERE NOT `+isMissing+`
		UNION SELECT ?1, hash, NULL FROM deleted_traces AS traces WHERE NOT `+isMissing+`
		UNION ALL SELECT ?2, id || '.db', checksum FROM runs WHERE status = 'done' AND NOT summary_only
		UNION ALL SELECT ?2, id || '.db', checksum FROM deleted_runs WHERE status = 'done' AND NOT summary_only`, uploadsFolder, resultsFolder)
}

// removeAllBut removes the store's other files from a data folder, and makes its folders if need be.
func removeAllBut(dir string, files []namedFile) error {
	wanted := map[string]bool{}
	for _, file := range files {
		wanted[file.in(dir)] = true
	}
	for _, folder := range []string{uploadsFolder, resultsFolder} {
		folder = filepath.Join(dir, folder)
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); !wanted[path] && ownFile.MatchString(entry.Name()) {
				if err := os.Remove(path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
