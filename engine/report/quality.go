package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
)

const (
	// maxTogether is the most lines in one chart. More become small multiples.
	maxTogether = 6
	// maxPlotted is the most lines or bars of a plot. The table has every model.
	maxPlotted = 30
	// maxNames is the most names that are spelled out for equal lines or tied models.
	maxNames = 4

	baselineStyle = "baseline"
)

// palette gives each measure one colour for the whole page.
type palette map[string]int

func (p palette) colour(s model.Settings) string {
	if _, known := p[s.Similarity.Name]; !known {
		p[s.Similarity.Name] = len(p)
	}
	return fmt.Sprint("c", p[s.Similarity.Name]%8)
}

type bar struct {
	label
	Value, Percent float64
}

// comparison is the models and the baselines that have a figure on one metric.
type comparison struct {
	metric string
	// models has a series for each model or, where an axis varies, for each line along it; the best first.
	models    []series
	baselines []bar
	// best is the winning figure, or NaN if all models have the same.
	best float64
}

// qualityPlot draws a metric against the number of neighbours, with a line for
// each measure, or as bars where no such number was varied to any effect.
func qualityPlot(metric string, trials []evaluate.Trial, colours palette) plot {
	hints := []string{"higher is better"}
	if quality.IsError(metric) {
		hints[0] = "lower is better"
	}
	if metric == quality.SupportedRMSE {
		hints = append(hints, "only the pairs on which neighbours have a say")
	}
	settings := slices.DeleteFunc(evaluate.Distinguishing(trials), func(s model.Descriptor) bool { return !evaluate.Affects(s, metric, trials) })
	var along *model.Descriptor
	if i := slices.IndexFunc(settings, func(s model.Descriptor) bool { return s.Name == model.KSetting }); i >= 0 {
		along = new(settings[i])
	}
	if i := slices.IndexFunc(settings, func(s model.Descriptor) bool { return s.Name == model.PredictorKSetting }); i >= 0 && (along == nil || quality.IsError(metric)) {
		along = new(settings[i])
	}
	c := compare(metric, trials, settings, along, colours)
	if along != nil {
		c.models = mergeEqual(c.models)
	}
	if len(c.models) > maxPlotted {
		hints = append(hints, fmt.Sprintf("the best %d of %s", maxPlotted, count(len(c.models))))
		c.models = c.models[:maxPlotted]
	}
	p := plot{Title: metric}
	if along == nil {
		p.Bars = c.bars()
	} else {
		near, far := splitFarBehind(c.models)
		charts, notes := c.charts(along.Name, near)
		if len(far) > 0 {
			more, _ := c.charts(along.Name, far)
			charts, notes = append(charts, more...), append(notes, "models that are far behind have a scale of their own")
		}
		p.Charts, hints = charts, append(hints, notes...)
	}
	p.Hint = strings.Join(hints, "; ")
	return p
}

