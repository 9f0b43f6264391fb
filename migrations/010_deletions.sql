-- +goose Up

-- What a user deleted in one go, until it is restored or deleted for good.
CREATE TABLE deletions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    loss       TEXT NOT NULL, -- JSON: what went
    deleted_at TIMESTAMP NOT NULL
);

-- The rows that undoing a deletion needs: those that went with it, and those that they
-- refer to, which may be deleted later. A deleted row is kept while it has a claim.
CREATE TABLE claims (
    deletion_id INTEGER NOT NULL REFERENCES deletions ON DELETE CASCADE,
    kind        TEXT NOT NULL,
    id          INTEGER NOT NULL,
    PRIMARY KEY (deletion_id, kind, id)
) WITHOUT ROWID;

-- A claim needs an id.
CREATE TABLE numbered_mappings (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT NOT NULL UNIQUE,
    mapping  TEXT NOT NULL, -- JSON
    saved_at TIMESTAMP NOT NULL
);
INSERT INTO numbered_mappings (name, mapping, saved_at) SELECT name, mapping, saved_at FROM mappings;
DROP TABLE mappings;
ALTER TABLE numbered_mappings RENAME TO mappings;

-- Deleted rows move to tables of the same columns. A migration that changes one must change both.
CREATE TABLE deleted_traces AS SELECT * FROM traces WHERE FALSE;
CREATE TABLE deleted_runs AS SELECT * FROM runs WHERE FALSE;
CREATE TABLE deleted_experiments AS SELECT * FROM experiments WHERE FALSE;
CREATE TABLE deleted_points AS SELECT * FROM points WHERE FALSE;
CREATE TABLE deleted_clusters AS SELECT * FROM clusters WHERE FALSE;
CREATE TABLE deleted_configurations AS SELECT * FROM configurations WHERE FALSE;
CREATE TABLE deleted_formulas AS SELECT * FROM formulas WHERE FALSE;
CREATE TABLE deleted_mappings AS SELECT * FROM mappings WHERE FALSE;
CREATE UNIQUE INDEX deleted_runs_by_id ON deleted_runs (id);
CREATE INDEX deleted_runs_by_cluster ON deleted_runs (cluster_id);
CREATE INDEX deleted_points_by_experiment ON deleted_points (experiment_id);

DROP TRIGGER drop_unused_cluster;
-- +goose StatementBegin
CREATE TRIGGER drop_unused_cluster AFTER DELETE ON runs
WHEN NOT EXISTS (SELECT 1 FROM runs WHERE cluster_id = old.cluster_id)
 AND NOT EXISTS (SELECT 1 FROM deleted_runs WHERE cluster_id = old.cluster_id)
BEGIN
    DELETE FROM run_clusters WHERE id = old.cluster_id;
END;
-- +goose StatementEnd
-- +goose StatementBegin
CREATE TRIGGER drop_unused_cluster_of_deleted AFTER DELETE ON deleted_runs
WHEN NOT EXISTS (SELECT 1 FROM runs WHERE cluster_id = old.cluster_id)
 AND NOT EXISTS (SELECT 1 FROM deleted_runs WHERE cluster_id = old.cluster_id)
BEGIN
    DELETE FROM run_clusters WHERE id = old.cluster_id;
END;
-- +goose StatementEnd
