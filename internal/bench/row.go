package bench

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"makespanner/internal/quantity"
)

// A Row is the figures of one piece of work.
type Row struct {
	Group   string   `json:"group"`
	Work    string   `json:"work"`
	Figures []Figure `json:"figures"`
	Missed  bool     `json:"missed"`
}

func (r Row) String() string {
	var figures []string
	for _, figure := range r.Figures {
		figures = append(figures, figure.String())
	}
	return fmt.Sprintf("%-48s %s", r.Work, strings.Join(figures, ", "))
}

// A Figure is a measured value, and the target that it is held to, if any.
type Figure struct {
	Value   float64 `json:"value"`
	Unit    string  `json:"unit"`
	AtLeast float64 `json:"at_least,omitzero"`
	AtMost  float64 `json:"at_most,omitzero"`
}

// Missed says whether the value is on the wrong side of its target.
func (f Figure) Missed() bool { return f.Value < f.AtLeast || f.AtMost > 0 && f.Value > f.AtMost }

func (f Figure) String() string {
	text := rounded(f.Value) + " " + f.Unit
	if f.Missed() {
		text += " (MISSED: " + rounded(max(f.AtLeast, f.AtMost)) + ")"
	}
	return text
}

// rounded keeps three digits: no timing is better than that.
func rounded(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	if value >= 1000 {
		return quantity.Count(int64(math.Round(value)))
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (f Figure) atLeast(target float64) Figure { f.AtLeast = target; return f }

func (f Figure) atMost(target float64) Figure { f.AtMost = target; return f }

func milliseconds(d time.Duration, what string) Figure {
	return Figure{Value: d.Seconds() * 1000, Unit: strings.TrimSpace("ms " + what)}
}

func kilobytes(bytes int64, what string) Figure {
	return Figure{Value: float64(bytes) / 1000, Unit: strings.TrimSpace("kB " + what)}
}

func rate(count int64, things string, over time.Duration) Figure {
	return Figure{Value: float64(count) / max(over, time.Microsecond).Seconds(), Unit: things + "/s"}
}

func times[T time.Duration | int64](more, less T, what string) Figure {
	return Figure{Value: float64(more) / float64(max(less, 1)), Unit: "× " + what}
}
