package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/gob"
	"errors"
)

// KeepProfile saves something that was worked out from a trace, under a name. It goes with the trace.
func (s *Store) KeepProfile(ctx context.Context, traceID int64, name string, value any) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(value); err != nil {
		return err
	}
	_, err := s.db.ExecContext(ctx, `
		INSERT OR REPLACE INTO profiles (trace_id, name, content) SELECT id, ?, ? FROM traces WHERE id = ?`, name, content.Bytes(), traceID)
	return about("trace", traceID, err)
}

// ReadProfile decodes what KeepProfile saved, and says whether there was any.
func (s *Store) ReadProfile(ctx context.Context, traceID int64, name string, into any) (found bool, err error) {
	var content []byte
	err = s.db.QueryRowContext(ctx, `SELECT content FROM profiles WHERE trace_id = ? AND name = ?`, traceID, name).Scan(&content)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err == nil {
		err = gob.NewDecoder(bytes.NewReader(content)).Decode(into)
	}
	return err == nil, about("trace", traceID, err)
}
