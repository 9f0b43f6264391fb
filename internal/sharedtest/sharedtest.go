// Package sharedtest lets tests use what lies outside the repository: the
// public traces and reference results in ../shared, and installed programs.
package sharedtest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the place of a file or folder in ../shared, such as
// "traces/swf/KTH-SP2.swf.gz", or skips the test if it is absent.
func Path(t testing.TB, name string) string {
	t.Helper()
	return need(t, "../shared/"+name)
}

// NodeModule returns the place of a file that `npm ci` installs, such as
// "axe-core/axe.min.js", or skips the test if it is absent.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	return need(t, "node_modules/"+name)
}

// need takes a path from the repository's root.
func need(t testing.TB, name string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(here), "..", "..", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Skip(t, "needs "+name)
	}
	return path
}

// Python returns the interpreter, or skips the test unless it can import the
// modules, such as "numpy, pandas".
func Python(t testing.TB, modules string) string {
	t.Helper()
	interpreter := cmp.Or(os.Getenv("MAKESPANNER_PYTHON"), "python3")
	if exec.CommandContext(t.Context(), interpreter, "-c", "import "+modules).Run() != nil {
		Skip(t, "needs a Python with "+modules+"; name it in MAKESPANNER_PYTHON")
	}
	return interpreter
}

// Skip skips the test for want of something. With MAKESPANNER_NO_SKIP set, as
// in CI, it fails the test instead.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("MAKESPANNER_NO_SKIP") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
