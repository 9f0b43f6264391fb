package analysis

import "makespanner/internal/cores"

// manyPlacements is the size from which a second core shortens the wait.
const manyPlacements = 100_000

// together does two jobs, side by side if the schedule is large. Neither may write
// what the other reads. A panic in either reaches the caller, who may recover.
func (s *schedule) together(first, second func()) {
	wait := cores.Ahead(len(s.placements) >= manyPlacements && cores.Spare(), func() any { second(); return nil })
	defer wait()
	first()
}
