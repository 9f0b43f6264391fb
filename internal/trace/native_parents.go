package trace

import (
	"fmt"
	"strings"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// links keeps the parents that rows name until every task is known.
type links struct {
	children       []sim.TaskID
	parents, bytes textList
}

func (l *links) add(child sim.TaskID, parents, bytes string) {
	if parents != "" || bytes != "" {
		l.children = push(l.children, child)
		l.parents.add(parents)
		l.bytes.add(bytes)
	}
}

func (l *links) grow(factor float64) {
	l.children = sim.Grown(l.children, factor)
	l.parents.grow(factor)
	l.bytes.grow(factor)
}

// link adds an edge for each parent named.
func (r *nativeReader) link() error {
	var parents []sim.TaskID
	nextParents, nextBytes := r.links.parents.cursor(), r.links.bytes.cursor()
	for _, child := range r.links.children {
		r.line = int(r.taskLines[child])
		parents = parents[:0]
		if names := nextParents(); names != "" { // sizes may come without a column of parents
			parents = r.findParents(parents, r.tasks.scopes[child], names)
		}
		sizes := strings.Fields(nextBytes())
		if len(sizes) > 0 && len(sizes) != len(parents) {
			r.fail(r.parentBytes, fmt.Sprintf("there are %d sizes for %d parents; give one for each, in the same order", len(sizes), len(parents)))
		}
		if r.err != nil {
			break
		}
		for i, parent := range parents {
			var bytes int64
			if len(sizes) > 0 {
				bytes = r.parseBytes(sizes[i])
			}
			r.builder.AddEdge(parent, child, bytes)
		}
	}
	return r.err
}

func (r *nativeReader) parseBytes(text string) int64 {
	bytes, err := quantity.ParseBytes(text)
	if err != nil {
		r.fail(r.parentBytes, quote(text)+" "+err.Error())
	}
	return bytes
}

// findParents refills parents with the tasks that a cell names.
// Names are separated by
// spaces; lists such as "a;b" and "['a', 'b']" are understood as well.
func (r *nativeReader) findParents(parents []sim.TaskID, job int32, cell string) []sim.TaskID {
	unknown := ""
	for _, separators := range [...]string{" \t\n", "", ",;|", " \t\n,;|[]'\""} {
		parents, unknown = parents[:0], ""
		for rest := cell; rest != "" && unknown == ""; {
			name := rest
			if end := strings.IndexAny(rest, separators); end >= 0 {
				name, rest = rest[:end], rest[end+1:]
			} else {
				rest = ""
			}
			if name = strings.TrimSpace(name); name == "" {
				continue
			}
			if parent, found := r.findTask(job, name); found {
				parents = append(parents, sim.TaskID(parent))
			} else {
				unknown = name
			}
		}
		if unknown == "" || meansNothing(cell) {
			return parents
		}
	}
	r.fail(r.parents, fmt.Sprintf("unknown parent %s: job %s has no such task; separate parents with spaces, and write job/task for another job's",
		quote(unknown), quote(string(r.jobs.names.at(job)))))
	return parents
}

// findTask finds a task of the job, or "job/task". Either name may hold a slash.
func (r *nativeReader) findTask(job int32, name string) (task int32, found bool) {
	const mostSlashes = 16
	if task, found = findName(&r.tasks, job, name); found {
		return task, true
	}
	for i, slashes := 0, 0; i < len(name) && slashes < mostSlashes; i++ {
		if name[i] != '/' {
			continue
		}
		slashes++
		if other, isJob := findName(&r.jobs, 0, name[:i]); isJob {
			if task, found = findName(&r.tasks, other, name[i+1:]); found {
				return task, true
			}
		}
	}
	return 0, false
}

// findName takes 3 and 3.0 for one name, since pandas writes a column of whole
// numbers either way.
func findName(names *nameIndex, scope int32, name string) (int32, bool) {
	if number, found := names.find(scope, name); found {
		return number, true
	}
	if whole, hasPoint := strings.CutSuffix(name, ".0"); hasPoint {
		return names.find(scope, whole)
	}
	return names.find(scope, name+".0")
}
