package export

import (
	"cmp"
	"path"
	"strings"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/recommend"
)

// Kind is what an export holds.
type Kind string

// The kinds.
const (
	Neighbours      Kind = "neighbours"
	Recommendations Kind = "recommendations"
)

// Format is a file format, named as its extension.
type Format string

// The formats.
const (
	Parquet   Format = "parquet"
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

// Options describe one export.
type Options struct {
	Kind Kind `json:"kind"`
	// Format defaults to Parquet.
	Format Format `json:"format,omitempty"`
	// N is the length of each list. It defaults to 10 recommendations, and to all neighbours.
	N int `json:"n,omitempty"`
	// Fields names the catalogue's fields to add as columns; "*" stands for all.
	Fields []string `json:"fields,omitempty"`

	// These shape each list, as in recommend.Options.
	Filter  []string `json:"filter,omitempty"`
	Cap     []string `json:"cap,omitempty"`
	Boost   []string `json:"boost,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	Only    []string `json:"only,omitzero"`

	// The rest is only for recommendations.
	Repeats    bool `json:"repeats,omitempty"`
	New        int  `json:"new,omitempty"`
	NoFallback bool `json:"noFallback,omitempty"`
	// Users, unless nil, are the only ones to list for. One whom the model lacks gets a stranger's list.
	Users []string `json:"users,omitzero"`
}

// WithDefaults fills in what is unset.
func (o Options) WithDefaults() Options {
	o.Format = cmp.Or(o.Format, Parquet)
	if o.Kind == Recommendations {
		o.N = cmp.Or(o.N, 10)
	}
	return o
}

// Validate refuses options that name no export.
func (o Options) Validate() error {
	switch o = o.WithDefaults(); {
	case o.Kind != Neighbours && o.Kind != Recommendations:
		return fault.New(fault.InvalidSettings, "cannot export %q: choose neighbours or recommendations", o.Kind)
	case o.Format != Parquet && o.Format != CSV && o.Format != JSONLines:
		return fault.New(fault.InvalidSettings, "cannot export as %q: choose the format parquet, csv or jsonl", o.Format)
	case o.N < 0:
		return fault.New(fault.InvalidSettings, "an export's n must be positive, not %d", o.N)
	case o.Kind == Neighbours && (o.Repeats || o.New != 0 || o.Users != nil):
		return fault.New(fault.InvalidSettings, "repeats, new and a list of users apply only to an export of recommendations")
	}
	return nil
}

// list returns the options of each list, which has at most n results if N is unset.
func (o Options) list(n int) recommend.Options {
	return recommend.Options{
		N: cmp.Or(o.WithDefaults().N, n), Filter: o.Filter, Cap: o.Cap, Boost: o.Boost, Exclude: o.Exclude, Only: o.Only,
		Repeats: o.Repeats, New: o.New, NoFallback: o.NoFallback || o.Kind == Neighbours,
	}
}

// usesCatalog reports whether any option names an attribute.
func (o Options) usesCatalog() bool { return len(o.Fields)+len(o.Filter)+len(o.Cap)+len(o.Boost) > 0 }

// FileName is the export's usual name, such as "recommendations.parquet".
func (o Options) FileName() string { return string(o.Kind) + "." + string(o.WithDefaults().Format) }

// FormatOf returns the format that a file's extension names.
func FormatOf(name string) Format {
	return Format(strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")))
}
