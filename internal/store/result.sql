-- A result file. SQLite keeps the comments inside each statement, so `.schema`
-- shows them to whoever opens the file.

CREATE TABLE resources (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL,
    unit     TEXT NOT NULL,
    capacity INTEGER, -- of the cluster, in millionths of the unit; NULL if unlimited
    series   TEXT     -- its column in steps, and series in rollups; NULL if never in use
);

CREATE TABLE nodes (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL,
    node_group INTEGER NOT NULL -- the cluster's groups count from 1
);

CREATE TABLE capacities (
    node_group  INTEGER NOT NULL,
    resource_id INTEGER NOT NULL REFERENCES resources,
    amount      INTEGER, -- of one node, in millionths of the unit; NULL if unlimited
    PRIMARY KEY (node_group, resource_id)
) WITHOUT ROWID;

CREATE TABLE node_changes ( -- a node is RUNNING until its first
    id      INTEGER PRIMARY KEY, -- in order of time
    node_id INTEGER NOT NULL REFERENCES nodes,
    at_us   INTEGER NOT NULL,
    state   TEXT NOT NULL        -- NEW, RUNNING, DECOMMISSIONING, DECOMMISSIONED, UNHEALTHY or LOST
);

CREATE TABLE refusals ( -- why some tasks were unschedulable, rejected or stranded
    id     INTEGER PRIMARY KEY,
    reason TEXT NOT NULL
);

CREATE TABLE jobs (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL,
    user       TEXT,
    queue      TEXT,             -- as the trace names it
    placed_in  TEXT,             -- the queue that a YARN scheduler gave it
    tasks      INTEGER NOT NULL, -- without its master
    submit_us  INTEGER NOT NULL, -- microseconds on the trace's own clock, like every _us
    start_us   INTEGER,          -- NULL if no task of it completed
    end_us     INTEGER,
    wait_us    INTEGER,          -- the mean over its instances
    outcome    TEXT NOT NULL,    -- the worst among its tasks
    refusal_id INTEGER REFERENCES refusals
);

CREATE TABLE cohorts ( -- jobs, summed by user and queue
    user      TEXT,
    queue     TEXT,
    placed_in TEXT,          -- NULL unless it is the same for all that completed
    jobs      INTEGER NOT NULL,
    completed INTEGER NOT NULL,
    wait_sum  REAL NOT NULL, -- seconds, over those that completed
    jct_sum   REAL NOT NULL
);

CREATE TABLE tasks (
    id          INTEGER PRIMARY KEY,
    job_id      INTEGER NOT NULL REFERENCES jobs,
    name        TEXT NOT NULL,
    submit_us   INTEGER NOT NULL,
    duration_us INTEGER NOT NULL,
    instances   INTEGER NOT NULL, -- a gang is one instance
    shape       INTEGER NOT NULL, -- see demands
    master      INTEGER NOT NULL, -- 1 for an application master, which has no duration of its own
    outcome     TEXT NOT NULL,    -- completed, cut, unschedulable, rejected or stranded
    refusal_id  INTEGER REFERENCES refusals
);

CREATE TABLE demands (
    shape       INTEGER NOT NULL,
    resource_id INTEGER NOT NULL REFERENCES resources,
    amount      INTEGER NOT NULL, -- of one slot, in millionths of the unit; no row if 0
    PRIMARY KEY (shape, resource_id)
) WITHOUT ROWID;

CREATE TABLE placements (
    id       INTEGER PRIMARY KEY, -- in order of starting
    task_id  INTEGER NOT NULL REFERENCES tasks,
    instance INTEGER NOT NULL,    -- counts from 0
    node_id  INTEGER NOT NULL REFERENCES nodes,
    slots    INTEGER NOT NULL,    -- a gang has a row for each of its nodes
    device   INTEGER,             -- the GPU, from 1, that holds a fraction of a GPU
    start_us INTEGER NOT NULL,
    end_us   INTEGER NOT NULL,
    ending   TEXT NOT NULL        -- finished, cut, preempted, killed or lost
);

