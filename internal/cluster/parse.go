// Package cluster reads, writes and describes clusters, and proposes one for a
// workload that has none.
package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

const (
	example     = "nodes=4,cpu=96,memory=512GiB"
	namedPrefix = "res:"
)

// intended maps how people begin a key to the key that they mean.
var intended = []struct{ start, key string }{
	{"net", "bandwidth"}, {"n", "nodes"}, {"machine", "nodes"}, {"host", "nodes"}, {"server", "nodes"}, {"count", "nodes"},
	{"c", "cpu"}, {"vc", "cpu"}, {"proc", "cpu"}, {"m", "memory"}, {"ram", "memory"},
	{"g", "gpu"}, {"la", "label"}, {"tag", "label"}, {"rac", "rack"},
	{"idle", "idle-watts"}, {"peak", "peak-watts"}, {"watt", "peak-watts"}, {"power", "peak-watts"}, {"over", "overhead-cpu"},
	{"sp", "speed"}, {"b", "bandwidth"},
}

// Parse reads groups of like nodes, each written as
// "nodes=4,cpu=96,memory=512GiB,gpu=8,label=a100,rack=r1,res:licence=2,speed=1.5".
// Any of them may give the bandwidth, which is the whole cluster's.
func Parse(groups []string) (sim.Cluster, error) {
	var c sim.Cluster
	for _, text := range groups {
		text = strings.ToValidUTF8(text, "\uFFFD")
		group, err := parseGroup(text, &c)
		if err != nil {
			return sim.Cluster{}, fmt.Errorf("cluster %q: %w", text, err)
		}
		c.Groups = append(c.Groups, group)
	}
	if err := c.Validate(); err != nil {
		return sim.Cluster{}, fmt.Errorf("cluster: %w", err)
	}
	return c, nil
}

func parseGroup(text string, c *sim.Cluster) (sim.NodeGroup, error) {
	group := sim.NodeGroup{Nodes: 1, Capacity: map[string]sim.Amount{}}
	seen := map[string]bool{}
	for field := range strings.SplitSeq(text, ",") {
		key, value, paired := strings.Cut(field, "=")
		key, value = withHyphens(strings.ToLower(strings.TrimSpace(key))), strings.TrimSpace(value)
		switch {
		case key == "" && !paired:
			continue
		case key == "" || !paired:
			return group, fmt.Errorf("%q is not key=value; write a group as %s", strings.TrimSpace(field), example)
		case value == "":
			return group, fmt.Errorf("%s has no value", key)
		case strings.Contains(value, "=") && key != "label":
			return group, fmt.Errorf("%s is %q; put a comma between fields, as in %s", key, value, example)
		case seen[key] && key != "label":
			return group, fmt.Errorf("%s is given twice; give each kind of node a group of its own", key)
		}
		seen[key] = true
		var err error
		if key == "bandwidth" {
			err = setBandwidth(c, value)
		} else {
			err = setField(&group, key, value)
		}
		if err != nil {
			return group, err
		}
	}
	if len(group.Capacity) == 0 {
		return group, errors.New("the nodes have no cpu, memory or other resource; write a group as " + example)
	}
	return group, nil
}

func setBandwidth(c *sim.Cluster, value string) error {
	bandwidth, err := quantity.ParseBandwidth(value)
	switch {
	case err != nil:
		return fmt.Errorf("bandwidth %q %w", value, err)
	case bandwidth == 0:
		return fmt.Errorf("bandwidth %q is less than a byte a second; leave it out if transfers take no time", value)
	case c.Bandwidth != 0 && c.Bandwidth != bandwidth:
		return fmt.Errorf("bandwidth is %s here and %s in an earlier group; a cluster has one, so give it once", value, quantity.Bandwidth(c.Bandwidth))
	}
	c.Bandwidth = bandwidth
	return nil
}

// parseSpeed returns 0 for the trace's own speed, so that speed=1 changes no spec.
func parseSpeed(value string) (sim.Amount, error) {
	speed, err := sim.ParseAmount(strings.TrimRight(value, "xX× "))
	if err != nil || speed < sim.MinSpeed || speed > sim.MaxSpeed {
		return 0, fmt.Errorf("is not a factor from %v to %v; 2 halves every duration", sim.MinSpeed, sim.MaxSpeed)
	}
	if speed == sim.Unit {
		return 0, nil
	}
	return speed, nil
}

func parseWatts(value string) (sim.Amount, error) {
	number := strings.TrimSuffix(strings.ToLower(value), "w")
	if kilowatts, found := strings.CutSuffix(number, "k"); found {
		number = strings.TrimSpace(kilowatts) + "e3"
	}
	watts, err := sim.ParseAmount(strings.TrimSpace(number))
	if err != nil {
		return 0, errors.New("is not a power; write it as in 350, 350W or 1.2kW")
	}
	return watts, nil
}

// withHyphens lets idle_watts stand for idle-watts, and leaves users' own names alone.
func withHyphens(key string) string {
	if strings.HasPrefix(key, namedPrefix) {
		return key
	}
	return strings.ReplaceAll(key, "_", "-")
}

func setField(group *sim.NodeGroup, key, value string) (err error) {
	switch key {
	case "nodes":
		if group.Nodes, err = strconv.Atoi(value); err != nil {
			err = errors.New("is not a whole number")
		}
	case "cpu":
		group.Capacity[key], err = quantity.ParseCores(value)
	case "memory":
		group.Capacity[key], err = quantity.ParseMemory(value)
	case "gpu":
		group.Capacity[key], err = sim.ParseAmount(value)
	case "speed":
		group.Speed, err = parseSpeed(value)
	case "idle-watts":
		group.IdleWatts, err = parseWatts(value)
	case "peak-watts":
		group.PeakWatts, err = parseWatts(value)
	case "overhead-cpu":
		group.Overhead.CPU, err = quantity.ParseCores(value)
	case "overhead-memory":
		group.Overhead.Memory, err = quantity.ParseMemory(value)
	case "rack":
		group.Rack = value
	case "label":
		group.Labels = append(group.Labels, strings.FieldsFunc(value, func(r rune) bool { return r == '|' })...)
		slices.Sort(group.Labels)
		group.Labels = slices.Compact(group.Labels)
	default:
		name, named := strings.CutPrefix(key, namedPrefix)
		if name = strings.TrimSpace(name); !named || name == "" {
			return unknownKey(key)
		}
		if slices.Contains(standard, name) {
			return fmt.Errorf("%s is a standard resource; write %s=%s", key, name, value)
		}
		group.Capacity[name], err = sim.ParseAmount(value)
	}
	if err != nil {
		return fmt.Errorf("%s %q %w", key, value, err)
	}
	return nil
}

func unknownKey(key string) error {
	const keys = "nodes, cpu, memory, gpu, label, rack, speed, bandwidth, idle-watts, peak-watts, overhead-cpu, overhead-memory, and res:NAME for any other resource"
	for _, guess := range intended {
		if strings.HasPrefix(key, guess.start) {
			return fmt.Errorf("unknown key %q; did you mean %s? The keys are %s", key, guess.key, keys)
		}
	}
	return fmt.Errorf("unknown key %q; the keys are %s", key, keys)
}
