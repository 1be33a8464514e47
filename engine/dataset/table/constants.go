package table

import (
	"slices"
	"strings"
)

// Constant is a column that a file does not store, and that has one value in all its rows:
// a partition's value, or a null in a column that its table gained later.
type Constant struct {
	Name string
	// Value is empty for a null.
	Value string
}

// constantValues returns some of the distinct values that each constant has among files.
func constantValues(files []File) map[string][]string {
	values := map[string][]string{}
	for _, file := range files {
		for _, c := range file.Constants {
			if known := values[c.Name]; len(known) < sampleRows && !slices.Contains(known, c.Value) {
				values[c.Name] = append(known, c.Value)
			}
		}
	}
	return values
}

// addConstants appends the constants that the file has no column for. Their samples
// are the given values, so that each shows as it would in a single file.
func (h *Head) addConstants(constants []Constant, values map[string][]string) {
	h.Stored, h.Names = h.Width, slices.Clip(h.Names) // parts may share their names
	for _, c := range constants {
		if slices.ContainsFunc(h.Names, func(name string) bool { return strings.EqualFold(name, c.Name) }) {
			continue
		}
		h.constants = append(h.constants, c)
		if h.Width++; h.Names != nil {
			h.Names = append(h.Names, c.Name)
		}
		cells := values[c.Name]
		if cells == nil {
			cells = []string{c.Value}
		}
		h.constantCells = append(h.constantCells, cells)
	}
}

// storedColumns returns the chosen columns that must be read from the file. There is
// always one, to count the rows by.
func (h *Head) storedColumns() []int {
	stored := slices.DeleteFunc(slices.Clone(h.chosen), func(column int) bool { return column >= h.Stored })
	if len(stored) == 0 {
		return []int{0}
	}
	return stored
}

// withConstants returns the batch's chosen columns, of which Columns holds only the
// stored ones. It reuses the space of its last result.
func (b *Batch) withConstants(all []Column) []Column {
	all = slices.Grow(all[:0], len(b.Head.chosen))[:len(b.Head.chosen)]
	stored := b.Columns
	for i, column := range b.Head.chosen {
		if column < b.Head.Stored {
			all[i], stored = stored[0], stored[1:]
			continue
		}
		value := b.Head.constants[column-b.Head.Stored].Value
		all[i] = Column{
			Data:  append(make([]byte, 0, len(value)+Slack), value...),
			Spans: slices.Repeat([]Span{{0, uint32(len(value))}}, b.Rows),
		}
	}
	return all
}
