package fair

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"makespanner/internal/policy/yarn"
)

// indexQueues finds the file's leaves by name. With no file, it gives each of the
// trace's queues a leaf under the root from the start.
func (s *scheduler) indexQueues() {
	if view := s.m.View(); s.config.noFile {
		for _, job := range view.Jobs() {
			if name := flatName(s.m.Queues.Of(view.Queues()[job.Queue])); s.paths["root."+name] == nil {
				s.addQueue(s.root, s.config.below(s.root.spec, name))
			}
		}
		return
	}
	for _, q := range s.queues {
		if !q.spec.isParent {
			name := strings.TrimPrefix(q.name, q.parent.name+".")
			s.byName[name] = append(s.byName[name], q)
		}
	}
}

func flatName(wanted string) string { return cmp.Or(strings.TrimPrefix(wanted, "root."), "default") }

// place returns the leaf that the first rule to name one names.
func (s *scheduler) place(a *yarn.App) (*queue, error) {
	if s.config.noFile {
		return s.paths["root."+flatName(a.Wanted)], nil
	}
	for _, r := range s.config.rules {
		if r.name == "reject" {
			break
		}
		path, err := s.pathBy(&r, a)
		if err != nil {
			return nil, err
		}
		if q := s.paths[path]; q != nil && !q.spec.isParent {
			return q, nil
		} else if q != nil && r.name == "specified" {
			return nil, fmt.Errorf("%s is not a leaf queue", path)
		} else if q == nil && path != "" && r.create {
			return s.create(path, false)
		}
	}
	return nil, errors.New("the placement rules give it no queue")
}

// pathBy returns "" if the rule has no answer.
func (s *scheduler) pathBy(r *rule, a *yarn.App) (string, error) {
	user := strings.ReplaceAll(strings.TrimSpace(a.User), ".", "_dot_")
	switch {
	case r.name == "specified" && a.Wanted != "" && a.Wanted != "default":
		path, namesakes := rooted(a.Wanted), s.byName[a.Wanted]
		if s.paths[path] != nil || len(namesakes) == 0 {
			return path, nil
		} else if len(namesakes) > 1 {
			return "", fmt.Errorf("queue %s could be %s or %s", a.Wanted, namesakes[0].name, namesakes[1].name)
		}
		return namesakes[0].name, nil
	case r.name == "default":
		return rooted(r.queue), nil
	case r.name == "user" && user != "":
		return "root." + user, nil
	case r.name == "nestedUserQueue" && user != "":
		path, err := s.pathBy(r.parent, a)
		if q := s.paths[path]; q != nil && q.spec.isParent || q == nil && path != "" && r.parent.create {
			return path + "." + user, nil
		}
		return "", err
	}
	return "", nil
}

func rooted(name string) string {
	if name == "root" || strings.HasPrefix(name, "root.") {
		return name
	}
	return "root." + name
}

// create adds a queue that the file lacks, and any parents that it needs.
func (s *scheduler) create(path string, isParent bool) (_ *queue, err error) {
	const mostDepth = 64
	if strings.Count(path, ".") > mostDepth || strings.Contains(path+".", "..") {
		return nil, fmt.Errorf("%q is not a queue's name", path)
	}
	dot := strings.LastIndexByte(path, '.')
	parent := s.paths[path[:dot]]
	if parent == nil {
		if parent, err = s.create(path[:dot], true); err != nil {
			return nil, err
		}
	}
	spec := s.config.below(parent.spec, path[dot+1:])
	if spec.isParent = isParent; !parent.spec.isParent {
		return nil, fmt.Errorf("queue %s cannot be created under the leaf %s", path, parent.name)
	} else if spec.policy == byDominance && parent.spec.policy == byMemory {
		return nil, fmt.Errorf("queue %s would have the policy drf, which cannot be under the fair policy of %s", path, parent.name)
	}
	if parent.spec.maxOfCreated != nil {
		spec.max = *parent.spec.maxOfCreated
	}
	return s.addQueue(parent, spec), nil
}
