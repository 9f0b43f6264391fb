package fair

import (
	"slices"
	"strings"
	"testing"

	"makespanner/internal/limits"
	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
)

func TestRefusals(t *testing.T) {
	rules := func(text string) string { return allocations(element("queuePlacementPolicy", text)) }
	for xml, want := range map[string]string{
		"queues":                                      "not XML",
		"<configuration/>":                            "line 1: <configuration>",
		"<allocations>\n<queue name='a'>":             "line 2: <queue>: it is never closed",
		allocations("<queue>"):                        "closed by </allocations>",
		allocations("<queue/>"):                       "needs a name",
		allocations(queueWith("a.b")):                 "has a period",
		strings.Repeat("<a>", limits.Nesting.Int()+1): "nested more than",
		strings.Repeat(" ", mostBytes+1):              "larger than 4 MB",

		allocations("\n\n", queueWith("a", "weight", "heavy")):              `line 3: <weight>: "heavy"`,
		allocations(queueWith("a", "maxRunningApps", "1.5")):                "<maxRunningApps>",
		allocations(queueWith("a", "minResources", "1024 mb")):              "<minResources>",
		allocations(queueWith("a", "maxResources", "-1 mb, 1 vcores")):      "<maxResources>",
		allocations(queueWith("a", "maxResources", "50% cpu, 1024 mb")):     "<maxResources>",
		allocations(queueWith("a", "schedulingPolicy", "lottery")):          "not fair, drf or fifo",
		allocations(queueWith("a", "schedulingPolicy", "drf")):              "cannot be under the fair policy of root",
		allocations(queueWith("root", "schedulingPolicy", "fifo")):          "leaf queues only",
		allocations(element("defaultQueueSchedulingPolicy", "fifo")):        "cannot be the default",
		allocations(queueWith("root"), queueWith("a")):                      "must be inside it",
		allocations(`<queue name="a" type="parent"><reservation/></queue>`): "cannot be reservable",
		rules(`<rule name="default"/><rule name="user"/>`):                  "never be reached",
		rules(`<rule name="specified"/>`):                                   "past the last rule",
		rules(`<rule name="lucky"/>`):                                       "not a placement rule",
	} {
		if _, err := Parse(xml); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s: got %v, want %q", xml, err, want)
		}
	}
}

func TestResources(t *testing.T) {
	for text, want := range map[string]size{
		"1024 mb, 2 vcores": {1024, 2}, "2VCores,1024.5MB": {1024, 2}, "vcores=2, memory-mb = 1024": {1024, 2}, "memory-mb=5": {5, unbounded.Cores},
		"25%": {250, 25}, "10% cpu, 50.0% memory": {500, 10}, "memory-mb=50%": {500, 100},
	} {
		config := mustParse(t, allocations(queueWith("a", "maxResources", text)))
		if got := sizeOf(config.root.children[0].max.on(yarn.Resource{Memory: 1000, Cores: 100})); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestInheritanceAndWhatIsNotSimulated(t *testing.T) {
	config := mustParse(t, "\ufeff"+`<?xml version="1.0" encoding="ISO-8859-1"?><allocations>
		<queue name="p"><queue name="a"><aclSubmitApps> </aclSubmitApps></queue><minSharePreemptionTimeout>7</minSharePreemptionTimeout></queue>
		<defaultFairSharePreemptionTimeout>9</defaultFairSharePreemptionTimeout><reservation-agent>x</reservation-agent></allocations>`)
	if a := config.root.children[0].children[0]; a.minTimeout != 7*sim.Second || a.fairTimeout != 9*sim.Second {
		t.Errorf("got timeouts %v and %v, want 7 and 9", a.minTimeout, a.fairTimeout)
	}
	got, want := append(config.Leaves(), config.Unsimulated...), []string{"root.p.a", "reservation-agent (line 3)", "aclSubmitApps of root.p.a (line 2)"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDocumentKeepsWhatItDoesNotKnow(t *testing.T) {
	const text = `<?xml version="1.0" encoding="UTF-8"?>
<!-- ours -->
<allocations xmlns:x="urn:x">
  <pool name="a&amp;b">
    <aclSubmitApps> </aclSubmitApps>
    <!-- last -->
  </pool>
  <x:other>1 &lt; 2</x:other>
</allocations>
`
	if document, err := ReadDocument(text); err != nil || document.String() != text {
		t.Errorf("got %v, %v", document, err)
	}
}
