package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"makespanner/internal/cluster"
	"makespanner/internal/trace"
)

// maxClusterName is the most letters in a cluster's name.
const maxClusterName = 100

// A Cluster is one that a user has named. Runs take a copy of it, so changing
// or deleting it changes none. Its Format is empty unless it was imported.
type Cluster struct {
	ID      int64
	Name    string
	Facts   cluster.Facts
	Updated time.Time
	trace.ClusterFile
}

func scanCluster(row scanner) (c Cluster, err error) {
	err = row.Scan(&c.ID, &c.Name, asJSON{&c.Facts}, &c.Updated, &c.Format, asJSON{&c.Report}, asJSON{&c.Cluster})
	return c, err
}

const clusterColumns = `id, name, facts, updated_at, format, report`

// Clusters returns every cluster by name, without its groups.
func (s *Store) Clusters(ctx context.Context) ([]Cluster, error) {
	return all(ctx, s.db, scanCluster, `SELECT `+clusterColumns+`, NULL FROM clusters ORDER BY name`)
}

// Cluster returns one cluster, or ErrNotFound.
func (s *Store) Cluster(ctx context.Context, id int64) (Cluster, error) {
	c, err := scanCluster(s.db.QueryRowContext(ctx, `SELECT `+clusterColumns+`, content FROM clusters WHERE id = ?`, id))
	return c, about("cluster", id, err)
}

// ClusterNamed returns the cluster of that name, or ErrNotFound.
func (s *Store) ClusterNamed(ctx context.Context, name string) (Cluster, error) {
	c, err := scanCluster(s.db.QueryRowContext(ctx, `SELECT `+clusterColumns+`, content FROM clusters WHERE name = ?`, strings.TrimSpace(name)))
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("cluster %q %w", name, ErrNotFound)
	}
	return c, err
}

// SaveCluster adds the cluster if its ID is 0, and else replaces the one that
// has it. What is wrong with the name is a *spec.FieldError.
func (s *Store) SaveCluster(ctx context.Context, c Cluster) (Cluster, error) {
	c.Name, c.Facts, c.Updated = strings.TrimSpace(c.Name), cluster.FactsOf(c.Cluster), now()
	if err := checkName("cluster", c.Name, maxClusterName); err != nil {
		return c, err
	}
	statement := `INSERT INTO clusters (name, facts, updated_at, format, report, content) VALUES (?, ?, ?, ?, ?, ?)`
	args := []any{c.Name, asJSON{c.Facts}, c.Updated, c.Format, asJSON{c.Report}, asJSON{c.Cluster}}
	if c.ID != 0 {
		statement = `UPDATE clusters SET name = ?, facts = ?, updated_at = ?, format = ?, report = ?, content = ? WHERE id = ?`
		args = append(args, c.ID)
	}
	err := s.saveNamed(ctx, "cluster", c.Name, &c.ID, statement, args)
	return c, err
}

// AddClusterLike adds the cluster under its name or, if that is taken or too
// long, under one like it: "lab (2)".
func (s *Store) AddClusterLike(ctx context.Context, c Cluster) (Cluster, error) {
	for n, wanted := 1, c.Name; ; n++ {
		c.ID, c.Name = 0, nameLike(wanted, maxClusterName, n)
		if saved, err := s.SaveCluster(ctx, c); !errors.Is(err, errNameTaken) {
			return saved, err
		}
	}
}
