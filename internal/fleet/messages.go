// Package fleet spreads runs over other machines, on NATS JetStream. The server's
// Dispatcher offers queued runs in a work queue; each Worker takes some, and returns
// their results in another. Traces and large results travel through object stores.
// The catalogue stays the truth: whatever JetStream holds can be made again from it.
package fleet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/runner"
	"makespanner/internal/spec"
	"makespanner/internal/trace"
)

// protocol is the version of these messages. Raise it when they change, or the result file does.
const protocol = 1

// MostTries is how many workers may be lost with a run before it fails.
const MostTries = 3

// What JetStream holds.
const (
	workStream   = "MAKESPANNER_WORK"
	returnStream = "MAKESPANNER_RETURNS"
	inputBucket  = "MAKESPANNER_INPUTS"  // traces, and specs too large for a message, by SHA-256
	outputBucket = "MAKESPANNER_OUTPUTS" // result files too large for a message

	workSubjects   = "makespanner.work."   // then the lane and the run
	returnSubjects = "makespanner.return." // then the run
	reportSubject  = "makespanner.report"
	workerInboxes  = "makespanner.inbox"
)

// A lane is a consumer of the work queue. Workers empty that of people's own runs first.
type lane string

const (
	ownLane   lane = "own"
	sweptLane lane = "swept"
)

var lanes = []lane{ownLane, sweptLane}

func laneOf(swept bool) lane {
	if swept {
		return sweptLane
	}
	return ownLane
}

// subject is the run's own, so that its offer can be found and withdrawn.
func (l lane) subject(run int64) string { return fmt.Sprintf("%s%s.%d", workSubjects, l, run) }

func runOf(subject string) int64 {
	run, _ := strconv.ParseInt(subject[strings.LastIndexByte(subject, '.')+1:], 10, 64)
	return run
}

// mostInline is how many bytes travel in a message. NATS allows 1 MiB unless it is told otherwise.
const mostInline = 900 << 10

// An offer is a message of the work queue.
type offer struct {
	// Engine and Protocol are the server's. A worker may fetch before it learns that it is refused.
	Engine, Protocol int

	Run int64
	// Spec is left out if it is the object SpecHash.
	Spec        *spec.Spec
	SpecHash    string
	Trace       offeredTrace
	SummaryOnly bool
	Limits      []string // the server's, where they are not the defaults
	past
}

// A past is what has befallen a run on workers. It travels with the run, there and back.
type past struct {
	// Tries counts those before it was put in the queue. JetStream counts the rest.
	Tries int
	// Unfit lists the workers that lack the memory or the disk for it. Each counts as one try, however often it meets the run.
	Unfit []string
}

// An offeredTrace has, of a trace's facts, those that say how much memory it takes.
type offeredTrace struct {
	Name, Hash string
	Bytes      int64
	Sizes      trace.Facts
}

// An outcome is a message of the queue of returns. A small result file follows it on the next line.
type outcome struct {
	Run      int64
	SpecHash string
	Worker   string // its id
	Took     time.Duration

	Summary *analysis.Summary
	Object  string // which holds the result file, if the message does not
	// Failure is why the run cannot succeed anywhere.
	Failure string

	// HandedBack asks for the run to be offered again, unless it has had its tries.
	HandedBack bool
	past
	Trouble string // what ended the last try
	Unable  bool   // that this worker is unfit
}

func (o outcome) encode(file []byte) ([]byte, error) {
	line, err := json.Marshal(o)
	return append(append(line, '\n'), file...), err
}

func decodeOutcome(message []byte) (o outcome, file []byte, err error) {
	line, file, _ := bytes.Cut(message, []byte{'\n'})
	return o, file, json.Unmarshal(line, &o)
}

// A report is what a worker says of itself, when it starts and then at every beat.
type report struct {
	ID, Name         string
	Engine, Protocol int
	Slots            int
	// Room is how many runs it would like to hold: its slots, and a batch of small ones.
	Room    int
	Held    []int64
	Running map[int64]runner.Progress
	Vitals  Vitals
	// Fetched counts the bytes of the traces that it has been sent.
	Fetched int64
	Leaving bool
}

// An answer is the server's to a report.
type answer struct {
	Refusal string
	// Stop lists the held runs that are no longer wanted.
	Stop []int64
	// Lease is how long a silent worker keeps its runs.
	Lease time.Duration
}

// beatOf is the time between two reports.
func beatOf(lease time.Duration) time.Duration { return min(time.Second, lease/8) }
