//go:build cgo

// Command makespanner simulates cluster scheduling policies on workload traces.
package main

import (
	"os"

	"makespanner/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
