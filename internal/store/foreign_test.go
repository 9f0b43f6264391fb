package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAForeignFileIsOnlyRead(t *testing.T) {
	folder := t.TempDir()
	path, other := filepath.Join(folder, "run.db"), filepath.Join(folder, "other.db")
	own := openSQLite(path, "")
	defer own.Close()
	if _, err := own.ExecContext(t.Context(), `CREATE TABLE t (a); CREATE VIEW files AS SELECT file FROM pragma_database_list; SELECT * FROM files`); err != nil {
		t.Fatal(err)
	}
	db := openForeign(path, "")
	defer db.Close()
	for statement, want := range map[string]string{
		`INSERT INTO t VALUES (1)`:        "readonly",
		`ATTACH '` + other + `' AS other`: "too many attached",
		`VACUUM INTO '` + other + `'`:     "too many attached",
		`SELECT * FROM files`:             "unsafe use",
	} {
		if _, err := db.ExecContext(t.Context(), statement); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", statement, err, want)
		}
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
