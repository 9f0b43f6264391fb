package store

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

// DiskFull is what to tell a user whose operation ended in an error that IsDiskFull.
const DiskFull = "the disk is full, so this was not saved; make room on it, and try again"

// IsDiskFull says that a write found no room: on the disk, in a quota, or under a limit on the size of files.
func IsDiskFull(err error) bool {
	if failure, ok := errors.AsType[sqlite3.Error](err); ok {
		if failure.Code == sqlite3.ErrFull {
			return true
		}
		err = failure.SystemErrno
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// keepRoom takes the disk for full a little early, once a file is written and before it is kept. Deleting
// is a write to the catalogue too, so on a disk that the store had filled to the brim, nobody could make room.
func (s *Store) keepRoom(ctx context.Context) error {
	const headroom, ofSmallDisk = 32 << 20, 4 // the write-ahead log alone grows to 4 MiB
	if disk, err := s.Disk(ctx); err == nil && disk.Free < min(headroom, disk.Size/ofSmallDisk) {
		return &fs.PathError{Op: "write", Path: s.dir, Err: syscall.ENOSPC}
	}
	return nil
}

// IsCorrupt says that SQLite met something in a file that it cannot have written.
func IsCorrupt(err error) bool {
	failure, ok := errors.AsType[sqlite3.Error](err)
	return ok && (failure.Code == sqlite3.ErrCorrupt || failure.Code == sqlite3.ErrNotADB) || errors.Is(err, errUnsound)
}

var errUnsound = errors.New("SQLite's check failed")
