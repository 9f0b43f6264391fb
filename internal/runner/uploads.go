package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// Receive keeps a file that is yet to be read. The caller releases it.
func (r *Runner) Receive(ctx context.Context, fileName string, content io.Reader) (store.Upload, error) {
	return r.store.Receive(ctx, CleanName(fileName), content)
}

// Bundle makes one upload of several, as the parts of one trace, and releases them.
func (r *Runner) Bundle(ctx context.Context, parts []store.Upload) (bundle store.Upload, err error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	defer r.Release(ctx, parts...)
	paths, first := map[string]string{}, parts[0].Name
	for _, part := range parts {
		if paths[part.Name] != "" {
			return bundle, &trace.Error{Reason: fmt.Sprintf("two of the files are named %q; rename one", part.Name)}
		}
		paths[part.Name], first = r.store.UploadPath(part), min(first, part.Name)
	}
	archive, err := trace.Bundle(paths)
	if err != nil {
		return bundle, err
	}
	defer archive.Close()
	return r.store.Receive(ctx, fmt.Sprintf("%s and %d more", first, len(parts)-1), archive)
}

// Release forgets uploads. One that resists is left to expire.
func (r *Runner) Release(ctx context.Context, uploads ...store.Upload) {
	for _, upload := range uploads {
		if err := r.store.ReleaseUpload(ctx, upload); err != nil {
			r.log.Error("cannot remove an upload", "name", upload.Name, "error", err)
		}
	}
}

// A lastSample spares a live preview from unpacking its file at every change.
type lastSample struct {
	hash   string
	sample *trace.Sample
}

// Sample returns the start of the table in a file, or nil if there is none.
func (r *Runner) Sample(ctx context.Context, upload store.Upload) (sample *trace.Sample, err error) {
	if last := r.sample.Load(); last != nil && last.hash == upload.Hash {
		return last.sample, nil
	}
	defer r.recoverAs(&err)
	file, err := os.Open(r.store.UploadPath(upload))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if sample, err = trace.ReadSample(ctx, file); err == nil {
		r.sample.Store(&lastSample{upload.Hash, sample})
	}
	return sample, err
}

func (r *Runner) expire(ctx context.Context) {
	for ctx.Err() == nil {
		if err := r.store.ExpireUploads(ctx, time.Now()); err != nil && !errors.Is(err, context.Canceled) {
			r.log.Error("cannot clear old uploads", "error", err)
		}
		if err := r.store.ExpireDeletions(ctx, time.Now()); err != nil && !errors.Is(err, context.Canceled) {
			r.log.Error("cannot clear what was deleted long ago", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(10 * time.Minute):
		}
	}
}
