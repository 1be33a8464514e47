package catalogfile

import (
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
)

// section comes before the names of settings in messages.
const section = "catalog"

// MaxAttributes is the limit on the number of fields besides the title.
const MaxAttributes = 64

// Columns chooses columns by header name, or by position from 1.
type Columns struct {
	Item string `json:"item,omitempty"`
	// Title may be dataset.None.
	Title string `json:"title,omitempty"`
	// Attributes lists the columns to keep, each as "column" or "name=column", or
	// holds only dataset.None. By default they are the facts of each item.
	Attributes []string `json:"attributes,omitempty"`
}

// Options says how a catalogue is read. The zero value suits most files. Its JSON
// is part of a revision's name, so a field that is not set must never appear in it.
type Options struct {
	Columns Columns `json:"columns,omitzero"`
	table.Dialect
	// Separator splits an attribute's cell into values. It is "|" by default, and may be dataset.None.
	Separator string `json:"separator,omitempty"`
}

// Validate checks all that can be checked without the files.
func (o Options) Validate() error {
	switch {
	case o.Columns.Item == dataset.None:
		return fault.New(fault.InvalidSettings, "catalog.columns.item cannot be %q", dataset.None)
	case len(o.Columns.Attributes) > MaxAttributes:
		return fault.New(fault.InvalidSettings, "catalog.columns.attributes lists more than %d columns", MaxAttributes)
	}
	return o.format().Validate()
}

func (o Options) format() table.Format {
	return table.Format{Section: section, Dialect: o.Dialect}
}
