package analysis

import "sync"

// manyPlacements is the size from which a second core shortens the wait.
const manyPlacements = 100_000

// together does two jobs, side by side if the schedule is large. Neither may write
// what the other reads. A panic in either reaches the caller, who may recover.
func (s *schedule) together(first, second func()) {
	if len(s.placements) < manyPlacements {
		first()
		second()
		return
	}
	var fault any
	var other sync.WaitGroup
	defer other.Wait()
	other.Go(func() {
		defer func() { fault = recover() }()
		second()
	})
	first()
	if other.Wait(); fault != nil {
		panic(fault)
	}
}
