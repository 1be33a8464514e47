package blend

import "math"

// likelihood holds the scores of one example's candidates, and a sum of gradients.
type likelihood struct {
	gradient Weights
	// weights holds the weight of each row. The arrays are indexed by a column, which is a byte,
	// and so need no bounds check. personal is the sum of the rows, times the multiplier.
	weights                            []float32
	sums, multipliers, personal, bases [256]float32
}

func (l *likelihood) score(w *Weights, e *example) {
	l.weights = l.weights[:0]
	clear(l.sums[:len(e.candidates)])
	start := int32(0)
	for _, row := range e.rows {
		weight := logLinear(w.Signals[row.signal][:], e.entries[row.entry][:])
		values := e.values[start:row.end]
		for i, column := range e.columns[start:row.end] {
			l.sums[column] += float32(weight * values[i])
		}
		l.weights, start = append(l.weights, weight), row.end
	}
	baseScale := logLinear(w.BaseScale[:], e.history[:])
	for c, item := range e.candidates {
		if l.multipliers[c] = 0; l.sums[c] > 0 {
			l.multipliers[c] = logLinear(w.Multiplier[:], e.items[item][:])
		}
		l.personal[c], l.bases[c] = float32(l.multipliers[c]*l.sums[c]), float32(baseScale*logLinear(w.Base[:], e.items[item][:]))
	}
}

// addGradient adds the gradient of the weighted negative log-likelihood of an example's targets,
// by backpropagation. A variable named byX is the derivative by X, or by ln X where X is log-linear.
func (l *likelihood) addGradient(w *Weights, e *example) {
	l.score(w, e)
	power := min(10, float64(logLinear(w.Sharpness[:], e.history[:])))
	var logScores, odds [maxCandidates]float64
	var total float64
	const maxLogOdds = 80
	for c := range e.candidates {
		logScores[c] = float64(log32(float64(l.personal[c] + l.bases[c])))
		odds[c] = float64(e.counts[c]) * float64(float32(math.Exp(min(maxLogOdds, max(-maxLogOdds, power*logScores[c])))))
		total += odds[c]
	}
	weight := e.weight()
	g := &l.gradient
	var bySum [256]float32
	var byPower, byBaseScale float64
	for c, item := range e.candidates {
		byLogScore := power * weight * odds[c] / total
		if c < e.targets {
			byLogScore -= power * float64(e.counts[c]) / float64(e.targets)
		}
		byScore := byLogScore / float64(l.personal[c]+l.bases[c])
		byPower, byBaseScale = byPower+float64(byLogScore*logScores[c]), byBaseScale+float64(byScore*float64(l.bases[c]))
		bySum[c] = float32(byScore) * l.multipliers[c]
		addScaled(g.Multiplier[:], e.items[item][:], float32(byScore)*l.personal[c])
		addScaled(g.Base[:], e.items[item][:], float32(byScore)*l.bases[c])
	}
	addScaled(g.Sharpness[:], e.history[:], float32(byPower))
	addScaled(g.BaseScale[:], e.history[:], float32(byBaseScale))
	start := int32(0)
	for r, row := range e.rows {
		var byWeight float32
		values := e.values[start:row.end]
		for i, column := range e.columns[start:row.end] {
			byWeight += float32(bySum[column] * values[i])
		}
		addScaled(g.Signals[row.signal][:], e.entries[row.entry][:], byWeight*l.weights[r])
		start = row.end
	}
}

func addScaled(sums, values []float32, factor float32) {
	values = values[:len(sums)]
	for i := range sums {
		sums[i] += float32(factor * values[i])
	}
}
