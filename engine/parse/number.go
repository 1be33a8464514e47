package parse

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// ErrNotNumber follows the text in a message.
var ErrNotNumber = errors.New("is not a number")

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// Number reads a number whose decimal mark is "point", "comma" or not known.
// Where it is not, a lone mark is taken as decimal.
func Number(cell []byte, decimal string) (float64, Hint, error) {
	digits := cell
	if len(cell) > 0 && cell[0] == '-' {
		digits = cell[1:]
	}
	var number uint64
	mark := -1
	for i, c := range digits {
		if c-'0' <= 9 {
			number = 10*number + uint64(c-'0')
		} else if mark < 0 && (c == '.' && decimal != "comma" || c == ',' && decimal != "point") {
			mark = i
		} else {
			return parseRareNumber(string(cell), decimal)
		}
	}
	if len(digits) == 0 || len(digits) >= len(powersOfTen) || mark == len(digits)-1 {
		return parseRareNumber(string(cell), decimal)
	}
	value, hint := float64(number), WholeNumber
	if mark >= 0 {
		places := len(digits) - 1 - mark
		value, hint = value/powersOfTen[places], DecimalPoint
		if places == 3 && mark >= 1 && mark <= 3 && digits[0] != '0' {
			hint = PointOrThousands
		}
		if digits[mark] == ',' {
			hint++
		}
	}
	if len(digits) < len(cell) {
		value = 0 - value
	}
	return value, hint, nil
}

// notations are the ways to write a number, with or without groups of digits.
var notations = []struct {
	decimal string
	hint    Hint
	pattern *regexp.Regexp
	plain   *strings.Replacer
}{
	{"point", DecimalPoint, regexp.MustCompile(`^[-+]?([1-9]\d{0,2}([, ']\d{2,3})*[, ']\d{3}|\d*)(\.\d*)?([eE][-+]?\d+)?$`), strings.NewReplacer(",", "", " ", "", "'", "")},
	{"comma", DecimalComma, regexp.MustCompile(`^[-+]?([1-9]\d{0,2}([. ']\d{3})+|\d*)(,\d*)?([eE][-+]?\d+)?$`), strings.NewReplacer(".", "", " ", "", "'", "", ",", ".")},
}

// longestNumber is past the digits of any float, and bounds the recursion.
const longestNumber = 400

var typography = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2019", "'")

func parseRareNumber(text, decimal string) (float64, Hint, error) {
	if len(text) > longestNumber {
		return 0, NoHint, ErrNotNumber
	}
	if decimal != "comma" && len(text) >= len(powersOfTen) && !strings.ContainsAny(text, "xX_") {
		// All the digits of a float, which are common enough to go past the patterns.
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return value, NoHint, nil
		}
	}
	switch strings.ToLower(text) {
	case "true":
		return 1, NoHint, nil
	case "false":
		return 0, NoHint, nil
	}
	plain := strings.TrimPrefix(strings.TrimSpace(typography.Replace(text)), "+")
	if len(plain) > 2 && plain[0] == '(' && plain[len(plain)-1] == ')' {
		plain = "-" + plain[1:len(plain)-1] // as accountants write it
	} else if digits, negative := strings.CutSuffix(plain, "-"); negative && digits != "" && digits[0]-'0' <= 9 {
		plain = "-" + digits // and as SAP does
	}
	if plain != text && !strings.HasPrefix(plain, "+") {
		return Number([]byte(plain), decimal)
	}
	for _, n := range notations {
		if (decimal == "" || decimal == n.decimal) && n.pattern.MatchString(text) {
			if value, err := strconv.ParseFloat(n.plain.Replace(text), 64); err == nil && strings.ContainsAny(text, ".,") {
				return value, n.hint, nil
			} else if err == nil {
				return value, NoHint, nil
			}
		}
	}
	return 0, NoHint, ErrNotNumber
}
