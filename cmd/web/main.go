//go:build cgo

// Command web starts the dashboard. It is the same as `makespanner serve`.
package main

import (
	"os"

	"makespanner/internal/cli"
)

func main() { os.Exit(cli.Main(append([]string{"serve"}, os.Args[1:]...))) }
