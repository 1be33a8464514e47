package export

import (
	"slices"
	"strings"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/recommend"
)

// cellType is what a column holds.
type cellType int

const (
	textCell cellType = iota
	// scoreCell and rankCell are those fields of the row.
	scoreCell
	rankCell
	// listCell is the values of an attribute, of which an item may have any number.
	listCell
)

type column struct {
	name  string
	holds cellType
	text  func(*row) string
	field *catalog.Field
}

// columnsOf returns an export's columns. Programs read them by position, so a new one goes after the revision.
func columnsOf(m *model.Model, kind Kind, revision string, fields []*catalog.Field) []column {
	owner := func(r *row) string { return r.owner }
	ids := m.Interactions.RowIDs(m.Settings.Mode)
	listed := func(r *row) string { return ids.At(r.Index) }
	columns := []column{{name: "id", text: owner}, {name: "neighbour", text: listed}, {name: "similarity", holds: scoreCell}}
	if kind == Recommendations {
		ids = m.Interactions.Items
		columns = []column{
			{name: "user", text: owner}, {name: "item", text: listed}, {name: "score", holds: scoreCell},
			{name: "source", text: func(r *row) string { return string(r.Source) }},
		}
	}
	columns = append(columns, column{name: "rank", holds: rankCell}, column{name: "revision", text: func(*row) string { return revision }})
	for _, field := range fields {
		c := column{name: field.Name, holds: listCell, field: field}
		if field.Name == catalog.Title {
			c = column{name: field.Name, text: func(r *row) string { return recommend.Title(m.Catalog, r.Index) }}
		}
		// Warehouses ignore the case of names.
		for slices.ContainsFunc(columns, func(other column) bool { return strings.EqualFold(other.name, c.name) }) {
			c.name = "item_" + c.name
		}
		columns = append(columns, c)
	}
	return columns
}
