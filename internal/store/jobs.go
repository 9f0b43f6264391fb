package store

import (
	"context"
	"fmt"

	"makespanner/internal/sim"
)

// A Job is how one job fared in a run.
type Job struct {
	Name, User string
	Queue      string // where a YARN scheduler placed it, or else the trace's
	Tasks      int
	Outcome    string // completed, cut, unschedulable, rejected or stranded
	Reason     string // for the last two
	Submit     sim.Time
	// Start, End and Wait, the mean over its instances, are nil if nothing of
	// it ran. JCT is nil unless all of it did.
	Start, End, Wait, JCT *sim.Time
}

// A JobQuery chooses jobs. Its zero value is all of them, in the trace's order.
// Sort is job, user, queue, tasks, outcome, submit, start, end, wait or jct.
type JobQuery struct {
	Search string // words to find in the name, user, queue and outcome
	Page
}

const jobCompletionTime = `iif(outcome IN ('completed', 'cut'), end_us - submit_us, NULL)`

var jobSortKeys = map[string]string{
	"job": "id", "user": "user", "queue": "coalesce(placed_in, queue)", "tasks": "tasks", "outcome": "outcome",
	"submit": "submit_us", "start": "start_us", "end": "end_us", "wait": "wait_us", "jct": jobCompletionTime,
}

// Jobs returns a page of the chosen jobs, and how many there are on all pages.
func (r *Result) Jobs(ctx context.Context, q JobQuery) (jobs []Job, total int, err error) {
	where, args := containing(`concat_ws(' ', name, user, queue, placed_in, outcome)`, q.Search)
	list, total, err := r.narrowJobs(ctx, q, where, args)
	if err != nil {
		return nil, 0, fmt.Errorf("find jobs: %w", err)
	}
	if list != nil {
		where, args, q.Offset = `id IN (SELECT value + 1 FROM json_each(?))`, []any{asJSON{list.jobs}}, list.skip
	}
	jobs, err = all(ctx, r.db, func(row scanner) (j Job, err error) {
		err = row.Scan(&j.Name, &j.User, &j.Queue, &j.Tasks, &j.Outcome, &j.Reason, &j.Submit, &j.Start, &j.End, &j.Wait, &j.JCT)
		return j, err
	}, `SELECT name, coalesce(user, ''), coalesce(placed_in, queue, ''), tasks, outcome,
		coalesce((SELECT reason FROM refusals WHERE id = refusal_id), ''), submit_us, start_us, end_us, wait_us, `+
		jobCompletionTime+` FROM jobs WHERE `+where+q.clause(jobSortKeys, "id"), args...)
	return jobs, total, err
}

// narrowJobs counts the chosen jobs and, if the file's index allows, finds a few that hold the page.
func (r *Result) narrowJobs(ctx context.Context, q JobQuery, where string, args []any) (list *shortlist, total int, err error) {
	index, err := readHead[jobIndex](ctx, r, jobsHead)
	if err != nil {
		return nil, 0, err
	}
	if index == nil {
		err = r.db.QueryRowContext(ctx, `SELECT count(*) FROM jobs WHERE `+where, args...).Scan(&total)
		return nil, total, err
	}
	matches, err := r.searchJobs(ctx, index, q.Search)
	if err != nil {
		return nil, 0, err
	}
	total = matches.count()
	list, err = r.shortlistJobs(ctx, index, matches, total, q.Page)
	return list, total, err
}
