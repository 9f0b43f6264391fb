package trace

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"makespanner/internal/limits"
	_ "makespanner/internal/sharedtest/seeded"
)

func compress(t *testing.T, text string) string {
	t.Helper()
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return file.String()
}

func TestBadFilesNameThePlaceAndCause(t *testing.T) {
	const graph = "task,duration,cpu,parents\n"
	const job = "1 0 0 5 2 -1 -1 2 9 -1" + swfTail
	long := compress(t, "duration,cpu\n"+strings.Repeat("1,1\n", headBytes/2))
	tests := []struct{ name, file, want string }{
		{"empty", " \n", "the file is empty"},
		{"binary", "\x89PNG\r\n\x1a\n\x00\x00", "the file is binary"},
		{"prose", "Dear colleague\n", `begins "Dear colleague" is not recognised`},
		{"no rows", graph, "a header but no tasks"},
		{"cut in the gzip header", long[:5], "truncated after 5 bytes"},
		{"cut late in gzip", long[:len(long)-30], "truncated after"},
		{"wrong checksum", long[:len(long)-8] + "12345678", "is damaged"},
		{"cut row", graph + "a,1,1,\nb,1", "line 3, column cpu: the file ends"},
		{"cycle", graph + "a,1,1,\nb,1,1,c\nc,1,1,b\n", "line 3, column parents: tasks wait for one another in a cycle: 1/b → 1/c → 1/b"},
		{"unknown parent", graph + "a,1,1,\n\nb,1,1,a z\n", `line 4, column parents: unknown parent "z"`},
		{"lines of comments and cells", "duration,cpu,x\n\n# \"a\n1,1,\"b\nc\"\n\r\n#\nx,1,\n", "line 8, column duration"},
		{"negative duration", "Title\n" + graph + "a,-1,1,\n", `line 3, column duration: "-1" is negative`},
		{"no duration", graph + "a,NaN,1,\n", `line 2, column duration: "NaN" is no value`},
		{"no demand", graph + "a,1,,\n", "line 2, column cpu: the cell is empty"},
		{"huge demand", graph + "a,1,2000000000,\n", "line 2: cpu is 2000000000"},
		{"repeated id", graph + "a,1,1,\nb,1,1,\na,1,1,\n", `line 4, column task: task "a" of job "1" is repeated from line 2`},
		{"two users", "job,duration,cpu,user\nj,1,1,a\nj,1,1,b\n", `line 3, column user: "b" differs`},
		{"no duration column", "job,cpu\nj,1\n", "line 1, column duration: the header has no such column"},
		{"no demand column", "job,duration\nj,1\n", "line 1: the header has no demand"},
		{"column twice", "duration,cpu,CPU\n1,1,1\n", "line 1, column cpu: the header has this column twice"},
		{"amount and share", "duration,cpu,cpu_share\n1,1,1\n", "column cpu_share: the file also has cpu"},
		{"unquoted comma", "duration,cpu\n1,5,2\n", "line 2: the row has 3 cells"},
		{"open quote", "duration,cpu,user\n1,1,\"a\n1,1,b\n", "line 2, column user: a quote opens"},
		{"ambiguous number", "duration;cpu\n1,234;1\n", `line 2, column duration: "1,234" could have a decimal mark`},
		{"ambiguous date", "submit,duration,cpu\n01/02/2024,1,1\n", "could have the day or the month first"},
		{"ambiguous clock", "duration,cpu\n1:30,1\n", "could be hours and minutes"},
		{"spreadsheet dates", "submit,duration,cpu\n45296.39583333,1,1\n45297.5,1,1\n", "line 2, column submit: the numbers look like a spreadsheet's dates"},
		{"dates and seconds", "submit,duration,cpu\n2024-01-01,1,1\n5,1,1\n", "line 3, column submit: the column mixes"},
		{"zero count", "duration,cpu,count\n1,1,0\n", `column count: "0" is not a possible count`},
		{"two gang sizes", "duration,cpu,count,gang\n1,1,2,4\n", "column gang: the gang has 4 slots, but count is 2"},
		{"bytes without parents", "duration,cpu,parents,parent_bytes\n1,1,,5\n", "column parent_bytes: there are 1 sizes for 0 parents"},
		{"long row", "duration,cpu\n1," + strings.Repeat("1", limits.Line.Int()+1<<20), "line 2: the line is longer than 16 MiB"},
		{"long SWF line", job + strings.Repeat("1", limits.Line.Int()+1), "line 2: the line is longer than 16 MiB"},
		{"cut SWF line", job + "2 0 0 5", "line 2: the line has 4 fields"},
		{"text in SWF", job + "2 0 0 x 2 -1 -1 2 9 -1" + swfTail, `line 2, column 4 (run time): "x" is not a number`},
		{"text in the first SWF job", "x" + job + job, "line 1, column 1 (job number)"},
		{"repeated SWF job", job + job, `line 2, column 1 (job number): "1" is repeated`},
		{"nothing usable", "1 0 0 -1 2 -1 -1 2 9 -1" + swfTail, "every row was skipped: 1 × no run time (line 1)"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := Read(t.Context(), strings.NewReader(tt.file), Options{})
			if fault, isFault := errors.AsType[*Error](err); !isFault || !strings.Contains(fault.Error(), tt.want) {
				t.Errorf("got %v, want an *Error with %q", err, tt.want)
			}
		})
	}
}

