package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/input"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// Plan is a build whose inputs have been listed, and whose revision is therefore named.
type Plan struct {
	// Revision is the digest of the build's recipe.
	Revision string

	options       Options
	data, catalog input.Listing
	// live is nil without a log.
	live    *liveInput
	summary revision.Summary
	// earlier is the revision that this one follows, if any.
	earlier *revision.Manifest
	// earlierStore, unless nil, holds it.
	earlierStore store.Store
}

// NewPlan lists the data set and the catalogue, and reads neither. It fails with
// fault.DataNotReady while an export is still being written.
func NewPlan(ctx context.Context, o Options) (*Plan, error) {
	err := o.Validate()
	if err != nil {
		return nil, err
	}
	p := &Plan{options: o}
	if err := p.listData(ctx); err != nil {
		return nil, err
	}
	if o.Catalog != nil {
		if p.catalog, err = input.List(ctx, o.Catalog.URI, o.S3, ""); err != nil {
			return nil, fmt.Errorf("the catalogue: %w", err)
		}
	}
	if err := p.name(); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.unfinished(), p.data.Missing, p.catalog.Missing, p.catalogAmongData()); err != nil {
		return nil, err
	}
	return p, nil
}

// Files returns the files of the data set and of the catalogue.
func (p *Plan) Files() (data, catalog []store.Object) { return p.data.Objects, p.catalog.Objects }

// ReadAs reads the plan's files as o says, and returns a model without a table.
func (p *Plan) ReadAs(ctx context.Context, o Options) (*model.Model, error) {
	other := Plan{options: o, data: p.data, catalog: p.catalog, live: p.live}
	m, _, err := other.read(ctx, &revision.Manifest{})
	return m, err
}

// unfinished refuses data that has lost the _SUCCESS file that it had at the previous build.
func (p *Plan) unfinished() error {
	previous := p.options.Previous
	if previous == nil || !previous.SuccessMarker || p.data.Success || previous.ReadingDigest != p.summary.ReadingDigest || p.options.Data.ReadyMarker != "" {
		return nil
	}
	return fault.New(fault.DataNotReady,
		"%s is still being written: it had a %s file when revision %s was built, and lacks one now. If the export has stopped writing that file, set dataset.readyMarker to one that it does write",
		p.options.Data.URI, input.SuccessMarker, previous.Revision)
}

// catalogAmongData refuses to read a catalogue as interactions. One export may
// serve as both, so it refuses only a catalogue that is some, and not all, of the data's files.
func (p *Plan) catalogAmongData() error {
	if len(p.catalog.Objects) >= len(p.data.Objects) {
		return nil
	}
	type identity struct{ name, etag string }
	inCatalog := map[identity]bool{}
	for _, object := range p.catalog.Objects {
		inCatalog[identity{path.Base(object.Key), object.ETag}] = true
	}
	for i, object := range p.data.Objects {
		if inCatalog[identity{path.Base(object.Key), object.ETag}] {
			return fault.New(fault.InvalidSettings,
				"the catalogue %s lies among the data set's files, and would be read as interactions: move it out of %s, or begin its name with _",
				p.data.Files[i].Name, p.options.Data.URI)
		}
	}
	return nil
}
