// Package pipeline joins the engine's steps, from the location of a data set to
// a finished revision: list, name, read, tune, evaluate, train, export, publish.
package pipeline

import (
	"cmp"
	"context"

	"kindred.dev/kindred/engine/catalog/catalogfile"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/export"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/sizing"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/tune"
)

// Options says what to build. SettingsDigest covers their JSON, so they hold only
// what the user set, never defaults, and what cannot change a result has no JSON.
type Options struct {
	Data     Data           `json:"data"`
	Catalog  *Catalog       `json:"catalog,omitempty"`
	Live     *Live          `json:"live,omitempty"`
	Settings model.Settings `json:"settings,omitzero"`
	// Tuning, unless nil, chooses the settings that are unset.
	Tuning *tune.Options `json:"tuning,omitempty"`
	// Evaluation is skipped if nil.
	Evaluation *evaluate.Options `json:"evaluation,omitempty"`
	Exports    []export.Options  `json:"exports,omitempty"`

	// Rebuild is any token. Another one gives the same inputs another name.
	Rebuild string `json:"-"`
	// S3 reaches the data set and the catalogue.
	S3 store.S3Config `json:"-"`
	// MaxWork is as in model.Options.
	MaxWork float64 `json:"-"`
	// Previous is the revision that is served now, if any.
	Previous *revision.Summary `json:"-"`
	// Builder is the program's version, for the manifest.
	Builder string `json:"-"`
	// WholeSplit says that the caller of Read will split all the data, which takes more memory than a build.
	WholeSplit bool `json:"-"`
	// Sized, unless nil, is called once the rows are counted, and again once the catalogue's items are. Its error ends the build.
	Sized func(sizing.Needs) error `json:"-"`
	// Evaluated, unless nil, sees the model after its evaluation, still without its table. It may add to the manifest.
	Evaluated func(context.Context, *model.Model, *revision.Manifest) error `json:"-"`
}

// Data is a data set, and how to read it.
type Data struct {
	// URI is a file, a folder, an s3:// object or an s3:// prefix ending in a slash.
	URI     string          `json:"uri"`
	Reading dataset.Options `json:"reading,omitzero"`
	// ReadyMarker names a file beside the data, without which it is unfinished.
	ReadyMarker string `json:"-"`
}

// Catalog is a catalogue, and how to read it.
type Catalog struct {
	URI     string              `json:"uri"`
	Reading catalogfile.Options `json:"reading,omitzero"`
}

// Needs estimates what a build of some data takes.
func (o Options) Needs(e dataset.Extent) sizing.Needs {
	split := sizing.NoSplit
	switch {
	case o.Tuning != nil || o.WholeSplit:
		split = sizing.WholeSplit
	case o.Evaluation != nil:
		split = sizing.SampledSplit
	}
	settings := o.Settings
	if o.Tuning != nil {
		settings.K = cmp.Or(settings.K, 4*model.DefaultK) // about the widest that a search reaches
	}
	if o.mayLearnWeights() {
		settings.Weights = model.LearnedWeights
	}
	return sizing.Of(e, settings, split)
}

func (o Options) mayLearnWeights() bool {
	return o.Settings.Weights == model.LearnedWeights || o.Tuning != nil && o.Settings.Weights == ""
}

// expect has the process spill, if the build would not fit in its memory.
func (o Options) expect(e dataset.Extent) error {
	needs := o.Needs(e)
	if memory.Expect(needs.Memory); o.Sized != nil {
		return o.Sized(needs)
	}
	return nil
}

// Validate checks all that can be checked without the data.
func (o Options) Validate() error {
	err := cmp.Or(o.Data.Reading.Validate(), o.Settings.Validate())
	if o.Catalog != nil {
		err = cmp.Or(err, o.Catalog.Reading.Validate())
	}
	if o.Tuning != nil {
		err = cmp.Or(err, o.Tuning.Validate())
	}
	if o.Evaluation != nil {
		err = cmp.Or(err, o.Evaluation.Validate())
	}
	for _, options := range o.Exports {
		err = cmp.Or(err, options.Validate())
	}
	return err
}
