package catalog

import (
	"maps"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// Change adds an item, or sets some of what is known of one.
type Change struct {
	ID string
	// Available is nil where the change does not say.
	Available *bool
	// Attributes take the place of those of the same names. The title is one of them.
	Attributes []Attribute
}

// Attribute is an item's values of one field.
type Attribute struct {
	Name   string
	Values []string
}

// Describes reports whether an item has any value. C may be nil.
func (c *Catalog) Describes(item int32) bool {
	return c != nil && slices.ContainsFunc(c.Fields, func(f Field) bool { return len(f.Of(item)) > 0 })
}

// With returns a catalogue of a number of items, no fewer than c's, in which some have
// other attributes. It shares the fields that stay the same. C may be nil.
func (c *Catalog) With(items int, changed map[int32][]Attribute) *Catalog {
	byField := map[string]map[int32][]string{}
	for item, attributes := range changed {
		for _, a := range attributes {
			if byField[a.Name] == nil {
				byField[a.Name] = map[int32][]string{}
			}
			byField[a.Name][item] = a.Values
		}
	}
	next := &Catalog{}
	if c != nil {
		next.Fields = slices.Clone(c.Fields)
	}
	for _, name := range slices.Sorted(maps.Keys(byField)) {
		if next.Field(name) == nil {
			next.Fields = append(next.Fields, Field{Name: name, Values: matrix.NewIDs(), Offsets: []int64{0}})
		}
	}
	for i := range next.Fields {
		field := &next.Fields[i]
		if field.Offsets = matrix.PadOffsets(field.Offsets, items); byField[field.Name] != nil {
			*field = field.with(byField[field.Name])
		}
	}
	if len(next.Fields) == 0 {
		return nil
	}
	return next
}

func (f *Field) with(changed map[int32][]string) Field {
	values, places := f.Values.Union(matrix.NewIDs(slices.Concat(slices.Collect(maps.Values(changed))...)...))
	next := Field{Name: f.Name, Values: values, Offsets: make([]int64, len(f.Offsets)), Codes: make([]int32, 0, len(f.Codes)+len(changed))}
	pending := slices.Sorted(maps.Keys(changed))
	for item := range int32(len(f.Offsets) - 1) {
		if len(pending) > 0 && pending[0] == item {
			for _, value := range changed[item] {
				if code, _ := values.Find(value); !slices.Contains(next.Codes[next.Offsets[item]:], code) {
					next.Codes = append(next.Codes, code)
				}
			}
			pending = pending[1:]
		} else {
			for _, code := range f.Of(item) {
				next.Codes = append(next.Codes, places[code])
			}
		}
		next.Offsets[item+1] = int64(len(next.Codes))
	}
	return next
}
