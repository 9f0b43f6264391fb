package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/cluster"
	"makespanner/internal/policy"
	"makespanner/internal/policy/yarn/queuefile"
	"makespanner/internal/runner"
	"makespanner/internal/store"
)

// A fileChoice is an option that takes a file. So that the form fits in an
// address, its field names a saved configuration, or the run that is being cloned.
type fileChoice struct {
	policy.Option
	Field, Kind, Chosen, Problem string
	Saved                        []store.Configuration
	// Cloned describes the file if it is that of a run.
	Cloned string

	text string
}

// A yarnEditor is the part of New run for one of YARN's schedulers.
type yarnEditor struct {
	Policy  string
	Files   []fileChoice
	Others  []typedOption
	Unusual bool // in one of the Others
	Notes   []string
	Mapping queueMapping
	// Proposal describes a cluster with memory, if the chosen one has none.
	Proposal string
	Problem  string
}

// chooseFiles finds the files that the form names.
func (s *Server) chooseFiles(c echo.Context, f *runForm) error {
	saved, err := s.store.Configurations(c.Request().Context())
	if err != nil {
		return err
	}
	f.files = map[string]fileChoice{}
	for _, kind := range policy.Kinds {
		for _, option := range kind.Options {
			if !option.File {
				continue
			}
			choice := fileChoice{Option: option, Field: kind.Name + "." + option.Name, Kind: kind.FileKind(option.Name)}
			choice.Chosen = f.Options[choice.Field]
			choice.Saved = slices.DeleteFunc(slices.Clone(saved), func(c store.Configuration) bool { return c.Kind != choice.Kind })
			if err := s.loadChoice(c, &choice); err != nil {
				return err
			}
			if choice.Chosen != "" && choice.text == "" && f.Ticked(kind.Name) {
				f.Problems[choice.Field] = "That file has been deleted. Choose another."
			}
			f.files[choice.Field] = choice
		}
	}
	return nil
}

// loadChoice leaves the text empty if the file is gone.
func (s *Server) loadChoice(c echo.Context, choice *fileChoice) error {
	if id, isRun := strings.CutPrefix(choice.Chosen, sourceRun); isRun {
		run, err := s.findRun(c, id)
		if err != nil && problemOf(err).Status != http.StatusNotFound {
			return err
		}
		if choice.text = run.Spec.Options[choice.Name]; choice.text != "" {
			choice.Cloned = fmt.Sprintf("That of run %d: %s", run.ID, policy.SummarizeFile(choice.Kind, choice.text))
		}
	}
	for _, saved := range choice.Saved {
		if source := fmt.Sprint(sourceSaved, saved.ID); source == choice.Chosen || choice.Cloned != "" && saved.Text == choice.text {
			choice.Chosen, choice.text, choice.Cloned = source, saved.Text, ""
		}
	}
	return nil
}

// YARNEditor fills a policy's part of the form. It is nil for other policies.
func (p newRunPage) YARNEditor(kind *policy.Kind) *yarnEditor {
	if !policy.IsYARN(kind.Name) {
		return nil
	}
	editor := &yarnEditor{Policy: kind.Name, Problem: p.Problems[kind.Name+"."+policy.QueueMap]}
	options := map[string]string{}
	for _, option := range kind.Options {
		field := kind.Name + "." + option.Name
		options[option.Name] = p.Options[field]
		if choice, isFile := p.files[field]; isFile {
			options[option.Name], choice.Problem = choice.text, p.Problems[field]
			editor.Files = append(editor.Files, choice)
		} else if value := p.Options[field]; option.Name != policy.QueueMap {
			editor.Others = append(editor.Others, typedOption{option, field, value, p.Problems[field]})
			editor.Unusual = editor.Unusual || value != "" && value != option.Default
		}
	}
	var wanted []queuefile.Wanted
	if w := p.Transforms.workload; w != nil && p.Ticked(kind.Name) {
		wanted = queuefile.WantedBy(w)
		if resolved, err := kind.Resolve(options); err == nil { // starting the run says what is wrong
			editor.Notes = kind.Notes(resolved)
		}
		if p.lacksMemory(kind.Name) {
			editor.Proposal = cluster.Describe(cluster.ProposeForContainers(p.parsed.Workload, p.Scope != ""))
		}
	}
	editor.Mapping = mapQueues(kind.Name+"."+policy.QueueMap, options[policy.QueueMap], kind.Name, options[policy.Config], wanted)
	return editor
}

func (p newRunPage) lacksMemory(name string) bool {
	return runner.LacksMemory(p.parsed.Workload, p.nodes, name)
}

// checkMemory refuses the form before any of its runs is queued.
func (p newRunPage) checkMemory() {
	if i := slices.IndexFunc(p.Policies, p.lacksMemory); i >= 0 {
		p.Problems["policy"] = policyTitle(p.Policies[i]) + " needs real nodes with memory. Take the cluster that it proposes below, or give this one memory."
	}
}
