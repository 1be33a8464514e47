// Package export writes a model's neighbours, or every user's recommendations,
// as a file that a warehouse can load.
package export

import (
	"cmp"
	"context"
	"io"
	"path"
	"strings"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/progress"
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
	}
	return nil
}

// FileName is the export's usual name, such as "recommendations.parquet".
func (o Options) FileName() string { return string(o.Kind) + "." + string(o.WithDefaults().Format) }

// FormatOf returns the format that a file's extension names.
func FormatOf(name string) Format {
	return Format(strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")))
}

// Write streams an export of m to w. Lists are in id order, each best first.
func Write(ctx context.Context, w io.Writer, m *model.Model, o Options) error {
	if err := o.Validate(); err != nil {
		return err
	}
	if o = o.WithDefaults(); o.Kind == Neighbours {
		return encode(w, o.Format, func(write func(Neighbour) error) error { return eachNeighbour(ctx, m, o.N, write) })
	}
	return encode(w, o.Format, func(write func(Recommendation) error) error {
		return recommend.New(m).All(ctx, recommend.Options{N: o.N}, func(user int32, results []recommend.Result) error {
			for i, result := range results {
				row := Recommendation{m.Interactions.Users.At(user), m.Interactions.Items.At(result.Index), result.Score, string(result.Source), int32(i + 1)}
				if err := write(row); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// eachNeighbour visits the first n entries of each row of m's table, or all if n is 0.
func eachNeighbour(ctx context.Context, m *model.Model, n int, visit func(Neighbour) error) error {
	ids := m.Interactions.RowIDs(m.Settings.Mode)
	step := progress.Start(ctx, "neighbours", int64(ids.Len()))
	defer step.Done()
	for i := range int32(ids.Len()) {
		row := m.Table.Row(i)
		for e, neighbour := range row.Index[:min(row.Len(), cmp.Or(n, row.Len()))] {
			if err := visit(Neighbour{ids.At(i), ids.At(neighbour), row.Values[e], int32(e + 1)}); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		step.Add(1)
	}
	return nil
}
