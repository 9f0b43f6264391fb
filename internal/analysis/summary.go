// Package analysis checks and measures schedules: the audit, the metrics and
// their distributions.
package analysis

import "makespanner/internal/sim"

// A Summary is the figures of one run, as `run --json` prints them. Times are
// seconds. What is undefined is nil.
type Summary struct {
	Policy string `json:"policy"`
	Job    string `json:"job,omitempty"`

	Makespan   *float64 `json:"makespan"`
	LowerBound *float64 `json:"lower_bound"`

	Tasks         int `json:"tasks"`
	Completed     int `json:"completed"` // cut ones too
	Cut           int `json:"cut"`
	Unschedulable int `json:"unschedulable"`
	Rejected      int `json:"rejected"` // by a YARN scheduler
	Stranded      int `json:"stranded"` // by nodes that went down

	MeanJCT             *float64 `json:"mean_jct"`
	P95JCT              *float64 `json:"p95_jct"`
	MeanWait            *float64 `json:"mean_wait"`
	P95Wait             *float64 `json:"p95_wait"`
	MaxWait             *float64 `json:"max_wait"`
	MeanBoundedSlowdown *float64 `json:"mean_bounded_slowdown"`

	Fairness      *float64 `json:"fairness"`
	Fragmentation *float64 `json:"fragmentation"`

	Preemptions   int     `json:"preemptions"`
	LostAttempts  int     `json:"lost_attempts"`
	LostWork      float64 `json:"lost_work"`
	PreemptedWork float64 `json:"preempted_work"`
	RestartTime   float64 `json:"restart_time"`

	// Energy is in kWh, if any node has watts. EnergyBasis says what it is worked out from.
	Energy      *float64 `json:"energy_kwh"`
	EnergyBasis string   `json:"energy_basis,omitempty"`

	Deadlines       int      `json:"deadlines"` // jobs that have one
	MissedDeadlines int      `json:"missed_deadlines"`
	MissedShare     *float64 `json:"missed_share"`

	// Utilization is a share of capacity from 0 to 1, by resource name. It
	// always has cpu and memory, and has the others if a task asks for them.
	Utilization map[string]*float64 `json:"utilization"`
	// MeanUsage is in cores, MiB or GPUs, so it is defined for unlimited memory too.
	MeanUsage map[string]*float64 `json:"mean_usage"`

	// Digest is a hash of the placements alone.
	Digest string `json:"digest"`
	// Work is a hash of the transforms, and of which tasks ran and were cut. Runs
	// that differ in it must not be ranked against each other.
	Work string `json:"work"`

	// BoundReason says which argument gave LowerBound, such as "critical path".
	BoundReason string `json:"bound_reason,omitempty"`
	// Audit names the checks that the schedule passed.
	Audit []string `json:"audit"`
	// Log is set for a recorded schedule, which passes no check and fails none.
	Log *Log `json:"log,omitempty"`
	// Refusals gives the commonest reasons why tasks were unschedulable, rejected or stranded.
	Refusals []Refusal `json:"unschedulable_reasons,omitempty"`
}

// A Refusal counts the tasks that were unschedulable, rejected or stranded for one reason.
type Refusal struct {
	Reason   string `json:"reason"`
	Tasks    int    `json:"tasks"`
	Example  string `json:"example"` // the first, as job/task
	Rejected bool   `json:"rejected,omitempty"`
	Stranded bool   `json:"stranded,omitempty"`
}

// Undone counts the tasks that were unschedulable, rejected or stranded.
func (s Summary) Undone() int { return s.Unschedulable + s.Rejected + s.Stranded }

// Reason is the commonest of Refusals, or "".
func (s Summary) Reason() string {
	if len(s.Refusals) == 0 {
		return ""
	}
	return s.Refusals[0].Reason
}

// OvercommitReason says how a simulation can use more CPU than the cluster has.
const OvercommitReason = "YARN’s default calculator grants containers by memory alone, so their vcores can add up to more than a node has. " +
	"Tasks are not slowed for it."

// Overcommits says that a simulation's mean CPU utilization is above 100%.
func (s Summary) Overcommits() bool {
	cpu := s.Utilization["cpu"]
	return s.Log == nil && cpu != nil && *cpu > 1.0005 // less would read as 100%
}

// A JobResult is how one job fared.
type JobResult struct {
	// Start and End span its placements, and Wait is the mean over its
	// instances. They hold only if Ran.
	Start, End, Wait sim.Time
	Ran              bool
	Outcome          sim.Outcome // the worst among its tasks
}

// Distributions holds the spread of the figures that a Summary averages.
type Distributions struct {
	JCT      CDF `json:"jct"`      // over jobs, in seconds
	Wait     CDF `json:"wait"`     // over instances, in seconds
	Slowdown CDF `json:"slowdown"` // over instances
}

// A CDF is points of an empirical distribution: Shares[i] of the N samples are
// at most Values[i]. Both rise. A large sample is thinned to some hundreds of
// exact points, which include the extremes and are denser in the upper tail.
type CDF struct {
	N      int       `json:"n"`
	Values []float64 `json:"values"`
	Shares []float64 `json:"shares"`
}
