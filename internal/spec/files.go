package spec

import (
	"maps"

	"makespanner/internal/policy"
	"makespanner/internal/policy/yarn/queuefile"
)

// AllOptions returns the options together with the bounds that are not set.
func (s Spec) AllOptions() map[string]string {
	options := map[string]string{}
	if kind, err := policy.Lookup(s.Policy); err == nil {
		for _, option := range kind.Options {
			if option.Bound {
				options[option.Name] = option.Default
			}
		}
	}
	maps.Copy(options, s.Options)
	return options
}

// ShowOption returns an option's value for people, which for a file is a summary.
// A configuration goes by the name under which it is saved, if it has one.
func (s Spec) ShowOption(name, savedAs string) string {
	kind, err := policy.Lookup(s.Policy)
	switch {
	case err != nil:
		return s.Options[name]
	case name == policy.Config && savedAs != "":
		return savedAs
	}
	return kind.Show(name, s.Options[name])
}

// Notes lists what the options hold that is read but not simulated.
func (s Spec) Notes() []string {
	kind, err := policy.Lookup(s.Policy)
	if err != nil {
		return nil
	}
	return kind.Notes(s.Options)
}

// IsYARN says that the policy is one of YARN's schedulers.
func (s Spec) IsYARN() bool { return policy.IsYARN(s.Policy) }

// Configurations returns the files with which some of the specs configure a
// scheduler, and the places of those specs.
func Configurations(specs []Spec, scheduler string) (files []*queuefile.File, places []int) {
	for i, s := range specs {
		if text := s.Options[policy.Config]; s.Policy == scheduler && text != "" {
			if file, err := queuefile.Read(scheduler, text); err == nil {
				files, places = append(files, file), append(places, i)
			}
		}
	}
	return files, places
}

// Files lists the options that were given a file.
func (s Spec) Files() (names []string) {
	if kind, err := policy.Lookup(s.Policy); err == nil {
		for _, option := range kind.Options {
			if option.File && s.Options[option.Name] != "" {
				names = append(names, option.Name)
			}
		}
	}
	return names
}
