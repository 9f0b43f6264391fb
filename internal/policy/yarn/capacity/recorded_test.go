package capacity

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/policy/yarn/yarntest"
	"makespanner/internal/sharedtest"
)

// fileOf writes properties as XML. A name that does not start with "yarn." gets the Prefix.
func fileOf(properties map[string]string) string {
	d, _ := ReadDocument("")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if strings.HasPrefix(name, "yarn.") {
			d.Set(name, properties[name])
		} else {
			d.Set(Prefix+name, properties[name])
		}
	}
	return d.String()
}

// replay runs a scenario, and calls check as each step ends.
func replay(t *testing.T, scenario *yarntest.Scenario, xml string, check func(*Scheduler, *yarntest.Step)) {
	t.Helper()
	config, err := Parse(xml)
	if (err != nil) != (scenario.Rejected != nil) {
		t.Fatalf("Parse says %v, and Hadoop's refusal is %s", err, scenario.Rejected)
	} else if err != nil {
		return
	}
	var shared []string
	for label, kind := range scenario.Labels {
		if kind == "non-exclusive" {
			shared = append(shared, label)
		}
	}
	sizing := config.Sizing()
	sizing.Step, sizing.Maximum = sizing.Minimum, yarn.Resource{Memory: 8192, Cores: 4}
	var s *Scheduler
	scenario.Run(t, sizing, func(m *yarn.Manager) (yarn.Scheduler, error) {
		s = New(m, config, shared)
		return s, nil
	}, func(step *yarntest.Step) {
		reserved := map[string]string{}
		for _, c := range s.reservations {
			for i := 0; c != nil && i < len(c.nodes); i++ {
				reserved[s.m.View().NodeName(c.nodes[i].ID)] = s.m.View().JobName(c.app.Job)
			}
		}
		if !maps.Equal(reserved, step.Expected.ReservedNodes) {
			t.Errorf("reserved %v, want %v", reserved, step.Expected.ReservedNodes)
		}
		check(s, step)
	})
}

// figures returns all that the recordings say of a queue, under their names.
func figures(s *Scheduler, q *queue) map[string]any {
	pair := func(r yarn.Resource) [2]int64 { return [2]int64{r.Memory, r.Cores} }
	partitions := map[string]any{}
	for p, sh := range q.shares {
		total := s.m.Partitions[p].Total
		partitions[s.m.Partitions[p].Label] = map[string]any{
			"effective_min": pair(sh.guarantee), "effective_max": pair(sh.maximum), "used": pair(sh.used), "reserved": pair(sh.reserved),
			"used_capacity": sh.usedCapacity, "absolute_used_capacity": s.fraction(sh.used, total, total),
			"absolute_capacity": sh.capacity, "absolute_max_capacity": sh.maxCapacity, "am_limit": pair(s.masterLimit(sh)),
		}
	}
	return map[string]any{
		"partitions": partitions, "max_applications": q.appLimit, "max_applications_per_user": q.appLimitOfUser,
		"active_apps": q.present - len(q.inactive), "pending_apps": len(q.inactive),
		"minimum_user_limit_percent": q.userPercent, "user_limit_factor": q.userFactor,
		"state": map[bool]string{false: "RUNNING", true: "STOPPED"}[q.stopped], "ordering_policy": map[bool]string{false: "fifo", true: "fair"}[q.fair],
	}
}

func checkQueues(t *testing.T, s *Scheduler, recorded json.RawMessage) {
	t.Helper()
	var want map[string]any
	if err := json.Unmarshal(recorded, &want); err != nil || len(want) != len(s.queues) {
		t.Fatalf("%d queues, want %d (%v)", len(s.queues), len(want), err)
	}
	for _, q := range s.queues {
		compare(t, q.path, figures(s, q), want[q.path])
	}
}

func compare(t *testing.T, where string, got, want any) {
	t.Helper()
	if fields, is := want.(map[string]any); is {
		for name := range fields {
			compare(t, where+"/"+name, got.(map[string]any)[name], fields[name])
		}
		return
	}
	gotText, _ := json.Marshal(got)
	if wantText, _ := json.Marshal(want); string(gotText) != string(wantText) {
		t.Errorf("%s is %s, want %s", where, gotText, wantText)
	}
}

func TestRecordedConfigurations(t *testing.T) {
	var file struct {
		Cases []struct {
			yarntest.Scenario
			File     string
			Expected json.RawMessage
		}
	}
	yarntest.Load(t, "configs/expected.json", &file)
	for _, c := range file.Cases {
		if c.Scheduler != "capacity" {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			xml, err := os.ReadFile(sharedtest.Path(t, "reference/yarn/configs/"+c.File))
			if err != nil {
				t.Fatal(err)
			}
			if d, err := ReadDocument(string(xml)); err != nil || d.String() != string(xml) {
				t.Errorf("the document is not written back as it was (%v)", err)
			}
			c.Steps = make([]yarntest.Step, 1)
			replay(t, &c.Scenario, string(xml), func(s *Scheduler, _ *yarntest.Step) { checkQueues(t, s, c.Expected) })
		})
	}
}

func TestRecordedScenarios(t *testing.T) {
	for _, name := range []string{"allocation.json", "userlimit.json"} {
		var file struct {
			Scenarios []yarntest.Scenario
			Formula   []struct {
				Name   string
				Limits map[string]int64 `json:"expected_limit"`
			}
		}
		yarntest.Load(t, name, &file)
		limits := map[string]map[string]int64{}
		for _, formula := range file.Formula {
			limits[formula.Name] = formula.Limits
		}
		for _, scenario := range file.Scenarios {
			t.Run(scenario.Name, func(t *testing.T) {
				number := '0'
				replay(t, &scenario, fileOf(scenario.Properties), func(s *Scheduler, step *yarntest.Step) {
					checkQueues(t, s, step.Expected.Queues)
					number++
					formula, q := scenario.Name+"/step"+string(number), s.byPath["root.a"]
					for name, want := range limits[formula] {
						if got := s.weighted(s.userLimit(q.shares[0], q.shares[0].activeUse, q.activeWeight), q.users[name]); got.Memory != want {
							t.Errorf("%s: the limit of %s is %d, want %d", formula, name, got.Memory, want)
						}
					}
					delete(limits, formula)
				})
			})
		}
		if len(limits) > 0 && !t.Failed() {
			t.Logf("formulas that no scenario reached: %v", limits)
			t.Fail()
		}
	}
}
