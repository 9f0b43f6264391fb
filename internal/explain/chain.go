package explain

import (
	"cmp"
	"slices"

	"makespanner/internal/sim"
)

// A Chain is the attempts that set the makespan, each of which let the next start.
// Lead, Running and Waiting.Wait add up to the makespan.
type Chain struct {
	Links   []Link   // in order of time
	Lead    sim.Time // from the run's first submit until the chain begins
	Running sim.Time
	Waiting Split // of the gaps before the links, as if one instance had waited them all
}

// A Link is one attempt in a Chain.
type Link struct {
	sim.Placement
	Job               sim.JobID
	JobName, TaskName string
	Ready             sim.Time // when it could have started, given room
	Since             sim.Time // when the link before it ended, or it was submitted
	After             Trigger
}

// FullName is "job/task".
func (l Link) FullName() string { return l.JobName + "/" + l.TaskName }

// A Trigger is the last thing that a link waited for.
type Trigger string

// The triggers.
const (
	Submitted   Trigger = "submit"
	ParentEnded Trigger = "parent"
	RoomFreed   Trigger = "ending"  // of another task, on a node that this one may use
	Interrupted Trigger = "attempt" // its own earlier one
)

func (w *Waits) chain() *Chain {
	c := &Chain{}
	if len(w.byStart) == 0 {
		return c
	}
	last := w.lastToEnd()
	var gaps []waitSpan
	for last >= 0 {
		link, gap, before := w.link(last)
		link.Job = w.Tasks[link.Task].Job
		link.JobName, link.TaskName = w.JobName(link.Job), w.TaskName(link.Task)
		c.Links, c.Running, last = append(c.Links, link), c.Running+link.End-link.Start, before
		if gap.from < gap.to {
			gaps = append(gaps, gap)
		}
	}
	slices.Reverse(c.Links)
	slices.Reverse(gaps)
	c.Lead, c.Waiting = c.Links[0].Since-w.FirstSubmit(), w.splitSpans(gaps, 1, nil)
	return c
}

// lastToEnd prefers a task to a master, which ends with its job's last task, and then the later placement.
func (w *Waits) lastToEnd() (last int32) {
	for i := range int32(len(w.result.Placements)) {
		placed, best := w.placed(i), w.placed(last)
		if placed.End > best.End || placed.End == best.End && (w.IsMaster(best.Task) || !w.IsMaster(placed.Task)) {
			last = i
		}
	}
	return last
}

// link returns a placement's link, the gap before it, and the placement before that, or -1.
func (w *Waits) link(i int32) (l Link, gap waitSpan, before int32) {
	placed := w.placed(i)
	// A log may start a task before it is ready.
	l, before = Link{Placement: *placed, Ready: min(w.ready(placed.Task), placed.Start), After: Submitted}, -1
	gap = waitSpan{to: placed.Start, task: placed.Task}
	if earlier := w.attemptBefore(i); earlier >= 0 {
		l.Ready, l.After, before, gap.after = w.placed(earlier).End, Interrupted, earlier, w.placed(earlier).Ending
	} else if parent := slices.IndexFunc(w.Parents(placed.Task), func(p sim.TaskID) bool { return w.ends[p] == l.Ready }); parent >= 0 {
		own := w.placementsOf(w.Parents(placed.Task)[parent])
		l.After, before = ParentEnded, own[slices.IndexFunc(own, func(j int32) bool { return w.placed(j).End == l.Ready })]
	}
	l.Since = l.Ready
	if freed := w.lastEnding(placed, l.Ready); freed >= 0 {
		l.Since, l.After, before = w.placed(freed).End, RoomFreed, freed
	}
	gap.from = l.Since
	return l, gap, before
}

// attemptBefore returns a placement of the instance's last attempt that started before this one, or -1.
func (w *Waits) attemptBefore(i int32) int32 {
	placed := w.placed(i)
	own := w.placementsOf(placed.Task)
	at, _ := slices.BinarySearchFunc(own, placed, func(j int32, p *sim.Placement) int {
		if other := w.placed(j); other.Instance < p.Instance || other.Instance == p.Instance && other.Start < p.Start {
			return -1
		}
		return 1
	})
	if at == 0 || w.placed(own[at-1]).Instance != placed.Instance {
		return -1
	}
	return own[at-1]
}

// lastEnding returns the last placement to end while this one waited, on a node that it
// may use, or -1. Of those that end together it prefers one on the node that it got.
func (w *Waits) lastEnding(placed *sim.Placement, ready sim.Time) int32 {
	if placed.Start <= ready {
		return -1
	}
	found, labels := int32(-1), w.Shapes[w.Tasks[placed.Task].Shape].Labels
	for _, i := range slices.Backward(w.byEnd()[:w.endedBy(placed.Start)]) {
		switch other := w.placed(i); {
		case other.End <= ready || found >= 0 && other.End < w.placed(found).End:
			return found
		case other.Start == other.End || !w.classOf(other.Node).Accepts(labels):
		case other.Node == placed.Node:
			return i
		case found < 0:
			found = i
		}
	}
	return found
}

// LongestLinks returns at most limit of the links, those that took longest, in order of time.
func LongestLinks(links []Link, limit int) []Link {
	if len(links) <= limit {
		return links
	}
	links = slices.Clone(links)
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(b.End-b.Since, a.End-a.Since) })
	slices.SortStableFunc(links[:limit], func(a, b Link) int { return cmp.Compare(a.Since, b.Since) })
	return links[:limit]
}
