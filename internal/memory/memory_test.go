package memory

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	_ "makespanner/internal/sharedtest/seeded"
)

func TestAdmission(t *testing.T) {
	// Of a budget of 160, with a lane of 10. A small letter comes, and a capital leaves or gives up.
	needs := map[rune]Need{
		'a': {Own: 100}, 'b': {Own: 100}, 'c': {Own: 50}, 'h': {Own: 500}, 's': {Own: 8}, 't': {Own: 8},
		'x': {Own: 30, Shared: 100, Key: 1}, 'y': {Own: 30, Shared: 100, Key: 1}, 'z': {Own: 30, Shared: 100, Key: 2},
	}
	for _, c := range []struct{ name, events, inside string }{
		{"what fits goes together", "ac", "ac"},
		{"what does not waits", "ab", "a"},
		{"until there is room", "abA", "b"},
		{"what would fit does not pass", "abc", "a"},
		{"unless the one ahead gives up", "abcB", "ac"},
		{"a huge one waits for all to leave", "achA", "c"},
		{"and goes alone", "ahcA", "h"},
		{"small work passes, as far as its lane reaches", "ahst", "as"},
		{"one after another", "ahstS", "at"},
		{"and delays nothing", "ahsA", "hs"},
		{"what is shared counts once", "xyz", "xy"},
		{"for as long as any holds it", "xyzX", "y"},
		{"and no longer", "xyzXY", "z"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, inside, quit := NewGate(160), make([]bool, 'z'+1), map[rune]func(){}
				for _, event := range c.events {
					if need, comes := needs[event]; comes {
						ctx, cancel := context.WithCancel(t.Context())
						quit[event-'a'+'A'] = cancel
						go func() {
							if leave, err := g.Enter(ctx, need, nil); err == nil {
								inside[event] = true
								<-ctx.Done()
								inside[event] = false
								leave()
							}
						}()
					} else {
						quit[event]()
					}
					synctest.Wait()
				}
				var got strings.Builder
				for name, is := range inside {
					if is {
						got.WriteRune(rune(name))
					}
				}
				if got.String() != c.inside {
					t.Errorf("after %s, %q are in; want %q", c.events, got.String(), c.inside)
				}
			})
		})
	}
}

func TestOnlyWorkThatWaitsIsTold(t *testing.T) {
	g := NewGate(160)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := g.Enter(ctx, Need{Own: 100}, cancel); err != nil || ctx.Err() != nil {
		t.Fatalf("the first waited: %v", err)
	}
	if _, err := g.Enter(ctx, Need{Own: 100}, cancel); !errors.Is(err, context.Canceled) || g.Free() != 60 {
		t.Errorf("got %v with %d free, want it cancelled with 60", err, g.Free())
	}
}

func TestTheBudgetHoldsAndAllGetIn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, tickets := NewGate(160), []*ticket{}
		for coming := 30; coming > 0 || len(tickets) > 0; {
			if coming > 0 && (len(tickets) == 0 || rapid.Bool().Draw(t, "comes")) {
				key := rapid.Int64Range(0, 3).Draw(t, "key")
				tickets = append(tickets, &ticket{Need: Need{rapid.Int64Range(1, 200).Draw(t, "own"), 20 * key, key}, admitted: make(chan struct{})})
				g.join(tickets[len(tickets)-1])
				coming--
			} else {
				i := rapid.IntRange(0, len(tickets)-1).Draw(t, "leaves")
				g.leave(tickets[i])
				tickets = slices.Delete(tickets, i, i+1)
			}
			var used, aside, inside int64
			counted, waits := map[int64]bool{}, false
			for _, each := range tickets {
				switch {
				case slices.Contains(g.queue, each):
					waits = true
				case each.aside:
					aside += each.Total()
				case waits:
					t.Fatal("work passed the queue")
				case counted[each.Key]:
					used, inside = used+each.Own, inside+1
				default:
					used, inside, counted[each.Key] = used+each.Total(), inside+1, true
				}
			}
			if used > 160 && inside > 1 || aside > 10 || waits && inside == 0 || g.Free() != max(0, 160-used) {
				t.Fatalf("%d use %d, with %d aside and %d free", inside, used, aside, g.Free())
			}
		}
	})
}

func TestCollectorPercent(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		name          string
		live, scanned int64
		want          int
	}{
		{"at the start", 0, 0, 400},
		{"a small trace", 32 * mib, 2 * mib, 50},
		{"a huge trace", 2000 * mib, 2 * mib, 6},
		{"a heap of pointers", 500 * mib, 500 * mib, 100},
	} {
		if got := collectorPercent(c.live, c.scanned); got != c.want {
			t.Errorf("%s: got %d%%, want %d%%", c.name, got, c.want)
		}
	}
}

func collectUntil(t *testing.T, reached func(limit int64) bool) (limit int64) {
	for range 10_000 {
		if limit = debug.SetMemoryLimit(-1); reached(limit) {
			return limit
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	t.Fatalf("the limit stays at %d", limit)
	return 0
}

func TestTheSoftLimitFollowsWhatIsLive(t *testing.T) {
	const size, usersLimit = 64 << 20, 1 << 39
	t.Setenv("GOGC", "")
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(usersLimit))
	release := Confine(2 * usersLimit)
	if limit := debug.SetMemoryLimit(-1); limit > usersLimit {
		t.Errorf("the limit of %d is above the user's", limit)
	}
	first := collectUntil(t, func(limit int64) bool { return limit < usersLimit })
	held := make([]byte, size)
	collectUntil(t, func(limit int64) bool { return limit >= first+size/2 })
	runtime.KeepAlive(held)
	if release(); debug.SetMemoryLimit(-1) != usersLimit {
		t.Errorf("the limit is %d once released", debug.SetMemoryLimit(-1))
	}
	if got := softLimit(12<<30, 100<<30); got != 13<<30 || softLimit(12<<30, 5<<30) != 5<<30 {
		t.Errorf("got %d above 12 GiB", got)
	}
}
