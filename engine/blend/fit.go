package blend

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// fitWeights returns the weights for lists without and with repeats, or the defaults if the data is too small.
func fitWeights(ctx context.Context, d Data, o Options) (weights [2]Weights, summary Summary, err error) {
	weights = [2]Weights{defaultWeights(), defaultWeights()}
	splits := newSplits(d)
	cases, repeated := countCases(splits)
	if cases < minCases {
		return weights, summary, nil
	}
	holdouts := make([]*holdout, len(splits))
	for i, s := range splits {
		if holdouts[i], err = newHoldout(ctx, d, s, o); err != nil {
			return weights, summary, err
		}
		defer holdouts[i].model.Free()
	}
	// The shares are those of the split with the most cases.
	largest := slices.MaxFunc(holdouts, func(a, b *holdout) int { return len(a.split.cases) - len(b.split.cases) })
	summary.Cases = cases
	if weights[0], err = fitHoldouts(ctx, holdouts, false); err != nil {
		return weights, summary, err
	}
	weights[1] = weights[0]
	// Only a cut at a date, which is the first split, has repeats among its targets.
	// Repeats get weights of their own if over 1% of the cases have one.
	fitsRepeats := repeated >= minCases/4 && 100*repeated > cases
	if fitsRepeats {
		if weights[1], err = fitHoldouts(ctx, holdouts[:1], true); err != nil {
			return weights, summary, err
		}
	} else if !hasRepeats(largest.model.Items) {
		weights[1].disable(Repeat)
	}
	for _, h := range holdouts {
		h.model.Weights = weights
	}
	if summary.Shares = largest.shares(false); fitsRepeats {
		summary.RepeatShares = holdouts[0].shares(true)
	}
	dropWeakSignals(&weights, summary)
	return weights, summary, nil
}

// fitHoldouts fits the weights for lists with or without repeats.
func fitHoldouts(ctx context.Context, holdouts []*holdout, repeats bool) (Weights, error) {
	var all []example
	for _, h := range holdouts {
		examples, err := h.examples(ctx, repeats)
		if err != nil {
			return Weights{}, err
		}
		all = append(all, examples...)
	}
	if len(all) < minCases/2 {
		return defaultWeights(), nil
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	fitted, err := optimise(ctx, all, holdouts[0].data.Rules.Timed())
	if err != nil {
		return fitted, err
	}
	// The fit saw only a sample of each case's candidates, so it is checked on whole lists. The defaults
	// stay if they have more hits by two standard deviations of a Poisson count.
	before, after := hitsWith(holdouts, defaultWeights(), repeats), hitsWith(holdouts, fitted, repeats)
	if before-after > 2*math.Sqrt(before) {
		return defaultWeights(), nil
	}
	return fitted, nil
}

// hitsWith counts the hits that the holdouts would have with some weights.
func hitsWith(holdouts []*holdout, w Weights, repeats bool) (hits float64) {
	for _, h := range holdouts {
		start := h.model.Weights
		h.model.Weights = [2]Weights{w, w}
		hits += float64(h.hits(repeats))
		h.model.Weights = start
	}
	return hits
}

// countCases counts all the cases, and those with a target that the user had before.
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
		if max(summary.Shares[name], summary.RepeatShares[name]) >= minShare || signal == Together && !weights[0].uses(Learned) {
			continue
		}
		for i := range weights {
			weights[i].disable(signal)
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
