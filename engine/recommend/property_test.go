package recommend_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/predict"
	"kindred.dev/kindred/engine/recommend"
)

// eachModel covers both modes, several tiers, ties, and values and weights of either sign.
func eachModel(t *testing.T, check func(t *testing.T, m *model.Model, random *rand.Rand)) {
	for name, c := range map[string]struct {
		settings model.Settings
		values   []float32
	}{
		"stars":          {model.Settings{K: 20, Ranking: model.SumRanking}, []float32{1, 2, 3, 4, 5}},
		"unary":          {jaccard, []float32{1}},
		"gravity":        {measure("gravity", matrix.ItemMode), []float32{0.5, 4.5}},
		"signed values":  {model.Settings{K: 30, Ranking: model.SumRanking}, []float32{-7.25, -0.1, 0, 0.3, 9.9}},
		"signed weights": {model.Settings{K: 30, Ranking: model.SumRanking}, []float32{-1, 1, 2}},
		"users":          {model.Settings{Mode: matrix.UserMode, K: 15, Ranking: model.SumRanking}, []float32{-1, 2, 5}},
		"mean":           {model.Settings{K: 30, Ranking: model.PredictionRanking, Predictor: model.Predictor{Method: model.MeanMethod}}, []float32{1, 2, 5}},
		"prediction":     {model.Settings{Mode: matrix.UserMode, Ranking: model.PredictionRanking}, []float32{-5, -2, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			users, items := 400, 900
			if c.settings.Ranking == model.PredictionRanking {
				users, items = 200, 300 // it is far slower
			}
			m := fixture.Train(t, fixture.Random(1, users, items, c.values...), c.settings)
			m.Catalog = fixture.Shelves(m.Interactions.Items)
			if name == "signed weights" {
				for row := range int32(m.Table.Rows()) {
					weights := m.Table.Row(row).Values
					for e := len(weights) / 2; e < len(weights); e++ {
						weights[e] -= 0.6
					}
				}
			}
			check(t, m, rand.New(rand.NewPCG(2, 3)))
		})
	}
}

// plainScores follows the definitions item by item. Items without a score are absent.
func plainScores(t *testing.T, m *model.Model, user recommend.User) map[int32]float32 {
	scores := map[int32]float32{}
	if m.Settings.Ranking == model.PredictionRanking {
		if err := predict.New(m).Unseen(t.Context(), user.Query, func(item int32, p predict.Prediction) { scores[item] = float32(p.Raw) }); err != nil {
			t.Fatal(err)
		}
		return scores
	}
	for item := range int32(m.Interactions.Items.Len()) {
		nearest, values := matrix.Row{}, user.Row
		if m.Settings.Mode == matrix.ItemMode {
			nearest = m.Table.Row(item)
		} else {
			nearest, values = m.Table.Row(user.Self), m.Interactions.ByItem().Row(item)
		}
		sum := 0.0
		for e, neighbour := range nearest.Index {
			value, _ := values.Find(neighbour)
			sum += float64(nearest.Values[e]) * float64(value)
		}
		if sum > 0 {
			scores[item] = float32(sum)
		}
	}
	return scores
}

// plainList sorts every item, and only then applies the options that randomOptions makes.
func plainList(m *model.Model, user recommend.User, scores map[int32]float32, o recommend.Options) (list []recommend.Result) {
	var all []recommend.Result
	brand, tag := m.Catalog.Field("brand"), m.Catalog.Field("tag")
	for item := range int32(m.Interactions.Items.Len()) {
		result := recommend.Result{Index: item, Score: float32(m.Interactions.ByItem().Size(item)), Source: recommend.Popular}
		if score, ok := scores[item]; ok {
			result.Score, result.Source = score, recommend.Neighbours
		}
		if o.Boost != nil && brand.Of(item)[0] == 2 {
			result.Score *= float32(math.Pow(4, math.Copysign(1, float64(result.Score))))
		}
		all = append(all, result)
	}
	slices.SortStableFunc(all, func(a, b recommend.Result) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(b.Score, a.Score))
	})
	used := map[int32]int{}
	for _, result := range all {
		id := m.Interactions.Items.At(result.Index)
		_, seen := user.Row.Find(result.Index)
		if seen && !o.Repeats || slices.Contains(o.Exclude, id) || o.Only != nil && !slices.Contains(o.Only, id) ||
			o.NoFallback && result.Source == recommend.Popular || o.Filter != nil && !filters[o.Filter[0]](result.Index) ||
			o.Cap != nil && slices.ContainsFunc(tag.Of(result.Index), func(code int32) bool { return used[code] == 2 }) {
			continue
		}
		for _, code := range tag.Of(result.Index) {
			used[code]++
		}
		list = append(list, result)
	}
	return list[min(o.Offset, len(list)):min(o.Offset+o.N, len(list))]
}

