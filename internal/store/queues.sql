-- What a result file has besides if one of YARN's schedulers made it. Amounts are
-- as Hadoop's: memory in MB, and whole vcores.

CREATE TABLE partitions ( -- the nodes with one label
    id     INTEGER PRIMARY KEY,
    label  TEXT NOT NULL, -- empty for the nodes without one
    nodes  INTEGER NOT NULL,
    memory INTEGER NOT NULL,
    vcores INTEGER NOT NULL
);

CREATE TABLE queues (
    id        INTEGER PRIMARY KEY,
    path      TEXT NOT NULL,
    parent_id INTEGER REFERENCES queues -- NULL for the root
);

CREATE TABLE queue_steps ( -- a queue in a partition while nothing changed; a parent includes its children
    id                INTEGER PRIMARY KEY, -- by queue, then partition, then time
    queue_id          INTEGER NOT NULL REFERENCES queues,
    partition_id      INTEGER NOT NULL REFERENCES partitions,
    start_us          INTEGER NOT NULL,
    end_us            INTEGER NOT NULL,
    used_memory       INTEGER NOT NULL,    -- includes what is reserved, as in Hadoop
    used_vcores       INTEGER NOT NULL,
    reserved_memory   INTEGER NOT NULL,    -- held on a node for a container that does not fit yet
    reserved_vcores   INTEGER NOT NULL,
    pending_memory    INTEGER NOT NULL,
    pending_vcores    INTEGER NOT NULL,
    guaranteed_memory INTEGER NOT NULL,    -- under fair, the steady fair share
    guaranteed_vcores INTEGER NOT NULL,
    maximum_memory    INTEGER NOT NULL,
    maximum_vcores    INTEGER NOT NULL,
    ideal_memory      INTEGER NOT NULL,    -- the preemption monitor's, or 0; under fair, the instantaneous share
    ideal_vcores      INTEGER NOT NULL
);

CREATE TABLE queue_series ( -- where a queue's steps are; no row if it never had anything in the partition
    queue_id     INTEGER NOT NULL REFERENCES queues,
    partition_id INTEGER NOT NULL REFERENCES partitions,
    first_id     INTEGER NOT NULL REFERENCES queue_steps,
    steps        INTEGER NOT NULL,
    busy         REAL NOT NULL, -- what it used, in percent of the partition × seconds
    PRIMARY KEY (partition_id, queue_id)
) WITHOUT ROWID;

CREATE TABLE preemptions ( -- a container that was warned, or killed, for another queue's sake
    id       INTEGER PRIMARY KEY,
    at_us    INTEGER NOT NULL,
    queue_id INTEGER NOT NULL REFERENCES queues,
    job_id   INTEGER NOT NULL REFERENCES jobs,
    memory   INTEGER NOT NULL,
    vcores   INTEGER NOT NULL,
    killed   INTEGER NOT NULL -- 1, or 0 for a warning
);

CREATE INDEX preemptions_by_queue ON preemptions (queue_id, at_us);

CREATE TABLE reservations ( -- a request for an advance reservation
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    user    TEXT NOT NULL,
    queue   TEXT NOT NULL,
    refusal TEXT -- why it was not admitted; NULL if it was
);

CREATE TABLE reservation_blocks ( -- capacity that the plan commits for a time
    reservation_id INTEGER NOT NULL REFERENCES reservations,
    start_us       INTEGER NOT NULL,
    end_us         INTEGER NOT NULL,
    memory         INTEGER NOT NULL,
    vcores         INTEGER NOT NULL
);

CREATE VIEW queue_usage AS
SELECT -- queue_steps by name, in seconds and MB
    path AS queue, label, start_us / 1e6 AS start, end_us / 1e6 AS "end",
    used_memory, used_vcores, pending_memory, pending_vcores, guaranteed_memory, maximum_memory, ideal_memory
FROM queue_steps
JOIN queues ON queues.id = queue_id
JOIN partitions ON partitions.id = partition_id;
