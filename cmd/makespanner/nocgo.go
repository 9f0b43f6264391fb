//go:build !cgo

package main

import "makespanner/cmd/internal/nocgo"

func main() { nocgo.Main() }
