package cli

import (
	"fmt"

	"makespanner/internal/limits"
)

// limitFlags are those of every command.
type limitFlags struct {
	Limit []string `env:"MAKESPANNER_LIMIT" placeholder:"NAME=VALUE" help:"Change a limit on input (docs/limits.md). The defaults: ${limits}."`
}

// AfterApply is called by kong, so its errors are wrong usage.
func (f *limitFlags) AfterApply() error {
	if err := limits.Set(f.Limit); err != nil {
		return fmt.Errorf("--limit: %w", err)
	}
	return nil
}
