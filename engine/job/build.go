package job

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/sanitize"
	"kindred.dev/kindred/engine/sizing"
	"kindred.dev/kindred/engine/store"
)

// build is one of the tasks that begin by listing the data.
type build struct {
	job
	plan *pipeline.Plan
	// served is nil if no revision is served.
	served *served
	needs  sizing.Needs
	// wanted is what the build asks of the operator.
	wanted        task.Report
	sayIfSpilling func(sizing.Needs)
}

func (j job) build(ctx context.Context) (task.Report, error) {
	b := &build{job: j, sayIfSpilling: sizing.Announcer(func(text string) { j.log("%s", text) })}
	var err error
	if b.served, err = j.findServed(ctx); err != nil {
		return task.Report{}, err
	}
	b.options.Sized, b.options.Evaluated, b.options.Previous = b.sized, b.evaluated, b.served.engineSummary()
	if b.plan, err = pipeline.NewPlan(ctx, b.options); err != nil {
		return task.Report{}, err
	}
	j.log("the data and the settings make revision %s", b.plan.Revision)

	run := b.makeRevision
	if j.Kind == task.CheckData {
		run = b.check
	}
	report, err := run(ctx)
	report.Revision, report.DataTime = b.plan.Revision, b.plan.Written()
	return report, err
}

// check looks at the files of the revision that the data would make, and at those of the served one.
func (b *build) check(ctx context.Context) (report task.Report, err error) {
	err = revision.Audit(ctx, b.location.Sub(b.plan.Revision))
	if err != nil && !isDamage(err) {
		return report, err
	}
	report.Stored = err == nil
	if b.Served == nil || b.ServedLocation != "" {
		return report, nil // Another location may need other credentials.
	}
	if b.Served.Revision != b.plan.Revision {
		err = revision.Audit(ctx, b.location.Sub(b.Served.Revision))
	}
	if isDamage(err) {
		report.DamagedRevision, report.Damage = b.Served.Revision, sanitize.Text(err.Error())
		return report, nil
	}
	return report, fault.Ignore(err, revision.NewerFormat)
}

func (b *build) makeRevision(ctx context.Context) (task.Report, error) {
	out := b.location.Sub(b.plan.Revision)
	manifest, err := b.plan.Reuse(ctx, out)
	if err != nil {
		return task.Report{}, err
	}
	if manifest != nil {
		b.log("it is stored and whole, so nothing is built")
		return b.reuse(ctx, manifest)
	}
	if b.served != nil {
		b.plan.Follow(b.served.manifest)
		b.plan.ReuseTables(b.served.store)
	}
	if b.guessSize(); b.Kind == task.Prepare {
		manifest, err = b.plan.Prepare(ctx, out)
	} else {
		manifest, err = b.plan.Build(ctx, out)
	}
	if errors.Is(err, errResize) {
		b.log("it needs about %d MiB of memory and %d MiB of disk, so the operator will start a larger pod", b.wanted.MemoryNeeded>>20, b.wanted.DiskNeeded>>20)
		return b.wanted, nil
	}
	return b.finished(manifest, err)
}

// reuse compares a stored revision with the one that is served now, which need not be the one that its manifest names.
func (b *build) reuse(ctx context.Context, manifest *revision.Manifest) (task.Report, error) {
	report, err := b.finished(manifest, nil)
	if err != nil || !b.replacesServed() {
		return report, err
	}
	if info := report.Info; info.Previous == nil || info.Previous.Revision != b.served.Revision {
		info.Previous, info.Comparison, err = b.compare(ctx, info.Summary, nil)
	}
	return report, err
}

func (b *build) replacesServed() bool { return b.served != nil && b.served.Revision != b.plan.Revision }

func (b *build) evaluated(ctx context.Context, m *model.Model, manifest *revision.Manifest) (err error) {
	data, catalog := b.plan.Files()
	own := resource.RevisionInfo(manifest).Summary
	own.Measurement = measurementOf(m, manifest.Evaluation)
	record := resource.Record{
		Dataset: &b.Spec.Dataset, Catalog: b.Spec.Catalog,
		DataDigest: filesDigest(data), CatalogDigest: filesDigest(catalog), CatalogValues: own.CatalogValues,
	}
	if b.replacesServed() {
		if record.Previous, record.Comparison, err = b.compare(ctx, own, m); err != nil {
			return err
		}
	}
	manifest.Operator, err = json.Marshal(record)
	return err
}

func filesDigest(files []store.Object) string {
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintf(hash, "%q %q %d\n", file.Key, file.ETag, file.Size)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}