CREATE TABLE steps (
    id      INTEGER PRIMARY KEY,
    end_us  INTEGER NOT NULL, -- it began at the end of the last, or at meta's start; it may take no time
    waiting INTEGER NOT NULL, -- instances that were ready but not running
    running INTEGER NOT NULL,
    cpu     INTEGER NOT NULL, -- in use, in millionths of a core
    memory  INTEGER NOT NULL, -- in use, in millionths of a MiB
    cpu_down    INTEGER NOT NULL DEFAULT 0, -- the capacity of the nodes that were down
    memory_down INTEGER NOT NULL DEFAULT 0  -- other resources in use follow
);

CREATE TABLE rollups (
    series   TEXT NOT NULL,    -- a column of steps, whose unit min, mean and max have; RESOURCE_percent, in millionths; or QUEUE_ID/PARTITION_ID/MEASURE, in thousandths
    level    INTEGER NOT NULL, -- a block covers 16^level steps
    block    INTEGER NOT NULL, -- counts from 0; no row if it takes no time
    start_us INTEGER NOT NULL,
    end_us   INTEGER NOT NULL,
    min      INTEGER NOT NULL, -- over the steps that take time
    mean     REAL NOT NULL,    -- weighted by time
    max      INTEGER NOT NULL,
    PRIMARY KEY (series, level, block)
) WITHOUT ROWID;

CREATE TABLE replay ( -- the whole problem and schedule, packed for Makespanner to read at speed
    id   INTEGER PRIMARY KEY,
    part BLOB NOT NULL
);

CREATE TABLE shortcuts ( -- in a large run, indexes and sums for Makespanner's pages; they follow from the other tables
    id   INTEGER PRIMARY KEY,
    part BLOB NOT NULL
);
CREATE VIEW schedule AS
SELECT -- placements by name, in seconds, with the cores, MiB and GPUs that each holds
    jobs.name AS job, tasks.name AS task, instance, nodes.name AS node,
    placements.start_us / 1e6 AS start, placements.end_us / 1e6 AS "end", slots, device, ending, master,
    slots * coalesce((SELECT amount FROM demands WHERE shape = tasks.shape AND resource_id = 1), 0) / 1e6 AS cpu,
    slots * coalesce((SELECT amount FROM demands WHERE shape = tasks.shape AND resource_id = 2), 0) / 1e6 AS memory,
    slots * coalesce((SELECT amount FROM demands WHERE shape = tasks.shape AND resource_id = 3), 0) / 1e6 AS gpu
FROM placements
JOIN tasks ON tasks.id = task_id
JOIN jobs ON jobs.id = job_id
JOIN nodes ON nodes.id = node_id;

CREATE VIEW job_times AS
SELECT -- jobs, in seconds
    name AS job, user, queue, placed_in, tasks, outcome, (SELECT reason FROM refusals WHERE id = refusal_id) AS reason,
    submit_us / 1e6 AS submit, start_us / 1e6 AS start, end_us / 1e6 AS "end", wait_us / 1e6 AS wait,
    iif(outcome IN ('completed', 'cut'), (end_us - submit_us) / 1e6, NULL) AS jct
FROM jobs;

CREATE VIEW usage AS
SELECT -- steps, in seconds, cores and MiB
    coalesce(previous.end_us / 1e6, (SELECT value + 0.0 FROM meta WHERE key = 'start')) AS start,
    steps.end_us / 1e6 AS "end", steps.cpu / 1e6 AS cpu, steps.memory / 1e6 AS memory,
    100.0 * steps.cpu / ((SELECT capacity FROM resources WHERE id = 1) - steps.cpu_down) AS cpu_percent, -- of what was up
    100.0 * steps.memory / ((SELECT capacity FROM resources WHERE id = 2) - steps.memory_down) AS memory_percent,
    steps.waiting, steps.running
FROM steps
LEFT JOIN steps AS previous ON previous.id = steps.id - 1;
