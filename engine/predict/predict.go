// Package predict estimates the rating that a user would give an item.
package predict

import (
	"context"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/similarity"
)

// Unknown is the index of a user or an item that the model has never seen.
const Unknown int32 = neighbours.NoRow

// Prediction is an estimated rating.
type Prediction struct {
	// Rating is Raw, clipped to the scale.
	Rating float64
	Raw    float64
	// Mean is the mean value of the row: the user's in user mode, else the item's.
	Mean float64
	// Support is the number of neighbours behind the estimate.
	Support int
}

// Pair is a user and an item, by index. Either may be Unknown.
type Pair struct{ User, Item int32 }

// Predictor answers with a model's predictor. It is safe for concurrent use.
type Predictor struct {
	model    *model.Model
	baseline func() *similarity.Baseline
	means    func() []float64 // of the rows that the model compares
	toward   func() *towardCache
	pool     sync.Pool // of *scratch
}

// New returns the predictor of a model. What it needs is computed on first use.
func New(m *model.Model) *Predictor {
	p := &Predictor{model: m}
	p.baseline = sync.OnceValue(func() *similarity.Baseline { return similarity.FitBaseline(m.Interactions) })
	p.means = sync.OnceValue(p.rowMeans)
	p.toward = sync.OnceValue(func() *towardCache { return newTowardCache(m.Interactions.Items.Len()) })
	p.pool.New = func() any { return new(scratch) }
	return p
}

// User returns a user with the history that the model has of them.
func (p *Predictor) User(index int32) neighbours.Query {
	return stored(p.model.Interactions.ByUser, index)
}

// Items predicts one user's rating of each item. The user's Row is their whole
// history, which may differ from the one that the model was trained on.
func (p *Predictor) Items(ctx context.Context, user neighbours.Query, items []int32) ([]Prediction, error) {
	w, err := p.worker()
	if err != nil {
		return nil, err
	}
	defer w.release()
	predictions := make([]Prediction, len(items))
	person := p.userSide(user)
	if p.userMode() {
		w.moveTo(person, len(items))
	}
	for i, item := range items {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if p.userMode() {
			predictions[i] = w.predict(p.itemSide(item))
		} else {
			w.moveTo(p.itemSide(item), 1)
			predictions[i] = w.predict(person)
		}
	}
	return predictions, nil
}

// Terms explains a prediction. It returns the neighbours behind it, in no order,
// with what each adds to Raw. They are users in user mode, and else items.
func (p *Predictor) Terms(user neighbours.Query, item int32) (terms matrix.Row, err error) {
	w, err := p.worker()
	if err != nil {
		return terms, err
	}
	defer w.release()
	row, column := p.itemSide(item), p.userSide(user)
	if p.userMode() {
		row, column = column, row
	}
	w.moveTo(row, 1)
	if w.predict(column).Support == 0 {
		return terms, nil
	}
	weight := meanOf(w.terms).weight
	for _, t := range w.terms {
		terms.Index = append(terms.Index, t.row)
		terms.Values = append(terms.Values, float32(float64(t.similarity)*t.value/weight))
	}
	return terms, nil
}

// Pairs predicts many ratings on all threads, finding each row's similarities once.
func (p *Predictor) Pairs(ctx context.Context, pairs []Pair) ([]Prediction, error) {
	finder, err := p.model.Finder(p.model.Settings.Mode)
	if err != nil {
		return nil, err
	}
	step := progress.Start(ctx, "predict", int64(len(pairs)))
	defer step.Done()
	rowSide, columnSide := p.itemSide, p.storedUserSide
	split := func(pair Pair) (row, column int32) { return pair.Item, pair.User }
	if p.userMode() {
		rowSide, columnSide = columnSide, rowSide
		split = func(pair Pair) (row, column int32) { return pair.User, pair.Item }
	}
	groups := make([][]int, p.rows().Rows()+1) // Unknown comes first
	for i, pair := range pairs {
		row, _ := split(pair)
		groups[row-Unknown] = append(groups[row-Unknown], i)
	}
	predictions := make([]Prediction, len(pairs))
	err = parallel.Each(ctx, len(groups), 8, func() func(int) {
		w := worker{Predictor: p, finder: finder, scratch: new(scratch)}
		return func(g int) {
			if len(groups[g]) == 0 {
				return
			}
			w.moveTo(rowSide(int32(g)+Unknown), len(groups[g]))
			for _, i := range groups[g] {
				_, column := split(pairs[i])
				predictions[i] = w.predict(columnSide(column))
			}
			step.Add(int64(len(groups[g])))
		}
	})
	return predictions, err
}

// Baseline predicts from the user's and the item's biases alone.
func (p *Predictor) Baseline(pair Pair) Prediction {
	return p.clip(Prediction{Raw: p.baseline().Mean + p.storedUserSide(pair.User).bias + p.itemSide(pair.Item).bias})
}

// side is a user or an item, as the row or the column of a prediction.
type side struct {
	neighbours.Query
	bias float64
	// changed says that the entries are not those that the model was trained on.
	changed bool
}

func (p *Predictor) itemSide(item int32) side {
	return storedSide(p.model.Interactions.ByItem(), p.baseline().Item, item)
}

func (p *Predictor) storedUserSide(user int32) side {
	return storedSide(p.model.Interactions.ByUser, p.baseline().User, user)
}

func (p *Predictor) userSide(user neighbours.Query) side {
	s := p.storedUserSide(user.Self)
	// An item without interactions tells as little about the user as an unknown one.
	user.Row = similarity.DropEmpty(user.Row, p.model.Interactions.ByItem())
	if slices.Equal(s.Row.Index, user.Row.Index) && slices.Equal(s.Row.Values, user.Row.Values) {
		return s
	}
	return side{Query: user, bias: p.baseline().UserBias(user.Row), changed: true}
}

func storedSide(rows *matrix.CSR, biases []float64, index int32) side {
	s := side{Query: stored(rows, index)}
	if index != Unknown {
		s.bias = biases[index]
	}
	return s
}

func stored(rows *matrix.CSR, index int32) neighbours.Query {
	if index == Unknown {
		return neighbours.Query{Self: Unknown}
	}
	return neighbours.Query{Self: index, Row: rows.Row(index)}
}

func (p *Predictor) userMode() bool { return p.model.Settings.Mode == matrix.UserMode }

func (p *Predictor) rows() *matrix.CSR { return p.model.Interactions.Rows(p.model.Settings.Mode) }

func (p *Predictor) rowMeans() []float64 {
	rows := p.rows()
	means := make([]float64, rows.Rows())
	for i := range means {
		means[i] = p.mean(rows.Row(int32(i)))
	}
	return means
}

func (p *Predictor) mean(row matrix.Row) float64 {
	if row.Len() == 0 {
		return p.baseline().Mean
	}
	sum := 0.0
	for _, value := range row.Values {
		sum += float64(value)
	}
	return sum / float64(row.Len())
}

func (p *Predictor) clip(prediction Prediction) Prediction {
	scale := p.model.Interactions.Scale
	prediction.Rating = min(max(prediction.Raw, scale.Min), scale.Max)
	return prediction
}

// Index returns the index of an id, or Unknown.
func Index(ids matrix.IDs, id string) int32 {
	if i, ok := ids.Find(id); ok {
		return i
	}
	return Unknown
}
