package report

import (
	"math"
	"strconv"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
)

// verdict says which models do best on the headline metric, and how they compare with popularity.
type verdict struct {
	Metric, Figure, Baseline string
	// Leaders names the first few of the Tied models that have the best figure. There are none if none has a figure.
	Leaders    []string
	Tied, More int
	// Beats and Equals compare that figure with the baseline's.
	Beats, Equals bool
}

func newVerdict(trials []evaluate.Trial, settings []model.Descriptor) verdict {
	metric := trials[0].Headline()
	best := bestAt(metric, trials)
	v := verdict{Metric: metric, Figure: best.Metrics.Format(metric), Baseline: best.Popularity.Format(metric), Beats: best.BeatsPopularity()}
	v.Equals = v.Figure == v.Baseline
	for _, trial := range trials {
		if value, measured := trial.Metrics[metric]; measured && value == best.Metrics[metric] {
			if v.Tied++; v.Tied <= maxNames {
				v.Leaders = append(v.Leaders, trial.Settings.Label(settings))
			}
		}
	}
	v.More = v.Tied - len(v.Leaders)
	return v
}

// bestAt returns the first of the trials that do best on a metric.
func bestAt(metric string, trials []evaluate.Trial) *evaluate.Trial {
	best := &trials[0]
	for i := range trials {
		if trials[i].Metrics.Beats(best.Metrics, metric) {
			best = &trials[i]
		}
	}
	return best
}

// winningFigure returns the best figure on a metric or, if it beats no other, NaN, which equals nothing.
func winningFigure(metric string, trials []evaluate.Trial) float64 {
	best := bestAt(metric, trials).Metrics
	for i := range trials {
		if best.Beats(trials[i].Metrics, metric) {
			return best[metric]
		}
	}
	return math.NaN()
}

// asShown rounds the figures as the page does, so that those which look equal are a tie.
func asShown(trials []evaluate.Trial) []evaluate.Trial {
	round := func(metrics quality.Metrics) quality.Metrics {
		rounded := make(quality.Metrics, len(metrics))
		for name, value := range metrics {
			rounded[name], _ = strconv.ParseFloat(figure(value), 64)
		}
		return rounded
	}
	shown := make([]evaluate.Trial, len(trials))
	for i, trial := range trials {
		trial.Metrics, trial.Popularity = round(trial.Metrics), round(trial.Popularity)
		shown[i] = trial
	}
	return shown
}
