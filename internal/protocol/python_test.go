package protocol

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"makespanner/internal/sharedtest"
)

const pythonFolder = "../../python"

// python builds the binary, and returns a function that runs Python with it at hand.
func python(t testing.TB) func(args ...string) string {
	interpreter := sharedtest.Python(t, "gymnasium, pytest")
	workflows, binary := sharedtest.Path(t, "traces/workflows"), filepath.Join(t.TempDir(), "makespanner")
	run := func(name string, args ...string) string {
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir = pythonFolder
		command.Env = append(os.Environ(), "MAKESPANNER_BINARY="+binary, "MAKESPANNER_WORKFLOWS="+workflows, "PYTHONPATH=src")
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
		return string(output)
	}
	run("go", "build", "-o", binary, "../cmd/makespanner")
	return func(args ...string) string { return run(interpreter, append([]string{"-B"}, args...)...) }
}

func TestPythonPackage(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the binary")
	}
	// Looking at the sources keeps go test from reusing a result once they change.
	for _, folder := range []string{pythonFolder, ".."} {
		if err := filepath.WalkDir(folder, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	t.Log(python(t)("-m", "pytest", "-q", "-p", "no:cacheprovider"))
}

func BenchmarkPythonSteps(b *testing.B) {
	run := python(b)
	for b.Loop() {
		rate, err := strconv.ParseFloat(strings.TrimSpace(run("tests/benchmark.py", sharedtest.Path(b, "traces/workflows/dag30.csv"))), 64)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(rate, "steps/s")
	}
}
