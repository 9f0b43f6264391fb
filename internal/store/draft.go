package store

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

const draftPrefix = ".makespanner-draft-"

// A draft is a file that is written aside, and appears under its real name
// whole or not at all.
type draft struct{ *os.File }

func newDraft(folder string) (draft, error) {
	file, err := os.OpenFile(filepath.Join(folder, draftPrefix+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	return draft{file}, err
}

// publish moves the draft to a path in the same folder, durably.
func (d draft) publish(path string) error {
	if err := errors.Join(d.Sync(), d.Close()); err != nil {
		return err
	}
	if err := os.Rename(d.Name(), path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// discard removes the draft, unless it was published.
func (d draft) discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
