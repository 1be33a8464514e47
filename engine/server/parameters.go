package server

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
)

// parameter reads one value in either of its forms.
type parameter struct {
	// text is nil for a parameter that only a body can hold.
	text func(c *call, text string) error
	// json reads the next value of a valid document.
	json func(c *call, d *jx.Decoder) error
	// repeats says that it may be given more than once.
	repeats bool
}

var parameters = map[string]parameter{
	"n":       count(1, maxN, func(c *call, n int) { c.options.N = n }),
	"offset":  count(0, maxOffset, func(c *call, n int) { c.options.Offset = n }),
	"new":     count(0, maxN, func(c *call, n int) { c.options.New = n }),
	"exclude": texts(splitIDs, func(c *call) *[]string { return &c.options.Exclude }),
	"only":    texts(splitIDs, func(c *call) *[]string { return &c.options.Only }),
	"items":   texts(splitIDs, func(c *call) *[]string { return &c.options.Only }),
	"filter":  texts(unsplit, func(c *call) *[]string { return &c.options.Filter }),
	"cap":     texts(unsplit, func(c *call) *[]string { return &c.options.Cap }),
	"boost":   texts(unsplit, func(c *call) *[]string { return &c.options.Boost }),
	"fields":  texts(splitNames, func(c *call) *[]string { return &c.fieldNames }),

	"repeats":  flag(func(c *call, on bool) { c.options.Repeats = on }),
	"fallback": flag(func(c *call, on bool) { c.options.NoFallback = !on }),
	"explain":  flag(func(c *call, on bool) { c.options.Explain = on }),

	"minDeviation": literal("a number", parseFinite, func(c *call, least float64) { c.options.MinDeviation = &least }),
	"user":         text(func(c *call) *string { return &c.user }),
	"by":           text(func(c *call) *string { return &c.relation }),
	"q":            text(func(c *call) *string { return &c.search }),
	"history":      {json: readHistory},

	"arm": armParameter(),
	"key": text(func(c *call) *string { return &c.key }),

	"id":   pathID(0),
	"item": pathID(1),
}

// pathID replaces an id of the path, where that is written as a dash.
func pathID(position int) parameter {
	p := text(func(c *call) *string { return &c.ids[position] })
	check := func(c *call) error {
		if c.ids[position] != "-" {
			return errors.New("is in the path too; write - there")
		}
		return nil
	}
	return parameter{
		text: func(c *call, id string) error { return cmp.Or(check(c), p.text(c, id)) },
		json: func(c *call, d *jx.Decoder) error { return cmp.Or(check(c), p.json(c, d)) },
	}
}

// literal is a value that a query and JSON spell alike.
func literal[T any](expected string, parse func(string) (T, error), set func(*call, T)) parameter {
	read := func(c *call, text string) error {
		value, err := parse(text)
		if err != nil {
			return errors.New("must be " + expected)
		}
		set(c, value)
		return nil
	}
	return parameter{text: read, json: func(c *call, d *jx.Decoder) error { return read(c, rawValue(d)) }}
}

// rawValue returns the next value as it is written.
func rawValue(d *jx.Decoder) string {
	raw, _ := d.Raw() // the document is valid
	return strings.TrimSpace(string(raw))
}

func flag(set func(*call, bool)) parameter { return literal("true or false", strconv.ParseBool, set) }

func count(low, high int, set func(*call, int)) parameter {
	return literal(fmt.Sprintf("a whole number from %d to %d", low, high), func(text string) (int, error) {
		n, err := strconv.ParseFloat(text, 64) // some clients write 10.0
		if n < float64(low) || n > float64(high) || n != math.Trunc(n) {
			return 0, strconv.ErrRange
		}
		return int(n), err
	}, set)
}

func parseFinite(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, strconv.ErrRange
	}
	return number, err
}

func text(field func(*call) *string) parameter {
	return parameter{
		text: func(c *call, text string) error {
			*field(c) = text
			return nil
		},
		json: func(c *call, d *jx.Decoder) (err error) {
			if *field(c), err = d.Str(); err != nil {
				return errors.New(`must be a string, such as "196"`)
			}
			return nil
		},
	}
}

// texts is a list: an array in a body, and repeated in a query. The list is
// not nil once it is given, even empty, since an empty allow-list allows nothing.
func texts(split func(*call, string) []string, list func(*call) *[]string) parameter {
	add := func(c *call, more ...string) {
		if *list(c) == nil {
			*list(c) = make([]string, 0, len(more))
		}
		*list(c) = append(*list(c), more...)
	}
	p := parameter{repeats: true}
	p.text = func(c *call, text string) error {
		add(c, split(c, text)...)
		return nil
	}
	p.json = func(c *call, d *jx.Decoder) error {
		if d.Next() == jx.String {
			one, _ := d.Str() // the document is valid
			return p.text(c, one)
		}
		add(c)
		err := d.Arr(func(d *jx.Decoder) error {
			one, err := d.Str()
			add(c, one)
			return err
		})
		if err != nil {
			return errors.New(`must be an array of strings, such as ["50"]`)
		}
		return nil
	}
	return p
}

func unsplit(_ *call, text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}

func splitIDs(c *call, text string) []string {
	if c.listsUsers {
		return c.recommender.SplitUsers(text)
	}
	return c.recommender.SplitItems(text)
}

func splitNames(c *call, text string) []string {
	if c.recommender.Catalog().Field(text) != nil {
		return []string{text}
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}
