package analysis

import (
	"cmp"
	"slices"

	"makespanner/internal/sim"
)

const (
	// intervals is how many equal parts of the makespan a Timeline has.
	intervals = 240
	// maxUsersShown is how many users a Timeline follows.
	maxUsersShown = 6
)

// A Timeline holds shares of capacity, from 0 to 1, for equal intervals from the
// first submit to the last end.
type Timeline struct {
	// Users are those who held the most, the largest first, of AllUsers who held any.
	Users    []UserShares `json:"users"`
	AllUsers int          `json:"all_users"`
	// Fragmentation is that of the resource Fragmented. It is nil where undefined.
	Fragmentation []float64 `json:"fragmentation"`
	Fragmented    string    `json:"fragmented"`
}

// UserShares is the dominant share of what a user held, on average, in each interval.
type UserShares struct {
	User   string    `json:"user"`
	Shares []float64 `json:"shares"`
}

// Timeline returns the users' shares and the fragmentation over time.
func (r *Run) Timeline() Timeline {
	s := r.schedule
	t := Timeline{Fragmentation: r.fragmentation, Fragmented: s.Resources[s.fragmented()].Name}
	if len(s.Users) < 2 || len(s.placements) == 0 || s.makespan() <= 0 {
		return t
	}
	users := s.usersBySize()
	t.AllUsers, users = len(users), users[:min(len(users), maxUsersShown)]
	width, from, length := len(s.Resources), s.from, float64(s.makespan())/intervals
	held := make([][]float64, len(s.Users)) // by user, then interval and resource
	for _, user := range users {
		held[user] = make([]float64, intervals*width)
	}
	for i := range s.placements {
		placed := &s.placements[i]
		if own := held[s.userOf(placed.Task)]; own != nil {
			start, end := float64(placed.Start-from)/length, min(float64(placed.End-from)/length, intervals)
			for at := max(int(start), 0); float64(at) < end; at++ {
				s.addHeld(own[at*width:], placed, min(end, float64(at+1))-max(start, float64(at)))
			}
		}
	}
	for _, user := range users {
		shares := make([]float64, intervals)
		for at := range shares {
			shares[at] = dominantShare(held[user][at*width:][:width], s.Capacity)
		}
		t.Users = append(t.Users, UserShares{s.Users[user], shares})
	}
	return t
}

// usersBySize orders the named users who held anything by the dominant share of their work.
func (s *schedule) usersBySize() (users []int32) {
	width := len(s.Resources)
	work, sizes := make([]float64, len(s.Users)*width), make([]float64, len(s.Users))
	for i := range s.placements {
		placed := &s.placements[i]
		s.addHeld(work[int(s.userOf(placed.Task))*width:], placed, float64(placed.End-placed.Start))
	}
	for user := 1; user < len(sizes); user++ {
		if sizes[user] = dominantShare(work[user*width:][:width], s.Capacity); sizes[user] > 0 {
			users = append(users, int32(user))
		}
	}
	slices.SortStableFunc(users, func(a, b int32) int { return cmp.Compare(sizes[b], sizes[a]) })
	return users
}

func (s *schedule) addHeld(to []float64, placed *sim.Placement, weight float64) {
	for r, amount := range s.Demand(s.Tasks[placed.Task].Shape) {
		to[r] += float64(weight * float64(amount*sim.Amount(placed.Slots)))
	}
}

// measurePreemption counts a gang's attempt once.
func (r *Run) measurePreemption(restart sim.Time) {
	s := r.schedule
	if !s.interrupted {
		return
	}
	var preempted, restarting, lost float64
	for instance := range len(s.starts) - 1 {
		resumed := false
		for attempt := range s.attempts(s.order[s.starts[instance]:s.starts[instance+1]]) {
			placed := &s.placements[attempt[0]]
			if resumed {
				restarting += float64(min(restart, placed.End-placed.Start))
			}
			if resumed = placed.Ending == sim.Preempted; placed.Ending.Interrupted() && !s.IsMaster(placed.Task) {
				span := float64(placed.End - placed.Start)
				if !resumed {
					lost += span
				}
				if placed.Ending == sim.Lost {
					r.Summary.LostAttempts++
				} else {
					r.Summary.Preemptions++
					preempted += span
				}
			}
		}
	}
	r.Summary.PreemptedWork, r.Summary.RestartTime = preempted/float64(sim.Second), restarting/float64(sim.Second)
	r.Summary.LostWork = lost / float64(sim.Second)
}

// countDeadlines takes a job that did not run in full to have missed its deadline.
func (r *Run) countDeadlines() {
	s := r.schedule
	for id := range s.Jobs {
		if deadline := s.Jobs[id].Deadline; deadline.Known {
			r.Summary.Deadlines++
			if slices.ContainsFunc(s.TasksOf(sim.JobID(id)), func(task sim.TaskID) bool { return !s.ran(task) || s.ends[task] > deadline.Value }) {
				r.Summary.MissedDeadlines++
			}
		}
	}
	r.Summary.shareMissed()
}

func (s *Summary) shareMissed() {
	if s.Deadlines > 0 {
		s.MissedShare = new(float64(s.MissedDeadlines) / float64(s.Deadlines))
	}
}
