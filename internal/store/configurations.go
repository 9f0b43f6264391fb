package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"makespanner/internal/policy"
	"makespanner/internal/spec"
)

const maxConfigurationName = 60

// configurationOfRun is the column that names a run's configuration: the newest saved with its text.
const configurationOfRun = `coalesce((SELECT configurations.name FROM configurations
	WHERE text = spec ->> '$.options.config' ORDER BY configurations.id DESC), '')`

// A Configuration is a file for a policy's option that a user has named. Runs take
// a copy of it, so changing or deleting it changes none.
type Configuration struct {
	ID      int64     `json:"id"`
	Name    string    `json:"name"`
	Kind    string    `json:"kind"` // a policy.Kind.FileKind
	Text    string    `json:"text"`
	Updated time.Time `json:"updated"`
}

// Summary says in a few words what it holds.
func (c Configuration) Summary() string { return policy.SummarizeFile(c.Kind, c.Text) }

const selectConfigurations = `SELECT id, name, kind, text, updated_at FROM configurations`

func scanConfiguration(row scanner) (c Configuration, err error) {
	err = row.Scan(&c.ID, &c.Name, &c.Kind, &c.Text, &c.Updated)
	return c, err
}

// Configurations returns every saved configuration, by name.
func (s *Store) Configurations(ctx context.Context) ([]Configuration, error) {
	return all(ctx, s.db, scanConfiguration, selectConfigurations+` ORDER BY name`)
}

// Configuration returns one, or ErrNotFound.
func (s *Store) Configuration(ctx context.Context, id int64) (Configuration, error) {
	c, err := scanConfiguration(s.db.QueryRowContext(ctx, selectConfigurations+` WHERE id = ?`, id))
	return c, about("configuration", id, err)
}

// SaveConfiguration adds the configuration if its ID is 0, and else replaces the
// one that has it. What is wrong with the name or the text is a *spec.FieldError.
func (s *Store) SaveConfiguration(ctx context.Context, c Configuration) (Configuration, error) {
	c.Name, c.Text, c.Updated = strings.TrimSpace(c.Name), policy.StandardFile(c.Text), now()
	if _, err := policy.CheckFile(c.Kind, c.Text); err != nil {
		return c, &spec.FieldError{Field: "text", Err: err}
	} else if c.Text == "" {
		return c, &spec.FieldError{Field: "text", Err: errors.New("the file is empty")}
	}
	if err := checkName("configuration", c.Name, maxConfigurationName); err != nil {
		return c, err
	}
	statement, args := `INSERT INTO configurations (name, kind, text, updated_at) VALUES (?, ?, ?, ?)`, []any{c.Name, c.Kind, c.Text, c.Updated}
	if c.ID != 0 {
		statement, args = `UPDATE configurations SET name = ?, kind = ?, text = ?, updated_at = ? WHERE id = ?`, append(args, c.ID)
	}
	err := s.saveNamed(ctx, "configuration", c.Name, &c.ID, statement, args)
	return c, err
}

// AddConfigurationLike adds the configuration under its name or, if that is taken
// or too long, under one like it: "lab (2)".
func (s *Store) AddConfigurationLike(ctx context.Context, c Configuration) (Configuration, error) {
	for n, wanted := 1, c.Name; ; n++ {
		c.ID, c.Name = 0, nameLike(wanted, maxConfigurationName, n)
		if saved, err := s.SaveConfiguration(ctx, c); !errors.Is(err, errNameTaken) {
			return saved, err
		}
	}
}

// KeepConfiguration is AddConfigurationLike, unless the text is saved already.
func (s *Store) KeepConfiguration(ctx context.Context, c Configuration) (Configuration, error) {
	saved, err := scanConfiguration(s.db.QueryRowContext(ctx,
		selectConfigurations+` WHERE kind = ? AND text = ? ORDER BY id DESC`, c.Kind, policy.StandardFile(c.Text)))
	if errors.Is(err, sql.ErrNoRows) {
		return s.AddConfigurationLike(ctx, c)
	}
	return saved, err
}
