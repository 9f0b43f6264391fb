package quantity

import (
	"errors"
	"regexp"
	"strings"
)

var (
	errMarks         = errors.New("is not a number; check its commas and points")
	errAmbiguousMark = errors.New("could have a decimal mark or a thousands separator; write it without a separator, or with a fourth decimal")
	errMixedMarks    = errors.New("has a different decimal mark from other numbers in the file; use one throughout")
)

// A Notation is how one file writes its numbers and dates, as far as its values
// prove it. What it leaves open is refused, not guessed.
type Notation struct {
	// PreferPoint reads 1.234 as a decimal unless the file proves otherwise.
	PreferPoint bool

	point, comma         bool // seen as decimal marks
	dayFirst, monthFirst bool
}

var (
	thousands  = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|( \d{3})+|(,\d\d)+,\d{3})$`)
	groupMarks = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ", "−", "-")
	dropMarks  = strings.NewReplacer(",", "", ".", "", " ", "")
)

// Observe learns what it can from one of the file's numbers or dates.
func (n *Notation) Observe(text string) {
	if !strings.ContainsAny(text, ".,/-") {
		return
	}
	if IsDate(text) {
		first, second, _, _ := cutNumericDate(text)
		n.dayFirst = n.dayFirst || first > 12
		n.monthFirst = n.monthFirst || second > 12
		return
	}
	if n.point && n.isPlain(text) {
		return // it would prove the same again
	}
	_, number, _ := splitNumber(text)
	_, asPoint := rewrite(number, ".")
	_, asComma := rewrite(number, ",")
	n.point = n.point || asPoint && !asComma
	n.comma = n.comma || asComma && !asPoint
}

// Plain rewrites the number that begins the text with a decimal point and no
// thousands separators: "1.234,5 MB" becomes "1234.5 MB".
func (n *Notation) Plain(text string) (string, error) {
	if n.isPlain(text) {
		return text, nil
	}
	if strings.Contains(text, ":") {
		return withDecimalSeconds(text), nil
	}
	sign, number, unit := splitNumber(text)
	withPoint, asPoint := rewrite(number, ".")
	withComma, asComma := rewrite(number, ",")
	switch {
	case !asPoint && !asComma:
		return "", errMarks
	case !asComma || withPoint == withComma:
		return sign + withPoint + unit, nil
	case !asPoint:
		return sign + withComma + unit, nil
	case n.point && n.comma:
		return "", errMixedMarks
	case n.comma:
		return sign + withComma + unit, nil
	case n.point || n.PreferPoint && strings.Contains(number, "."):
		return sign + withPoint + unit, nil
	}
	return "", errAmbiguousMark
}

// isPlain is the quick test that nearly every value passes.
func (n *Notation) isPlain(text string) bool {
	pointIsDecimal := !n.comma && (n.point || n.PreferPoint)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '.' && pointIsDecimal:
			pointIsDecimal = false
		case c == '.' || c == ',' || c == ' ' || c == '\'' || c >= 0x80:
			return false
		}
	}
	return true
}

// withDecimalSeconds turns "0:00:01,5" into "0:00:01.5".
func withDecimalSeconds(text string) string {
	last := strings.LastIndexByte(text, ':') + 1
	return text[:last] + strings.Replace(text[last:], ",", ".", 1)
}

func splitNumber(text string) (sign, number, unit string) {
	text = groupMarks.Replace(text)
	unsigned := strings.TrimLeft(text, "+-")
	number = unsigned[:len(unsigned)-len(strings.TrimLeft(unsigned, "0123456789., "))]
	number = strings.TrimRight(number, " ")
	return text[:len(text)-len(unsigned)], number, unsigned[len(number):]
}

// rewrite returns the number in plain form, if mark can be its decimal mark.
func rewrite(number, mark string) (string, bool) {
	whole, decimals, hasDecimals := strings.Cut(number, mark)
	if strings.ContainsAny(decimals, "., ") {
		return "", false
	}
	if strings.ContainsAny(whole, "., ") {
		if !thousands.MatchString(whole) {
			return "", false
		}
		whole = dropMarks.Replace(whole)
	}
	if hasDecimals {
		whole += "." + decimals
	}
	return whole, true
}
