-- +goose Up

-- The CRC-32C of the run's result file, as it was written. NULL if it has none, or an older one.
ALTER TABLE runs ADD COLUMN checksum INTEGER;
ALTER TABLE deleted_runs ADD COLUMN checksum INTEGER;

-- How much the run is blamed for the server's sudden ends while it was running.
ALTER TABLE runs ADD COLUMN blame INTEGER NOT NULL DEFAULT 0;
ALTER TABLE deleted_runs ADD COLUMN blame INTEGER NOT NULL DEFAULT 0;

-- An upload that does not wait for a mapping belongs to a request, and ends with the server.
ALTER TABLE uploads ADD COLUMN waits INTEGER NOT NULL DEFAULT 1;
