package predict_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/predict"
	"kindred.dev/kindred/engine/similarity"
)

type fataler interface{ Fatal(...any) }

func must[T any](value T, err error) func(fataler) T {
	return func(t fataler) T {
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// article returns the example of Vu Huu Tiep's article.
func article() *matrix.Interactions {
	var entries []matrix.Rating
	for user, row := range []string{"54.22", "5.420", "2.134", "00.4.", "1..4.", ".21..", "..145"} {
		for item, digit := range row {
			if digit != '.' {
				entries = append(entries, matrix.Rating{User: fmt.Sprint("u", user), Item: fmt.Sprint("i", item), Value: float32(digit - '0')})
			}
		}
	}
	return matrix.NewInteractions(entries)
}

func Example() {
	ctx, ratings := context.Background(), article()
	m, err := model.Train(ctx, ratings, model.Settings{
		Mode:       matrix.UserMode,
		Similarity: similarity.Config{Name: "centered-cosine"},
		Predictor:  model.Predictor{Method: model.CenteredMethod, K: 2},
	}.WithDefaults(), model.Options{})
	if err != nil {
		panic(err)
	}
	pair := predict.Pair{User: predict.Index(ratings.Users, "u3"), Item: predict.Index(ratings.Items, "i2")}
	predictions, err := predict.New(m).Pairs(ctx, []predict.Pair{pair})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.4f, clipped to %v, from %d neighbours\n", predictions[0].Raw, predictions[0].Rating, predictions[0].Support)
	// Output: -0.5025, clipped to 0, from 2 neighbours
}

func TestArticle(t *testing.T) {
	// The empty cells, row by row.
	for mode, want := range map[matrix.Mode][]float64{
		matrix.UserMode: {4.1556, 3.2294, 2.3290, -0.5025, 2.9005, 1.1667, 0.7199, 4.0560, 1.6769, 2.0903, 3.0903, 2.6990, 3.3785},
		matrix.ItemMode: {4.1500, 4.4000, 1.4000, -0.8500, 3.7800, 0.7495, 0.5548, 3.9143, 2.3082, 3.5114, 3.3986, 1.0788, -0.2500},
	} {
		settings := model.Settings{Mode: mode, Similarity: similarity.Config{Name: "centered-cosine"}, Predictor: model.Predictor{Method: model.CenteredMethod, K: 2}}
		p := predict.New(must(model.Train(t.Context(), article(), settings.WithDefaults(), model.Options{}))(t))
		var got []float64
		for user := range int32(7) {
			err := p.Unseen(t.Context(), p.User(user), func(_ int32, prediction predict.Prediction) { got = append(got, prediction.Raw) })
			if err != nil {
				t.Fatal(err)
			}
		}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 5.1e-5 }) {
			t.Errorf("%s mode: got %.4f, want %v", mode, got, want)
		}
	}
}

func TestCancelled(t *testing.T) {
	p := predict.New(must(model.Train(t.Context(), article(), model.Settings{}.WithDefaults(), model.Options{}))(t))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, itemsErr := p.Items(ctx, p.User(0), []int32{2})
	_, pairsErr := p.Pairs(ctx, []predict.Pair{{User: 0, Item: 2}})
	for _, err := range []error{itemsErr, pairsErr, p.Unseen(ctx, p.User(0), func(int32, predict.Prediction) {})} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the context's error", err)
		}
	}
}

// Every way of asking gives what the definitions give, for stored, changed and
// unknown users and for seen, unseen and unknown items.
func TestAgainstDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, m := context.Background(), drawModel(t)
		p, items := predict.New(m), []int32{predict.Unknown}
		for item := range int32(m.Interactions.Items.Len()) {
			items = append(items, item)
		}
		for self := predict.Unknown; self < int32(m.Interactions.Users.Len()); self++ {
			var pairs []predict.Pair
			for _, item := range items {
				pairs = append(pairs, predict.Pair{User: self, Item: item})
			}
			for i, got := range must(p.Pairs(ctx, pairs))(t) {
				check(t, "Pairs", m, p.User(self), items[i], got)
			}
			for _, user := range []neighbours.Query{p.User(self), {Self: self, Row: drawRow(t, len(items)-1)}} {
				checkUser(t, m, p, user, items)
			}
		}
	})
}

func checkUser(t *rapid.T, m *model.Model, p *predict.Predictor, user neighbours.Query, items []int32) {
	ctx := context.Background()
	var want, visited []int32
	for i, got := range must(p.Items(ctx, user, items))(t) {
		check(t, "Items", m, user, items[i], got)
		check(t, "one item", m, user, items[i], must(p.Items(ctx, user, items[i:i+1]))(t)[0])
		checkTerms(t, m, user, items[i], must(p.Terms(user, items[i]))(t), got)
		_, seen := user.Row.Find(items[i])
		if i > 0 && !seen && user.Row.Len() > 0 && (got.Support > 0 || m.Settings.Predictor.Method != model.MeanMethod) {
			want = append(want, items[i])
		}
	}
	err := p.Unseen(ctx, user, func(item int32, got predict.Prediction) {
		check(t, "Unseen", m, user, item, got)
		visited = append(visited, item)
	})
	if err != nil || !slices.Equal(visited, want) {
		t.Fatalf("Unseen visited %v (%v), want %v", visited, err, want)
	}
}

