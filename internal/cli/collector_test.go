package cli

import "testing"

func TestCollectorPercent(t *testing.T) {
	const mib = 1 << 20
	tests := []struct {
		name          string
		live, scanned uint64
		want          int
	}{
		{"at the start", 0, 0, 400},
		{"a small trace", 32 * mib, 2 * mib, 50},
		{"a huge trace", 2000 * mib, 2 * mib, 6},
		{"a heap of pointers", 500 * mib, 500 * mib, 100},
	}
	for _, test := range tests {
		if got := collectorPercent(test.live, test.scanned); got != test.want {
			t.Errorf("%s: got %d%%, want %d%%", test.name, got, test.want)
		}
	}
}
