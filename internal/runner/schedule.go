package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"makespanner/internal/analysis"
	"makespanner/internal/policy"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// A Checked schedule is one that another tool made, and that passed the audit.
type Checked struct {
	Spec          spec.Spec
	ClusterOrigin string
	Run           *analysis.Run      // unless each job ran alone,
	Jobs          []analysis.Summary // in which case these
}

// Summary is the run's, or the mean over jobs.
func (c *Checked) Summary() analysis.Summary {
	if c.Run != nil {
		return c.Run.Summary
	}
	return analysis.MeanOverJobs(c.Jobs)
}

// Write writes the result file.
func (c *Checked) Write(ctx context.Context, path string) error {
	if c.Run != nil {
		return store.WriteResult(ctx, path, c.Spec, c.Run)
	}
	return store.WriteEachJobResult(ctx, path, c.Spec, c.Jobs)
}

// Check audits a schedule file against the trace, under the spec's cluster, scope
// and rules. A schedule that breaks them gives an *analysis.AuditError.
func Check(ctx context.Context, t *trace.Trace, s spec.Spec, fileName string, file io.Reader) (*Checked, error) {
	hash := sha256.New()
	rows, err := trace.ReadSchedule(ctx, io.TeeReader(file, hash), trace.Options{Name: CleanName(fileName)})
	if err != nil {
		return nil, err
	}
	s.Policy, s.Schedule = policy.Uploaded.Name, hex.EncodeToString(hash.Sum(nil))
	c := &Checked{}
	if c.Spec, c.ClusterOrigin, err = Complete(t, s); err != nil {
		return nil, err
	}
	given := &givenSchedule{rows: rows}
	options := ExecuteOptions{RecordSteps: true, given: given}
	if !c.Spec.EachJob {
		c.Run, err = Execute(ctx, t.Workload, c.Spec, options)
		return c, err
	}
	if c.Jobs, err = ExecuteEachJob(ctx, t.Workload, c.Spec, options); err != nil {
		return nil, err
	}
	return c, given.checkAllUsed()
}

// AddSchedule checks a schedule of a stored trace, and keeps it as a finished run.
func (r *Runner) AddSchedule(ctx context.Context, traceID int64, s spec.Spec, fileName string, file io.Reader) (Submission, error) {
	record, err := r.store.Trace(ctx, traceID)
	if err != nil {
		return Submission{}, err
	}
	leave, err := r.admitRun(ctx, record, s, true, &Meter{})
	if err != nil {
		return Submission{}, err
	}
	defer leave()
	parsed, err := r.cached(ctx, record)
	if err != nil {
		return Submission{}, err
	}
	s.Trace, s.Reading = record.Hash, record.Reading
	checked, err := Check(ctx, parsed, s, fileName, file)
	if err != nil {
		return Submission{}, err
	}

	ctx = context.WithoutCancel(ctx)
	added := Submission{ClusterOrigin: checked.ClusterOrigin}
	r.mu.Lock() // no worker may claim it in between
	if added.Run, added.Reused, err = r.store.Enqueue(ctx, traceID, checked.Spec); err == nil && !added.Reused {
		err = r.store.Begin(ctx, added.ID)
	}
	r.mu.Unlock()
	if err != nil || added.Reused && !errors.Is(r.store.VerifyResult(ctx, added.Run), store.ErrDamaged) {
		return added, err
	}
	if err = checked.Write(ctx, r.store.ResultPath(added.ID)); err == nil {
		err = r.store.Complete(ctx, added.ID, checked.Summary())
	}
	if err != nil && !added.Reused {
		err = errors.Join(err, r.store.Fail(ctx, added.ID, errNotKept.Error()))
	}
	if err != nil {
		return added, err
	}
	added.Run, err = r.store.Run(ctx, added.ID)
	return added, err
}

var errNotKept = errors.New("an uploaded schedule cannot be computed; upload its file again")

// A givenSchedule is a file's rows, to be matched with the tasks of a problem.
type givenSchedule struct {
	rows  []trace.ScheduleRow
	byJob map[string][]trace.ScheduleRow // what no job that ran alone has taken yet
}

// analyze takes the rows of the one job, if the problem is a job alone.
func (g *givenSchedule) analyze(p *sim.Problem, s spec.Spec, withSteps bool) (*analysis.Run, error) {
	rows := g.rows
	if s.Job != "" {
		if g.byJob == nil {
			g.byJob = map[string][]trace.ScheduleRow{}
			for _, row := range g.rows {
				g.byJob[row.Job] = append(g.byJob[row.Job], row)
			}
		}
		rows = append(g.byJob[s.Job], g.byJob[""]...)
		delete(g.byJob, s.Job)
	}
	placements, violations := placeRows(p, rows)
	return analysis.Outside(p, s.Rules(), placements, violations, withSteps)
}

func (g *givenSchedule) checkAllUsed() error {
	for _, row := range g.rows {
		if row.Job != "" && g.byJob[row.Job] != nil {
			message := fmt.Sprintf("line %d: the trace has no job %q", row.Line, row.Job)
			return &analysis.AuditError{Violations: []analysis.Violation{{Check: analysis.CheckPresence, Message: message}}, Total: 1}
		}
	}
	return nil
}
