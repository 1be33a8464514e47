// Package catalog holds the titles and attributes of a model's items.
package catalog

import "kindred.dev/kindred/engine/matrix"

// Title is the name of the field that holds items' titles.
const Title = "title"

// Catalog describes the items of a data set, by their index in it.
type Catalog struct {
	Fields []Field
}

// Field is one attribute. An item may have no value, or several, as with genres.
type Field struct {
	Name string
	// Values is the set of the field's distinct values.
	Values matrix.IDs
	// Offsets holds each item's start in Codes, and then their end.
	Offsets []int64
	// Codes are indices into Values.
	Codes []int32
}

// Field returns the named field, or nil. A nil catalogue has no fields.
func (c *Catalog) Field(name string) *Field {
	if c == nil {
		return nil
	}
	for i := range c.Fields {
		if c.Fields[i].Name == name {
			return &c.Fields[i]
		}
	}
	return nil
}

// Of returns the codes of an item's values.
func (f *Field) Of(item int32) []int32 { return f.Codes[f.Offsets[item]:f.Offsets[item+1]] }

// AppendValues appends an item's values.
func (f *Field) AppendValues(values []string, item int32) []string {
	for _, code := range f.Of(item) {
		values = append(values, f.Values.At(code))
	}
	return values
}
