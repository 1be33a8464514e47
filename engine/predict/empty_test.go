package predict_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/predict"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/weights"
)

// pad gives index i the index 3i+1, between two that are empty.
func pad(i int32) int32 { return 3*i + 1 }

func padRow(row matrix.Row) matrix.Row {
	index := make([]int32, row.Len())
	for e, i := range row.Index {
		index[e] = pad(i)
	}
	return matrix.Row{Index: index, Values: row.Values}
}

func padMatrix(m *matrix.CSR) *matrix.CSR {
	padded := &matrix.CSR{Width: 3 * m.Width}
	for i := range int32(m.Rows()) {
		for _, row := range []matrix.Row{{}, padRow(m.Row(i)), {}} {
			padded.Append(row)
		}
	}
	return padded
}

func padIDs(ids matrix.IDs) matrix.IDs {
	names := make([]string, 3*ids.Len())
	for i := range names {
		names[i] = fmt.Sprintf("%04d", i)
	}
	return matrix.NewIDs(names...)
}

func expectPadded(t *testing.T, what string, table, padded *matrix.CSR) {
	t.Helper()
	if want := padMatrix(table); !slices.Equal(padded.Offsets, want.Offsets) || !slices.Equal(padded.Index, want.Index) || !slices.Equal(padded.Values, want.Values) {
		t.Errorf("%s changed", what)
	}
}

// A model's items include unsold ones, and its users those whose every row was dropped.
func TestEmptyUsersAndItemsChangeNoBit(t *testing.T) {
	for seed, shape := range [][2]int{{6, 9}, {45, 25}, {30, 90}, {120, 50}} {
		random := rand.New(rand.NewPCG(uint64(seed), 14))
		var entries []matrix.Rating
		for user := range shape[0] {
			for range 1 + random.IntN(shape[1]) {
				item := int(float64(shape[1]) * math.Pow(random.Float64(), 2))
				entries = append(entries, matrix.Rating{User: fmt.Sprint(user), Item: fmt.Sprint(item), Value: float32(1+random.IntN(5)) / float32(1+seed%2*2)})
			}
		}
		r := matrix.NewInteractions(entries)
		padded := &matrix.Interactions{Users: padIDs(r.Users), Items: padIDs(r.Items), ByUser: padMatrix(r.ByUser), Scale: r.Scale, Transform: r.Transform}
		for _, mode := range []matrix.Mode{matrix.ItemMode, matrix.UserMode} {
			for _, name := range similarity.Names() {
				t.Run(fmt.Sprint(shape, mode, " ", name), func(t *testing.T) {
					settings := model.Settings{Mode: mode, Similarity: similarity.Config{Name: name}, K: 1 + random.IntN(40)}.WithDefaults()
					comparePadded(t, random, settings, r, padded)
				})
			}
		}
	}
}

func comparePadded(t *testing.T, random *rand.Rand, settings model.Settings, r, padded *matrix.Interactions) {
	tableOf := func(r *matrix.Interactions) *matrix.CSR {
		measure := must(similarity.Bind(settings.Similarity, r, settings.Mode))(t)
		return must(neighbours.Build(t.Context(), measure, neighbours.Options{K: settings.K}))(t)
	}
	table, paddedTable := tableOf(r), tableOf(padded)
	expectPadded(t, "the table", table, paddedTable)
	if settings.Mode == matrix.ItemMode {
		params := weights.Params{Damping: random.Float64(), Dropout: random.Float64()}
		expectPadded(t, "the learned weights",
			must(weights.NewLearner(r).Learn(t.Context(), table, params, 0))(t),
			must(weights.NewLearner(padded).Learn(t.Context(), paddedTable, params, 0))(t))
	}
	var items, paddedItems []int32
	for item := range int32(r.Items.Len()) {
		items, paddedItems = append(items, item), append(paddedItems, pad(item))
	}
	for _, method := range []model.Method{model.BaselineMethod, model.CenteredMethod, model.MeanMethod} {
		settings.Predictor = model.Predictor{Method: method, K: 1 + random.IntN(10)}
		p := predict.New(&model.Model{Settings: settings, Interactions: r, Table: table})
		paddedP := predict.New(&model.Model{Settings: settings, Interactions: padded, Table: paddedTable})
		self := random.Int32N(int32(r.Users.Len()))
		history := r.ByUser.Row(self)
		withUnsold := padRow(history)
		withUnsold = matrix.Row{Index: slices.Concat([]int32{0}, withUnsold.Index), Values: slices.Concat([]float32{1}, withUnsold.Values)}
		for name, users := range map[string][2]neighbours.Query{
			"a stored user":                 {p.User(self), paddedP.User(pad(self))},
			"an empty user":                 {p.User(predict.Unknown), paddedP.User(0)},
			"a history with an unsold item": {{Self: predict.Unknown, Row: history}, {Self: 0, Row: withUnsold}},
		} {
			if !slices.Equal(must(p.Items(t.Context(), users[0], items))(t), must(paddedP.Items(t.Context(), users[1], paddedItems))(t)) {
				t.Errorf("the %s predictions for %s changed", method, name)
			}
		}
	}
}
