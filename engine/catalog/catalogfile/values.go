package catalogfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/parse"
)

var (
	// tagsName ends the name of a column of short labels, none of which holds a comma or a semicolon.
	tagsName = regexp.MustCompile(`(tags|taglist|keywords|genres)$`)
	// pythonList is a list of strings as a data frame writes it to a CSV file.
	pythonString = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`)
	pythonList   = regexp.MustCompile(`^\[(?:(?:` + pythonString.String() + `),?\s*)+\]$`)
	pythonEscape = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)
	// postgresArray is an array as PostgreSQL writes it, which quotes the elements that hold spaces or punctuation.
	postgresElement = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^",{}\s]+`)
	postgresArray   = regexp.MustCompile(`^\{(?:(?:` + postgresElement.String() + `)(?:,(?:` + postgresElement.String() + `))*)?\}$`)
)

func isPunctuation(r rune) bool { return r == ',' || r == ';' }

// splitter returns what gives the values in a field's cell.
func (o Options) splitter(field string) func(cell string) []string {
	separator, isTags := cmp.Or(o.Separator, "|"), o.Separator == "" && tagsName.MatchString(heading.Key(field))
	return func(cell string) []string {
		if field == catalog.Title {
			return []string{strings.ReplaceAll(cell, parse.ListSeparator, ", ")}
		}
		values, isList := listIn(cell)
		if !isList {
			if separator != dataset.None {
				cell = strings.ReplaceAll(cell, separator, parse.ListSeparator)
			}
			if values = strings.Split(cell, parse.ListSeparator); isTags && len(values) == 1 {
				values = strings.FieldsFunc(cell, isPunctuation)
			}
		}
		for i, value := range values {
			values[i] = strings.TrimSpace(value)
		}
		return slices.DeleteFunc(values, func(value string) bool { return value == "" })
	}
}

// listIn returns the elements of a cell that is a JSON list, a Python list of strings or a PostgreSQL array.
func listIn(cell string) (values []string, isList bool) {
	if strings.HasPrefix(cell, "{") && postgresArray.MatchString(cell) {
		for _, element := range postgresElement.FindAllString(cell, -1) {
			if element[0] == '"' {
				values = append(values, pythonEscape.Replace(element[1:len(element)-1]))
			} else if element != "NULL" {
				values = append(values, element)
			}
		}
		return values, true
	}
	if !strings.HasPrefix(cell, "[") {
		return nil, false
	}
	var elements []json.RawMessage
	if json.Unmarshal([]byte(cell), &elements) == nil {
		for _, element := range elements {
			var text string
			if json.Unmarshal(element, &text) != nil {
				text = string(element) // a number keeps its spelling
			}
			values = append(values, norm.NFC.String(text))
		}
		return values, true
	}
	if !pythonList.MatchString(cell) {
		return nil, false
	}
	for _, quoted := range pythonString.FindAllString(cell, -1) {
		values = append(values, pythonEscape.Replace(quoted[1:len(quoted)-1]))
	}
	return values, true
}

// column is the values of one attribute, before they are stored.
type column struct {
	Options
	head     *table.Head
	name     string
	values   []string
	warnings []string
}

// settle refuses a column that filters could read in two ways. Where a setting says which is
// meant, it rewrites the values in one that needs no setting, since a revision stores only text.
func (c *column) settle() error {
	q := catalog.ReadQuantities(c.values)
	if q.Kind == catalog.Text || 2*q.Count < len(c.values) {
		return c.checkLists()
	}
	if len(q.Unread) > 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("the catalogue's %s holds %s, but also %s, which no filter with < or > matches", table.Quote(c.name), q.Kind, table.Quote(slices.Min(q.Unread))))
	}
	if q.Kind == catalog.Dates {
		return c.settleDates(q.Hints)
	}
	return c.settleNumbers(q.Hints)
}

func (c *column) settleNumbers(hints parse.Hints) error {
	if c.Decimal == "" {
		// JSON and Parquet have numbers of their own, in which a point never groups digits.
		_, doubt := hints.Decimal(c.head.Form == table.Delimited)
		return c.ask(doubt, catalog.Number, "could have a decimal mark or a thousands separator; set catalog.decimal to point or comma")
	}
	plain := strings.NewReplacer(",", "")
	if c.Decimal == "comma" {
		plain = strings.NewReplacer(".", "", ",", ".")
	}
	for i, value := range c.values {
		if number, _ := catalog.Number(value, c.Decimal); !math.IsNaN(number) {
			before, amount, after := catalog.CutCurrency(value)
			c.values[i] = before + plain.Replace(amount) + after
		}
	}
	return nil
}

func (c *column) settleDates(hints parse.Hints) error {
	if c.DateOrder == "" {
		_, doubt := hints.DateOrder()
		return c.ask(doubt, catalog.Date, "is among dates that could give the day or the month first; set catalog.dateOrder to dmy or mdy")
	}
	for i, value := range c.values {
		if date, _, err := parse.Date([]byte(value), c.DateOrder); err == nil && !date.IsZero() {
			c.values[i] = strings.TrimSuffix(date.Format(time.RFC3339Nano), "T00:00:00Z")
		}
	}
	return nil
}

// ask is the error for the least value that gives the hint in doubt, if there is one.
func (c *column) ask(doubt parse.Hint, read func(value, format string) (float64, parse.Hint), problem string) error {
	if doubt == parse.NoHint {
		return nil
	}
	example := ""
	for _, value := range c.values {
		if _, hint := read(value, ""); hint == doubt {
			example = least(example, value)
		}
	}
	return c.invalid(example, problem)
}

// checkLists refuses a column in which many values look like lists of its other values, as "red, blue" does beside "red".
func (c *column) checkLists() error {
	if c.Separator != "" {
		return nil
	}
	whole := map[string]bool{}
	for _, value := range c.values {
		whole[value] = true
	}
	punctuated, lists, example := 0, 0, ""
	for value := range whole {
		if parts := strings.FieldsFunc(value, isPunctuation); len(parts) > 1 {
			punctuated++
			if slices.ContainsFunc(parts, func(part string) bool { return whole[strings.TrimSpace(part)] }) {
				lists, example = lists+1, least(example, value)
			}
		}
	}
	// A stray "Acme, Inc." beside "Acme" decides nothing.
	if 2*lists <= punctuated || 10*lists < len(whole) {
		return nil
	}
	return c.invalid(example, `could be one value or a list; set catalog.separator to what parts a list's values, or to "|" to keep it whole`)
}

func (c *column) invalid(value, problem string) error {
	return fault.New(fault.InvalidData, "%s, column %s: %s %s", c.head.File, c.name, table.Quote(value), problem)
}
