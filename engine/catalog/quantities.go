package catalog

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"kindred.dev/kindred/engine/parse"
)

// Kind is what a field's values are compared as.
type Kind string

// The kinds.
const (
	Text    Kind = "text"
	Numbers Kind = "numbers"
	Dates   Kind = "dates"
)

const digits = "0123456789"

// Quantities is a column's values as numbers, or as dates in Unix seconds.
type Quantities struct {
	// Kind is the commoner of the two, or Text if that is not most of the values that have digits.
	Kind Kind
	// Values is NaN for the values of another kind, and Count counts the rest.
	Values []float64
	Count  int
	// Unread holds the values of another kind that have digits, such as "10 to 20".
	Unread []string
	// Hints tells how the column is spelled, and so whether it could be read in another way.
	Hints parse.Hints
}

// Quantities reads the field's values, by their codes.
func (f *Field) Quantities() Quantities {
	values := make([]string, f.Values.Len())
	for code := range values {
		values[code] = f.Values.At(int32(code))
	}
	q := ReadQuantities(values)
	if _, doubt := q.Hints.DateOrder(); doubt != parse.NoHint {
		return Quantities{Kind: Text} // only a revision of format 1 can hold such dates
	}
	return q
}

// ReadQuantities reads a column. Its other values decide one such as 1,299 or 01/02/2024.
func ReadQuantities(values []string) Quantities {
	q := readAs(Numbers, values, Number, func(hints *parse.Hints) string {
		mark, doubt := hints.Decimal(false)
		if doubt == parse.CommaOrThousands {
			return "point"
		}
		return mark
	})
	if 2*q.Count < len(values) {
		order := func(hints *parse.Hints) string { order, _ := hints.DateOrder(); return order }
		if dates := readAs(Dates, values, Date, order); dates.Count > q.Count {
			q = dates
		}
	}
	// Comparing the few bare numbers among such values as "22 LB" would miss most items.
	if q.Count < len(q.Unread) || q.Count == 0 {
		q.Kind = Text
	}
	return q
}

// readAs reads each value alone, and the ambiguous ones again in the format that the column shows.
func readAs(kind Kind, values []string, read func(value, format string) (float64, parse.Hint), formatOf func(*parse.Hints) string) Quantities {
	q := Quantities{Kind: kind, Values: make([]float64, len(values))}
	var ambiguous []int
	for i, value := range values {
		var hint parse.Hint
		if q.Values[i], hint = read(value, ""); math.IsNaN(q.Values[i]) {
			if strings.ContainsAny(value, digits) {
				q.Unread = append(q.Unread, value)
			}
			continue
		}
		q.Count++
		q.Hints[hint]++
		if hint == parse.PointOrThousands || hint == parse.CommaOrThousands || hint == parse.DayOrMonth {
			ambiguous = append(ambiguous, i)
		}
	}
	format := formatOf(&q.Hints)
	for _, i := range ambiguous {
		q.Values[i], _ = read(values[i], format)
	}
	return q
}

// Number reads a number or a price, whose currency it passes over. It is NaN for other text.
func Number(value, decimal string) (float64, parse.Hint) {
	before, amount, _ := CutCurrency(value)
	// Most attributes are words, which the parser would take long to refuse.
	if len(amount) > len("false") && strings.ContainsFunc(amount, func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' }) {
		return math.NaN(), parse.NoHint
	}
	if strings.HasPrefix(before, "-") {
		amount = "-" + amount
	}
	number, hint, err := parse.Number([]byte(amount), decimal)
	if err != nil {
		return math.NaN(), parse.NoHint
	}
	return number, hint
}

// Date reads a date as Unix seconds. It is NaN for other text.
func Date(value, order string) (float64, parse.Hint) {
	if !strings.ContainsAny(value, digits) {
		return math.NaN(), parse.NoHint
	}
	date, hint, err := parse.Date([]byte(value), order)
	if err != nil || date.IsZero() {
		return math.NaN(), parse.NoHint
	}
	return float64(date.UnixMicro()) / 1e6, hint
}

// CutCurrency parts a price such as "USD 12.50", "8 kr" or "19,- €" into its amount and the currency around it.
func CutCurrency(value string) (before, amount, after string) {
	start, end := strings.IndexAny(value, digits), strings.LastIndexAny(value, digits)+1
	if start < 0 {
		return "", value, ""
	}
	if start > 0 && (value[start-1] == '-' || value[start-1] == '.' && !isCurrency(value[:start], false)) {
		start--
	}
	if !isCurrency(strings.TrimPrefix(value[:start], "-"), true) {
		start = 0
	}
	if !isCurrency(strings.TrimPrefix(strings.TrimPrefix(value[end:], ",-"), ".-"), true) {
		end = len(value)
	}
	return value[:start], value[start:end], value[end:]
}

// currencyWords are the usual abbreviations that are neither a sign nor an ISO 4217 code.
var currencyWords = strings.Fields("kr kronor kroner zł zl kč lei лв руб грн fr sfr rs rp rm tl eur euro euros usd dollar dollars gbp pesos 円 元 원")

// isCurrency knows signs such as € and R$, codes such as EUR, and currencyWords.
func isCurrency(text string, orBlank bool) bool {
	if text = strings.TrimSpace(text); text == "" {
		return orBlank
	}
	letters := strings.TrimFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) || r == ' ' })
	if len(letters) < len(text) {
		return len(letters) <= 3 && !strings.ContainsFunc(letters, func(r rune) bool { return !unicode.IsUpper(r) })
	}
	_, err := currency.ParseISO(text)
	return err == nil && text == strings.ToUpper(text) || slices.Contains(currencyWords, strings.ToLower(strings.TrimSuffix(text, ".")))
}
