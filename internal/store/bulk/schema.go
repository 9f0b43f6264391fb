package bulk

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/mattn/go-sqlite3"
)

// A Schema is a database without rows. Any number of files may share it.
type Schema struct {
	pages  []byte
	tables map[string]*layout // and indexes
}

// A layout says how a table or an index keeps its rows.
type layout struct {
	root    uint32
	columns []string // in the order of a record, without the alias of the rowid
	notNull []bool
	alias   bool // the first column is an INTEGER PRIMARY KEY, which a record holds as NULL
	keys    int  // how many of the first columns order the rows; 0 if the rowid does
}

// layoutsQuery lists the columns of every tree as its records hold them. A table
// WITHOUT ROWID is kept as an index is, and so has its key first.
const layoutsQuery = `
	SELECT s.name, rootpage, iif(x.cid = -1, 'rowid', coalesce(x.name, 'expression')), coalesce(c."notnull", 0), 0,
		x.key OR s.type = 'index', x.seqno AS place
	FROM sqlite_schema s JOIN pragma_index_xinfo(s.name) x LEFT JOIN pragma_table_info(s.tbl_name) c ON c.cid = x.cid
	WHERE rootpage > 0
	UNION ALL
	SELECT s.name, rootpage, c.name, c."notnull", c.pk AND c.cid = 0 AND c.type = 'INTEGER', 0, c.cid
	FROM sqlite_schema s JOIN pragma_table_info(s.name) c
	WHERE rootpage > 0 AND NOT EXISTS (SELECT * FROM pragma_index_xinfo(s.name))
	ORDER BY place`

// NewSchema has SQLite carry out the statements. Keys must ascend and compare as
// bytes, as they do by default, and an INTEGER PRIMARY KEY must be its table's first column.
func NewSchema(ctx context.Context, statements string) (*Schema, error) {
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, fmt.Sprintf("PRAGMA page_size = %d; %s", pageSize, statements)); err != nil {
		return nil, err
	}
	s := &Schema{}
	if s.tables, err = readLayouts(ctx, conn); err != nil {
		return nil, err
	}
	return s, conn.Raw(func(driver any) (err error) {
		s.pages, err = driver.(*sqlite3.SQLiteConn).Serialize("")
		return err
	})
}

func readLayouts(ctx context.Context, conn *sql.Conn) (map[string]*layout, error) {
	rows, err := conn.QueryContext(ctx, layoutsQuery)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	layouts := map[string]*layout{}
	for rows.Next() {
		var (
			name, column        string
			root, place         uint32
			notNull, alias, key bool
		)
		if err := rows.Scan(&name, &root, &column, &notNull, &alias, &key, &place); err != nil {
			return nil, err
		}
		if place == 0 {
			layouts[name] = &layout{root: root, alias: alias}
		}
		l := layouts[name]
		if !alias {
			l.columns, l.notNull = append(l.columns, column), append(l.notNull, notNull)
		}
		if key {
			l.keys++
		}
	}
	return layouts, rows.Err()
}
