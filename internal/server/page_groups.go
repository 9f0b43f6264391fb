package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"makespanner/internal/cluster"
	"makespanner/internal/sim"
)

// A groupEditor is rows of node groups as they were typed, in New run or on a
// cluster's page.
type groupEditor struct {
	Groups []groupForm
	// Fixed says that the rows stand for named nodes, whose number cannot change.
	Fixed bool
	// Problems holds a message for each field of the form that is wrong, by the field's id.
	Problems map[string]string
}

// A groupForm is one row of node fields, in the order of groupFields.
type groupForm [len(groupFields)]string

type groupField struct{ Key, Label, Placeholder string }

// groupFields are the keys of a node group that have a field. The last field
// takes all other keys, as --cluster writes them.
var groupFields = [...]groupField{
	{"nodes", "Nodes", "1"},
	{"cpu", "Cores per node", "0"},
	{"memory", "Memory per node", "unlimited"},
	{"gpu", "GPUs per node", "0"},
	{"label", "Labels", "a100, ssd"},
	{"rack", "Rack", ""},
	{"speed", "Speed", "1"},
	{"bandwidth", "Bandwidth, of all groups", "25Gbit/s"},
	{"idle-watts", "Idle watts", ""},
	{"peak-watts", "Peak watts", ""},
	{"overhead-cpu", "Overhead, cores", "0"},
	{"overhead-memory", "Overhead, memory", "0"},
	{"other", "Other resources", "res:licence=2"},
}

// The fields from firstRareField on are tucked away while they are empty.
const (
	firstRareField = 4
	otherField     = len(groupFields) - 1
)

func readGroupEditor(values url.Values) groupEditor {
	e := groupEditor{Problems: map[string]string{}}
	for i, field := range groupFields {
		for row, text := range values[field.Key] {
			if row == len(e.Groups) {
				e.Groups = append(e.Groups, groupForm{})
			}
			e.Groups[row][i] = strings.TrimSpace(text)
		}
	}
	return e
}

// A groupRow is a node group's fields as a page shows them.
type groupRow struct {
	Usual, Rare []groupInput
	HasRare     bool
}

type groupInput struct {
	groupField
	Value, Problem string
	ReadOnly       bool
}

// Rows returns the groups, or an empty one to type in.
func (e *groupEditor) Rows() []groupRow {
	groups := e.Groups
	if len(groups) == 0 {
		groups = []groupForm{{}}
	}
	rows := make([]groupRow, len(groups))
	for number, group := range groups {
		row := &rows[number]
		for i, field := range groupFields {
			input := groupInput{field, group[i], e.Problems[fmt.Sprint(field.Key, number)], e.Fixed && field.Key == "nodes"}
			if i < firstRareField {
				row.Usual = append(row.Usual, input)
			} else if !e.Fixed || field.Key != "rack" {
				row.Rare, row.HasRare = append(row.Rare, input), row.HasRare || input.Value != ""
			}
		}
	}
	return rows
}

// setGroups fills in the rows, which cannot hold the names of nodes.
func (e *groupEditor) setGroups(c sim.Cluster) {
	e.Groups = nil
	for _, text := range cluster.Strings(c) {
		var row groupForm
		for pair := range strings.SplitSeq(text, ",") {
			key, value, _ := strings.Cut(pair, "=")
			i := slices.IndexFunc(groupFields[:otherField], func(f groupField) bool { return f.Key == key })
			if i < 0 {
				i, value = otherField, pair
			}
			if row[i] != "" {
				row[i] += ", "
			}
			row[i] += value
		}
		row[0] = cmp.Or(row[0], "1")
		e.Groups = append(e.Groups, row)
	}
}

func (e *groupEditor) groupsText() string {
	var texts []string
	for _, row := range e.Groups {
		texts = append(texts, row.String())
	}
	return strings.TrimSpace(strings.Join(texts, " "))
}

// typedCluster parses the node groups, skipping empty rows, and notes what is wrong.
func (e *groupEditor) typedCluster() (c sim.Cluster, ok bool) {
	var texts []string
	for number, row := range e.Groups {
		for field := range row {
			if err := row.check(field); err != nil {
				e.Problems["cluster"] = sentence(err.Error())
				e.Problems[fmt.Sprint(groupFields[field].Key, number)] = e.Problems["cluster"]
				return c, false
			}
		}
		if text := row.String(); text != "" {
			texts = append(texts, text)
		}
	}
	c, err := cluster.Parse(texts)
	if err != nil {
		e.Problems["cluster"] = sentence(cmp.Or(errors.Unwrap(err), err).Error())
	}
	return c, err == nil
}

// String writes the row as --cluster takes it.
func (g groupForm) String() string {
	var pairs []string
	for i := range g {
		if g[i] != "" {
			pairs = append(pairs, g.pair(i))
		}
	}
	return strings.Join(pairs, ",")
}

func (g groupForm) pair(field int) string {
	switch key := groupFields[field].Key; key {
	case "other":
		return g[field]
	case "label":
		return "label=" + strings.ReplaceAll(strings.Trim(g[field], ", "), ",", ",label=")
	default:
		return key + "=" + g[field]
	}
}

// check tries one field alone, so that a mistake can be pinned on it.
func (g groupForm) check(field int) error {
	switch key := groupFields[field].Key; {
	case g[field] == "":
		return nil
	case key == "label" || key == "other" || !strings.ContainsAny(g[field], ",="):
		text := g.pair(field) + ",res:any=1"
		if key == "idle-watts" {
			text += ",peak-watts=" + g[field] // which it must not exceed
		}
		_, err := cluster.Parse([]string{text})
		return errors.Unwrap(err)
	case key == "rack":
		return fmt.Errorf("rack %q must be one name; give each rack a group of its own", g[field])
	default:
		return fmt.Errorf("%s %q must be one number without commas, such as 1000 or 1.5", key, g[field])
	}
}
