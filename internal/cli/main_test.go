package cli

import (
	"os"
	"testing"
)

// asProgram makes the test binary the program itself, for tests that need real processes.
const asProgram = "TEST_AS_MAKESPANNER"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(Main(os.Args[1:]))
	}
	os.Setenv(asProgram, "1")
	os.Exit(m.Run())
}
