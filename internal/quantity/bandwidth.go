package quantity

import (
	"errors"
	"strconv"
	"strings"
	"unicode"

	"makespanner/internal/sim"
)

var errBandwidth = errors.New("is not a bandwidth; write bytes a second, or give a unit as in 10GB/s or 25Gbit/s")

// ParseBandwidth reads bytes a second, or a number with a unit such as GB/s,
// GiB/s, Gbit/s or Gbps. As on networks, G is 10⁹, B is a byte and b a bit.
func ParseBandwidth(text string) (int64, error) {
	if bytes, err := strconv.ParseUint(text, 10, 63); err == nil {
		return int64(bytes), nil
	}
	number, unit := cutNumber(text)
	amount, err := sim.ParseAmount(number)
	if err != nil {
		return 0, errBandwidth
	}
	for _, perSecond := range [...]string{"/s", "/sec", "ps"} {
		if cut := len(unit) - len(perSecond); cut > 0 && strings.EqualFold(unit[cut:], perSecond) {
			unit = strings.TrimSpace(unit[:cut])
		}
	}
	times, per, prefix := int64(1), int64(sim.Unit), ""
	if unit != "" {
		power, base := 1+strings.IndexRune("kmgt", unicode.ToLower(rune(unit[0]))), int64(1000)
		if prefix, unit = unit[:min(power, 1)], unit[min(power, 1):]; power > 0 && strings.HasPrefix(strings.ToLower(unit), "i") {
			base, unit = 1024, unit[1:]
		}
		for range power {
			times *= base
		}
	}
	switch word := strings.TrimSuffix(strings.ToLower(unit), "s"); {
	case unit == "B" || word == "byte" || unit == "" && prefix == "":
	case word == "bit" || unit == "b" && (prefix != strings.ToLower(prefix) || strings.HasSuffix(text, "bps")):
		per *= 8
	case unit == "b" || unit == "":
		return 0, errors.New("could be bits or bytes; write it as in 10Gbit/s or 10GB/s")
	default:
		return 0, errBandwidth
	}
	return scale(int64(amount), times, per)
}

// Bandwidth writes bytes a second exactly, as ParseBandwidth reads them: "3.125GB/s".
func Bandwidth(bytes int64) string {
	unit, size := 0, int64(1)
	for unit < 4 && bytes/size >= 1000 && bytes%max(size/1000, 1) == 0 {
		unit, size = unit+1, size*1000
	}
	if bytes/size >= 1e12 { // too many digits to be read before a unit
		return strconv.FormatInt(bytes, 10)
	}
	text := strconv.FormatInt(bytes/size, 10) + strings.TrimRight("."+strconv.FormatInt(size+bytes%size, 10)[1:], "0")
	return strings.TrimSuffix(text, ".") + [...]string{"B/s", "kB/s", "MB/s", "GB/s", "TB/s"}[unit]
}
