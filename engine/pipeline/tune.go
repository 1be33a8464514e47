package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/tune"
)

// TunesValues reports whether tuning chooses the transform, and so needs the data
// raw. It does not if another setting depends on the values' scale.
func (o Options) TunesValues() bool {
	if o.Tuning == nil || o.Data.Reading.Values != "" || o.Tuning.Goal().IsError() {
		return false
	}
	if e := o.Evaluation; e != nil && (e.RelevantFrom != nil || slices.ContainsFunc(e.Metrics, quality.IsError)) {
		return false
	}
	return o.Settings.Ranking != model.PredictionRanking && o.Settings.Predictor == model.Predictor{}
}

// transforms returns those that tuning may choose, the default first.
func (o Options) transforms(summary *dataset.Summary) []matrix.Transform {
	if !o.TunesValues() {
		return nil
	}
	others, reading := []matrix.Transform{matrix.Binary, matrix.Log, matrix.Raw}, o.Data.Reading
	switch scale := summary.RawScale; {
	case scale.Min == scale.Max:
		others = nil
	case scale.Min < 0 || reading.HalfLife != "" || len(reading.EventWeights) > 0:
		others = others[1:] // binary would make dislikes likes, or undo what the user asked for
	}
	return append([]matrix.Transform{summary.Values}, slices.DeleteFunc(others, func(t matrix.Transform) bool { return t == summary.Values })...)
}

// Tune searches on train for the settings that o leaves unset. train is a part
// of the data that summary describes, read raw if o.TunesValues.
func Tune(ctx context.Context, o Options, train *model.Model, summary *dataset.Summary) (_ *tune.Outcome, warnings []string, _ error) {
	task := tune.Task{Options: *o.Tuning, Fixed: o.Settings, Values: o.transforms(summary), MaxWork: o.MaxWork}
	if o.Evaluation != nil {
		task.Split = *o.Evaluation
	}
	outcome, err := tune.Search(ctx, train, task)
	if err != nil {
		return nil, nil, err
	}
	const fewUsers = 100
	if outcome.Users < fewUsers {
		warnings = append(warnings, fmt.Sprintf("tuning could score only %d of the users, so its choice may be chance", outcome.Users))
	}
	if values := outcome.Best().Values; summary.Kind == dataset.Ratings && values != summary.Values {
		warnings = append(warnings, fmt.Sprintf(
			"tuning chose %s values, which rank better but predict no ratings; set values to raw to keep ratings, or relevantFrom to count only good ones as hits", values))
	}
	return outcome, warnings, nil
}

// tune gives m the settings and the values that a search chooses. The test
// data of the build's evaluation, by which the gate judges, takes no part in the choice.
func (p *Plan) tune(ctx context.Context, m *model.Model, summary *dataset.Summary, manifest *revision.Manifest) error {
	defer timeStep(&manifest.Seconds.Tune)()
	o, values := p.options, summary.Values
	outcome, warnings, err := p.search(ctx, m, summary)
	switch {
	case errors.Is(err, evaluate.ErrNothingHidden):
		warnings = []string{"the settings are not tuned: " + err.Error()}
	case err != nil:
		return err
	default:
		m.Settings, values, manifest.Tuned = outcome.Best().Settings.WithDefaults(), outcome.Best().Values, true
	}
	manifest.Source.Warnings = append(manifest.Source.Warnings, warnings...)
	if o.TunesValues() && values != matrix.Raw {
		m.Interactions, m.Rules.Transform = m.Interactions.Transformed(values), values
	}
	return nil
}

func (p *Plan) search(ctx context.Context, data *model.Model, summary *dataset.Summary) (_ *tune.Outcome, warnings []string, err error) {
	if e := p.options.Evaluation; e != nil {
		if data, err = evaluate.Unscored(ctx, data, *e); err != nil {
			return nil, nil, err
		}
	}
	return Tune(ctx, p.options, data, summary)
}
