package store

import (
	"errors"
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

// IsCorrupt says that SQLite met something in a file that it cannot have written.
func IsCorrupt(err error) bool {
	failure, ok := errors.AsType[sqlite3.Error](err)
	return ok && (failure.Code == sqlite3.ErrCorrupt || failure.Code == sqlite3.ErrNotADB) || errors.Is(err, errUnsound)
}

var errUnsound = errors.New("SQLite's check failed")
