package pipeline

import (
	"cmp"
	"context"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/catalog/catalogfile"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/input"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
)

// Read reads the data set that o names, and does nothing else.
func Read(ctx context.Context, o Options) (*matrix.Interactions, *dataset.Summary, error) {
	if err := o.Data.Reading.Validate(); err != nil {
		return nil, nil, err
	}
	l, err := input.List(ctx, o.Data.URI, o.S3, o.Data.ReadyMarker)
	if err := cmp.Or(err, l.Missing); err != nil {
		return nil, nil, err
	}
	o.Data.Reading.Counted = o.expect
	return dataset.Read(ctx, l.Files, o.Data.Reading)
}

// Untrained joins a data set with the catalogue in some files, if o names one, as a model without a table.
// It adds the catalogue's other items to r and to the summary.
func (o Options) Untrained(ctx context.Context, r *matrix.Interactions, summary *dataset.Summary, catalogFiles []dataset.File) (m *model.Model, warnings []string, err error) {
	m = &model.Model{Settings: o.Settings.WithDefaults(), Interactions: r, Rules: *summary.Rules, Log: summary.Log}
	if o.Catalog == nil {
		return m, nil, nil
	}
	var items matrix.IDs
	if items, m.Catalog, warnings, err = catalogfile.ReadAll(ctx, catalogFiles, r.Items, o.Data.Reading.Exclude, o.Catalog.Reading); err != nil {
		return nil, nil, err
	}
	if m.Log != nil {
		r.Widen(items, m.Log.Items)
	} else {
		r.Widen(items)
	}
	summary.Extent.Items = int64(r.Items.Len())
	return m, warnings, nil
}

// ReadCatalog reads the catalogue that o names and adds its other items to r, or returns nil if o names none.
func ReadCatalog(ctx context.Context, o Options, r *matrix.Interactions, summary *dataset.Summary) (*catalog.Catalog, []string, error) {
	if o.Catalog == nil {
		return nil, nil, nil
	}
	files, err := input.Files(ctx, o.Catalog.URI, o.S3)
	if err != nil {
		return nil, nil, err
	}
	m, warnings, err := o.Untrained(ctx, r, summary, files)
	if err != nil {
		return nil, nil, err
	}
	return m.Catalog, warnings, nil
}
