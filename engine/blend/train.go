package blend

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/progress"
)

// Options shape Train.
type Options struct {
	// Main, unless nil, builds the declared table of a part of the data.
	Main func(context.Context, *matrix.Interactions) (MainTable, error)
	// MaxWork bounds each table, as in neighbours.Options.
	MaxWork float64
	// Earlier, unless nil, has tables of the same interactions, which need not be built again.
	Earlier *Model
}

// Train builds a model. Its weights are fitted with tables of the earlier events, to predict the
// later ones, and are then used with tables of all the events.
func Train(ctx context.Context, d Data, o Options) (*Model, error) {
	step := progress.Start(ctx, "fit", 0)
	fitting := o
	fitting.Earlier = nil // its tables have seen the later events
	weights, summary, err := fitWeights(progress.With(ctx, nil), d, fitting)
	if step.Done(); err != nil {
		return nil, err
	}
	if summary.Cases > 0 {
		debug.FreeOSMemory() // so that the peak is that of one set of tables
	}
	m, err := build(ctx, d, d.Log, d.Rules.Newest, weights, o)
	if err != nil {
		return nil, err
	}
	m.Summary = summary
	return m, nil
}

// build makes a model of a log, with the tables that some weights use.
func build(ctx context.Context, d Data, log *events.Log, now int64, weights [2]Weights, o Options) (*Model, error) {
	l, err := readLikes(ctx, d, log, now)
	if err != nil {
		return nil, err
	}
	var wanted signalSet
	for signal := range wanted {
		wanted[signal] = weights[0].Signals[signal][entryBias] != off
	}
	m := &Model{Items: describeItems(l.counts), Weights: weights}
	if o.Earlier.builtAll(wanted) {
		m.Tables, err = withAlike(ctx, d, l, o.Earlier.Tables)
	} else {
		m.Tables, err = buildAll(ctx, d, l, wanted, o.MaxWork)
	}
	for signal := range m.Tables {
		if !wanted[signal] {
			m.Tables[signal] = nil
		}
	}
	return m, err
}

func fitWeights(ctx context.Context, d Data, o Options) (weights [2]Weights, summary Summary, err error) {
	weights = [2]Weights{defaultWeights(), defaultWeights()}
	splits := newSplits(d)
	cases, repeated := countCases(splits)
	if cases < minCases {
		return weights, summary, nil
	}
	trials := make([]*trial, len(splits))
	for i, s := range splits {
		if trials[i], err = newTrial(ctx, d, s, o); err != nil {
			return weights, summary, err
		}
	}
	// The shares are those of the split with the most cases.
	shown := slices.MaxFunc(trials, func(a, b *trial) int { return len(a.split.cases) - len(b.split.cases) })
	summary.Cases = cases
	if weights[0], err = fitTrials(ctx, trials, false); err != nil {
		return weights, summary, err
	}
	weights[1] = weights[0]
	// Only a cut at a date, which is the first split, has repeats among its targets.
	fitsRepeats := repeated >= minCases/4 && 100*repeated > cases
	if fitsRepeats {
		if weights[1], err = fitTrials(ctx, trials[:1], true); err != nil {
			return weights, summary, err
		}
	} else if !hasRepeats(shown.model.Items) {
		weights[1].Signals[Repeat][entryBias] = off
	}
	for _, t := range trials {
		t.model.Weights = weights
	}
	if summary.Shares = shown.shares(false); fitsRepeats {
		summary.RepeatShares = trials[0].shares(true)
	}
	dropWeakSignals(&weights, summary)
	return weights, summary, nil
}

// fitTrials fits the weights for lists with or without repeats.
func fitTrials(ctx context.Context, trials []*trial, repeats bool) (Weights, error) {
	var all []example
	for _, t := range trials {
		examples, err := t.examples(ctx, repeats)
		if err != nil {
			return Weights{}, err
		}
		all = append(all, examples...)
	}
	if len(all) < minCases/2 {
		return defaultWeights(), nil
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	fitted, err := fit(ctx, all)
	if err != nil {
		return fitted, err
	}
	// The fit saw only a sample of each case's candidates, so whole lists have the last word.
	// The defaults must win by more than twice the noise of a count.
	before, after := hitsWith(trials, defaultWeights(), repeats), hitsWith(trials, fitted, repeats)
	if before-after > 2*math.Sqrt(before) {
		return defaultWeights(), nil
	}
	return fitted, nil
}

func hitsWith(trials []*trial, w Weights, repeats bool) (hits float64) {
	for _, t := range trials {
		start := t.model.Weights
		t.model.Weights = [2]Weights{w, w}
		hits += float64(t.hits(repeats))
		t.model.Weights = start
	}
	return hits
}

// countCases also counts those with a target that the user had before.
func countCases(splits []split) (cases, repeated int) {
	for _, s := range splits {
		for _, c := range s.cases {
			if cases++; slices.ContainsFunc(c.targets, func(item int32) bool { return slices.Contains(c.known.Items, item) }) {
				repeated++
			}
		}
	}
	return cases, repeated
}

func hasRepeats(items []ItemFeatures) bool {
	return slices.ContainsFunc(items, func(f ItemFeatures) bool { return f[itemRepeats] > 0.1 })
}

// minShare is the least part of the scores for which a table is worth building and reading.
const minShare = 0.06

// dropWeakSignals switches off the tables that others can replace, where they add little.
func dropWeakSignals(weights *[2]Weights, summary Summary) {
	for _, signal := range []Signal{Learned, TwoSteps, Near, Together} {
		name := signal.String()
		if max(summary.Shares[name], summary.RepeatShares[name]) >= minShare || signal == Together && weights[0].Signals[Learned][entryBias] == off {
			continue
		}
		for i := range weights {
			weights[i].Signals[signal][entryBias] = off
		}
		for _, shares := range []map[string]float64{summary.Shares, summary.RepeatShares} {
			rest := 1 - shares[name]
			delete(shares, name)
			for other := range shares {
				shares[other] = roundShare(shares[other] / rest)
			}
		}
	}
}

func roundShare(share float64) float64 { return math.Round(1000*share) / 1000 }
