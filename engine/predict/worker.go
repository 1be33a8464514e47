package predict

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
)

// scratch is memory that predictions reuse.
type scratch struct {
	similarities marked[float32] // from the current row to every row
	places       marked[int32]   // each row's place in the current row's table, from 1
	byPlace      []float32
	uncached     []float32
	voters       voters
	ballots      []voters // one for each item
	tallies      []tally  // one for each item
}

// marked is a value for each row, of which few are not zero. Clearing only those
// keeps the work on sparse data from growing with the square of the rows.
type marked[T any] struct {
	values []T
	rows   []int32
}

func (m *marked[T]) reset(height int) {
	if m.values == nil {
		m.values = make([]T, height)
	}
	var zero T
	for _, row := range m.rows {
		m.values[row] = zero
	}
	m.rows = m.rows[:0]
}

func (m *marked[T]) set(row int32, value T) { m.values[row], m.rows = value, append(m.rows, row) }

// worker predicts one row's values, in one column after another.
type worker struct {
	*Predictor
	*scratch
	finder *neighbours.Finder

	row     side
	rowMean float64
	nearest matrix.Row // the row's table, for the mean predictor
	scanned bool       // whether similarities, or for the mean predictor places, is the row's
}

func (p *Predictor) worker() (*worker, error) {
	finder, err := p.model.Finder(p.model.Settings.Mode)
	if err != nil {
		return nil, err
	}
	return &worker{Predictor: p, finder: finder, scratch: p.pool.Get().(*scratch)}, nil
}

func (w *worker) release() { w.pool.Put(w.scratch) }

func (w *worker) method() model.Method { return w.model.Settings.Predictor.Method }

// moveTo makes row the current one, for the given number of predictions.
func (w *worker) moveTo(row side, predictions int) {
	w.setRow(row)
	w.nearest, w.scanned = matrix.Row{}, false
	switch {
	case row.Row.Len() == 0:
	case w.method() == model.MeanMethod && row.changed:
		w.nearest = w.finder.Nearest(row.Query, w.model.Settings.K)
	case w.method() == model.MeanMethod:
		w.nearest = w.model.Table.Row(row.Self)
	case predictions > 1:
		w.scanned = true
		w.similarities.reset(w.rows().Rows())
		w.finder.Scan(row.Query, w.similarities.set)
	}
	if w.nearest.Len() > 0 && predictions > 1 {
		w.scanned = true
		w.places.reset(w.rows().Rows())
		for i, y := range w.nearest.Index {
			w.places.set(y, int32(i+1))
		}
	}
}

func (w *worker) setRow(row side) {
	w.row = row
	if row.changed || row.Self == Unknown {
		w.rowMean = w.mean(row.Row)
	} else {
		w.rowMean = w.means()[row.Self]
	}
}

// predict estimates the current row's value in a column, and leaves its voters behind.
func (w *worker) predict(column side) Prediction {
	w.voters.reset()
	if w.method() == model.MeanMethod {
		w.pollTable(column.Row)
		return w.finish(column, w.voters.tally(rule{}))
	}
	if w.row.Row.Len() == 0 || column.Row.Len() == 0 {
		return w.finish(column, tally{})
	}
	var among []float32
	if !w.scanned {
		among = w.finder.Among(w.row.Query, column.Row.Index)
	}
	rule, centres, shift := w.rule(column)
	for i, y := range column.Row.Index {
		var s float32
		if w.scanned {
			s = w.similarities.values[y]
		} else {
			s = among[i]
		}
		if y != w.row.Self && w.voters.admits(rule, s) {
			w.voters.add(rule, vote{s, y, float64(column.Row.Values[i]) - centres[y] - shift})
		}
	}
	return w.finish(column, w.voters.tally(rule))
}

// rule returns who votes in a column. Row y votes for value - centres[y] - shift.
func (w *worker) rule(column side) (r rule, centres []float64, shift float64) {
	r.k = w.model.Settings.Predictor.K
	if w.method() == model.CenteredMethod {
		r.signed = true
		return r, w.means(), 0
	}
	baseline := w.baseline()
	if w.userMode() {
		return r, baseline.User, baseline.Mean + column.bias
	}
	return r, baseline.Item, baseline.Mean + column.bias
}

// pollTable lets every row of the table that has a value in the column vote.
// Learned weights can be negative, and those have no place in a mean.
func (w *worker) pollTable(column matrix.Row) {
	for i, value := range w.valuesByPlace(column) {
		if s := w.nearest.Values[i]; s > 0 && value != absent {
			w.voters.heap = append(w.voters.heap, vote{s, w.nearest.Index[i], float64(value)})
		}
	}
}

var absent = float32(math.Inf(1))

// searchCost is about how many entries can be read in the time of one binary search.
const searchCost = 50

// valuesByPlace returns the column's value for each row of the table, or absent.
func (w *worker) valuesByPlace(column matrix.Row) []float32 {
	values := slices.Grow(w.byPlace[:0], w.nearest.Len()+1)[:w.nearest.Len()+1]
	for i := range values {
		values[i] = absent
	}
	if w.scanned && column.Len() < searchCost*w.nearest.Len() {
		for e, y := range column.Index {
			values[w.places.values[y]] = column.Values[e] // place 0 takes all other rows, with no branch
		}
	} else {
		for i, y := range w.nearest.Index {
			if value, ok := column.Find(y); ok {
				values[i+1] = value
			}
		}
	}
	w.byPlace = values
	return values[1:]
}

// minMeanSupport keeps one neighbour's rating from passing as a mean.
const minMeanSupport = 2

// finish turns a column's tally into the current row's prediction.
func (w *worker) finish(column side, t tally) Prediction {
	raw := w.baseline().Mean + w.row.bias + column.bias
	switch {
	case w.method() == model.CenteredMethod:
		raw = w.rowMean
	case w.method() == model.MeanMethod && t.count < minMeanSupport:
		t = tally{}
	case w.method() == model.MeanMethod:
		raw = 0
	}
	if t.count > 0 {
		raw += t.sum / t.weight
	}
	return w.clip(Prediction{Raw: raw, Mean: w.rowMean, Support: t.count})
}

// zeroed returns n zeros, in s's memory if they fit.
func zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	s = s[:n]
	clear(s)
	return s
}
