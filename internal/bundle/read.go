package bundle

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"makespanner/internal/limits"
)

// The limits of a bundle that are not adjustable.
const (
	mostValuesPerRun = 100 // in the manifest, for each run that a sweep may have
	mostFigures      = 1000
	mostFigureBytes  = 1 << 30 // together, unpacked
)

// An Error says what is wrong with a bundle.
type Error struct{ Err error }

func (e *Error) Error() string { return "the bundle cannot be used: " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// A Bundle is an open zip whose manifest and hashes have been checked.
type Bundle struct {
	Manifest
	archive *zip.ReadCloser
	entries map[string]*zip.File
}

// Open reads a bundle, which the caller must close. What is wrong with it is an *Error.
func Open(ctx context.Context, path string) (*Bundle, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	archive, err := zip.OpenReader(path)
	if archive == nil {
		if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
			return nil, err
		}
		return nil, &Error{errors.New("it is not a zip file, or was cut short")}
	}
	b := &Bundle{archive: archive, entries: map[string]*zip.File{}}
	if err := b.load(ctx); err != nil {
		return nil, errors.Join(&Error{err}, b.Close())
	}
	return b, nil
}

// Close releases the file.
func (b *Bundle) Close() error { return b.archive.Close() }

func (b *Bundle) load(ctx context.Context) error {
	if len(b.archive.File) > limits.Sweep.Int()+mostFigures {
		return errors.New(limits.Sweep.Refusal("it has more files than the limit of %s runs allows"))
	}
	// A bundle that was unpacked and zipped again has all its files in one folder.
	root, found := "", false
	for _, entry := range b.archive.File {
		folder, is := strings.CutSuffix(entry.Name, manifestName)
		if is && (folder == "" || strings.HasSuffix(folder, "/")) && (!found || len(folder) < len(root)) {
			root, found = folder, true
		}
	}
	if !found {
		return errors.New("it has no " + manifestName + "; export one from an experiment's page, or with makespanner sweep --bundle")
	}
	for _, entry := range b.archive.File {
		if name, inside := strings.CutPrefix(entry.Name, root); inside {
			if b.entries[name] != nil {
				return fmt.Errorf("it has two files named %q", name)
			}
			b.entries[name] = entry
		}
	}
	if err := b.readManifest(ctx); err != nil {
		return fmt.Errorf("%s: %w", manifestName, err)
	}
	return b.checkFiles(ctx)
}

func (b *Bundle) readManifest(ctx context.Context) error {
	entry := b.entries[manifestName]
	if entry.UncompressedSize64 > uint64(limits.Manifest.Value()) {
		return errors.New(limits.Manifest.Refusal("it is larger than the limit of %s"))
	}
	var text bytes.Buffer
	if err := unpack(&text, entry); err != nil {
		return err
	}
	if bytes.Count(text.Bytes(), []byte(",")) > mostValuesPerRun*max(limits.Sweep.Int(), mostFigures) {
		return errors.New(limits.Sweep.Refusal("it has more values than the limit of %s runs allows"))
	}
	var head struct {
		Format  string
		Version int
	}
	switch err := json.Unmarshal(text.Bytes(), &head); {
	case err != nil:
		return err
	case head.Format != format || head.Version < 1:
		return errors.New("it is not that of a Makespanner bundle")
	case head.Version > version:
		return fmt.Errorf("it is of version %d, and this Makespanner reads version %d; upgrade to open it", head.Version, version)
	}
	if err := json.Unmarshal(text.Bytes(), &b.Manifest); err != nil {
		return err
	}
	return b.check(ctx)
}

func (b *Bundle) checkFiles(ctx context.Context) error {
	if len(b.Figures) > mostFigures {
		return fmt.Errorf("it has more than the limit of %d figure files", mostFigures)
	}
	check := func(file File, entry *zip.File, left *uint64, excess string) error {
		switch {
		case entry == nil:
			return fmt.Errorf("%q is listed, but is not there", file.Name)
		case entry.UncompressedSize64 > *left:
			return fmt.Errorf("with %q it passes the limit of %s", file.Name, excess)
		}
		*left -= entry.UncompressedSize64
		digest := sha256.New()
		if err := errors.Join(ctx.Err(), unpack(digest, entry)); err != nil {
			return fmt.Errorf("%q: %w", file.Name, err)
		}
		if hex.EncodeToString(digest.Sum(nil)) != file.Hash {
			return fmt.Errorf("%q was changed: its SHA-256 is not the one in %s", file.Name, manifestName)
		}
		return nil
	}
	forFigures, forTraces := uint64(mostFigureBytes), uint64(limits.Upload.Value())
	for _, file := range b.Figures {
		if err := check(file, b.entries[figureFolder+file.Name], &forFigures, fmt.Sprintf("%d GiB of figures", mostFigureBytes>>30)); err != nil {
			return err
		}
	}
	for _, file := range b.Traces {
		if entry := b.entries[tracesFolder+file.Hash]; entry != nil {
			if err := check(file, entry, &forTraces, limits.Upload.Refusal("%s of traces")); err != nil {
				return err
			}
		}
	}
	return nil
}

// unpack relies on package zip, which fails once an entry passes the size that it declares.
func unpack(w io.Writer, entry *zip.File) error {
	if limits.IsBomb(entry.CompressedSize64, entry.UncompressedSize64) {
		return errors.New(limits.Ratio.Refusal("it unpacks to more than the limit of %s times its size"))
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}