// filters say which items of fixture.Shelves meet a condition, common or rare.
var filters = map[string]func(item int32) bool{
	"brand:b0|b1|b2": func(item int32) bool { return item%7 <= 2 },
	"brand!=b0":      func(item int32) bool { return item%7 != 0 },
	"tag:t4|t5":      func(item int32) bool { return item%3 == 2 && item%8 <= 1 },
	"price<9":        func(item int32) bool { return item*37%100 < 9 },
	"price<=9":       func(item int32) bool { return item*37%100 <= 9 },
	"price>95":       func(item int32) bool { return item*37%100 > 95 },
	"price>=50":      func(item int32) bool { return item*37%100 >= 50 },
}

func randomOptions(m *model.Model, random *rand.Rand) recommend.Options {
	sometimes := func(texts ...string) []string {
		if random.IntN(3) > 0 {
			return nil
		}
		return texts
	}
	someItems := func() (ids []string) {
		for range 1 + random.IntN(1+random.IntN(3)*300) + random.IntN(10) {
			ids = append(ids, m.Interactions.Items.At(random.Int32N(int32(m.Interactions.Items.Len()))))
		}
		return sometimes(ids...)
	}
	return recommend.Options{
		N: []int{1, 10, 10, 2000}[random.IntN(4)], Offset: []int{0, 0, 7, 300}[random.IntN(4)],
		Exclude: someItems(), Only: someItems(), NoFallback: random.IntN(2) == 0,
		Repeats: random.IntN(3) == 0 && m.Settings.Ranking == model.SumRanking,
		Filter:  sometimes(slices.Sorted(maps.Keys(filters))[random.IntN(len(filters))]), Cap: sometimes("tag:2"), Boost: sometimes("brand:b2^4"),
	}
}

func TestListsEqualThePlainDefinition(t *testing.T) {
	eachModel(t, func(t *testing.T, m *model.Model, random *rand.Rand) {
		layouts := []*recommend.Recommender{recommend.New(m), recommend.NewWithLayout(m, 100, 0), recommend.NewWithLayout(m, 70, 3)}
		for i := range int32(150) {
			r := layouts[int(i)%len(layouts)]
			user := r.User(i)
			scores := plainScores(t, m, user)
			for _, o := range []recommend.Options{{N: 10}, randomOptions(m, random), randomOptions(m, random)} {
				got, err := r.Recommend(t.Context(), user, o)
				if want := plainList(m, user, scores, o); err != nil || !slices.Equal(got, want) {
					t.Fatalf("user %d, %.3v: %v\ngot  %.200s\nwant %.200s", i, o, err, show(m.Interactions.Items, got), show(m.Interactions.Items, want))
				}
			}
		}
	})
}