func TestFailuresThatAreNotTheFiles(t *testing.T) {
	const file = "duration,cpu\n1,1\n"
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(cancelled, strings.NewReader(file), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
	broken := errors.New("disk on fire")
	if _, err := Read(t.Context(), io.MultiReader(strings.NewReader(file), iotest.ErrReader(broken)), Options{}); !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
}

func TestProgressCountsTheFilesOwnBytes(t *testing.T) {
	file := compress(t, "duration,cpu\n1,1\n")
	var done int64
	if _, err := Read(t.Context(), strings.NewReader(file), Options{Progress: func(n int64) { done = n }}); err != nil || done != int64(len(file)) {
		t.Errorf("got %d bytes and %v, want %d", done, err, len(file))
	}
}

func TestAnyTextGivesATraceOrAFault(t *testing.T) {
	heads := []string{"", "task,duration,cpu,parents\n", "job;submit;duration (ms);memory;gang\n", "; MaxProcs: 4\n"}
	pieces := strings.Split("1|2|-1|,|,|,|;|;|\n|\n|\r| |.|\"|#|a|/|:|e9|GiB|Total|2024-01-31|−|1 0 0 5 2 -1 -1 2 9 -1"+swfTail, "|")
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SampledFrom(heads).Draw(t, "head") + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "body"), "")
		trace, err := Read(context.Background(), strings.NewReader(file), Options{})
		if err != nil {
			if _, isFault := errors.AsType[*Error](err); !isFault {
				t.Fatalf("got %v, want an *Error", err)
			}
		} else if f := trace.Facts(); f.Tasks+f.Skipped != f.Report.Records {
			t.Fatalf("%d tasks and %d skipped of %d records", f.Tasks, f.Skipped, f.Report.Records)
		}
	})
}

func TestNameIndexAgreesWithAMap(t *testing.T) {
	type key struct {
		scope int32
		name  string
	}
	rapid.Check(t, func(t *rapid.T) {
		var index nameIndex
		want := map[key]int32{}
		check := func(k key) {
			number, known := want[k]
			if got, found := index.find(k.scope, k.name); found != known || found && got != number {
				t.Fatalf("find %v: got %d %t, want %d %t", k, got, found, number, known)
			}
		}
		add := func(k key) {
			check(k)
			_, known := want[k]
			if !known {
				want[k] = int32(len(want))
			}
			if got, isNew := index.add(k.scope, k.name); got != want[k] || isNew == known {
				t.Fatalf("add %v: got %d %t, want %d %t", k, got, isNew, want[k], !known)
			}
		}
		for i := range rapid.IntRange(0, 200).Draw(t, "ascending") {
			add(key{int32(i / 70), fmt.Sprint(i % 70)})
		}
		for k := range want {
			check(k)
		}
		for _, n := range rapid.SliceOf(rapid.IntRange(0, 399)).Draw(t, "shuffled") {
			add(key{int32(n % 4), fmt.Sprint(n / 4)})
		}
	})
}
