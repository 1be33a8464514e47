package report

import (
	"cmp"
	"slices"
	"strconv"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
)

// qualityPlot draws a metric against the number of neighbours, with a line for
// each measure, or as bars where no such number was varied to any effect.
func qualityPlot(metric string, trials []evaluate.Trial) plot {
	p := plot{Title: metric, Hint: "higher is better"}
	baseline := series{Name: "most popular items", Style: baselineStyle}
	if quality.IsError(metric) {
		p.Hint, baseline.Name = "lower is better", "user and item biases alone"
	}
	if metric == quality.SupportedRMSE {
		p.Hint += "; only the pairs on which neighbours have a say"
	}
	level := trials[0].Popularity[metric]
	settings := slices.DeleteFunc(evaluate.Distinguishing(trials), func(s model.Descriptor) bool { return !evaluate.Affects(s, metric, trials) })
	axis, ok := model.Descriptor{}, false
	for _, s := range settings {
		if s.Name == model.KSetting || s.Name == model.PredictorKSetting {
			axis, ok = s, true
		}
	}
	if !ok {
		p.Bars = bars(metric, trials, settings, bar{Name: baseline.Name, Value: level, Style: baselineStyle})
		return p
	}
	lines := linesAlong(axis, metric, trials, slices.DeleteFunc(settings, func(s model.Descriptor) bool { return s.Name == axis.Name }))
	var ks []float64
	for _, at := range lines[0].points {
		ks = append(ks, at.x)
		baseline.points = append(baseline.points, point{at.x, level})
	}
	lines = append(lines, baseline)
	low, high := level, level
	for _, trial := range trials {
		low, high = min(low, trial.Metrics[metric]), max(high, trial.Metrics[metric])
	}
	if !quality.IsError(metric) {
		low = 0
	}
	p.Chart = newChart(logAxis(axis.Name, ks), linearAxis(low, high), lines)
	return p
}

func linesAlong(axis model.Descriptor, metric string, trials []evaluate.Trial, others []model.Descriptor) (lines []series) {
	for _, trial := range trials {
		name := trial.Settings.Label(others)
		i := slices.IndexFunc(lines, func(s series) bool { return s.Name == name })
		if i < 0 {
			i, lines = len(lines), append(lines, series{Name: name, Style: style(len(lines)), Marked: true})
		}
		k, _ := strconv.Atoi(axis.Describe(trial.Settings)) // both axes are whole numbers
		lines[i].points = append(lines[i].points, point{float64(k), trial.Metrics[metric]})
	}
	for i, line := range lines {
		slices.SortFunc(line.points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		lines[i].points = slices.Compact(line.points)
	}
	return lines
}

// bars returns one for each distinct model and for the baseline, best first.
func bars(metric string, trials []evaluate.Trial, settings []model.Descriptor, baseline bar) []bar {
	all, longest := []bar{baseline}, baseline.Value
	for _, trial := range trials {
		b := bar{Name: trial.Settings.Label(settings), Value: trial.Metrics[metric], Style: style(0)}
		if !slices.Contains(all, b) {
			all, longest = append(all, b), max(longest, b.Value)
		}
	}
	slices.SortStableFunc(all, func(a, b bar) int {
		if quality.IsError(metric) {
			a, b = b, a
		}
		return cmp.Compare(b.Value, a.Value)
	})
	for i := range all {
		all[i].Percent = round(100 * all[i].Value / cmp.Or(longest, 1))
	}
	return all
}
