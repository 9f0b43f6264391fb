package cluster

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"makespanner/internal/limits"
)

// ErrHostlist is the fault of a list that is not in Slurm's syntax.
var ErrHostlist = errors.New("is not a list of hosts such as node[01-04,07]")

// SplitOutsideBrackets splits at each separator that is not within [] or ().
func SplitOutsideBrackets(text string, separator rune) (parts []string) {
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '[' || r == '(':
			depth++
		case r == ']' || r == ')':
			depth--
		case r == separator && depth <= 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// ExpandHostlist lists the names in Slurm's "gpu[08-10,12],rack[1-2]n[1-4]".
func ExpandHostlist(list string) (hosts []string, err error) {
	const longestName = 255
	for _, pattern := range SplitOutsideBrackets(list, ',') {
		names := []string{""}
		for pattern != "" {
			prefix, rest, opened := strings.Cut(pattern, "[")
			ranges, after, closed := strings.Cut(rest, "]")
			if opened != closed || strings.Contains(prefix, "]") || len(names[0])+len(prefix) > longestName {
				return nil, ErrHostlist
			}
			numbers, room := []string{""}, (limits.Nodes.Int()-len(hosts))/len(names)
			if opened {
				if numbers, err = expandRanges(ranges, room); err != nil {
					return nil, err
				}
			}
			longer := make([]string, 0, len(names)*len(numbers))
			for _, name := range names {
				for _, number := range numbers {
					longer = append(longer, name+prefix+number)
				}
			}
			names, pattern = longer, after
		}
		if names[0] == "" {
			return nil, ErrHostlist
		}
		hosts = append(hosts, names...)
	}
	return hosts, nil
}

// expandRanges lists the numbers in "08-10,12", as wide as the first of each range.
func expandRanges(ranges string, room int) (numbers []string, err error) {
	const widest = 20
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		switch {
		case errFirst != nil || errLast != nil || last < first || len(from) > widest:
			return nil, ErrHostlist
		case last-first >= room-len(numbers):
			return nil, errors.New(limits.Nodes.Refusal("names more than %s nodes"))
		}
		for n := range last - first + 1 {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(from), first+n))
		}
	}
	return numbers, nil
}