func TestExplanationsAddUpAndNameOnlyOwnItems(t *testing.T) {
	eachModel(t, func(t *testing.T, m *model.Model, _ *rand.Rand) {
		r, complete := recommend.New(m), 0
		for i := range int32(200) {
			user := r.User(i)
			results, err := r.Recommend(t.Context(), user, recommend.Options{N: 5, Explain: true, Boost: []string{"brand:b2^4"}})
			if err != nil {
				t.Fatal(err)
			}
			for _, result := range results {
				sum, last := result.Why.Remainder, float32(math.Inf(1))
				for _, reason := range result.Why.Reasons {
					if value, own := user.Row.Find(reason.Item); !own || value != reason.Value || reason.Contribution > last {
						t.Fatalf("user %d has the reasons %v", i, result.Why.Reasons)
					}
					sum, last = sum+reason.Contribution, reason.Contribution
				}
				tolerance := 1e-5 * max(1, math.Abs(float64(result.Score)))
				if math.Abs(float64(sum-result.Score)) > tolerance {
					t.Fatalf("user %d: %v adds up to %g, not %g", i, result.Why, sum, result.Score)
				}
				// With positive terms, fewer reasons than the limit must leave nothing over.
				if m.Interactions.Scale.Min > 0 && result.Source == recommend.Neighbours && len(result.Why.Reasons) < recommend.MaxReasons {
					complete++
					if result.Why.Remainder != 0 {
						t.Fatalf("user %d: %v leaves a remainder", i, result.Why)
					}
				}
			}
		}
		if m.Interactions.Scale.Min > 0 && complete == 0 {
			t.Error("no explanation was complete")
		}
	})
}

func TestUserModeCreditsSharedItems(t *testing.T) {
	r := recommend.New(fixture.Train(t, fixture.Ratings("a: p=3 q=1 / b: p q x=4 / c: q x=3"), measure("jaccard", matrix.UserMode)))
	results, err := r.Recommend(t.Context(), r.User(0), recommend.Options{N: 1, Explain: true})
	if err != nil {
		t.Fatal(err)
	}
	// b adds 2/3·4, divided 3:1 between p and q; c adds 1/3·3, all to q.
	reasons := results[0].Why.Reasons
	if len(reasons) != 2 || math.Abs(float64(reasons[0].Contribution)-2)+math.Abs(float64(reasons[1].Contribution)-5.0/3) > 1e-6 {
		t.Errorf("got %v", reasons)
	}
}

func TestAChangedHistoryEqualsARebuild(t *testing.T) {
	const others = " / b: p q x / c: q x y / d: r y z / e: r"
	settings := measure("jaccard", matrix.UserMode)
	o := recommend.Options{N: 5, NoFallback: true}
	got, _ := ask(fixture.Train(t, fixture.Ratings("a: p q"+others), settings), "a", events("r"), o)
	want, _ := ask(fixture.Train(t, fixture.Ratings("a: p q r"+others), settings), "a", nil, o)
	if got != want || got != "x=0.7 y=0.4 z=0.2" {
		t.Errorf("got %q, and %q after a rebuild", got, want)
	}
}

func TestAudienceScoresAsRecommendDoes(t *testing.T) {
	eachModel(t, func(t *testing.T, m *model.Model, _ *rand.Rand) {
		if m.Settings.Ranking != model.SumRanking {
			return
		}
		r := recommend.New(m)
		for item := range int32(10) {
			audience, err := r.Audience(item, recommend.Options{N: 3})
			if err != nil || item == 0 && len(audience) == 0 {
				t.Fatal(audience, err)
			}
			for _, member := range audience {
				own, _ := r.Recommend(t.Context(), r.User(member.Index), recommend.Options{N: 1, Only: []string{m.Interactions.Items.At(item)}})
				if len(own) != 1 || own[0].Score != member.Score {
					t.Errorf("item %d: %v in its audience, but %v for that user", item, member, own)
				}
			}
		}
	})
}

func TestMinDeviation(t *testing.T) {
	settings := measure("centered-cosine", matrix.UserMode)
	settings.Ranking, settings.Predictor.Method = model.PredictionRanking, model.CenteredMethod
	m := fixture.Train(t, fixture.Ratings("a: p=5 q=1 / b: p=5 q=1 good=4 bad=2"), settings)
	all, _ := ask(m, "a", nil, recommend.Options{N: 5})
	above, _ := ask(m, "a", nil, recommend.Options{N: 5, MinDeviation: new(0.0)})
	if all != "good=4 bad=2" || above != "good=4" {
		t.Errorf("got %q, and above the mean %q", all, above)
	}
}
