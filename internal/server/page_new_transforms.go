package server

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/trace"
)

// transformFields are the transforms of New run as they were typed, and what
// they make of the chosen trace.
type transformFields struct {
	trace.TypedTransforms
	// Original and Kept describe the jobs before and after. Kept is empty
	// without a transform.
	Original, Kept string
	// NotRecorded says why the jobs cannot be shown as recorded, if they cannot.
	NotRecorded string

	// recordedOffered says that the user has had the choice of the recorded
	// schedule, so that it is no longer ticked for them.
	recordedOffered bool
	parsed          trace.Transforms
	workload        *sim.Workload // nil if the transforms are wrong
}

func readTransformFields(values url.Values) transformFields {
	return transformFields{
		TypedTransforms: trace.TypedTransforms{
			From: values.Get("from"), To: values.Get("to"), First: values.Get("first"), Sample: values.Get("sample"),
			Users: strings.Split(values.Get("users"), ","), Queues: strings.Split(values.Get("queues"), ","),
			Load: values.Get("load"), AtOnce: values.Get("arrivals") == "at-once",
			Estimates: values.Get("estimates"), Noise: values.Get("noise"), Jitter: values.Get("jitter"), JitterSeed: values.Get("jitter-seed"),
		},
		recordedOffered: values.Has("recorded-offered"),
	}
}

// UserList and QueueList are the text of those fields.
func (f transformFields) UserList() string  { return strings.Join(f.Users, ",") }
func (f transformFields) QueueList() string { return strings.Join(f.Queues, ",") }

// Reshapes says that a transform that is tucked away is set.
func (f transformFields) Reshapes() bool {
	return f.AtOnce || f.Load+f.Estimates+f.Noise+f.Jitter+f.JitterSeed != ""
}

// ManyInstances counts those that the transforms keep, if they make for a long run.
func (f transformFields) ManyInstances() int64 {
	const many = 1_000_000
	if f.workload == nil || f.workload.Instances() < many {
		return 0
	}
	return f.workload.Instances()
}

// applyTransforms works out what the typed transforms keep, and notes what is wrong.
func (f *runForm) applyTransforms(w *sim.Workload) {
	t := &f.Transforms
	t.Original = describeJobs(w)
	var err error
	if t.parsed, err = t.Parse(); err == nil {
		t.workload, err = t.parsed.Apply(w, f.seed())
	}
	if err != nil {
		f.Problems["transforms"] = sentence(err.Error())
	} else if w = t.workload; t.parsed.String() != "" {
		t.Kept = describeJobs(w)
	}

	rules := spec.Spec{Transforms: t.parsed, Churn: f.Churn.parsed, EachJob: f.Scope != ""}
	if err := cmp.Or(rules.CheckRecorded(), analysis.CheckRecorded(w)); err != nil {
		t.NotRecorded = sentence(err.Error())
	}
}

// offerRecorded ticks the recorded schedule when it first can be shown.
func (f *runForm) offerRecorded() {
	if !f.Transforms.recordedOffered && !f.Ticked(spec.Recorded) {
		f.Policies = append(f.Policies, spec.Recorded)
	}
}

// checkTransformed notes what the form asks for that the transforms rule out.
func (f *runForm) checkTransformed(job string) {
	t := &f.Transforms
	if t.NotRecorded != "" && f.Ticked(spec.Recorded) {
		f.Problems["policy"] = t.NotRecorded
	}
	if t.workload != nil && job != "" && f.Problems["job"] == "" {
		if _, kept := t.workload.FindJob(job); !kept {
			f.Problems["job"] = "The transforms leave this job out."
		}
	}
}

func describeJobs(w *sim.Workload) string {
	first := w.FirstSubmit()
	last := first
	for i := range w.Jobs {
		last = max(last, w.Jobs[i].Submit)
	}
	jobs := counted(int64(len(w.Jobs)), "job")
	if first == last {
		return jobs + ", submitted at " + describeInstant(first)
	}
	return jobs + ", submitted from " + describeInstant(first) + " to " + describeInstant(last) + " (" + quantity.Duration((last - first).Seconds()) + ")"
}

// describeInstant writes a time as the fields From and Until take it. No trace
// lasts twenty years, so a clock that is past them keeps Unix time.
func describeInstant(t sim.Time) string {
	if t < 20*365*sim.Day {
		return t.String() + " s"
	}
	return time.Unix(int64(t.Seconds()), 0).UTC().Format("2006-01-02 15:04:05 MST")
}
