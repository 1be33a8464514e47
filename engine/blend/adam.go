package blend

import (
	"context"
	"math"

	"kindred.dev/kindred/engine/parallel"
)

// The fit maximises the softmax likelihood of the targets, in which an item's probability is in
// proportion to a power of its score. It runs Adam on mini-batches, with a Gaussian prior around
// the default weights.
const (
	batchSize = 32
	// batchParts is fixed, so that the gradient is summed in one order on any number of threads.
	batchParts          = 4
	maxSteps, maxEpochs = 800, 10
	learningRate        = 0.06
	priorPrecision      = 2
)

// optimise returns the weights under which the examples are most likely.
func optimise(ctx context.Context, examples []example, timed bool) (Weights, error) {
	var mass float64
	for i := range examples {
		mass += examples[i].weight()
	}
	// The prior weighs as much as a few examples, however many there are.
	n := float64(len(examples))
	precision := priorPrecision * mass / n / n
	steps := min(maxSteps, maxEpochs*len(examples)/batchSize)
	w, prior := defaultWeights(), defaultWeights()
	var optimiser adam
	var parts [batchParts]likelihood
	for step := range steps {
		err := parallel.Each(ctx, batchParts, 1, func() func(int) {
			return func(p int) {
				parts[p].gradient = Weights{}
				for i := p; i < batchSize; i += batchParts {
					parts[p].addGradient(&w, &examples[(step*batchSize+i)%len(examples)])
				}
			}
		})
		if err != nil {
			return w, err
		}
		var gradient [numWeights]float64
		for i := range gradient {
			gradient[i] = float64(precision * float64(w.flat()[i]-prior.flat()[i]))
			for p := range parts {
				gradient[i] += float64(parts[p].gradient.flat()[i]) / batchSize
			}
		}
		optimiser.step(w.flat(), &gradient, learningRate*float64(steps-step)/float64(steps))
		w.constrain(&prior, timed)
	}
	return w, nil
}

// adam is the optimiser of Kingma and Ba.
type adam struct {
	mean, square [numWeights]float64
	// meanMass and squareMass are 1 − decay^steps, for the bias correction of the two averages.
	meanMass, squareMass float64
}

func (a *adam) step(weights *[numWeights]float32, gradient *[numWeights]float64, rate float64) {
	const meanDecay, squareDecay, epsilon = 0.9, 0.99, 1e-4
	average := func(old, latest, decay float64) float64 { return float64(decay*old) + float64((1-decay)*latest) }
	a.meanMass, a.squareMass = average(a.meanMass, 1, meanDecay), average(a.squareMass, 1, squareDecay)
	for i, g := range gradient {
		if math.IsNaN(g) || math.IsInf(g, 0) {
			g = 0 // values at the limits of a float32 must not spoil the other examples
		}
		a.mean[i], a.square[i] = average(a.mean[i], g, meanDecay), average(a.square[i], g*g, squareDecay)
		weights[i] -= float32(rate * a.mean[i] / a.meanMass / (math.Sqrt(a.square[i]/a.squareMass) + epsilon))
	}
}
