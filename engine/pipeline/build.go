package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"time"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/export"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// Reuse returns the manifest of the plan's revision if out holds all of it
// undamaged, and deletes what an interrupted build left beside it. Otherwise
// it returns nil, and the revision must be built.
func (p *Plan) Reuse(ctx context.Context, out store.Store) (*revision.Manifest, error) {
	manifest, err := revision.ReadManifest(ctx, out)
	if err != nil || manifest.Revision != p.Revision {
		return nil, ignoreMissingOrDamaged(err)
	}
	p.options.Previous = manifest.Previous // so that the gate judges a rebuilt revision as it did the first
	return tidyIfFinished(ctx, out)
}

// Follow makes the build refuse to read its data otherwise than an earlier
// revision did, if the data set's settings are the same. That may be nil.
func (p *Plan) Follow(earlier *revision.Manifest) { p.earlier = earlier }

// finished returns the manifest of the revision in out, or nil if that is not whole. It changes nothing.
func finished(ctx context.Context, out store.Store) (*revision.Manifest, error) {
	manifest, err := revision.Verify(ctx, out)
	if err != nil {
		return nil, ignoreMissingOrDamaged(err)
	}
	return manifest, nil
}

// tidyIfFinished deletes the draft and the shards beside a finished revision, and returns its manifest.
func tidyIfFinished(ctx context.Context, out store.Store) (*revision.Manifest, error) {
	manifest, err := finished(ctx, out)
	if manifest == nil {
		return nil, err
	}
	return manifest, revision.Tidy(ctx, out, manifest)
}

func ignoreMissingOrDamaged(err error) error {
	return fault.Ignore(err, fault.NotFound, fault.DamagedRevision)
}

// Build makes the revision and writes it to out, in place of what model is there.
func (p *Plan) Build(ctx context.Context, out store.Store) (*revision.Manifest, error) {
	if err := revision.Writable(ctx, out); err != nil {
		return nil, err // known before the work rather than after it
	}
	m, manifest, err := p.Train(ctx)
	if err != nil {
		return nil, err
	}
	return manifest, revision.Write(ctx, out, m, manifest, exports(ctx, m, manifest.Revision, p.options.Exports)...)
}

// Train makes the model in memory, and writes nothing.
func (p *Plan) Train(ctx context.Context) (*model.Model, *revision.Manifest, error) {
	m, manifest, err := p.prepare(ctx)
	if err != nil {
		return nil, nil, err
	}
	done := timeStep(&manifest.Seconds.Neighbours)
	if m.Table == nil {
		if m.Table, err = model.NewTrainer(m, model.Options{MaxWork: p.options.MaxWork}).TrainTable(ctx, m.Settings); err != nil {
			return nil, nil, err
		}
	}
	done()
	manifest.Describe(m)
	return m, manifest, nil
}

// prepare takes every step that comes before the main table, in one pod or in many.
// The model has that table too, if an earlier revision had it.
func (p *Plan) prepare(ctx context.Context) (*model.Model, *revision.Manifest, error) {
	o := p.options
	manifest := &revision.Manifest{Summary: p.summary, Builder: o.Builder, Previous: o.Previous}
	m, summary, err := p.read(ctx, manifest)
	if err == nil {
		err = o.expect(summary.Extent)
	}
	if err == nil && o.Tuning != nil {
		err = p.tune(ctx, m, summary, manifest)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, options := range o.Exports {
		if err := export.Check(m, options); err != nil {
			return nil, nil, fmt.Errorf("the export %s: %w", options.FileName(), err)
		}
	}
	if err := cmp.Or(m.Settings.Suit(m.Interactions), p.evaluate(ctx, m, manifest)); err != nil {
		return nil, nil, err
	}
	if o.Evaluated != nil {
		if err := o.Evaluated(ctx, m, manifest); err != nil {
			return nil, nil, err
		}
	}
	options := model.Options{MaxWork: o.MaxWork}
	if earlier, err := p.earlierTables(ctx, m); err != nil {
		return nil, nil, err
	} else if earlier != nil {
		m.Table, options.EarlierBlend, manifest.TablesFrom = earlier.Table, earlier.Blend, p.earlier.Revision
	}
	if m.Settings.Ranking != model.BlendRanking {
		m.Log = nil
		return m, manifest, nil
	}
	defer timeStep(&manifest.Seconds.Blend)()
	m.Blend, err = model.NewTrainer(m, options).TrainBlend(ctx, m.Settings)
	return m, manifest, err
}

// evaluate gives the manifest the model's figures, or else the reason why it has none.
func (p *Plan) evaluate(ctx context.Context, m *model.Model, manifest *revision.Manifest) (err error) {
	o := p.options
	if o.Evaluation == nil {
		manifest.NotEvaluated = "evaluation is disabled"
		return nil
	}
	defer timeStep(&manifest.Seconds.Evaluate)()
	manifest.Evaluation, err = evaluate.Sample(ctx, m, *o.Evaluation, o.MaxWork)
	switch warnings := &manifest.Source.Warnings; {
	case errors.Is(err, evaluate.ErrNothingHidden):
		manifest.NotEvaluated = err.Error()
		// First, since a report that must be shortened loses its last warnings.
		*warnings = slices.Insert(*warnings, 0, "the model has no metrics, as "+err.Error())
	case err != nil:
		return err
	default:
		*warnings = append(*warnings, manifest.Evaluation.Notes...)
	}
	return nil
}

func (p *Plan) read(ctx context.Context, manifest *revision.Manifest) (*model.Model, *dataset.Summary, error) {
	defer timeStep(&manifest.Seconds.Read)()
	o := p.options
	reading := o.Data.Reading
	reading.KeepEvents = o.Evaluation != nil || o.Tuning != nil || o.Settings.WithDefaults().Ranking == model.BlendRanking
	reading.KeepRaw, reading.Counted = o.TunesValues(), o.expect
	var err error
	if reading.Live, err = p.readLive(ctx); err != nil {
		return nil, nil, err
	}
	interactions, summary, err := dataset.Read(ctx, p.data.Files, reading)
	if err != nil {
		return nil, nil, err
	}
	if e := p.earlier; e != nil && e.ReadingDigest == p.summary.ReadingDigest {
		if err := summary.Reading.CheckSame(e.Source.Reading, o.Data.URI, e.Revision); err != nil {
			return nil, nil, err
		}
	}
	manifest.Source = revision.Source{URI: o.Data.URI, Files: summary.Files, Bytes: summary.Bytes, Reading: summary.Reading, Warnings: summary.Warnings}
	manifest.Source.Digest, manifest.Source.CatalogTime = p.sourceDigest(), store.LastModified(p.catalog.Objects)
	p.describeLive(summary, manifest)
	manifest.Dataset = DescribeReading(o.Data.Reading, summary)
	m, warnings, err := o.Untrained(ctx, interactions, summary, p.catalog.Files)
	manifest.Source.Warnings = append(manifest.Source.Warnings, warnings...)
	return m, summary, err
}

// timeStep starts to time a step. Calling done also returns freed memory to the
// system, so that the peak is the largest step's and not the sum of several.
func timeStep(seconds *float64) (done func()) {
	start := time.Now()
	return func() {
		debug.FreeOSMemory()
		*seconds += time.Since(start).Seconds()
	}
}

func exports(ctx context.Context, m *model.Model, name string, options []export.Options) (files []revision.Export) {
	for _, o := range options {
		write := func(w io.Writer) error { return export.Write(ctx, w, m, name, o) }
		files = append(files, revision.Export{Name: o.FileName(), Write: write})
	}
	return files
}
