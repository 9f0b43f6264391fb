package store

import (
	"context"
	"strings"

	"makespanner/internal/analysis"
	"makespanner/internal/spec"
)

const eachJobSchema = `CREATE TABLE job_summaries ( -- each job's figures when it runs alone; NULL where undefined
    id                    INTEGER PRIMARY KEY,
    job                   TEXT NOT NULL,
    tasks                 INTEGER NOT NULL,
    completed             INTEGER NOT NULL, -- cut ones too
    cut                   INTEGER NOT NULL,
    unschedulable         INTEGER NOT NULL,
    rejected              INTEGER NOT NULL,
    stranded              INTEGER NOT NULL,
    reason                TEXT,             -- the commonest, for any of the three
    digest                TEXT NOT NULL,    -- a hash of the placements
    work                  TEXT NOT NULL,    -- a hash of which tasks ran and were cut
    makespan              REAL,             -- seconds, like the six that follow
    lower_bound           REAL,
    mean_jct              REAL,
    p95_jct               REAL,
    mean_wait             REAL,
    p95_wait              REAL,
    max_wait              REAL,
    mean_bounded_slowdown REAL,
    cpu_utilization       REAL,             -- from 0 to 1
    memory_utilization    REAL,
    gpu_utilization       REAL,
    fragmentation         REAL,
    preemptions           INTEGER NOT NULL,
    preempted_work        REAL NOT NULL,    -- seconds
    lost_attempts         INTEGER NOT NULL,
    energy_kwh            REAL,
    lost_work             REAL NOT NULL,
    restart_time          REAL NOT NULL,
    missed_deadline       INTEGER           -- 1 or 0; NULL if the job has none
)`

var jobSummaryColumns = strings.Fields(`job tasks completed cut unschedulable rejected stranded reason digest work
	makespan lower_bound mean_jct p95_jct mean_wait p95_wait max_wait mean_bounded_slowdown
	cpu_utilization memory_utilization gpu_utilization fragmentation preemptions preempted_work lost_attempts energy_kwh lost_work restart_time missed_deadline`)

// WriteEachJobResult is WriteResult for a spec that runs each job alone.
func WriteEachJobResult(ctx context.Context, path string, s spec.Spec, jobs []analysis.Summary) error {
	meta := map[string]any{"spec": s, "summary": analysis.MeanOverJobs(jobs)}
	return writeFile(ctx, path, eachJobSchema, meta, func(w *writer) {
		rows := w.Tree("job_summaries", jobSummaryColumns...)
		for i := range jobs {
			j := &jobs[i]
			rows.Add(j.Job, int64(j.Tasks), int64(j.Completed), int64(j.Cut), int64(j.Unschedulable), int64(j.Rejected), int64(j.Stranded), orNull(j.Reason()), j.Digest, j.Work,
				figure(j.Makespan), figure(j.LowerBound), figure(j.MeanJCT), figure(j.P95JCT),
				figure(j.MeanWait), figure(j.P95Wait), figure(j.MaxWait), figure(j.MeanBoundedSlowdown),
				figure(j.Utilization["cpu"]), figure(j.Utilization["memory"]), figure(j.Utilization["gpu"]),
				figure(j.Fragmentation), int64(j.Preemptions), j.PreemptedWork, int64(j.LostAttempts), figure(j.Energy), j.LostWork, j.RestartTime, figure(j.MissedShare))
		}
	})
}

func figure(value *float64) any {
	if value == nil {
		return nil
	}
	return *value
}

// JobSummaries returns each job's counts, hashes, Reason and analysis.Metrics
// from a run of each job alone, in the trace's order.
func (r *Result) JobSummaries(ctx context.Context) ([]analysis.Summary, error) {
	return all(ctx, r.db, func(row scanner) (analysis.Summary, error) {
		j := analysis.Summary{Policy: r.Summary.Policy}
		var cpu, memory, gpu *float64
		var reason *string
		err := row.Scan(&j.Job, &j.Tasks, &j.Completed, &j.Cut, &j.Unschedulable, &j.Rejected, &j.Stranded, &reason, &j.Digest, &j.Work,
			&j.Makespan, &j.LowerBound, &j.MeanJCT, &j.P95JCT, &j.MeanWait, &j.P95Wait, &j.MaxWait, &j.MeanBoundedSlowdown,
			&cpu, &memory, &gpu, &j.Fragmentation, &j.Preemptions, &j.PreemptedWork, &j.LostAttempts, &j.Energy, &j.LostWork, &j.RestartTime, &j.MissedShare)
		if reason != nil {
			j.Refusals = []analysis.Refusal{{Reason: *reason}}
		}
		if j.MissedShare != nil {
			j.Deadlines, j.MissedDeadlines = 1, int(*j.MissedShare)
		}
		j.Utilization = map[string]*float64{"cpu": cpu, "memory": memory}
		if gpu != nil {
			j.Utilization["gpu"] = gpu
		}
		return j, err
	}, `SELECT `+strings.Join(jobSummaryColumns, ", ")+` FROM job_summaries ORDER BY id`)
}
