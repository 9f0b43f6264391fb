// Package fuzz holds a fuzz target for every parser in the project, so that one
// test binary serves them all. It has no code but tests, which run the seeds.
package fuzz