// compare groups the trials by their settings, apart from the one along which lines run, if any.
func compare(metric string, trials []evaluate.Trial, settings []model.Descriptor, along *model.Descriptor, colours palette) comparison {
	c := comparison{metric: metric, best: winningFigure(metric, trials)}
	settings = slices.DeleteFunc(settings, func(s model.Descriptor) bool { return along != nil && s.Name == along.Name })
	byName, ofColour := map[string]int{}, map[string]int{}
	for _, trial := range trials {
		name, at := trial.Settings.Label(settings), point{y: trial.Metrics[metric]}
		i, known := byName[name]
		if !known {
			colour := colours.colour(trial.Settings)
			style := fmt.Sprintf("%s d%d", colour, ofColour[colour]%maxTogether)
			ofColour[colour]++
			i, byName[name] = len(c.models), len(c.models)
			c.models = append(c.models, series{Labels: []label{{Name: cmp.Or(name, "every model"), Style: style}}, Style: style, marked: true})
		}
		if along != nil {
			at.x, _ = strconv.ParseFloat(along.Describe(trial.Settings), 64) // both axes are whole numbers
		}
		s := &c.models[i]
		s.points, s.Labels[0].Best = append(s.points, at), s.Labels[0].Best || at.y == c.best
	}
	for i, s := range c.models {
		slices.SortFunc(s.points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		c.models[i].points = slices.Compact(s.points)
	}
	peak := func(s series) float64 {
		return slices.MinFunc(s.points, func(a, b point) int { return c.order(a.y, b.y) }).y
	}
	slices.SortStableFunc(c.models, func(a, b series) int { return c.order(peak(a), peak(b)) })
	for _, baseline := range trials[0].Baselines() {
		if value, measured := baseline.Metrics[metric]; measured {
			c.baselines = append(c.baselines, bar{label: label{Name: baselineName(baseline.Name, metric), Style: baselineStyle}, Value: value})
		}
	}
	return c
}

func baselineName(name, metric string) string {
	if quality.IsError(metric) {
		return "biases alone"
	}
	return name
}

// order sorts better figures first.
func (c comparison) order(a, b float64) int {
	if quality.IsError(c.metric) {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

// mergeEqual makes one line, with several labels, of those that would hide each other.
func mergeEqual(all []series) (merged []series) {
	byPoints := map[string]int{}
	for _, s := range all {
		key := fmt.Sprint(s.points)
		if i, known := byPoints[key]; known {
			merged[i].Labels = append(merged[i].Labels, s.Labels...)
		} else {
			byPoints[key], merged = len(merged), append(merged, s)
		}
	}
	for i, s := range merged {
		if len(s.Labels) > maxNames {
			merged[i].Labels = append(s.Labels[:maxNames-1], label{Name: count(len(s.Labels)-maxNames+1) + " more", Style: baselineStyle})
		}
	}
	return merged
}

func rangeOf(lines []series) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, s := range lines {
		for _, p := range s.points {
			low, high = min(low, p.y), max(high, p.y)
		}
	}
	return low, high
}

// splitFarBehind sets apart the lines that would squeeze the best few into a fifth of the height.
func splitFarBehind(bestFirst []series) (near, far []series) {
	if len(bestFirst) < 3 {
		return bestFirst, nil
	}
	low, high := rangeOf(bestFirst[:min(3, len(bestFirst)-1)])
	for i := range bestFirst {
		if from, to := rangeOf(bestFirst[:i+1]); to-from > 5*max(high-low, leastRange) {
			return bestFirst[:i], bestFirst[i:]
		}
	}
	return bestFirst, nil
}

// charts zooms in on some lines. A baseline that would squeeze them into under half of the height is given in the notes.
func (c comparison) charts(xTitle string, lines []series) (charts []*chart, notes []string) {
	var xs []float64
	for _, s := range c.models {
		for _, p := range s.points {
			xs = append(xs, p.x)
		}
	}
	slices.Sort(xs)
	low, high := rangeOf(lines)
	var levels []series
	span := high - low
	for _, b := range c.baselines {
		if max(high, b.Value)-min(low, b.Value) <= 2*span {
			low, high = min(low, b.Value), max(high, b.Value)
			levels = append(levels, series{Labels: []label{b.label}, Style: b.Style, points: []point{{xs[0], b.Value}, {xs[len(xs)-1], b.Value}}})
		} else {
			notes = append(notes, fmt.Sprintf("%s, at %s, is off the scale", b.Name, figure(b.Value)))
		}
	}
	x, y := logAxis(xTitle, slices.Compact(xs), 0.2), linearAxis(low, high)
	if len(lines) <= maxTogether {
		return []*chart{newChart(x, y, append(levels, lines...), c.best)}, notes
	}
	for _, s := range lines {
		leader := series{Style: "leader", points: lines[0].points}
		charts = append(charts, newChart(x, y, append(slices.Clip(levels), leader, s), c.best))
	}
	return charts, append(notes, "grey repeats the best line of a scale")
}

// bars returns one for each model and each baseline, best first.
func (c comparison) bars() (all []bar) {
	for _, s := range c.models {
		all = append(all, bar{label: s.Labels[0], Value: s.points[0].y})
	}
	all = append(all, c.baselines...)
	slices.SortStableFunc(all, func(a, b bar) int { return c.order(a.Value, b.Value) })
	longest := max(all[0].Value, all[len(all)-1].Value)
	for i := range all {
		all[i].Percent = percent(all[i].Value / cmp.Or(longest, 1))
	}
	return all
}
