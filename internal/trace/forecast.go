package trace

// A forecast tells from the share of the file that has been read how long a
// reader's lists will get. Doubling them instead would copy every item, and hold
// up to three times the memory while it did.
type forecast struct {
	*source
	room int // the rows that the lists were last grown for
}

// growth returns the factor by which to grow the lists now that they hold the
// rows, or 0 if they have room. It is 0 too where the file's size tells nothing:
// an archive is read whole before its first row.
func (f *forecast) growth(rows int) float64 {
	const (
		leastRows = 1 << 14
		readAhead = 128 << 10 // about what waits in buffers
		margin    = 1.05
	)
	if rows < max(f.room, leastRows) || f.done >= f.size {
		return 0
	}
	factor := max(margin*float64(f.size)/float64(max(f.done-readAhead, f.done/2)), 1.25)
	// The first rows may mislead, so a far goal is reached in steps.
	for factor > 16 {
		factor /= 8
	}
	f.room = int(factor * float64(rows))
	return factor
}
