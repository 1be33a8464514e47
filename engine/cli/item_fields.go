package cli

import (
	"slices"
	"strings"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/recommend"
)

// itemFields is what a row shows of the catalogue, in the HTTP API's form.
type itemFields struct {
	Title      string              `json:"title,omitempty"`
	Attributes map[string][]string `json:"attributes,omitempty"`
}

// fieldColumns are the catalogue's fields that a list shows.
type fieldColumns []*catalog.Field

// columns returns the title, which is always shown, and then what --fields names.
func (f *listFlags) columns(r *recommend.Recommender) (fieldColumns, error) {
	fields, err := r.Fields(f.fieldNames())
	if title := r.Model().Catalog.Field(catalog.Title); title != nil {
		fields = slices.DeleteFunc(fields, func(field *catalog.Field) bool { return field.Name == catalog.Title })
		fields = slices.Insert(fields, 0, title)
	}
	return fields, err
}

func (c fieldColumns) of(item int32) (shown itemFields) {
	for _, field := range c {
		values := field.AppendValues([]string{}, item)
		switch {
		case field.Name != catalog.Title && shown.Attributes == nil:
			shown.Attributes = map[string][]string{field.Name: values}
		case field.Name != catalog.Title:
			shown.Attributes[field.Name] = values
		case len(values) > 0:
			shown.Title = values[0]
		}
	}
	return shown
}

// header adds the columns' names to a table's first ones.
func (c fieldColumns) header(names ...string) []string {
	for _, field := range c {
		names = append(names, strings.ToUpper(field.Name))
	}
	return names
}

// cells adds an item's fields to the first cells of its row.
func (c fieldColumns) cells(shown itemFields, cells ...string) []string {
	for _, field := range c {
		if field.Name == catalog.Title {
			cells = append(cells, shown.Title)
		} else {
			cells = append(cells, strings.Join(shown.Attributes[field.Name], "|"))
		}
	}
	return cells
}
