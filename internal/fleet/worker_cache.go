package fleet

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"makespanner/internal/runner"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// A cache keeps the files that were used last, within these bounds.
const (
	mostCached    = 20 << 30
	longestCached = 7 * 24 * time.Hour
	pruneEvery    = 1 << 30 // bytes fetched
)

// An inputCache is a folder of inputs, named by their hashes, and of results on their
// way out. Several workers may share one.
type inputCache struct {
	folder   string
	objects  jetstream.ObjectStore
	fetched  atomic.Int64
	fetching sync.Map // of a channel with room for one token, by hash
}

func openInputCache(folder string, objects jetstream.ObjectStore) (*inputCache, error) {
	// Pruning removes any file, so the folder is one of its own.
	c := &inputCache{folder: filepath.Join(folder, "makespanner-worker"), objects: objects}
	if err := os.MkdirAll(c.folder, 0o700); err != nil {
		return nil, fmt.Errorf("%w; choose another folder with --cache", err)
	}
	c.prune()
	return c, nil
}

func (c *inputCache) pathOf(file store.Upload) string { return filepath.Join(c.folder, file.Hash) }

func (c *inputCache) scratchPath() string { return filepath.Join(c.folder, "scratch-"+rand.Text()) }

// orderOf fetches what an offer needs, unless it is here.
func (c *inputCache) orderOf(ctx context.Context, o offer) (order runner.Order, err error) {
	if o.Spec == nil {
		if o.Spec, err = c.spec(ctx, o.SpecHash); err != nil {
			return order, err
		}
	}
	// The executor keeps parsed traces by id. The catalogue's would mislead it once a backup is restored.
	identity := sha256.Sum256(fmt.Append(nil, o.Trace.Hash, o.Spec.Reading))
	return runner.Order{Run: o.Run, Spec: *o.Spec, SummaryOnly: o.SummaryOnly, Trace: store.Trace{
		ID: int64(binary.BigEndian.Uint64(identity[:])), Name: o.Trace.Name, Hash: o.Trace.Hash, Bytes: o.Trace.Bytes,
		Reading: o.Spec.Reading, Facts: o.Trace.Sizes,
	}}, c.fetch(ctx, o.Trace.Hash)
}

func (c *inputCache) spec(ctx context.Context, hash string) (s *spec.Spec, err error) {
	if err := c.fetch(ctx, hash); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(c.folder, hash))
	if err != nil {
		return nil, err
	}
	s = new(spec.Spec)
	return s, json.Unmarshal(text, s)
}

// fetch makes sure that the cache has an input. Those who want one at once share a transfer.
func (c *inputCache) fetch(ctx context.Context, hash string) error {
	if !store.IsHash(hash) {
		return fmt.Errorf("%q is not a hash", hash)
	}
	path := filepath.Join(c.folder, hash)
	has := func() bool { return os.Chtimes(path, time.Now(), time.Now()) == nil }
	if has() {
		return nil
	}
	turn, _ := c.fetching.LoadOrStore(hash, make(chan struct{}, 1))
	select {
	case turn.(chan struct{}) <- struct{}{}:
		defer func() { <-turn.(chan struct{}) }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if has() {
		return nil
	}
	return persist(ctx, func() error { return c.transfer(ctx, hash, path) })
}

func (c *inputCache) transfer(ctx context.Context, hash, path string) error {
	content, err := download(ctx, c.objects, hash)
	if err != nil {
		return err
	}
	defer content.Close()
	_ = os.MkdirAll(c.folder, 0o700) // a cache may be emptied at any time; if this fails, Create says why
	file, err := os.Create(c.scratchPath())
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	digest := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, digest), content)
	if total := c.fetched.Add(size); total/pruneEvery != (total-size)/pruneEvery {
		c.prune()
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if hex.EncodeToString(digest.Sum(nil)) != hash {
		return &fs.PathError{Op: "fetch", Path: hash, Err: errors.New("the server's copy of the file is damaged")}
	}
	return os.Rename(file.Name(), path)
}

// prune does what it can: a file that stays only takes room.
func (c *inputCache) prune() {
	entries, _ := os.ReadDir(c.folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		age := time.Since(file.ModTime())
		if total += file.Size(); age > longestCached || total > mostCached && age > time.Hour {
			_ = os.Remove(filepath.Join(c.folder, file.Name()))
		}
	}
}
