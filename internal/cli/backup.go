package cli

import (
	"context"
	"fmt"

	"makespanner/internal/quantity"
	"makespanner/internal/store"
)

type backupCommand struct {
	Destination string `arg:"" name:"dest" help:"A new or empty folder for the copy."`
	dataFlag
}

// Run copies the data folder, whether or not a server is using it.
func (c *backupCommand) Run(ctx context.Context, out *streams) error {
	report, err := store.Backup(ctx, c.Data, c.Destination)
	if store.IsDiskFull(err) {
		return fmt.Errorf("the disk of %s is full, so no backup was made; make room on it, or choose another", c.Destination)
	} else if err != nil {
		return fmt.Errorf("no backup was made: %w", err)
	}
	for _, file := range report.Damaged {
		out.say("Warning: %s is damaged or missing in %s, and so in the backup.", file, c.Data)
	}
	fmt.Fprintf(out.stdout, "Backed up %s: the catalogue, uploads (%d) and results (%d).\nTo restore it: makespanner serve --data %s\n",
		quantity.Memory(float64(report.Bytes)/(1<<20)), report.Uploads, report.Results, c.Destination)
	return nil
}