func checkTerms(t *rapid.T, m *model.Model, user neighbours.Query, item int32, terms matrix.Row, got predict.Prediction) {
	rest := got.Raw - average(terms.Values, 0)*float64(terms.Len())
	b, want := similarity.FitBaseline(m.Interactions), 0.0
	switch method := m.Settings.Predictor.Method; {
	case method == model.CenteredMethod:
		want = got.Mean
	case method == model.BaselineMethod || got.Support == 0:
		if want = b.Mean + b.UserBias(user.Row); item != predict.Unknown {
			want += b.Item[item]
		}
	}
	if terms.Len() != got.Support || !(math.Abs(rest-want) < 1e-5) {
		t.Fatalf("the terms %v of %+v leave %v, want %v", terms, got, rest, want)
	}
}

func check(t *rapid.T, way string, m *model.Model, user neighbours.Query, item int32, got predict.Prediction) {
	raw, support := plain(t, m, user, item)
	if !(math.Abs(got.Raw-raw) < 1e-6) || got.Support != support || got.Rating != min(max(got.Raw, 0), 5) {
		t.Fatalf("%s of user %v and item %d: got %+v, want %v from %d", way, user, item, got, raw, support)
	}
}

func drawRow(t *rapid.T, items int) (row matrix.Row) {
	for item := range int32(items) {
		if value := rapid.IntRange(-3, 5).Draw(t, "value"); value >= 0 {
			row.Index, row.Values = append(row.Index, item), append(row.Values, float32(value))
		}
	}
	return row
}

func drawModel(t *rapid.T) *model.Model {
	entries := []matrix.Rating{{User: "low", Item: "0", Value: 0}, {User: "low", Item: "1", Value: 1}, {User: "high", Item: "0", Value: 5}}
	for user := range rapid.IntRange(1, 8).Draw(t, "users") {
		row := drawRow(t, 8)
		for e, item := range row.Index {
			entries = append(entries, matrix.Rating{User: strconv.Itoa(user), Item: strconv.Itoa(int(item)), Value: row.Values[e]})
		}
	}
	settings := model.Settings{
		Mode: rapid.SampledFrom([]matrix.Mode{matrix.UserMode, matrix.ItemMode}).Draw(t, "mode"),
		Similarity: rapid.SampledFrom([]similarity.Config{
			{Name: "centered-cosine"}, {Name: "pearson"}, {Name: "jaccard"}, {Name: "gravity"},
			{Name: "tversky", Params: map[string]string{"alpha": "0.8", "beta": "0.2"}},
		}).Draw(t, "similarity"),
		K: rapid.IntRange(1, 6).Draw(t, "k"),
		Predictor: model.Predictor{
			Method: rapid.SampledFrom([]model.Method{model.BaselineMethod, model.CenteredMethod, model.MeanMethod}).Draw(t, "method"),
			K:      rapid.IntRange(1, 6).Draw(t, "predictor k"),
		},
	}
	return must(model.Train(context.Background(), matrix.NewInteractions(entries), settings.WithDefaults(), model.Options{}))(t)
}

func average(values []float32, otherwise float64) float64 {
	if len(values) == 0 {
		return otherwise
	}
	sum := 0.0
	for _, value := range values {
		sum += float64(value)
	}
	return sum / float64(len(values))
}

// plain is the predictors as they are defined, with a sort and no shortcut.
func plain(t *rapid.T, m *model.Model, user neighbours.Query, item int32) (raw float64, support int) {
	mode, b := m.Settings.Mode, similarity.FitBaseline(m.Interactions)
	row, column := user, neighbours.Query{Self: item}
	rowBias, columnBias, biases := b.UserBias(user.Row), 0.0, b.User
	if item != predict.Unknown {
		column.Row, columnBias = m.Interactions.ByItem().Row(item), b.Item[item]
	}
	if mode == matrix.ItemMode {
		row, column, rowBias, columnBias, biases = column, row, columnBias, rowBias, b.Item
	}
	base, centre := b.Mean+rowBias+columnBias, func(y int32) float64 { return b.Mean + biases[y] + columnBias }
	if m.Settings.Predictor.Method == model.CenteredMethod {
		base, centre = average(row.Row.Values, b.Mean), func(y int32) float64 { return average(m.Interactions.Rows(mode).Row(y).Values, 0) }
	}
	if row.Row.Len() == 0 {
		return base, 0
	}
	nearest, similarities := plainNeighbours(t, m, row, column.Row)
	if m.Settings.Predictor.Method == model.MeanMethod {
		if len(nearest) < 2 {
			return base, 0
		}
		base, centre = 0, func(int32) float64 { return 0 }
	}
	var sum, weight float64
	for _, y := range nearest {
		value, _ := column.Row.Find(y)
		sum += similarities[y] * (float64(value) - centre(y))
		weight += math.Abs(similarities[y])
	}
	return base + sum/cmp.Or(weight, 1), len(nearest)
}

func plainNeighbours(t *rapid.T, m *model.Model, row neighbours.Query, column matrix.Row) ([]int32, map[int32]float64) {
	method, k, similarities := m.Settings.Predictor.Method, m.Settings.Predictor.K, map[int32]float64{}
	must(m.Finder(m.Settings.Mode))(t).Scan(row, func(y int32, s float32) { similarities[y] = float64(s) })
	absent := func(y int32) bool { return y == row.Self || !slices.Contains(column.Index, y) }
	nearest := slices.DeleteFunc(slices.Clone(column.Index), absent)
	if method == model.MeanMethod {
		nearest, k = nil, m.Settings.K
		for y := range similarities {
			nearest = append(nearest, y)
		}
	}
	slices.SortFunc(nearest, func(a, b int32) int { return cmp.Or(cmp.Compare(similarities[b], similarities[a]), cmp.Compare(a, b)) })
	return slices.DeleteFunc(nearest[:min(k, len(nearest))], func(y int32) bool {
		return absent(y) || similarities[y] == 0 || similarities[y] < 0 && method != model.CenteredMethod
	}), similarities
}
