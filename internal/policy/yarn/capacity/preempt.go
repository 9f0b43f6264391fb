package capacity

import (
	"iter"
	"slices"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/policy/yarn/preemption"
	"makespanner/internal/sim"
)

// A monitor shows the queues to the preemption policy, and carries out its verdicts.
// It leaves out every round that could decide nothing.
type monitor struct {
	*preemption.Monitor[victim]
	s         *Scheduler
	snapshots [][]preemption.Queue // by queue, then partition
	seen      int64                // Scheduler.changes at the last round
	due       sim.Time             // when a round on unchanged queues would kill
}

// A victim is a container, or else a node's reservation.
type victim struct {
	container *yarn.Container
	reserved  *yarn.Node
}

func (s *Scheduler) startMonitor() {
	policy := preemption.Policy{Settings: s.config.Preemption.Settings, Calculator: s.calculator, Cluster: s.m.Total}
	policy.Interval = (policy.Interval + yarn.Heartbeat - 1) / yarn.Heartbeat * yarn.Heartbeat
	if s.config.Preemption.Enabled {
		s.steps = append(s.steps, (&monitor{Monitor: preemption.NewMonitor[victim](policy), s: s, due: sim.Never}).step)
	}
}

func (o *monitor) step() sim.Time {
	s, now := o.s, o.s.m.Now()
	o.Cluster = s.m.Total
	if o.seen == s.changes && now < o.due {
		return o.due
	}
	if !o.contended() {
		if o.seen, o.due = s.changes, sim.Never; s.m.Log != nil {
			o.assign() // for the log alone
		}
		return sim.Never
	}
	if late := (now - s.m.Origin()) % o.Interval; late > 0 {
		return now - late + o.Interval
	}
	o.assign()
	verdict := o.Round(now, o.debtors())
	o.seen, o.due = s.changes, verdict.Due
	o.carryOut(verdict)
	if o.seen != s.changes {
		return now + o.Interval
	}
	return o.due
}

// eachLeaf yields the queues that take applications.
func (q *queue) eachLeaf(yield func(*queue) bool) { q.walkLeaves(yield) }

func (q *queue) walkLeaves(yield func(*queue) bool) bool {
	for _, child := range q.children {
		if !child.walkLeaves(yield) {
			return false
		}
	}
	return len(q.children) > 0 || yield(q)
}

// contended says that, in some partition, one leaf could give and another could
// gain. A leaf at its guarantee gains nothing itself, but its parent may.
func (o *monitor) contended() bool {
	for p, root := range o.s.root.shares {
		if o.ObserveOnly || root.pending == (yarn.Resource{}) {
			continue
		}
		var anyGives, anyGains bool
		for q := range o.s.root.eachLeaf {
			leaf := q.shares[p]
			gives := !q.noPreemption && o.BeyondDeadZone(leaf.used, leaf.guarantee)
			gains := leaf.pending != yarn.Resource{} && (leaf.parent != root || !o.Calculator.FitsIn(leaf.guarantee, leaf.used))
			if gives && anyGains || gains && anyGives {
				return true
			}
			anyGives, anyGains = anyGives || gives, anyGains || gains
		}
	}
	return false
}

func (o *monitor) assign() {
	for len(o.snapshots) < len(o.s.queues) {
		o.snapshots = append(o.snapshots, make([]preemption.Queue, len(o.s.partitions)))
	}
	for _, root := range o.s.root.shares {
		if root.guarantee.Memory > 0 {
			o.Assign(o.snapshot(root))
			o.keepIdeals(root)
		}
	}
}

func (o *monitor) snapshot(sh *share) *preemption.Queue {
	q := &o.snapshots[sh.queue.number][sh.partition]
	unreserved := o.s.pendingWithinLimits(sh)
	*q = preemption.Queue{
		Children: q.Children[:0], Guaranteed: sh.guarantee, Maximum: sh.maximum, Used: sh.used,
		Pending: unreserved.Plus(sh.reserved), Unreserved: unreserved, Disabled: sh.queue.noPreemption,
	}
	if o.s.partitions[sh.partition].shared { // borrowing knows no maximum
		q.Maximum = o.s.m.Partitions[sh.partition].Total
	}
	for _, child := range sh.queue.children {
		q.Children = append(q.Children, o.snapshot(child.shares[sh.partition]))
	}
	return q
}

func (o *monitor) keepIdeals(sh *share) {
	if ideal := o.snapshots[sh.queue.number][sh.partition].Ideal; ideal != sh.ideal {
		sh.ideal = ideal
		o.s.resample(sh)
	}
	for _, child := range sh.order {
		o.keepIdeals(child)
	}
}

func (o *monitor) debtors() (debtors []preemption.Debtor[victim]) {
	for q := range o.s.root.eachLeaf {
		snapshots := o.snapshots[q.number]
		if !slices.ContainsFunc(snapshots, func(in preemption.Queue) bool { return in.ToObtain != yarn.Resource{} }) {
			continue
		}
		debtor := preemption.Debtor[victim]{MasterShare: q.shares[0].guarantee.Scaled(float64(q.amPercent)), Candidates: o.candidates(q)}
		for p := range snapshots {
			debtor.Owed = append(debtor.Owed, snapshots[p].ToObtain)
		}
		debtors = append(debtors, debtor)
	}
	return debtors
}

// candidates lists what a leaf holds, in the order that it gives it up.
func (o *monitor) candidates(q *queue) iter.Seq[preemption.Candidate[victim]] {
	return func(yield func(preemption.Candidate[victim]) bool) {
		containers := func(a *app, borrowed bool) bool {
			for c := a.Newest; c != nil; c = c.Older {
				if borrowed == (c.Node.Partition != o.s.partitionOf(a, c.Ask)) &&
					!yield(preemption.Candidate[victim]{ID: victim{container: c}, Size: c.Ask.Size, Partition: c.Node.Partition, Master: c.Ask.IsMaster}) {
					return false
				}
			}
			return true
		}
		apps := q.apps()
		if q.fair {
			apps = slices.SortedFunc(slices.Values(apps), compareApps)
		}
		for i := len(apps) - 1; i >= 0 && len(o.s.shared) > 0; i-- {
			if !containers(apps[i], true) {
				return
			}
		}
		for _, a := range slices.Backward(apps) {
			for _, c := range a.claims {
				for _, node := range c.nodes {
					if !yield(preemption.Candidate[victim]{ID: victim{reserved: node}, Size: c.ask.Size, Partition: node.Partition, Reserved: true}) {
						return
					}
				}
			}
			if !containers(a, false) {
				return
			}
		}
	}
}

func (o *monitor) carryOut(verdict preemption.Verdict[victim]) {
	for _, v := range verdict.Dropped {
		o.s.unreserve(v.reserved)
	}
	for _, v := range verdict.Warned {
		if c := v.container; c != nil {
			o.record(c.Ask.App, c.Ask.Size, false)
		}
	}
	for _, v := range verdict.Killed {
		if c := v.container; c != nil {
			before := c.Ask.App.Used // a gang's container, or a master, takes others with it
			if o.s.m.Kill(c); c.Ask.App.Used != before {
				o.record(c.Ask.App, before.Minus(c.Ask.App.Used), true)
			}
		}
	}
}

func (o *monitor) record(a *yarn.App, size yarn.Resource, killed bool) {
	if log := o.s.m.Log; log != nil {
		queue := int32(o.s.apps[a.Job].queue.number)
		log.Preemptions = append(log.Preemptions, yarn.Preemption{At: o.s.m.Now(), Queue: queue, Job: a.Job, Size: size, Killed: killed})
	}
}
