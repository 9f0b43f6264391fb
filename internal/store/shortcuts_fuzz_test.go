package store_test

import (
	"database/sql"
	"errors"
	"slices"
	"testing"

	"makespanner/internal/monitor"
	"makespanner/internal/sim"
	"makespanner/internal/store"
)

// FuzzShortcuts overwrites some bytes of a shortcut, as a failing disk would. Reading then works, or says to run it again.
func FuzzShortcuts(f *testing.F) {
	store.TakeShortcuts(f)
	_, _, path := stored(f, variedJobs(20), specOf("firstfit", "nodes=3,cpu=4,memory=2GiB"))
	db := must(sql.Open("sqlite3", path+"?_sync=0&_journal=MEMORY"))
	defer db.Close()
	var rows uint
	check(f, db.QueryRow("SELECT count(*) FROM shortcuts").Scan(&rows))
	for row := range rows {
		f.Add(row, uint(7), []byte{0xff})
	}
	f.Fuzz(func(t *testing.T, row, at uint, damage []byte) {
		var part []byte
		id := 1 + row%rows
		check(t, db.QueryRow("SELECT part FROM shortcuts WHERE id = ?", id).Scan(&part))
		damaged := slices.Clone(part)
		copy(damaged[at%uint(len(part)+1):], damage)
		const write = "UPDATE shortcuts SET part = ? WHERE id = ?"
		must(db.Exec(write, damaged, id))
		defer func() { must(db.Exec(write, part, id)) }()

		file := must(store.OpenResult(t.Context(), path))
		defer file.Close()
		_, _, errJobs := file.Jobs(t.Context(), store.JobQuery{Search: "b", Page: store.Page{Sort: "wait", Limit: 5}})
		_, errOverview := file.Overview(t.Context())
		excerpts, errNodes := file.Excerpts(t.Context())
		if excerpts != nil {
			for _, nodes := range [][]sim.NodeID{{0}, {0, 1, 2}} {
				monitor.Heat(excerpts, sim.CPU, monitor.Grid{Nodes: nodes, From: file.From, To: file.To, Rows: len(nodes), Columns: 4})
			}
			errNodes = excerpts.Err()
		}
		for _, err := range []error{errJobs, errOverview, errNodes} {
			if err != nil && !errors.Is(err, store.ErrNoResult) {
				t.Fatal(err)
			}
		}
	})
}
