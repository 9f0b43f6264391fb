package store

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/mattn/go-sqlite3"
)

// A foreignDatabase is a file that anyone may have written. Its connections only
// read, open no other file, and let its views call no function with side effects.
type foreignDatabase struct{ database }

func openForeign(path, options string) *sql.DB {
	return sql.OpenDB(foreignDatabase{newDatabase(path, "mode=ro&immutable=1&_query_only=1&"+options)})
}

func (d foreignDatabase) Connect(context.Context) (driver.Conn, error) {
	confined := sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		conn.SetLimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
		_, err := conn.Exec(`PRAGMA trusted_schema = OFF`, nil)
		return err
	}}
	return confined.Open(string(d.database))
}
