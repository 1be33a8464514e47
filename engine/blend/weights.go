package blend

import (
	"math"
	"unsafe"
)

// Weights holds the coefficients of the score's log-linear parts.
type Weights struct {
	// Signals weighs an item of the history, for each signal.
	Signals [historySignals]EntryFeatures
	// Multiplier and Base weigh a candidate.
	Multiplier, Base ItemFeatures
	// BaseScale weighs the history as a whole, and scales every base alike.
	BaseScale historyFeatures
	// Sharpness gives the softmax's inverse temperature: an item's probability is in
	// proportion to its score to that power. It serves the fit, and changes no order.
	Sharpness historyFeatures
}

// numWeights is the number of coefficients.
const numWeights = int(unsafe.Sizeof(Weights{}) / 4)

// flat returns the coefficients in the order of their fields.
func (w *Weights) flat() *[numWeights]float32 { return (*[numWeights]float32)(unsafe.Pointer(w)) }

// disabledBias, as a signal's bias, says that the signal is not used.
const disabledBias = -100

func (w *Weights) uses(s Signal) bool { return w.Signals[s][entryBias] != disabledBias }
func (w *Weights) disable(s Signal)   { w.Signals[s][entryBias] = disabledBias }

// defaultWeights are the start and the prior mean of a fit, and the weights of data too small for one.
func defaultWeights() Weights {
	var w Weights
	for signal, bias := range [historySignals]float32{Together: 0, Learned: 0, Next: 0, Near: -0.5, TwoSteps: -1.5, Alike: -2, Main: 0, Repeat: 2} {
		w.Signals[signal] = EntryFeatures{entryBias: bias, entryRecency: 0.7, entryValue: 0.5}
	}
	w.Signals[Next][entryPlace], w.Signals[Near][entryPlace] = -1, -0.5
	w.Signals[Repeat][entryCount] = 1
	w.Multiplier = ItemFeatures{itemUnsold: -0.5, itemApproval: 1, itemTrend + 1: 0.2}
	w.Base = ItemFeatures{itemUsers: 0.7, itemUnsold: -1, itemApproval: 1, itemTrend + 1: 0.5}
	w.BaseScale[historyBias] = -3.5
	w.Sharpness[historyBias] = 0.3
	return w
}

// constrain keeps a newer event from counting less than an older one that is otherwise like it,
// and a rare item from passing for a popular one. Data without times can teach nothing about order,
// so there the weights of order stay the prior's.
func (w *Weights) constrain(prior *Weights, timed bool) {
	w.Base[itemUsers] = max(0.1, w.Base[itemUsers])
	// A parabola that opened upwards would raise any item that is rarer than all those of the fit.
	w.Base[itemUsersSquared], w.Multiplier[itemUsersSquared] = min(0, w.Base[itemUsersSquared]), min(0, w.Multiplier[itemUsersSquared])
	for signal := range w.Signals {
		s := &w.Signals[signal]
		if timed {
			s[entryRecency], s[entryPlace] = max(0.1, s[entryRecency]), min(0, s[entryPlace])
		} else {
			s[entryRecency], s[entryPlace] = prior.Signals[signal][entryRecency], prior.Signals[signal][entryPlace]
		}
	}
}

// dot sums exact products, so fused and unfused arithmetic give the same bits.
func dot(weights, features []float32) (sum float64) {
	features = features[:len(weights)]
	for i, weight := range weights {
		sum += float64(weight) * float64(features[i])
	}
	return sum
}

// logLinear returns exp(weights · features), within a range whose products and sums fit a float32.
func logLinear(weights, features []float32) float32 {
	const maxExponent = 20
	x := dot(weights, features)
	if math.Abs(x) > maxExponent {
		x = math.Copysign(maxExponent, x)
	}
	return exp32(x)
}

func log32(x float64) float32 { return float32(math.Log(x)) }
