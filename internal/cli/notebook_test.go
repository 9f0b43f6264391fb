package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"makespanner/internal/sharedtest"
)

func TestThePandasExampleReadsResults(t *testing.T) {
	python := sharedtest.Python(t, "pandas")
	example, err := os.Open("../../examples/read_results.py")
	if err != nil {
		t.Fatal(err)
	}
	defer example.Close()
	s := serve(t, t.TempDir())
	// On 4 cores, a runs from 0 to 10, b from 10 to 15 and c from 15 to 20: 55 of 80 core-seconds.
	s.must(s.tryUpload("t.csv", "job,user,submit,duration,cpu\na,ada,0,10,3\nb,bob,2,5,2\nc,bob,3,5,3\n"))
	s.awaitStatus(s.post("/runs", `{"trace": 1, "policy": "fcfs", "cluster": ["cpu=4"]}`).ID, "done failed")

	command := exec.CommandContext(t.Context(), python, "-")
	command.Stdin, command.Env = example, append(os.Environ(), "MAKESPANNER_URL="+s.url)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	printed := strings.Join(strings.Fields(string(output)), " ")
	for _, want := range []string{"1 fcfs 20 6.666667 0.6875", "bob 2 10.0 12.0 ada 1 0.0 0.0", "CPU utilization: 68.8%"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is missing from:\n%s", want, output)
		}
	}
}
