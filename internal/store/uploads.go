package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"
)

// UploadLifetime is how long a file is kept without becoming a trace.
const UploadLifetime = 24 * time.Hour

// An Upload is a file that was received. It stays for as long as an upload or a
// trace, even a deleted one, has its hash.
type Upload struct {
	ID    int64 // 0 for the file of a trace
	Name  string
	Hash  string // SHA-256, in hex
	Bytes int64
}

const selectUploads = `SELECT id, name, hash, bytes FROM uploads`

func scanUpload(row scanner) (u Upload, err error) {
	err = row.Scan(&u.ID, &u.Name, &u.Hash, &u.Bytes)
	return u, err
}

// Receive keeps the content until it is released, or the store is opened again.
func (s *Store) Receive(ctx context.Context, name string, content io.Reader) (Upload, error) {
	file, err := newDraft(filepath.Join(s.dir, uploadsFolder))
	if err != nil {
		return Upload{}, fmt.Errorf("receive %s: %w", name, err)
	}
	defer file.discard()
	digest := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, digest), content)
	if err == nil {
		err = s.keepRoom(ctx)
	}
	if err != nil {
		return Upload{}, fmt.Errorf("receive %s: %w", name, err)
	}
	u := Upload{Name: name, Hash: hex.EncodeToString(digest.Sum(nil)), Bytes: size}

	s.uploads.Lock()
	defer s.uploads.Unlock()
	if err = file.publish(s.UploadPath(u)); err == nil {
		err = s.returning(context.WithoutCancel(ctx), &u.ID,
			`INSERT INTO uploads (name, hash, bytes, created_at, waits) VALUES (?, ?, ?, ?, 0) RETURNING id`, u.Name, u.Hash, u.Bytes, now())
	}
	if err != nil {
		return Upload{}, errors.Join(fmt.Errorf("keep %s: %w", name, err), s.removeIfUnused(context.WithoutCancel(ctx), u))
	}
	return u, nil
}

// HoldUpload keeps an upload for UploadLifetime, over restarts too.
func (s *Store) HoldUpload(ctx context.Context, u Upload) error {
	return about("upload", u.ID, s.returning(ctx, &u.ID, `UPDATE uploads SET waits = 1 WHERE id = ? RETURNING id`, u.ID))
}

// UploadPath returns where the file is kept, unchanged.
func (s *Store) UploadPath(u Upload) string { return filepath.Join(s.dir, uploadsFolder, u.Hash) }

// Upload returns one upload, or ErrNotFound.
func (s *Store) Upload(ctx context.Context, id int64) (Upload, error) {
	u, err := scanUpload(s.db.QueryRowContext(ctx, selectUploads+` WHERE id = ?`, id))
	return u, about("upload", id, err)
}

// Uploads returns the files that are not traces yet, the newest first.
func (s *Store) Uploads(ctx context.Context) ([]Upload, error) {
	return all(ctx, s.db, scanUpload, selectUploads+` ORDER BY id DESC`)
}

// ReleaseUpload forgets an upload. It cleans up after a cancelled request too.
func (s *Store) ReleaseUpload(ctx context.Context, u Upload) error {
	ctx = context.WithoutCancel(ctx)
	s.uploads.Lock()
	defer s.uploads.Unlock()
	if _, err := s.db.ExecContext(ctx, `DELETE FROM uploads WHERE id = ?`, u.ID); err != nil {
		return about("upload", u.ID, err)
	}
	return s.removeIfUnused(ctx, u)
}

// ExpireUploads releases the uploads whose time is up at the given moment.
func (s *Store) ExpireUploads(ctx context.Context, at time.Time) error {
	expired, err := all(ctx, s.db, scanUpload, selectUploads+` WHERE created_at < ?`, at.UTC().Add(-UploadLifetime))
	for i := 0; i < len(expired) && err == nil; i++ {
		err = s.ReleaseUpload(ctx, expired[i])
	}
	return err
}

const usedHashes = `SELECT hash FROM traces UNION ALL SELECT hash FROM uploads UNION ALL SELECT hash FROM deleted_traces`

func (s *Store) isUsed(ctx context.Context, u Upload) (bool, error) {
	return scanValue[bool](s.db.QueryRowContext(ctx, `SELECT ? IN (`+usedHashes+`)`, u.Hash))
}

// removeIfUnused needs s.uploads locked.
func (s *Store) removeIfUnused(ctx context.Context, u Upload) error {
	if used, err := s.isUsed(ctx, u); used || err != nil {
		return err
	}
	return removeIfPresent(s.UploadPath(u))
}
