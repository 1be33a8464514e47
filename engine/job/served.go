package job

import (
	"cmp"
	"context"
	"reflect"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/retention"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// served is the revision that a new one is compared with.
type served struct {
	v1alpha1.Summary
	store store.Store
	// manifest is nil if it cannot be read, and then only the status's figures are known.
	manifest *revision.Manifest
	record   resource.Record
}

// findServed returns the served revision or, if the status has lost that, the one that most likely was. It may be nil.
func (j job) findServed(ctx context.Context) (*served, error) {
	if j.Served != nil {
		location, err := store.At(cmp.Or(j.ServedLocation, j.Location), resource.S3Config(j.Storage))
		if err != nil {
			return nil, err
		}
		s := location.Sub(j.Served.Revision)
		switch manifest, err := revision.ReadManifest(ctx, s); {
		case err == nil:
			return newServed(s, manifest), nil
		case !fault.IsInput(err):
			return nil, err
		case j.Served.Users > 0:
			return &served{Summary: *j.Served, store: s}, nil
		}
	}
	manifest, err := retention.Newest(ctx, j.location, j.accepts)
	if manifest == nil {
		return nil, err
	}
	return newServed(j.location.Sub(manifest.Revision), manifest), nil
}

func newServed(s store.Store, manifest *revision.Manifest) *served {
	return &served{resource.RevisionInfo(manifest).Summary, s, manifest, resource.RecordOf(manifest)}
}

func (s *served) engineSummary() *revision.Summary {
	switch {
	case s == nil:
		return nil
	case s.manifest != nil:
		return &s.manifest.Summary
	default:
		return resource.EngineSummary(s.Summary)
	}
}

// sameData is as in v1alpha1.Comparison. Where Kindred 0.1.0 left no record, the files' sizes and times tell.
func (s *served) sameData(dataset v1alpha1.Dataset, files []store.Object) bool {
	if string(dataset.URI) != s.manifest.Source.URI {
		return true
	}
	if s.record.Dataset != nil {
		return s.record.DataDigest == filesDigest(files)
	}
	var bytes int64
	for _, file := range files {
		bytes += file.Size
	}
	return bytes == s.manifest.Source.Bytes && store.LastModified(files).Before(s.manifest.Created)
}

func (s *served) sameCatalog(catalog *v1alpha1.Catalog, files []store.Object) bool {
	if s.record.Dataset == nil {
		return store.LastModified(files).Before(s.manifest.Created)
	}
	was := s.record.Catalog
	return catalog == nil || was == nil || catalog.URI != was.URI || s.record.CatalogDigest == filesDigest(files)
}

// parsesOtherwise reports whether spec reads the data set's rows in another way, as opposed to choosing among them.
func (s *served) parsesOtherwise(spec v1alpha1.Spec) bool {
	parsing := func(d v1alpha1.Dataset) v1alpha1.Dataset {
		d.Window, d.Exclude, d.ExcludeUsers, d.Limits = "", nil, nil, v1alpha1.Limits{}
		return d
	}
	return s.record.Dataset != nil && !reflect.DeepEqual(parsing(*s.record.Dataset), parsing(spec.Dataset))
}
