package filter

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kindred.dev/kindred/engine/catalog"
)

// The range of a boost's factor.
const minBoost, maxBoost = 1e-3, 1e3

// ParseBoost reads a condition with a factor, such as "genre:Comedy^1.5".
func (x *Index) ParseBoost(text string) (Boost, error) {
	rest, number := cutLast(text, "^")
	factor, err := strconv.ParseFloat(number, 64)
	if err != nil || !(factor >= minBoost && factor <= maxBoost) {
		return Boost{}, fmt.Errorf("%q must end in a factor from %g to %g, as in genre:Comedy^1.5", text, minBoost, maxBoost)
	}
	condition, err := x.ParseCondition(rest)
	return Boost{condition, factor}, err
}

// ParseCap reads an attribute with a count, such as "brand:2".
func (x *Index) ParseCap(text string) (Cap, error) {
	name, number := cutLast(text, ":")
	limit, err := strconv.Atoi(number)
	if err != nil || limit < 1 {
		return Cap{}, fmt.Errorf("%q must end in a count of at least 1, as in brand:2", text)
	}
	a, err := x.attribute(name)
	return Cap{attribute: a, limit: limit, used: map[int32]int{}}, err
}

func cutLast(text, separator string) (before, after string) {
	if at := strings.LastIndex(text, separator); at >= 0 {
		return text[:at], text[at+len(separator):]
	}
	return text, ""
}

// operators has each operator before its prefixes.
var operators = [...]string{"!=", "<=", ">=", ":", "=", "<", ">"}

// ParseCondition reads a condition such as "genre:Comedy|Drama", "brand!=Acme", "price<20" or "expires>2024-01-31".
func (x *Index) ParseCondition(text string) (Condition, error) {
	name, operator, operand := x.cutOperator(text)
	if operand == "" {
		return Condition{}, fmt.Errorf("%q is not a condition such as genre:Comedy|Drama, brand!=Acme or price<20", text)
	}
	a, err := x.attribute(name)
	if err != nil {
		return Condition{}, err
	}
	if !strings.ContainsAny(operator, "<>") {
		c := a.oneOf(operand)
		c.Negated = operator == "!="
		return c, nil
	}
	bound, err := a.parseBound(operator, operand)
	if err != nil {
		return Condition{}, err
	}
	return a.compared(operator, bound), nil
}

// parseBound reads what a comparison is with: a number or a date, as the attribute's values are.
func (a *attribute) parseBound(operator, operand string) (float64, error) {
	number, err := strconv.ParseFloat(operand, 64)
	isNumber := err == nil && !math.IsNaN(number)
	// Only a date with the year first means the same to every caller.
	date, _ := catalog.Date(operand, "")
	isDate := !math.IsNaN(date) && yearFirst.MatchString(operand)
	switch kind := a.numbers().kind; {
	case kind == catalog.Dates && isDate:
		return date, nil
	case kind == catalog.Dates:
		return 0, fmt.Errorf("%s needs a date such as 2024-01-31 or 2024-01-31T12:30:00Z, not %q, since the values of %q are dates", operator, operand, a.Name)
	case !isNumber && (!isDate || kind == catalog.Numbers):
		return 0, fmt.Errorf("%s needs a number, not %q", operator, operand)
	case kind == catalog.Text && a.Values.Len() > 0:
		return 0, fmt.Errorf("%s needs numbers or dates, but the values of %q are text such as %.60q; match them with a colon, or give the catalogue bare numbers or ISO dates", operator, a.Name, a.Values.At(0))
	}
	return number, nil
}

var yearFirst = regexp.MustCompile(`^\d{4}-`)

// cutOperator cuts at the operator that follows a field's name, which may hold
// operators itself, or else at the first.
func (x *Index) cutOperator(text string) (name, operator, operand string) {
	for at := range len(text) {
		i := slices.IndexFunc(operators[:], func(operator string) bool { return strings.HasPrefix(text[at:], operator) })
		if i < 0 {
			continue
		}
		known := x.find(text[:at]) != nil
		if known || operator == "" {
			name, operator, operand = text[:at], operators[i], text[at+len(operators[i]):]
		}
		if known {
			break
		}
	}
	return name, operator, operand
}
