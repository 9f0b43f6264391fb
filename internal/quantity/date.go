package quantity

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"makespanner/internal/sim"
)

var (
	errDate          = errors.New("is not a time; write seconds or a date, as in 3600 or 2024-01-31 09:30:00")
	errAmbiguousDate = errors.New("could have the day or the month first; write dates as 2024-01-31")
)

var (
	numericDate = regexp.MustCompile(`^(\d\d?)[/.-] ?(\d\d?)[/.-] ?(\d{4}|\d\d)(?:$|[ ,T])`)
	dateStart   = regexp.MustCompile(`^(\d{4}[/.-]\d\d?[/.-]\d|\d\d?[ -][A-Za-z]{3,9}[ ,-]+\d\d(\d\d)?($|[ ,])|[A-Za-z]{3,9},? .*\d{4})`)
	dateLayouts = layouts(
		[]string{"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006", "Monday January 2 2006"},
		[]string{" 15:04:05", "T15:04:05", "", " 15:04", "T15:04", " 3:04:05 PM", " 3:04 PM"},
		[]string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"},
	)
)

func layouts(days, clocks, zones []string) []string {
	all := []string{time.ANSIC}
	for _, day := range days {
		for _, zone := range zones {
			for _, clock := range clocks {
				all = append(all, day+clock+zone)
			}
		}
	}
	return all
}

// IsDate reports whether the text is written as a calendar date.
func IsDate(text string) bool {
	marks := 0
	for i := range len(text) {
		if text[i] < '0' {
			marks++
		}
	}
	if marks < 2 {
		return false
	}
	return len(text) >= len("2024-01-31") && text[4] == '-' && text[7] == '-' || numericDate.MatchString(text) || dateStart.MatchString(text)
}

// A DateParser reads the dates of one column, which tend to share a layout.
type DateParser struct {
	Notation *Notation // the file's, if there is one
	layout   string    // the last that worked
}

// Parse returns a date as Unix time. One without a zone is taken as UTC.
func (p *DateParser) Parse(text string) (sim.Time, error) {
	if at, err := time.Parse(p.layout, text); err == nil && text != "" {
		return sim.Time(at.UnixMicro()), nil
	}
	text, err := cmp.Or(p.Notation, &Notation{}).yearFirst(text)
	if err != nil {
		return 0, err
	}
	text = strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(text, ", ", " ")), " "))
	for i := -1; i < len(dateLayouts); i++ {
		if i >= 0 {
			p.layout = dateLayouts[i]
		}
		if at, err := time.Parse(p.layout, text); err == nil && text != "" {
			return sim.Time(at.UnixMicro()), nil
		}
	}
	return 0, errDate
}

// yearFirst rewrites 31/01/2024 or 1/31/24 as 2024-1-31, and leaves other text alone.
func (n *Notation) yearFirst(text string) (string, error) {
	month, day, rest, found := cutNumericDate(text)
	if !found {
		return text, nil
	}
	dotted := strings.Contains(text[:3], ".")
	switch {
	case n.dayFirst && n.monthFirst && month != day:
		return "", errAmbiguousDate
	case n.monthFirst:
	case n.dayFirst || dotted || month > 12:
		month, day = day, month
	case day <= 12 && month != day:
		return "", errAmbiguousDate
	}
	clock := strings.TrimLeft(rest, "0123456789")
	year := rest[:len(rest)-len(clock)]
	if short, err := time.Parse("06", year); err == nil {
		year = short.Format("2006")
	}
	return year + "-" + strconv.Itoa(month) + "-" + strconv.Itoa(day) + clock, nil
}

// cutNumericDate splits a date whose year comes last; rest begins with the year.
func cutNumericDate(text string) (first, second int, rest string, found bool) {
	at := numericDate.FindStringSubmatchIndex(text)
	if at == nil {
		return 0, 0, "", false
	}
	first, _ = strconv.Atoi(text[at[2]:at[3]])
	second, _ = strconv.Atoi(text[at[4]:at[5]])
	return first, second, text[at[6]:], true
}
