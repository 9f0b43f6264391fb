package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pressly/goose/v3"

	"makespanner/migrations"
)

const restoreAdvice = "move the folder aside and put a backup in its place, or choose another folder with --data"

// inspect refuses a folder that must not be opened, and changes no byte of it.
func (s *Store) inspect(ctx context.Context) error {
	var version int64
	if path := filepath.Join(s.dir, catalogFile); exists(path) {
		db := openUntouched(path)
		defer db.Close()
		var err error
		if version, err = checkCatalog(ctx, db); err != nil {
			return err
		}
	}
	// A new catalogue would take all the files for strays.
	for _, folder := range []string{uploadsFolder, resultsFolder} {
		if entries, _ := os.ReadDir(filepath.Join(s.dir, folder)); version == 0 && len(entries) > 0 {
			return fmt.Errorf("it has files in %s but no %s, or an empty one; %s", folder, catalogFile, restoreAdvice)
		}
	}
	return nil
}

// openUntouched reads a database that nobody is writing. Any other way of opening it
// makes, rebuilds or empties the files of its write-ahead log.
func openUntouched(path string) *sql.DB {
	switch {
	case !exists(path + "-wal"):
		return openSQLite(path, "mode=ro&immutable=1")
	case exists(path + "-shm"):
		return openSQLite(path, "mode=ro&readonly_shm=1")
	}
	return openSQLite(path, "mode=ro") // a log cannot be read without an index, so this makes one
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// checkCatalog returns the version of a sound catalogue that this program can read. That of an empty one is 0.
func checkCatalog(ctx context.Context, db *sql.DB) (version int64, err error) {
	provider, err := newMigrator(db)
	if err != nil {
		return 0, err
	}
	begun, err := scanValue[bool](db.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'goose_db_version'`))
	if err == nil && begun {
		version, err = scanValue[int64](db.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`))
	}
	if known := provider.ListSources(); version > known[len(known)-1].Version {
		return 0, fmt.Errorf("%s %w", catalogFile, ErrNewer)
	}
	if err == nil {
		err = quickCheck(ctx, db)
	}
	return version, aboutCatalog(err)
}

func aboutCatalog(err error) error {
	if IsCorrupt(err) {
		return fmt.Errorf("%s is damaged (%w); %s", catalogFile, err, restoreAdvice)
	}
	return err
}

// quickCheck reads every page of a database, and tests its structure.
func quickCheck(ctx context.Context, db *sql.DB) error {
	verdict, err := scanValue[string](db.QueryRowContext(ctx, `PRAGMA quick_check(1)`))
	if err == nil && verdict != "ok" {
		return fmt.Errorf("%w: %s", errUnsound, verdict[strings.LastIndexByte(verdict, '\n')+1:])
	}
	return err
}

func newMigrator(db *sql.DB) (*goose.Provider, error) {
	return goose.NewProvider(goose.DialectSQLite3, db, migrations.FS, goose.WithDisableGlobalRegistry(true))
}

func migrate(ctx context.Context, db *sql.DB) error {
	provider, err := newMigrator(db)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}
