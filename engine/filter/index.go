// Package filter is the language of filters, boosts and caps on a catalogue's
// attributes, and the inverted indexes that answer it.
package filter

import (
	"fmt"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/catalog"
)

// Index parses rules against one catalogue. It is safe for concurrent use.
type Index struct {
	attributes []*attribute
}

// NewIndex returns the index of c, which may be nil. Its posting lists are made on first use.
func NewIndex(c *catalog.Catalog) *Index {
	x := &Index{}
	if c != nil {
		for i := range c.Fields {
			x.attributes = append(x.attributes, newAttribute(&c.Fields[i]))
		}
	}
	return x
}

// With returns the index of a changed catalogue. It keeps the posting lists of the fields that c shares with x's.
func (x *Index) With(c *catalog.Catalog) *Index {
	next := NewIndex(c)
	for i, a := range next.attributes {
		if last := x.find(a.Name); last != nil && &last.Offsets[0] == &a.Offsets[0] {
			next.attributes[i] = last
		}
	}
	return next
}

// find returns nil if there is no attribute of that name.
func (x *Index) find(name string) *attribute {
	for _, a := range x.attributes {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// attribute is find for a name that must exist.
func (x *Index) attribute(name string) (*attribute, error) {
	if a := x.find(name); a != nil {
		return a, nil
	}
	if x.attributes == nil {
		return nil, fmt.Errorf("there is no attribute %q: attributes belong to the items of a model built with a catalogue", name)
	}
	names := make([]string, len(x.attributes))
	for i, a := range x.attributes {
		names[i] = a.Name
	}
	return nil, fmt.Errorf("there is no attribute %q; the catalogue has %s", name, strings.Join(names, ", "))
}

// Fields returns the named fields of the catalogue, in its order; "*" stands for all.
func (x *Index) Fields(names []string) ([]*catalog.Field, error) {
	for _, name := range names {
		if name != "*" {
			if _, err := x.attribute(name); err != nil {
				return nil, err
			}
		}
	}
	var fields []*catalog.Field
	for _, a := range x.attributes {
		if slices.Contains(names, "*") || slices.Contains(names, a.Name) {
			fields = append(fields, a.Field)
		}
	}
	return fields, nil
}
