package server

import (
	"fmt"
	"html/template"
	"reflect"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"makespanner/internal/analysis"
	"makespanner/internal/cluster"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/trace"
)

// undefined stands for a figure that has no value.
const undefined = "—"

// formats are the functions with which templates write values.
var formats = template.FuncMap{
	"ago":      ago,
	"bytes":    fileSize,
	"cluster":  cluster.Describe,
	"count":    func(n any) string { return quantity.Count(reflect.ValueOf(n).Int()) },
	"counted":  func(n any, noun string) string { return counted(reflect.ValueOf(n).Int(), noun) },
	"duration": quantity.Duration,
	"figure":   func(key string, s *analysis.Summary) string { return figureOf(metricByKey(key), s) },
	"memory":   quantity.Memory,
	"number":   quantity.Number,
	"percent":  quantity.Percent,
	"policy":   policyTitle,
	"scope":    describeScope,
	"seconds":  seconds,
	"sentence": sentence,
	"shares":   shares,
	"span":     span,

	"overcommitReason": func() string { return analysis.OvercommitReason },
	"formatTitle":      trace.FormatTitle,
	"traceFormats":     func() []*trace.Format { return trace.Formats },
}

// shares writes each count as a width: its percentage of their sum.
func shares(counts ...int) (widths []string) {
	sum := 0
	for _, count := range counts {
		sum += count
	}
	for _, count := range counts {
		widths = append(widths, fmt.Sprintf("%.2f%%", 100*float64(count)/float64(max(sum, 1))))
	}
	return widths
}

func metricByKey(key string) analysis.Metric {
	for _, metric := range analysis.Metrics {
		if metric.Key == key {
			return metric
		}
	}
	panic("there is no metric " + key) // keys are written in the code, never by users
}

// figureOf writes a run's metric. The summary is nil until the run is done.
func figureOf(metric analysis.Metric, s *analysis.Summary) string {
	if s == nil || metric.Of(s) == nil {
		return undefined
	}
	return inUnit(metric.Unit, *metric.Of(s))
}

func inUnit(unit analysis.Unit, value float64) string { return unit.Format(value) }

func span(t *sim.Time) string {
	if t == nil {
		return undefined
	}
	return quantity.Duration(t.Seconds())
}

// seconds writes an instant on the trace's clock exactly.
func seconds(t *sim.Time) string {
	if t == nil {
		return undefined
	}
	return t.String()
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return quantity.Count(n) + " " + noun
}

func fileSize(bytes int64) string {
	if bytes < 1<<10 {
		return counted(bytes, "byte")
	}
	return quantity.Memory(float64(bytes) / (1 << 20))
}

func ago(t time.Time) string {
	switch since := time.Since(t); {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return fmt.Sprintf("%d min ago", int(since.Minutes()))
	case since < 24*time.Hour:
		return fmt.Sprintf("%d h ago", int(since.Hours()))
	}
	return t.Local().Format("2 Jan 2006")
}

// sentence gives a message a full stop and, unless it begins with the name of a
// file or the like, a capital.
func sentence(message string) string {
	word, _, _ := strings.Cut(message, " ")
	message = resourceTitle(word) + message[len(word):]
	if first, size := utf8.DecodeRuneInString(message); size > 0 && !strings.ContainsAny(word, "._=") {
		message = string(unicode.ToUpper(first)) + message[size:]
	}
	if strings.HasSuffix(message, ".") || strings.HasSuffix(message, "?") {
		return message
	}
	return message + "."
}

// policyTitle keeps the name of a policy that this version lacks.
func policyTitle(name string) string {
	if kind, err := spec.LookupPolicy(name); err == nil {
		return kind.Title
	}
	return name
}

func describeScope(s spec.Spec) string {
	switch {
	case s.EachJob:
		return "each job alone"
	case s.Job != "":
		return "job " + s.Job + " alone"
	}
	return "whole trace"
}

func resourceTitle(name string) string {
	if name == "cpu" || name == "gpu" {
		return strings.ToUpper(name)
	}
	return name
}
