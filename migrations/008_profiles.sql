-- +goose Up

-- What the page of a large trace shows, so that its file need not be read. A row that is missing is worked out again.
CREATE TABLE profiles (
    trace_id INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE,
    name     TEXT NOT NULL,
    content  BLOB NOT NULL, -- gob
    PRIMARY KEY (trace_id, name)
);
