package recommend_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/similarity"
)

// padded adds an unsold item beside each item, and a user with no entry beside each user.
func padded(r *matrix.Interactions) *matrix.Interactions {
	twins := func(ids matrix.IDs) matrix.IDs {
		var more []string
		for i := range int32(ids.Len()) {
			more = append(more, ids.At(i)+" ")
		}
		return matrix.NewIDs(more...)
	}
	r.Widen(twins(r.Items))
	r.Users, _ = r.Users.Union(twins(r.Users))
	var offsets []int64
	for _, offset := range r.ByUser.Offsets {
		offsets = append(offsets, offset, offset)
	}
	r.ByUser.Offsets = slices.Delete(offsets, 0, 1)
	return r
}

// answers spells a model's table and lists by id.
func answers(t *testing.T, m *model.Model, plain *matrix.Interactions) string {
	var text strings.Builder
	r, ids := recommend.New(m), m.Interactions.RowIDs(m.Settings.Mode)
	for i := range int32(ids.Len()) {
		row := m.Table.Row(i)
		for e, other := range row.Index {
			fmt.Fprintln(&text, ids.At(i), ids.At(other), row.Values[e])
		}
	}
	for i := range int32(plain.Users.Len()) {
		user, _ := r.FindUser(plain.Users.At(i))
		list, err := r.Recommend(t.Context(), user, recommend.Options{N: 100})
		if err != nil {
			t.Fatal(err)
		}
		for _, result := range list {
			fmt.Fprintln(&text, plain.Users.At(i), m.Interactions.Items.At(result.Index), result.Score, result.Source)
		}
	}
	return text.String()
}

func TestEmptyRowsChangeNoTableOrList(t *testing.T) {
	data := func() *matrix.Interactions { return fixture.Random(3, 60, 40, 1, 2, 3, 4, 5) }
	plain, wide := data(), padded(data())
	grid := []model.Settings{{Ranking: model.SumRanking, Weights: model.LearnedWeights}}
	for _, mode := range []matrix.Mode{matrix.ItemMode, matrix.UserMode} {
		for _, name := range similarity.Names() {
			grid = append(grid, model.Settings{Mode: mode, Ranking: model.SumRanking, Similarity: similarity.Config{Name: name}})
		}
		for _, method := range []model.Method{model.BaselineMethod, model.CenteredMethod, model.MeanMethod} {
			grid = append(grid, model.Settings{Mode: mode, Ranking: model.PredictionRanking, Predictor: model.Predictor{Method: method}})
		}
	}
	for _, settings := range grid {
		if answers(t, fixture.Train(t, wide, settings), plain) != answers(t, fixture.Train(t, plain, settings), plain) {
			t.Errorf("empty rows change %s", settings.WithDefaults().Describe())
		}
	}
}
