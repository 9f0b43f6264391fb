package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"makespanner/internal/spec"
)

type versionCommand struct{}

func (*versionCommand) Run(out *streams) error {
	_, err := fmt.Fprintf(out.stdout, "makespanner %s, engine %d, %s\n", version(), spec.Engine, runtime.Version())
	return err
}

// version is the tag or the commit that Go found when it built the program.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
