package store

import (
	"context"

	"makespanner/internal/analysis"
)

func (w *writer) writeCohorts(cohorts []analysis.Cohort) {
	rows := w.Tree("cohorts", "user", "queue", "placed_in", "jobs", "completed", "wait_sum", "jct_sum")
	for _, c := range cohorts {
		rows.Add(orNull(c.User), orNull(c.Queue), orNull(c.PlacedIn), int64(c.Jobs), int64(c.Completed), c.WaitSum, c.JCTSum)
	}
}

// Cohorts returns how the jobs of each user in each queue fared.
func (r *Result) Cohorts(ctx context.Context) ([]analysis.Cohort, error) {
	return all(ctx, r.db, func(row scanner) (c analysis.Cohort, err error) {
		err = row.Scan(&c.User, &c.Queue, &c.PlacedIn, &c.Jobs, &c.Completed, &c.WaitSum, &c.JCTSum)
		return c, err
	}, `SELECT coalesce(user, ''), coalesce(queue, ''), coalesce(placed_in, ''), jobs, completed, wait_sum, jct_sum FROM cohorts ORDER BY rowid`)
}

// Classes returns how the jobs fared by each of analysis.Breakdowns.
func (r *Result) Classes(ctx context.Context) (classes map[string][]analysis.Class, err error) {
	err = r.meta(ctx, "classes", &classes)
	return classes, err
}
