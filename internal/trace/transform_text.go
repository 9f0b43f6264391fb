package trace

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// TypedTransforms are Transforms as people type them, in flags and in forms.
// What is empty is left out.
type TypedTransforms struct {
	From, To, First, Sample string
	Users, Queues           []string
	Load                    string
	AtOnce                  bool
	Estimates, Noise        string
	Jitter, JitterSeed      string
}

// Parse returns the transforms, normalized.
func (typed TypedTransforms) Parse() (Transforms, error) {
	t := Transforms{Users: trimmed(typed.Users), Queues: trimmed(typed.Queues), AtOnce: typed.AtOnce, Estimates: strings.TrimSpace(typed.Estimates)}
	const instant, factor = "a time such as 3600, 7d or 2024-03-01 12:00", "a factor above 0, such as 1.5"
	if err := cmp.Or(
		parseField(&t.From, "from", typed.From, parseInstant, instant),
		parseField(&t.To, "to", typed.To, parseInstant, instant),
		parseField(&t.First, "first", typed.First, parseCount, "a number of jobs, in digits alone, such as 1000"),
		parseField(&t.Sample, "sample", typed.Sample, parseFactor, "a share above 0, such as 0.1 or 10%"),
		parseField(&t.Load, "load", typed.Load, parseFactor, factor),
		parseField(&t.Noise, "noise", typed.Noise, parseFactor, factor),
		parseField(&t.Jitter, "jitter", typed.Jitter, parseFactor, "a share above 0, such as 0.05 or 5%"),
		parseField(&t.JitterSeed, "the jitter seed", typed.JitterSeed, parseCount, "a whole number above 0"),
	); err != nil {
		return t, err
	}
	return t.Normalize()
}

// Typed returns what Parse turns into these transforms.
func (t Transforms) Typed() TypedTransforms {
	typed := TypedTransforms{
		First: countText(t.First), Users: t.Users, Queues: t.Queues,
		Load: factorText(t.Load), AtOnce: t.AtOnce, Estimates: t.Estimates, Noise: factorText(t.Noise), Sample: factorText(t.Sample),
		Jitter: factorText(t.Jitter), JitterSeed: countText(t.JitterSeed),
	}
	if t.From != nil {
		typed.From = t.From.String()
	}
	if t.To != nil {
		typed.To = t.To.String()
	}
	return typed
}

// A Phrase words one transform. Its Text is empty if that is not used.
type Phrase struct{ Name, Text string }

// Phrases words every transform, used or not, in the order in which they apply.
func (t Transforms) Phrases() []Phrase {
	typed := t.Typed()
	say := func(before, value, after string) string {
		if value == "" {
			return ""
		}
		return before + value + after
	}
	arrivals := say("load ×", typed.Load, "")
	if t.AtOnce {
		arrivals = "all at once"
	}
	return []Phrase{
		{"Time window", strings.TrimSpace(say("from ", typed.From, " s") + say(" until ", typed.To, " s"))},
		{"First jobs", say("first ", typed.First, "")},
		{"Sample", say("sample ", percentText(t.Sample), "")},
		{"Users", say("user ", strings.Join(t.Users, " or "), "")},
		{"Queues", say("queue ", strings.Join(t.Queues, " or "), "")},
		{"Arrivals", arrivals},
		{"Estimates", say("", t.Estimates, " estimates") + say(" up to ×", typed.Noise, "")},
		{"Jitter", say("jitter ", percentText(t.Jitter), "") + say(" by seed ", typed.JitterSeed, "")},
	}
}

// String words the transforms that are used: "first 1000, load ×1.5".
func (t Transforms) String() string { return JoinPhrases(t.Phrases()) }

// JoinPhrases lists the texts that are not empty.
func JoinPhrases(phrases []Phrase) string {
	var texts []string
	for _, phrase := range phrases {
		if phrase.Text != "" {
			texts = append(texts, phrase.Text)
		}
	}
	return strings.Join(texts, ", ")
}

func parseField[T any](into *T, name, text string, parse func(string) (T, bool), want string) error {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	value, ok := parse(text)
	if !ok {
		return fmt.Errorf("%s is %s, but must be %s", name, quote(text), want)
	}
	*into = value
	return nil
}

func parseInstant(text string) (*sim.Time, bool) {
	parse := quantity.ParseSpan
	if quantity.IsDate(text) {
		parse = new(quantity.DateParser).Parse
	}
	instant, err := parse(text)
	return &instant, err == nil
}

func parseCount(text string) (int, bool) {
	n, err := strconv.Atoi(text)
	return n, err == nil && n > 0
}

// parseFactor reads "1.5", "1.5x" or "150%". The exponent keeps 1.1% equal to 0.011.
func parseFactor(text string) (float64, bool) {
	text = strings.Trim(text, "xX× ")
	if number, percent := strings.CutSuffix(text, "%"); percent {
		text = strings.TrimSpace(number) + "e-2"
	}
	factor, err := strconv.ParseFloat(text, 64)
	return factor, err == nil && factor > 0 && !math.IsInf(factor, 0)
}

func factorText(factor float64) string {
	if factor == 0 {
		return ""
	}
	return strconv.FormatFloat(factor, 'f', -1, 64)
}

func percentText(share float64) string {
	if share == 0 {
		return ""
	}
	return strconv.FormatFloat(100*share, 'g', 12, 64) + "%"
}

func trimmed(names []string) (kept []string) {
	for _, name := range names {
		if name = strings.TrimSpace(name); name != "" {
			kept = append(kept, name)
		}
	}
	return kept
}

// countText is empty for a count that is not set.
func countText(count int) string {
	if count == 0 {
		return ""
	}
	return strconv.Itoa(count)
}
