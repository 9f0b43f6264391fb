package server

import (
	"cmp"
	"maps"
	"slices"

	"makespanner/internal/policy"
	"makespanner/internal/policy/formula"
	"makespanner/internal/spec"
)

const scoreField = policy.Expr + "." + policy.ExprScore

// A formulaEditor is what the editor in New run shows. Its script fetches the saved formulas.
type formulaEditor struct {
	Score, Problem string
	Options        []typedOption // besides the score
	Others         []string
	Examples       []formula.Example
	Fields         [][]formula.Field // by group
	Functions      []string
}

// FormulaEditor fills the editor from the form.
func (f *runForm) FormulaEditor(kind *policy.Kind) formulaEditor {
	editor := formulaEditor{
		Score: cmp.Or(f.Options[scoreField], formula.Examples[0].Score), Problem: f.Problems[scoreField],
		Others: f.OtherFormulas, Examples: formula.Examples, Functions: formula.FunctionNames(),
	}
	editor.Options = slices.DeleteFunc(f.TypedOptions(kind), func(o typedOption) bool { return o.Field == scoreField })
	for i, field := range formula.Fields {
		if i == 0 || field.Group() != formula.Fields[i-1].Group() {
			editor.Fields = append(editor.Fields, nil)
		}
		group := &editor.Fields[len(editor.Fields)-1]
		*group = append(*group, field)
	}
	return editor
}

// otherFormulas returns a spec like s for each formula that is ticked besides the typed one.
func (f *runForm) otherFormulas(s spec.Spec) (specs []spec.Spec) {
	if s.Policy != policy.Expr {
		return nil
	}
	typed, _ := formula.Standard(s.Options[policy.ExprScore]) // its fault has been noted
	if _, sent := f.Options[scoreField]; sent && typed == "" {
		f.Problems["policy"] = "The formula was empty. Type one, or run the example that it now holds."
	}
	seen := []string{typed}
	for _, text := range f.OtherFormulas {
		score, err := formula.Standard(text)
		if err != nil {
			f.Problems["policy"] = sentence("a formula to compare is wrong " + err.Error())
		}
		if !slices.Contains(seen, score) {
			s.Options = maps.Clone(s.Options)
			s.Options[policy.ExprScore] = score
			seen, specs = append(seen, score), append(specs, s)
		}
	}
	return specs
}
