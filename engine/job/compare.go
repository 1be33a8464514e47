package job

import (
	"context"
	"errors"
	"reflect"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/retention"
	"kindred.dev/kindred/engine/revision"
)

// compare measures what the gate needs to tell new data's effect from an edit's: a control, which is the served
// settings on the new data. own describes the new revision, and m is its model, or nil if that is not in memory.
// What cannot be measured is left out, and the gate then holds the revision back.
func (b *build) compare(ctx context.Context, own v1alpha1.Summary, m *model.Model) (*v1alpha1.Summary, *v1alpha1.Comparison, error) {
	previous, c := b.served.Summary, &v1alpha1.Comparison{}
	if b.served.manifest == nil {
		return &previous, c, nil
	}
	data, catalog := b.plan.Files()
	c.SameData, c.SameCatalog = b.served.sameData(b.Spec.Dataset, data) && b.plan.SameLog(b.served.manifest), b.served.sameCatalog(b.Spec.Catalog, catalog)

	var err error
	if b.served.record.Dataset == nil && !c.SameCatalog { // Kindred 0.1.0 did not count the catalogue.
		var counted v1alpha1.Measurement
		counted, err = b.measureServed(ctx, nil)
		previous.CatalogValues = counted.CatalogValues
	}
	var needed bool
	if err == nil {
		needed, err = b.needsControl(ctx, v1alpha1.RevisionInfo{Summary: own, Previous: &previous, Comparison: c})
	}
	if needed {
		b.log("measuring the settings of revision %s on this data, for the gate", previous.Revision)
		err = b.measureControl(ctx, c, m, measuredAlike(previous.Measurement, own.Measurement))
	}
	if fault.IsInput(err) {
		b.log("revision %s cannot be compared: %v", previous.Revision, err)
		err = nil
	}
	return &previous, c, err
}

// measuredAlike reports whether every metric of after can be compared with before's as it is.
func measuredAlike(before, after v1alpha1.Measurement) bool {
	for metric := range after.Metrics {
		if _, ok := before.Metrics[metric]; !ok {
			return false
		}
	}
	return before.Protocol == after.Protocol
}

// needsControl spares the work where the two revisions' own figures settle the matter.
func (b *build) needsControl(ctx context.Context, info v1alpha1.RevisionInfo) (bool, error) {
	c, previous := info.Comparison, info.Previous
	unchanged, fewerUsers := c.SameData && c.SameCatalog, 2*info.EvaluatedUsers < previous.EvaluatedUsers
	switch {
	case !measuredAlike(previous.Measurement, info.Measurement):
		return info.Metrics != nil || !unchanged, nil
	case unchanged:
		return false, nil
	case !gate.Conclusive(&previous.Measurement) && (fewerUsers || info.Metrics[gate.Headline] < previous.Metrics[gate.Headline]):
		return true, nil // A cut-off date may leave few users to score, where a random split has them all.
	case info.SettingsDigest == previous.SettingsDigest:
		return false, nil
	case fewerUsers, len(gate.Check(v1alpha1.Gate{MaxShrink: b.Spec.Gate.MaxShrink}, info)) > 0:
		return true, nil
	case b.served.parsesOtherwise(b.Spec):
		return false, nil // The export has a new form, which the edit follows.
	}
	// An edit such as a wider window must not hide the loss for which these files were rejected.
	data, _ := b.plan.Files()
	rejected, err := retention.Newest(ctx, b.location, func(m *revision.Manifest) bool {
		return m.Source.URI == string(b.Spec.Dataset.URI) && !b.accepts(m) && newServed(nil, m).sameData(b.Spec.Dataset, data)
	})
	return rejected != nil, err
}

func (b *build) measureControl(ctx context.Context, c *v1alpha1.Comparison, m *model.Model, alike bool) error {
	m, err := b.readControl(ctx, m)
	if err != nil {
		return err
	}
	own := b.options.Evaluation
	if alike && (own == nil || gate.Conclusive(&b.served.Measurement)) {
		control, err := b.measure(ctx, m, own)
		if err == nil {
			c.Control = &control
		}
		return err
	}
	// The served revision may hold no times, so the two data sets are compared by a random split.
	common := &evaluate.Options{Split: evaluate.Random}
	if own != nil {
		common.At, common.Metrics = own.At, own.Metrics
	}
	baseline, err := b.measureServed(ctx, common)
	if err != nil {
		return err
	}
	control, err := b.measure(ctx, merged(m), common)
	if err != nil {
		return err
	}
	if c.Baseline, c.Control = &baseline, &control; alike {
		return nil
	}
	remeasured, err := b.measure(ctx, m, own)
	c.Remeasured = remeasured.Metrics
	return err
}

// readControl returns the new data as the served revision would have read it. If that way is
// unknown, or no longer fits the files, it returns the data as the new revision reads it.
func (b *build) readControl(ctx context.Context, m *model.Model) (*model.Model, error) {
	spec, record := b.Spec, b.served.record
	if record.Dataset != nil && record.Dataset.URI == spec.Dataset.URI {
		spec.Dataset = *record.Dataset
	}
	if record.Catalog != nil && spec.Catalog != nil && record.Catalog.URI == spec.Catalog.URI {
		spec.Catalog = record.Catalog
	}
	if spec.Tuning = nil; b.served.manifest.Tuned {
		spec.Dataset.Values = string(b.served.manifest.Transform)
	}
	read := func(spec v1alpha1.Spec) (*model.Model, error) {
		if m != nil && reflect.DeepEqual(spec, b.Spec) {
			return m, nil
		}
		options, err := resource.Options(spec, b.options.S3)
		if err != nil {
			return nil, err
		}
		if m != nil {
			memory.Expect(2 * b.needs.Memory)
		}
		return b.plan.ReadAs(ctx, options)
	}
	control, err := read(spec)
	if fault.IsInput(err) {
		return read(b.Spec)
	}
	return control, err
}

func (b *build) measureServed(ctx context.Context, options *evaluate.Options) (v1alpha1.Measurement, error) {
	opened, err := revision.Open(ctx, b.served.store)
	if err != nil {
		return v1alpha1.Measurement{}, err
	}
	defer opened.Close()
	return b.measure(ctx, merged(opened.Model), options)
}

// measure counts m's data and, unless options is nil, evaluates the served settings on it.
func (b *build) measure(ctx context.Context, m *model.Model, options *evaluate.Options) (v1alpha1.Measurement, error) {
	if options == nil {
		return measurementOf(m, nil), nil
	}
	data := m.Data()
	data.Settings = b.served.manifest.Settings
	result, err := evaluate.Sample(ctx, data, *options, b.options.MaxWork)
	if errors.Is(err, evaluate.ErrNothingHidden) {
		err = nil
	}
	return measurementOf(m, result), err
}

// merged returns m's data with one event for each interaction, which is all that some revisions hold.
func merged(m *model.Model) *model.Model {
	data := model.DataOf(m.Interactions)
	data.Catalog = m.Catalog
	return data
}

func measurementOf(m *model.Model, result *quality.Result) v1alpha1.Measurement {
	_, items := m.Interactions.Active()
	measured := v1alpha1.Measurement{Items: int64(items), Interactions: int64(m.Interactions.ByUser.Entries())}
	if result != nil {
		measured.Metrics, measured.EvaluatedUsers, measured.Protocol = result.Metrics, int64(result.Users), result.Protocol
	}
	if m.Catalog != nil {
		for _, field := range m.Catalog.Fields {
			for item := range int32(len(field.Offsets) - 1) {
				measured.CatalogValues += int64(min(len(field.Of(item)), 1))
			}
		}
	}
	return measured
}
