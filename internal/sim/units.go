package sim

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Time is an instant on the trace's own clock, or a span, in microseconds.
type Time int64

// Spans of time.
const (
	Microsecond Time = 1
	Millisecond      = 1000 * Microsecond
	Second           = 1000 * Millisecond
	Minute           = 60 * Second
	Hour             = 60 * Minute
	Day              = 24 * Hour

	// Never is later than any time in a run, with room to add a span to it.
	Never Time = 1 << 62
)

// Amount is a quantity of a resource, in millionths of a core, MiB or GPU.
type Amount int64

const (
	// Unit is one core, one MiB or one GPU.
	Unit Amount = 1_000_000
	// WholeMachine is all of a machine, for a resource given as a share.
	// Shares count percent, which keeps eight decimals of a fraction.
	WholeMachine = 100 * Unit
	// Unlimited is the capacity of memory that a cluster leaves out.
	Unlimited Amount = 1 << 61
)

// Maybe is a value that a trace may leave out. Its zero value is unknown.
type Maybe[T any] struct {
	Value T
	Known bool
}

// Some returns a known value.
func Some[T any](value T) Maybe[T] { return Maybe[T]{value, true} }

// Errors of ParseTime and ParseAmount.
var (
	ErrNotNumber = errors.New("is not a number")
	ErrTooLarge  = errors.New("is too large")
)

// ParseTime reads a decimal number of seconds.
func ParseTime(text string) (Time, error) {
	n, err := parseMillionths(text)
	return Time(n), err
}

// ParseAmount reads a decimal number of cores, MiB or GPUs.
func ParseAmount(text string) (Amount, error) {
	n, err := parseMillionths(text)
	return Amount(n), err
}

// Seconds returns the time in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// String writes the time exactly, in seconds.
func (t Time) String() string { return formatMillionths(int64(t)) }

// MarshalJSON writes the time as a number of seconds.
func (t Time) MarshalJSON() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalJSON reads a number of seconds.
func (t *Time) UnmarshalJSON(text []byte) (err error) {
	*t, err = ParseTime(string(text))
	return err
}

// Units returns the amount in cores, MiB or GPUs.
func (a Amount) Units() float64 { return float64(a) / float64(Unit) }

// String writes the amount exactly, in cores, MiB or GPUs.
func (a Amount) String() string { return formatMillionths(int64(a)) }

// MarshalJSON writes the amount as a number of units.
func (a Amount) MarshalJSON() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalJSON reads a number of units.
func (a *Amount) UnmarshalJSON(text []byte) (err error) {
	*a, err = ParseAmount(string(text))
	return err
}

const (
	million       = 1_000_000
	maxWholeUnits = int64(Unlimited) / million
)

// parseMillionths rounds half away from zero. It avoids float64, whose 53 bits
// cannot hold every microsecond of a Unix time.
func parseMillionths(text string) (int64, error) {
	digits, sign := text, int64(1)
	if digits != "" && (digits[0] == '-' || digits[0] == '+') {
		if digits[0] == '-' {
			sign = -1
		}
		digits = digits[1:]
	}
	if digits == "" || digits == "." {
		return 0, ErrNotNumber
	}
	var whole, fraction int64
	i := 0
	for ; i < len(digits) && digits[i]-'0' <= 9; i++ {
		if whole = whole*10 + int64(digits[i]-'0'); whole >= maxWholeUnits {
			return 0, ErrTooLarge
		}
	}
	if i < len(digits) && digits[i] == '.' {
		i++
		for place := uint32(million); i < len(digits) && digits[i]-'0' <= 9; i, place = i+1, place/10 {
			fraction += int64(digits[i]-'0') * int64(place)
		}
	}
	switch {
	case i == len(digits):
		return sign * (whole*million + (fraction+5)/10), nil
	case digits[i] == 'e' || digits[i] == 'E':
		return parseExponent(text)
	}
	return 0, ErrNotNumber
}

func parseExponent(text string) (int64, error) {
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, ErrNotNumber
	case math.Abs(value) >= float64(maxWholeUnits):
		return 0, ErrTooLarge
	}
	return parseMillionths(strconv.FormatFloat(value, 'f', -1, 64))
}

func formatMillionths(n int64) string {
	if n%million == 0 {
		return strconv.FormatInt(n/million, 10)
	}
	if n < 0 {
		return "-" + formatMillionths(-n)
	}
	decimals := strconv.FormatInt(million+n%million, 10)[1:]
	return strconv.FormatInt(n/million, 10) + "." + strings.TrimRight(decimals, "0")
}
