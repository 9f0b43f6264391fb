package server

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
)

// url makes an address from a path and pairs of query names and values, of
// which empty ones are left out.
func (s *Server) url(path string, pairs ...any) string {
	return s.viewAt(path, nil).With(pairs...)
}

// A view is the address of a page with its query, which holds all that is
// needed to restore it. Links vary one part and keep the rest.
type view struct {
	base, path string
	query      url.Values
}

// viewAt is the source of every address that a page holds or redirects to.
func (s *Server) viewAt(path string, query url.Values) view { return view{s.basePath, path, query} }

func (s *Server) viewOf(c echo.Context) view { return s.viewAt(c.Request().URL.Path, c.QueryParams()) }

// at returns the view of another path, without a query.
func (v view) at(path string) view { return view{base: v.base, path: path} }

// Get returns a value of the query.
func (v view) Get(name string) string { return v.query.Get(name) }

// With returns the address with the given pairs of names and values replaced.
func (v view) With(pairs ...any) string {
	query := url.Values{}
	maps.Copy(query, v.query)
	for i := 0; i < len(pairs); i += 2 {
		name, value := fmt.Sprint(pairs[i]), fmt.Sprint(pairs[i+1])
		if query.Del(name); value != "" {
			query.Set(name, value)
		}
	}
	address := url.URL{Path: v.base + v.path, RawQuery: query.Encode()}
	return address.String()
}

const pageSize = 50

// A listing is the state of a table that is searched, sorted and paged.
type listing struct {
	view
	Search     string
	Sort       string
	Descending bool
	Number     int // of the page, from 1
	Total      int // rows on all pages
}

// listingOf reads q, sort, order and page. Without a sort, it takes the given one.
func (s *Server) listingOf(c echo.Context, sort string, descending bool) listing {
	l := listing{view: s.viewOf(c), Search: c.QueryParam("q"), Sort: sort, Descending: descending}
	if asked := c.QueryParam("sort"); asked != "" {
		l.Sort, l.Descending = asked, c.QueryParam("order") == "desc"
	}
	number, _ := strconv.ParseInt(c.QueryParam("page"), 10, 32) // anything else is the first page
	l.Number = max(1, int(number))
	return l
}

// Address is where a search is sent, and Kept names the parts of the query that go with it.
func (l listing) Address() string { return l.at(l.path).With() }

func (l listing) Kept() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.query)), func(name string) bool { return name == "q" || name == "page" })
}

func (l listing) offset() int { return (l.Number - 1) * pageSize }

func (l listing) storePage() store.Page {
	return store.Page{Sort: l.Sort, Descending: l.Descending, Offset: l.offset(), Limit: pageSize}
}

// pastEnd says that the page has no rows though earlier ones do, as after a deletion.
func (l listing) pastEnd() bool { return l.Number > 1 && l.offset() >= l.Total }

func (l listing) lastPage() string { return l.With("page", max(1, (l.Total+pageSize-1)/pageSize)) }

// First and Last number the rows on this page, from 1.
func (l listing) First() int { return min(l.offset()+1, l.Total) }
func (l listing) Last() int  { return min(l.offset()+pageSize, l.Total) }

// Previous and Next return the address of that page, or "" if there is none.
func (l listing) Previous() string {
	if l.Number == 1 {
		return ""
	}
	return l.With("page", l.Number-1)
}

func (l listing) Next() string {
	if l.Last() == l.Total {
		return ""
	}
	return l.With("page", l.Number+1)
}

// A column is the heading of a column that sorts its table.
type column struct {
	Title, Class, URL string
	Order             string // the value of aria-sort, if the table is sorted by it
}

// Column makes a heading. Its class is "number" or "".
func (l listing) Column(key, title, class string) column {
	heading, next := column{Title: title, Class: class}, ""
	switch {
	case l.Sort == key && l.Descending:
		heading.Order = "descending"
	case l.Sort == key:
		heading.Order, next = "ascending", "desc"
	}
	heading.URL = l.With("sort", key, "order", next, "page", "")
	return heading
}
