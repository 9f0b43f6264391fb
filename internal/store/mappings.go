package store

import (
	"context"

	"makespanner/internal/trace"
)

// A SavedMapping is a mapping that was given a name, for use on other files.
type SavedMapping struct {
	ID      int64
	Name    string
	Mapping trace.Mapping
}

// SaveMapping keeps a mapping, in place of any of the same name.
func (s *Store) SaveMapping(ctx context.Context, m SavedMapping) error {
	_, err := s.db.ExecContext(ctx, `REPLACE INTO mappings (name, mapping, saved_at) VALUES (?, ?, ?)`, m.Name, asJSON{m.Mapping}, now())
	return err
}

// Mappings returns the saved mappings, the newest first.
func (s *Store) Mappings(ctx context.Context) ([]SavedMapping, error) {
	return all(ctx, s.db, func(row scanner) (m SavedMapping, err error) {
		err = row.Scan(&m.ID, &m.Name, asJSON{&m.Mapping})
		return m, err
	}, `SELECT id, name, mapping FROM mappings ORDER BY saved_at DESC, name`)
}
