-- +goose Up

-- An offered run is in the queue of the remote workers, or in the hands of one.
ALTER TABLE runs ADD COLUMN offered INTEGER NOT NULL DEFAULT 0;
DROP INDEX runs_by_status;
CREATE INDEX runs_by_status ON runs (status, swept, offered, id);
