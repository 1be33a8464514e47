// Package resource alone maps a RecommenderModel's spec to the engine's options,
// and a revision to its status. Flags, manifests and Jobs all pass through it.
package resource

import (
	"slices"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/catalog/catalogfile"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/export"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/tune"
)

// headlineLength is always measured: the gate and kubectl get show nDCG@10.
const headlineLength = 10

// Options maps a spec. It fills in no defaults, since tuning chooses what is unset.
func Options(spec v1alpha1.Spec, s3 store.S3Config) (pipeline.Options, error) {
	settings, err := Settings(spec.Algorithm)
	o := pipeline.Options{
		Data:     pipeline.Data{URI: string(spec.Dataset.URI), Reading: ReadingOptions(spec.Dataset), ReadyMarker: spec.Dataset.ReadyMarker},
		Settings: settings,
		Rebuild:  string(spec.Rebuild),
		S3:       s3,
		MaxWork:  spec.Build.MaxWork,
	}
	if spec.Catalog != nil {
		o.Catalog = &pipeline.Catalog{URI: string(spec.Catalog.URI), Reading: catalogOptions(*spec.Catalog)}
	}
	if spec.Live != nil {
		o.Live = &pipeline.Live{} // the caller knows where the log is
	}
	if t := spec.Tuning; t != nil {
		o.Tuning = &tune.Options{Metric: t.Metric, Trials: int(t.Trials)}
	}
	if !spec.Evaluation.Disabled {
		o.Evaluation = EvaluationOptions(spec.Evaluation)
	}
	for _, e := range spec.Exports {
		o.Exports = append(o.Exports, export.Options{
			Kind: export.Kind(e.Kind), Format: export.Format(e.Format), N: int(e.N), Fields: e.Fields,
			Filter: e.Filter, Cap: e.Cap, Boost: e.Boost, Repeats: e.Repeats, New: int(e.New),
		})
	}
	return o, err
}

// ReadingOptions maps the data set's part of a spec.
func ReadingOptions(d v1alpha1.Dataset) dataset.Options {
	c, limits := d.Columns, d.Limits
	return dataset.Options{
		Columns:      dataset.Columns{User: string(c.User), Item: string(c.Item), Value: string(c.Value), Time: string(c.Time), Event: string(c.Event)},
		Dialect:      table.Dialect(d.Text),
		IDs:          d.IDs,
		MaxBadRows:   d.MaxBadRows,
		Exclude:      texts(d.Exclude),
		ExcludeUsers: texts(d.ExcludeUsers),
		Window:       string(d.Window),
		EventWeights: d.EventWeights,
		SeenEvents:   texts(d.SeenEvents),
		HalfLife:     string(d.HalfLife),
		Duplicates:   dataset.Duplicates(d.Duplicates),
		MinValue:     d.MinValue,
		Limits:       dataset.Limits{MaxItemsPerUser: int(limits.MaxItemsPerUser), MinItemsPerUser: int(limits.MinItemsPerUser), MinUsersPerItem: int(limits.MinUsersPerItem)},
		Values:       matrix.Transform(d.Values),
		Scale:        (*matrix.Scale)(d.Scale),
	}
}

func catalogOptions(c v1alpha1.Catalog) catalogfile.Options {
	return catalogfile.Options{
		Columns:   catalogfile.Columns{Item: string(c.Columns.Item), Title: string(c.Columns.Title), Attributes: texts(c.Columns.Attributes)},
		Dialect:   table.Dialect(c.Text),
		Separator: c.Separator,
	}
}

func texts(scalars []v1alpha1.Scalar) (texts []string) {
	for _, scalar := range scalars {
		texts = append(texts, string(scalar))
	}
	return texts
}

// EvaluationOptions maps the evaluation's part of a spec.
func EvaluationOptions(e v1alpha1.Evaluation) *evaluate.Options {
	o := &evaluate.Options{
		Split:        evaluate.SplitBy(e.Split),
		From:         e.From,
		Repeats:      e.Repeats,
		Fraction:     e.Fraction,
		Seed:         uint64(e.Seed),
		At:           []int{headlineLength},
		RelevantFrom: e.RelevantFrom,
		Users:        int(e.Users),
	}
	for _, length := range e.At {
		o.At = append(o.At, int(length))
	}
	o.At = slices.Compact(slices.Sorted(slices.Values(o.At)))
	if len(e.Metrics) > 0 {
		o.Metrics = slices.Compact(slices.Sorted(slices.Values(append([]string{quality.NDCG}, e.Metrics...))))
	}
	return o
}

// S3Config adds the keys in the environment to a way of reaching a bucket.
func S3Config(access task.Access) store.S3Config {
	config := store.S3Config{
		Endpoint: access.Endpoint, Region: access.Region, PathStyle: access.PathStyle,
		CAFile: access.CAFile, Auth: store.Auth(access.Auth),
	}
	config.AccessKeyID, config.SecretAccessKey, config.SessionToken = access.Keys()
	return config
}
