package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// A BackupReport says what a backup holds.
type BackupReport struct {
	Uploads, Results int
	Bytes            int64
	// Damaged lists the files that are missing or altered in the data folder itself, by their paths within it.
	Damaged []string
}

// Backup copies a data folder, which a server may be using, to one that is new or empty. The copy
// is the catalogue at one moment, with the files that it names. It appears whole or not at all.
func Backup(ctx context.Context, dir, destination string) (report BackupReport, err error) {
	if !IsDataFolder(dir) {
		return report, fmt.Errorf("%s is not a data folder, as it has no %s; name the server's with --data", dir, catalogFile)
	}
	if destination, err = filepath.Abs(destination); err != nil {
		return report, err
	}
	if entries, err := os.ReadDir(destination); len(entries) > 0 || err != nil && exists(destination) {
		return report, fmt.Errorf("%s exists, and a backup overwrites nothing; name a new folder", destination)
	}
	b := backup{from: dir, to: destination + ".incomplete-" + rand.Text()[:8], whole: map[namedFile]bool{}}
	defer os.RemoveAll(b.to) //nolint:errcheck // its name says what it is
	if report, err = b.fill(ctx); err != nil {
		return report, err
	}
	// Unlike os.Rename, this replaces an empty folder. It replaces nothing else.
	if err := syscall.Rename(b.to, destination); err != nil {
		return report, fmt.Errorf("put the backup at %s: %w; name a new folder", destination, err)
	}
	return report, syncFolder(filepath.Dir(destination))
}

type backup struct {
	from, to string
	whole    map[namedFile]bool // for each file that was tried
}

// snapshotFile is the catalogue's name until all its files are there, so no server opens half a backup.
const snapshotFile = "snapshot.db"

func (b *backup) fill(ctx context.Context) (report BackupReport, err error) {
	for _, folder := range []string{uploadsFolder, resultsFolder} {
		if err := os.MkdirAll(filepath.Join(b.to, folder), 0o700); err != nil {
			return report, err
		}
	}
	// The server may remove or replace a file after the snapshot. Then a later snapshot no longer
	// names it, and only what is new need be copied. If that one does name it, it is damaged.
	var files []namedFile
	for settled := false; !settled; {
		if files, err = b.snapshot(ctx); err != nil {
			return report, err
		}
		if settled, err = b.copyFiles(ctx, files); err != nil {
			return report, err
		}
	}
	if report, err = b.keepOnly(files); err != nil {
		return report, err
	}
	snapshot, err := os.OpenFile(filepath.Join(b.to, snapshotFile), os.O_RDWR, 0)
	if err != nil {
		return report, err
	}
	if info, err := snapshot.Stat(); err == nil {
		report.Bytes += info.Size()
	}
	return report, errors.Join(
		syncFolder(filepath.Join(b.to, uploadsFolder)), syncFolder(filepath.Join(b.to, resultsFolder)),
		draft{snapshot}.publish(filepath.Join(b.to, catalogFile)))
}

// snapshot copies the catalogue, and returns the files that the copy names.
func (b *backup) snapshot(ctx context.Context) ([]namedFile, error) {
	path := filepath.Join(b.to, snapshotFile)
	if err := removeIfPresent(path); err != nil {
		return nil, err
	}
	catalog, mode := filepath.Join(b.from, catalogFile), "ro"
	if !exists(catalog + "-wal") {
		mode = "rw" // or SQLite could not remove the log that it makes
	}
	live := openSQLite(catalog, "_busy_timeout=30000&mode="+mode)
	defer live.Close()
	if _, err := checkCatalog(ctx, live); err != nil {
		return nil, err
	}
	if _, err := live.ExecContext(ctx, `VACUUM INTO ?`, path); err != nil {
		return nil, fmt.Errorf("copy %s: %w", catalogFile, err)
	}
	// A backup keeps its version, so that it can undo an upgrade. A copy of it is brought up to date to be read.
	scratch := path + ".scratch"
	defer os.Remove(scratch) //nolint:errcheck // it does no harm
	if err := copyFile(ctx, path, scratch); err != nil {
		return nil, err
	}
	db := openSQLite(scratch, "_journal_mode=MEMORY&_synchronous=OFF")
	defer db.Close()
	if err := migrate(ctx, db); err != nil {
		return nil, err
	}
	return namedFiles(ctx, db)
}

// copyFiles copies those that are not there yet, and says whether all that failed had failed before.
func (b *backup) copyFiles(ctx context.Context, files []namedFile) (settled bool, err error) {
	settled = true
	for _, file := range files {
		whole, tried := b.whole[file]
		if whole {
			continue
		}
		// The copy is what is checked, as it is what will be restored.
		switch err := copyFile(ctx, file.in(b.from), file.in(b.to)); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return false, err
		case file.folder == uploadsFolder:
			whole = verifyUpload(file.in(b.to), file.name) == nil
		default:
			whole = verifyResult(ctx, file.in(b.to), file.checksum) == nil
		}
		b.whole[file], settled = whole, settled && (whole || tried)
	}
	return settled, ctx.Err()
}

// keepOnly removes what only earlier snapshots named, and counts the rest.
func (b *backup) keepOnly(files []namedFile) (report BackupReport, err error) {
	for _, file := range files {
		if !b.whole[file] {
			report.Damaged = append(report.Damaged, file.in(""))
		}
		info, err := os.Stat(file.in(b.to))
		if err != nil {
			continue
		}
		if report.Bytes += info.Size(); file.folder == uploadsFolder {
			report.Uploads++
		} else {
			report.Results++
		}
	}
	slices.Sort(report.Damaged)
	return report, removeAllBut(b.to, files)
}

// copyFile makes a durable copy. It goes by pieces, so that a large one can be interrupted.
func copyFile(ctx context.Context, from, to string) error {
	const piece = 64 << 20
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(target, source, piece)
		}
	}
	if errors.Is(err, io.EOF) {
		err = target.Sync()
	}
	return errors.Join(err, target.Close())
}
