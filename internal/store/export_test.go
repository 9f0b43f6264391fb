package store

import "testing"

// WriteAside has several goroutines make the smallest file, until a test that took shortcuts ends.
func WriteAside() { shortcutSizes.aside = 1 }

// TakeShortcuts gives the smallest runs every shortcut, each in many parts, until the test ends.
func TakeShortcuts(t testing.TB) {
	usual := shortcutSizes
	t.Cleanup(func() { shortcutSizes = usual })
	s := &shortcutSizes
	s.large, s.huge, s.tile, s.instants, s.jobsInPart, s.leaders, s.sortedJobs = 1, 1, 3, 20, 64, 12, 40
	s.longest = 200
}
