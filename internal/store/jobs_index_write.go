package store

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

// A jobIndex is the head of what searches and sorts the jobs of a large run.
type jobIndex struct {
	Jobs, InPart int
	// Leaders has the row that lists the first jobs in each order.
	Leaders []leaderList
	// Kinds has each distinct text that is searched besides a job's name. Letters says which bytes names have.
	Kinds   []string
	Letters [256]bool
	// From the row FirstPart on, InPart jobs at a time have a part of their names, a line each, and a part of their kinds.
	FirstPart int64
}

type leaderList struct {
	Sort       string
	Descending bool
	Row        int64
}

// lowerASCII is SQLite's lower, which leaves other letters as they are.
func lowerASCII(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func lowered(text string) []byte {
	letters := []byte(text)
	for i, c := range letters {
		letters[i] = lowerASCII(c)
	}
	return letters
}

// A jobKind is the words that a job shares with others.
type jobKind struct {
	user, queue int32
	placedIn    string
	outcome     sim.Outcome
}

func (s *shortcutWriter) indexJobs(p *sim.Problem, jobs []analysis.JobResult, placedIn []string) *jobIndex {
	x := &jobIndex{Jobs: len(jobs), InPart: shortcutSizes.jobsInPart, FirstPart: s.count + 1}
	var kinds []jobKind
	ids, kindOf := map[jobKind]int32{}, make([]int32, len(jobs))
	var names, numbers []byte
	for job := range jobs {
		kind := jobKind{user: p.Jobs[job].User, queue: p.Jobs[job].Queue, outcome: jobs[job].Outcome}
		if placedIn != nil {
			kind.placedIn = placedIn[job]
		}
		id, known := ids[kind]
		if !known {
			id = int32(len(kinds))
			ids[kind], kinds = id, append(kinds, kind)
			x.Kinds = append(x.Kinds, strings.Join([]string{p.Users[kind.user], p.Queues[kind.queue], kind.placedIn, kind.outcome.String()}, " "))
		}
		for _, c := range []byte(p.JobName(sim.JobID(job))) {
			if c = lowerASCII(c); c == '\n' {
				c = ' '
			}
			names, x.Letters[c] = append(names, c), true
		}
		kindOf[job], names, numbers = id, append(names, '\n'), binary.AppendUvarint(numbers, uint64(id))
		if (job+1)%x.InPart == 0 || job+1 == len(jobs) {
			s.add(names)
			s.add(numbers)
			names, numbers = names[:0], numbers[:0]
		}
	}

	byText := func(text func(jobKind) string) sortKey {
		ranks := ranksOf(kinds, text)
		return func(job int) (int64, bool) { return ranks[kindOf[job]], ranks[kindOf[job]] > 0 }
	}
	keys := map[string]sortKey{ // as jobSortKeys
		"user":    byText(func(k jobKind) string { return p.Users[k.user] }),
		"queue":   byText(func(k jobKind) string { return cmp.Or(k.placedIn, p.Queues[k.queue]) }),
		"outcome": byText(func(k jobKind) string { return k.outcome.String() }),
		"tasks":   func(job int) (int64, bool) { return int64(len(p.TasksOf(sim.JobID(job)))), true },
		"submit":  func(job int) (int64, bool) { return int64(p.Jobs[job].Submit), true },
		"start":   func(job int) (int64, bool) { return int64(jobs[job].Start), jobs[job].Ran },
		"end":     func(job int) (int64, bool) { return int64(jobs[job].End), jobs[job].Ran },
		"wait":    func(job int) (int64, bool) { return int64(jobs[job].Wait), jobs[job].Ran },
		"jct": func(job int) (int64, bool) {
			return int64(jobs[job].End - p.Jobs[job].Submit), jobs[job].Ran && jobs[job].Outcome.Done()
		},
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		rising, falling := leadersBy(keys[name], len(jobs))
		x.Leaders = append(x.Leaders, leaderList{name, false, s.encode(rising)}, leaderList{name, true, s.encode(falling)})
	}
	return x
}

// ranksOf numbers the kinds in the order of their texts. Only an empty one gets 0.
func ranksOf(kinds []jobKind, text func(jobKind) string) []int64 {
	texts := []string{""}
	for _, kind := range kinds {
		texts = append(texts, text(kind))
	}
	slices.Sort(texts)
	ranks := make([]int64, len(kinds))
	for i, kind := range kinds {
		rank, _ := slices.BinarySearch(texts, text(kind))
		ranks[i] = int64(rank)
	}
	return ranks
}

// A sortKey is not known where the column is NULL.
type sortKey func(job int) (key int64, known bool)

// leadersBy returns the first jobs in either direction. Those without a key come last in both.
func leadersBy(key sortKey, jobs int) (rising, falling []int) {
	up, down := newContest(), newContest()
	// Times mostly rise with the jobs. Beginning near the end sets a bar that few of the others pass.
	job := max(jobs-2*shortcutSizes.leaders, 0)
	for range jobs {
		low, known := key(job)
		high := -low
		if !known {
			low, high = math.MaxInt64, math.MaxInt64
		}
		if e := (entrant{low, job}); e.before(up.bar) {
			up.enter(e)
		}
		if e := (entrant{high, job}); e.before(down.bar) {
			down.enter(e)
		}
		if job++; job == jobs {
			job = 0
		}
	}
	return up.winners(), down.winners()
}

type entrant struct {
	key int64
	job int
}

func (e entrant) before(other entrant) bool {
	return e.key < other.key || e.key == other.key && e.job < other.job
}

// A contest keeps the first of its entrants. None that is after the bar can be among them.
type contest struct {
	kept []entrant
	bar  entrant
}

func newContest() *contest { return &contest{bar: entrant{math.MaxInt64, math.MaxInt}} }

func (c *contest) enter(e entrant) {
	if c.kept = append(c.kept, e); len(c.kept) == 2*shortcutSizes.leaders {
		c.cut()
		c.bar = c.kept[len(c.kept)-1]
	}
}

func (c *contest) cut() {
	slices.SortFunc(c.kept, func(a, b entrant) int { return cmp.Or(cmp.Compare(a.key, b.key), a.job-b.job) })
	c.kept = c.kept[:min(len(c.kept), shortcutSizes.leaders)]
}

func (c *contest) winners() (jobs []int) {
	c.cut()
	for _, e := range c.kept {
		jobs = append(jobs, e.job)
	}
	return jobs
}
