package fleet

import (
	"slices"
	"testing"
	"time"
)

func second(n int) time.Time { return time.Unix(1_000_000+int64(n), 0) }

func TestAHistoryIsEvenlySpacedAndBounded(t *testing.T) {
	var h History
	for _, at := range []int{0, 1, 2, 8} {
		h.Add(second(at), Vitals{Cores: 1000, Busy: float64(at)})
	}
	early := h
	for at := 9; at <= 500; at++ {
		h.Add(second(at), Vitals{Cores: 1000, Busy: float64(at)})
	}
	if got, want := early.Load("").InUse, []float64{0, 2, 2, 2, 8}; !slices.Equal(got, want) {
		t.Errorf("the copy has %v, want %v", got, want)
	}
	if got := h.Load("").InUse; len(got) != 61 || got[0] != 380 || got[60] != 500 {
		t.Errorf("got %v, want 380 to 500 in twos", got)
	}
}

func TestRunsOfTheLastMinute(t *testing.T) {
	var h History
	for at := range 201 { // a run each second
		h.Done = at
		h.Add(second(at), Vitals{})
		if got := h.LastMinute(second(at)); at%2 == 0 && got != min(at, 60) {
			t.Fatalf("at %d s got %d", at, got)
		}
	}
	h.Done++ // stored after the worker's last report
	for at, want := range map[int]int{230: 31, 262: 0} {
		if got := h.LastMinute(second(at)); got != want {
			t.Errorf("at %d s got %d, want %d", at, got, want)
		}
	}
}

func TestReadingsFromElsewhereAreBounded(t *testing.T) {
	var h History
	h.Add(second(0), Vitals{Host: "a\x1b\nb", Cores: 4, Busy: 1e300, Load: [3]float64{-1, 2, 1e300}, Memory: 8, MemoryUsed: 9, BytesIn: -1})
	if want := (Vitals{Host: "ab", Cores: 4, Busy: 4, Load: [3]float64{0, 2, mostCores}, Memory: 8, MemoryUsed: 8}); h.Latest != want {
		t.Errorf("got %+v, want %+v", h.Latest, want)
	}
}

func TestThisMachineHasVitals(t *testing.T) {
	if v := ReadVitals(); v.Machine == "" || v.Cores < 1 || v.MemoryUsed <= 0 || v.MemoryUsed > v.Memory {
		t.Errorf("got %+v", v)
	}
}

func BenchmarkTakeVitals(b *testing.B) {
	for b.Loop() {
		takeVitals()
	}
}
