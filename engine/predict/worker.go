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
	similarities sparseVector[float32] // from the current row to every row
	places       sparseVector[int32]   // each row's place in the current row's table, from 1
	byPlace      []float32
	uncached     []float32
	selected     kNearest
	terms        []term // of the last prediction
	itemNearest  []kNearest
	itemMeans    []weightedMean
}

// sparseVector is a value for each row, of which few are not zero. Clearing only those
// keeps the work on sparse data from growing with the square of the rows.
type sparseVector[T any] struct {
	values []T
	rows   []int32
}

func (m *sparseVector[T]) reset(height int) {
	if m.values == nil {
		m.values = make([]T, height)
	}
	var zero T
	for _, row := range m.rows {
		m.values[row] = zero
	}
	m.rows = m.rows[:0]
}

func (m *sparseVector[T]) set(row int32, value T) { m.values[row], m.rows = value, append(m.rows, row) }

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

// predict estimates the current row's value in a column, and leaves its terms in w.terms.
func (w *worker) predict(column side) Prediction {
	w.terms = w.terms[:0]
	if w.method() == model.MeanMethod {
		w.addTableTerms(column.Row)
		return w.finish(column, meanOf(w.terms))
	}
	if w.row.Row.Len() == 0 || column.Row.Len() == 0 {
		return w.finish(column, weightedMean{})
	}
	var among []float32
	if !w.scanned {
		among = w.finder.Among(w.row.Query, column.Row.Index)
	}
	rule := w.rule(column)
	w.selected.reset(rule)
	for i, y := range column.Row.Index {
		var s float32
		if w.scanned {
			s = w.similarities.values[y]
		} else {
			s = among[i]
		}
		if y != w.row.Self && w.selected.admits(s) {
			w.selected.push(s, i)
		}
	}
	w.terms = w.selected.appendTerms(w.terms, rule, column.Row)
	return w.finish(column, meanOf(w.terms))
}

func (w *worker) rule(column side) rule {
	k, baseline := w.model.Settings.Predictor.K, w.baseline()
	switch {
	case w.method() == model.CenteredMethod:
		return rule{k: k, signed: true, centres: w.means()}
	case w.userMode():
		return rule{k: k, centres: baseline.User, shift: baseline.Mean + column.bias}
	default:
		return rule{k: k, centres: baseline.Item, shift: baseline.Mean + column.bias}
	}
}

// addTableTerms adds a term for every row of the table that has a value in the column.
// Learned weights can be negative, and those have no place in a mean.
func (w *worker) addTableTerms(column matrix.Row) {
	for i, value := range w.valuesByPlace(column) {
		if s := w.nearest.Values[i]; s > 0 && value != absent {
			w.terms = append(w.terms, term{s, w.nearest.Index[i], float64(value)})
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

// finish turns a column's weighted mean into the current row's prediction.
func (w *worker) finish(column side, t weightedMean) Prediction {
	raw := w.baseline().Mean + w.row.bias + column.bias
	switch {
	case w.method() == model.CenteredMethod:
		raw = w.rowMean
	case w.method() == model.MeanMethod && t.count < minMeanSupport:
		t = weightedMean{}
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
