package similarity

import "kindred.dev/kindred/engine/matrix"

const (
	baselineRounds         = 10
	itemDamping    float64 = 10
	userDamping    float64 = 15
)

// Baseline explains a rating as Mean + User[u] + Item[i].
type Baseline struct {
	Mean       float64
	User, Item []float64
}

// FitBaseline finds the biases by alternating least squares, items first.
func FitBaseline(r *matrix.Interactions) *Baseline {
	sum, _ := moments(r.ByUser.Values)
	b := &Baseline{
		Mean: sum / float64(max(1, r.ByUser.Entries())),
		User: make([]float64, r.ByUser.Rows()),
		Item: make([]float64, r.ByUser.Width),
	}
	if values := matrix.ScaleOf(r.ByUser.Values); values.Min == values.Max {
		return b // clicks have no biases
	}
	for range baselineRounds {
		b.refit(b.Item, r.ByItem(), b.User, itemDamping)
		b.refit(b.User, r.ByUser, b.Item, userDamping)
	}
	return b
}

// UserBias returns the bias of a user with the given history.
func (b *Baseline) UserBias(history matrix.Row) float64 { return b.bias(history, b.Item, userDamping) }

func (b *Baseline) refit(biases []float64, rows *matrix.CSR, others []float64, damping float64) {
	rows.EachRow(func(i int32, row matrix.Row) { biases[i] = b.bias(row, others, damping) })
}

func (b *Baseline) bias(row matrix.Row, others []float64, damping float64) float64 {
	sum := 0.0
	for i, column := range row.Index {
		sum += float64(row.Values[i]) - b.Mean - others[column]
	}
	return sum / (damping + float64(row.Len()))
}
