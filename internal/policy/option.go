package policy

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// An Option is a setting of a policy.
type Option struct {
	Name    string `json:"name"`
	Help    string `json:"help"`
	Default string `json:"default"`
	// Choices lists the allowed values, unless the value is typed freely.
	Choices []string `json:"choices,omitempty"`

	// File says that the value is the whole text of a file.
	File bool `json:"file,omitempty"`
	// Bound says that the option only limits the policy's work, and by default does not.
	Bound bool `json:"-"`

	// standard checks a typed value, and returns its one standard spelling.
	standard func(text string) (string, error)
}

// numberOption is a number from least to most.
func numberOption(name, help string, usual, least, most float64) Option {
	return Option{Name: name, Help: help, Default: formatNumber(usual), standard: func(text string) (string, error) {
		number, err := strconv.ParseFloat(text, 64)
		if inRange := number >= least && number <= most; err != nil || !inRange {
			return "", fmt.Errorf("%q is not a number from %s to %s", text, formatNumber(least), formatNumber(most))
		}
		return formatNumber(number), nil
	}}
}

// wholeOption is a whole number from least to most, which may be written as 1e6.
func wholeOption(name, help string, usual, least, most int) Option {
	option := numberOption(name, help, float64(usual), float64(least), float64(most))
	anyNumber := option.standard
	option.standard = func(text string) (string, error) {
		if number, err := strconv.ParseFloat(text, 64); err == nil && number != math.Trunc(number) {
			return "", fmt.Errorf("%q is not a whole number", text)
		}
		return anyNumber(text)
	}
	return option
}

// boundOption is a whole number that limits a policy's work, or 0 for no limit.
func boundOption(name, help string) Option {
	option := wholeOption(name, help, 0, 0, 1_000_000)
	option.Bound = true
	return option
}

// spanOption is a length of time, of at least least: seconds, or with a unit.
func spanOption(name, help string, usual, least sim.Time) Option {
	const most = 3650 * sim.Day
	return Option{Name: name, Help: help, Default: formatSpan(usual), standard: func(text string) (string, error) {
		span, err := quantity.ParseSpan(text)
		if err != nil || span < least || span > most {
			return "", fmt.Errorf("%q is not a time from %s to %s, such as 90s or 5min", text, formatSpan(least), formatSpan(most))
		}
		return formatSpan(span), nil
	}}
}

func formatNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// formatSpan is exact, in the largest unit that divides the span.
func formatSpan(span sim.Time) string {
	for i, unit := range [...]sim.Time{sim.Day, sim.Hour, sim.Minute} {
		if span > 0 && span%unit == 0 {
			return strconv.FormatInt(int64(span/unit), 10) + [...]string{"d", "h", "min"}[i]
		}
	}
	return span.String() + "s"
}

func (o *Option) resolve(text string) (string, error) {
	if o.File {
		text = StandardFile(text)
	} else {
		text = strings.TrimSpace(text)
	}
	switch choice := strings.ToLower(text); {
	case text == "":
		return o.Default, nil
	case o.standard != nil:
		return o.standard(text)
	case slices.Contains(o.Choices, choice):
		return choice, nil
	}
	return "", fmt.Errorf("%q is not one of %s", text, strings.Join(o.Choices, ", "))
}

// settings are the options of one run. They have been resolved, so they parse.
type settings struct {
	values map[string]string
	seed   uint64
}

func (s settings) text(o Option) string { return s.values[o.Name] }

func (s settings) number(o Option) float64 {
	number, _ := strconv.ParseFloat(s.text(o), 64)
	return number
}

func (s settings) whole(o Option) int { return int(s.number(o)) }

func (s settings) span(o Option) sim.Time {
	span, _ := quantity.ParseSpan(s.text(o))
	return span
}

// restartOption is for every policy that preempts. The engine charges it.
var restartOption = spanOption("restart", "How long a preempted task holds its new place before it gets on with its work.", 0, 0)

// RestartCost returns the engine's rule for a policy's resolved options.
func RestartCost(options map[string]string) sim.Time {
	return settings{values: options}.span(restartOption)
}
