package limits

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Set puts settings such as "tasks=200M" in force, and other limits at their defaults.
// If one is wrong, nothing changes.
func Set(settings []string) error {
	values, err := parse(settings)
	if err != nil {
		return err
	}
	for _, l := range All {
		l.own.Store(values[l])
	}
	return nil
}

// Changed returns the settings that differ from the defaults.
func Changed() (settings []string) {
	for _, l := range All {
		if value := l.Value(); value != l.Default {
			settings = append(settings, l.setting(value))
		}
	}
	return settings
}

// Adopt takes another process's Changed for the limits that were not Set here.
// It returns the settings by which this process is still the stricter.
func Adopt(settings []string) (stricter []string, err error) {
	values, err := parse(settings)
	if err != nil {
		return nil, err
	}
	for _, l := range All {
		theirs, changed := values[l]
		if !changed {
			theirs = l.Default
		}
		if l.adopted.Store(theirs); l.Value() < theirs {
			stricter = append(stricter, l.setting(l.Value()))
		}
	}
	return stricter, nil
}

// Defaults lists every limit as the setting of its default.
func Defaults() string {
	var settings []string
	for _, l := range All {
		settings = append(settings, l.setting(l.Default))
	}
	return strings.Join(settings, ", ")
}

func parse(settings []string) (map[*Limit]int64, error) {
	values := map[*Limit]int64{}
	for _, setting := range settings {
		name, text, _ := strings.Cut(setting, "=")
		i := slices.IndexFunc(All, func(l *Limit) bool { return strings.EqualFold(l.Name, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fmt.Errorf("%q sets no limit; the limits are %s", setting, Defaults())
		}
		l := All[i]
		value, ok := l.read(text)
		if !ok {
			return nil, fmt.Errorf("%q: write a whole number above 0, up to %s, as in %s", setting, l.Text(l.Ceiling), l.setting(l.Default))
		}
		values[l] = value
	}
	return values, nil
}

type unit struct {
	name string
	size int64
}

// As everywhere in the program, G, GB and GiB are the same number of bytes.
var (
	byteUnits  = []unit{{"PiB", 1 << 50}, {"TiB", 1 << 40}, {"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"B", 1}}
	countUnits = []unit{{"G", 1e9}, {"M", 1e6}, {"k", 1e3}, {"", 1}}
	amount     = regexp.MustCompile(`^(\d+(?:\.\d+)?(?:e\d\d?)?) *([a-z]*)$`)
)

func (l *Limit) units() []unit {
	if l.bytes {
		return byteUnits
	}
	return countUnits
}

func (l *Limit) read(text string) (int64, bool) {
	parts := amount.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return 0, false
	}
	for _, u := range l.units() {
		if name := strings.ToLower(u.name); parts[2] == name || l.bytes && (parts[2] == name[:1] || parts[2] == name[:1]+"b") {
			value, _ := new(big.Rat).SetString(parts[1])
			value.Mul(value, big.NewRat(u.size, 1))
			return value.Num().Int64(), value.IsInt() && value.Sign() > 0 && value.Cmp(big.NewRat(l.Ceiling, 1)) <= 0
		}
	}
	return 0, false
}

// inUnits gives the value in the largest unit that holds it exactly.
func (l *Limit) inUnits(value int64) (number, name string) {
	u := l.units()[slices.IndexFunc(l.units(), func(u unit) bool { return value%u.size == 0 })]
	return strconv.FormatInt(value/u.size, 10), u.name
}

// Text writes a value as a setting takes it: "16MiB", "50M".
func (l *Limit) Text(value int64) string {
	number, name := l.inUnits(value)
	return number + name
}

func (l *Limit) setting(value int64) string { return l.Name + "=" + l.Text(value) }

func (l *Limit) inWords(value int64) string {
	if number, name := l.inUnits(value); l.bytes {
		return number + " " + name
	}
	return message.NewPrinter(language.English).Sprint(value)
}
