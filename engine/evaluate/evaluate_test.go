package evaluate

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/similarity"
)

const fileF = "a: x / b: x y / c: x y / d: x z / e: w"

var jaccard = model.Settings{Ranking: model.SumRanking, Similarity: similarity.Config{Name: "jaccard"}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// parse reads "a: x=5 y / b: x", in which a value is 1 unless given.
func parse(text string) *model.Model {
	var entries []matrix.Rating
	for row := range strings.SplitSeq(text, "/") {
		user, items, _ := strings.Cut(row, ":")
		for entry := range strings.FieldsSeq(items) {
			item, value, rated := strings.Cut(entry, "=")
			if !rated {
				value = "1"
			}
			entries = append(entries, matrix.Rating{User: strings.TrimSpace(user), Item: item, Value: float32(must(strconv.ParseFloat(value, 32)))})
		}
	}
	return model.DataOf(matrix.NewInteractions(entries))
}

// tastes generates users who mostly pick, and rate well, items of their own group.
func tastes(users, items, each int) *model.Model {
	const groups = 8
	var entries []matrix.Rating
	for user := range users {
		random := rand.New(rand.NewPCG(1, uint64(user)))
		for range 1 + random.IntN(2*each) {
			item, value := random.IntN(items), 1+random.IntN(3)
			if random.IntN(4) > 0 {
				item = item/groups*groups + user%groups
			}
			if item%groups == user%groups {
				value += 2
			}
			entries = append(entries, matrix.Rating{User: strconv.Itoa(user), Item: strconv.Itoa(item), Value: float32(value)})
		}
	}
	return model.DataOf(matrix.NewInteractions(entries))
}

func trial(t *testing.T, s *Split, settings model.Settings) Trial {
	return must(s.Compare(t.Context(), []model.Settings{settings}, 0))[0]
}

func expect(t *testing.T, got, want quality.Metrics) {
	t.Helper()
	for name, value := range want {
		if figure, ok := got[name]; !ok || !(math.Abs(figure-value) < 1e-9) {
			t.Errorf("%s is %v (measured: %v), want %v", name, figure, ok, value)
		}
	}
}

// hiddenPairs names what a hold-out hides.
func hiddenPairs(r *model.Model, s *Split) map[string]bool {
	pairs := pairsOf(r)
	for pair := range pairsOf(s.Train) {
		delete(pairs, pair)
	}
	return pairs
}

func pairsOf(data *model.Model) map[string]bool {
	r := data.Interactions
	pairs := map[string]bool{}
	for user := range int32(r.Users.Len()) {
		for _, item := range r.ByUser.Row(user).Index {
			pairs[r.Users.At(user)+" "+r.Items.At(item)] = true
		}
	}
	return pairs
}

func TestTestSetNeverAltersTraining(t *testing.T) {
	data, test := parse("a: milk eggs / b: milk eggs / c: milk eggs jam / d: tea jam"), parse("a: milk / b: milk")
	for repeats, want := range map[bool]float64{false: 0, true: 1} {
		s := must(Given(data, test, Options{At: []int{2}, Repeats: repeats}))
		if hidden := hiddenPairs(data, s); len(hidden) > 0 {
			t.Errorf("%v are not trained on", hidden)
		}
		got := trial(t, s, jaccard)
		if expect(t, got.Metrics, quality.Metrics{"hitrate@2": want}); got.Users != 2 || (got.Frequent != nil) != repeats {
			t.Errorf("with repeats %v: %+v", repeats, got.Result)
		}
	}
}

func TestListMetrics(t *testing.T) {
	second, third := 1/math.Log2(3), 0.5
	// F lists y, z, w for user a, and x, y, w, z for a stranger.
	for hidden, want := range map[string]quality.Metrics{
		"a: z": {
			"precision@1": 0, "recall@1": 0, "hitrate@1": 0, "coverage@1": 0.25, "recall@2": 1, "ndcg@2": second, "map@2": 0.5, "mrr@1": 0, "mrr@2": 0.5,
			"precision@10": 0.1, "recall@10": 1, "hitrate@10": 1, "coverage@10": 0.75,
		},
		"a: y w":             {"mrr@10": 1, "ndcg@1": 1, "map@1": 1, "recall@1": 0.5, "ndcg@10": (1 + third) / (1 + second), "map@10": (1 + 2.0/3) / 2},
		"a: y new newer":     {"recall@10": 1.0 / 3, "precision@2": 0.5, "ndcg@2": 1 / (1 + second)},
		"a: y / stranger: y": {"precision@1": 0.5, "recall@2": 1, "coverage@1": 0.5},
	} {
		t.Run(hidden, func(t *testing.T) {
			got := trial(t, must(Given(parse(fileF), parse(hidden), Options{At: []int{10, 1, 2}})), jaccard)
			expect(t, got.Metrics, want)
			if _, ok := got.Metrics[quality.RMSE]; ok {
				t.Error("unary data has no rating error")
			}
		})
	}
}

func TestPopularityLeavesOutSeenItems(t *testing.T) {
	got := trial(t, must(Given(parse(fileF), parse("a: z"), Options{At: []int{2, 3}})), jaccard)
	expect(t, got.Popularity, quality.Metrics{"recall@2": 0, "ndcg@3": 0.5}) // y, w, z
	if got.Headline() != "ndcg@2" || !got.BeatsPopularity() {
		t.Errorf("headline %s of %+v", got.Headline(), got.Result)
	}
}

func TestRatingErrors(t *testing.T) {
	// With no neighbour the centered predictor gives the user's mean, or else everyone's.
	data, hidden := parse("a: x=1 y=3 / b: z=5"), parse("a: z=5 / stranger: x=2")
	settings := model.Settings{Mode: matrix.UserMode, Predictor: model.Predictor{Method: model.CenteredMethod}}
	got := trial(t, must(Given(data, hidden, Options{Metrics: []string{quality.MAE, quality.RMSE}})), settings)
	expect(t, got.Metrics, quality.Metrics{quality.MAE: 2, quality.RMSE: math.Sqrt(5)})
	if len(got.Metrics) != 2 || got.Headline() != quality.RMSE {
		t.Errorf("measured %v", got.Metrics)
	}
}

func TestSupportedRMSE(t *testing.T) {
	// Both of a's neighbours gave y a 4. Nobody has the other item.
	data, hidden := parse("a: x=1 / b: x=1 y=4 / c: x=1 y=4"), parse("a: y=3 new=50")
	settings := model.Settings{Mode: matrix.UserMode, Predictor: model.Predictor{Method: model.MeanMethod}}
	got := trial(t, must(Given(data, hidden, Options{Metrics: []string{quality.SupportedRMSE, quality.RMSE}})), settings)
	if expect(t, got.Metrics, quality.Metrics{quality.SupportedRMSE: 1}); got.Metrics[quality.RMSE] < 10 {
		t.Errorf("RMSE leaves out a pair: %v", got.Metrics)
	}
}

func TestUnsupportedModelHasNoFigure(t *testing.T) {
	settings := model.Settings{Mode: matrix.UserMode, Predictor: model.Predictor{Method: model.MeanMethod}}
	got := trial(t, must(Given(parse("a: x=1 / b: y=4"), parse("a: y=3"), Options{Metrics: []string{quality.SupportedRMSE}})), settings)
	if len(got.Metrics) > 0 || got.Headline() != quality.SupportedRMSE || got.BeatsPopularity() {
		t.Errorf("got %+v", got.Result)
	}
}

func TestLowRatingIsNoHit(t *testing.T) {
	data, test := parse("a: x=5 / b: x=4 y=5 z=1"), parse("a: y=2 z=3")
	expect(t, trial(t, must(Given(data, test, Options{At: []int{1, 2}})), jaccard).Metrics, quality.Metrics{"precision@2": 0.5, "recall@2": 1})
	expect(t, trial(t, must(Given(data, test, Options{At: []int{2}, RelevantFrom: new(1.0)})), jaccard).Metrics, quality.Metrics{"precision@2": 1})
}

func TestRelevantFrom(t *testing.T) {
	got := trial(t, must(Given(parse(fileF), parse("a: y=1 z=5 / b: z=2"), Options{At: []int{2}, RelevantFrom: new(4.0)})), jaccard)
	expect(t, got.Metrics, quality.Metrics{"precision@2": 0.5, "recall@2": 1})
	if got.Users != 1 {
		t.Errorf("%d users were scored, want the one with a relevant item", got.Users)
	}
}

func TestHoldoutTakesEachUsersShare(t *testing.T) {
	r := tastes(2000, 200, 6)
	s := must(NewSplit(t.Context(), r, Options{}))
	all, train := r.Interactions.ByUser, s.Train.Interactions.ByUser
	held := 0
	for _, c := range s.rounds[0].cases {
		size, kept := all.Size(c.user), train.Size(c.user)
		if held += c.hidden.Len(); kept == 0 || c.hidden.Len()+kept != size || math.Abs(float64(c.hidden.Len())-0.2*float64(size)) >= 1 {
			t.Errorf("%d of %d are hidden and %d kept", c.hidden.Len(), size, kept)
		}
	}
	if share := float64(held) / float64(all.Entries()); held != len(hiddenPairs(r, s)) || math.Abs(share-0.2) > 0.01 {
		t.Errorf("the held-out share is %v", share)
	}
}

func TestHoldoutDependsOnIDsAndSeedAlone(t *testing.T) {
	small, grown := tastes(100, 200, 10), tastes(300, 200, 10)
	before := hiddenPairs(small, must(NewSplit(t.Context(), small, Options{})))
	after, old := hiddenPairs(grown, must(NewSplit(t.Context(), grown, Options{}))), pairsOf(small)
	if maps.DeleteFunc(after, func(pair string, _ bool) bool { return !old[pair] }); !maps.Equal(before, after) {
		t.Error("new users changed what is hidden of the old")
	}
	if maps.Equal(before, hiddenPairs(small, must(NewSplit(t.Context(), small, Options{Seed: 1})))) {
		t.Error("the seed changed nothing")
	}
}

func TestTopRated(t *testing.T) {
	// Only a has four ratings and one that stands out. Its neighbours have only that one more.
	r := parse("a: p=1 q=1 r=2 top=5 / b: p=1 top=4 / c: q=1 top=5 / flat: s=5 t=5 u=5 v=1")
	settings := jaccard
	settings.Mode = matrix.UserMode
	got := trial(t, must(NewSplit(t.Context(), r, Options{Protocol: TopRated, At: []int{2}})), settings)
	expect(t, got.Metrics, quality.Metrics{"precision@2": 1, "recall@2": 1})
	if got.Users != 1 {
		t.Errorf("%d users were scored, want 1", got.Users)
	}
	s := must(NewSplit(t.Context(), r, Options{Protocol: TopRated, At: []int{1, 2}, RelevantFrom: new(5.0)}))
	if got := trial(t, s, settings); !maps.Equal(got.UsersAt, map[int]int{1: 3, 2: 2}) {
		t.Errorf("users by length: %v", got.UsersAt)
	}
}

// Scoring one user against everyone else's full history is the same as training anew for them.
func TestTopRatedEqualsRebuilding(t *testing.T) {
	data := tastes(40, 48, 12)
	settings := model.Settings{Mode: matrix.UserMode, K: 8, Ranking: model.SumRanking, Similarity: similarity.Config{Name: "pearson-corated"}}.WithDefaults()
	r, s := data.Interactions, must(NewSplit(t.Context(), data, Options{Protocol: TopRated, At: []int{3}}))
	want := must(s.scoreLists(t.Context(), func(c *testCase, n int) ([]recommend.Result, error) {
		rest := &matrix.Interactions{Users: r.Users, Items: r.Items, Scale: r.Scale, ByUser: &matrix.CSR{Width: r.Items.Len()}}
		for other := range int32(r.Users.Len()) {
			if other == c.user {
				rest.ByUser.Append(*c.row)
			} else {
				rest.ByUser.Append(r.ByUser.Row(other))
			}
		}
		rebuilt := recommend.New(must(model.Train(t.Context(), rest, settings, model.Options{})))
		return rebuilt.Recommend(t.Context(), rebuilt.User(c.user), recommend.Options{N: n, NoFallback: true})
	}))
	if expect(t, trial(t, s, settings).Metrics, want); want["recall@3"] == 0 {
		t.Error("nothing was found, so nothing was compared")
	}
}

func grid() (all []model.Settings) {
	for _, mode := range []matrix.Mode{matrix.UserMode, matrix.ItemMode} {
		for _, k := range []int{3, 20} {
			for _, name := range []string{"gravity", "pearson"} {
				for _, ranking := range []model.Ranking{model.SumRanking, model.PredictionRanking} {
					for _, predictor := range []model.Predictor{{Method: model.MeanMethod}, {Method: model.BaselineMethod, K: 2}, {Method: model.BaselineMethod}, {Method: model.CenteredMethod}} {
						settings := model.Settings{Mode: mode, K: k, Similarity: similarity.Config{Name: name}, Ranking: ranking, Predictor: predictor}
						all = append(all, settings.WithDefaults())
					}
				}
			}
		}
	}
	for _, k := range []int{20, 3} {
		all = append(all, model.Settings{K: k}.WithDefaults(), model.Settings{K: k, Weights: model.LearnedWeights}.WithDefaults())
	}
	return all
}

func TestSharedWorkChangesNoFigure(t *testing.T) {
	for _, users := range []int{0, 10} { // with 10, user mode fills only their rows
		s := must(NewSplit(t.Context(), tastes(80, 40, 8), Options{Users: users}))
		for _, got := range must(s.Compare(t.Context(), grid(), 0)) {
			want := must(s.Score(t.Context(), must(model.Train(t.Context(), s.Train.Interactions, got.Settings, model.Options{}))))
			if !maps.Equal(got.Metrics, want) {
				t.Errorf("%+v: got %v in a grid, and %v alone", got.Settings, got.Metrics, want)
			}
		}
	}
}

func TestThreadsChangeNoFigure(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r := tastes(500, 100, 10)
	one := trial(t, must(NewSplit(t.Context(), r, Options{})), model.Settings{})
	runtime.GOMAXPROCS(5)
	if five := trial(t, must(NewSplit(t.Context(), r, Options{})), model.Settings{}); !reflect.DeepEqual(one, five) {
		t.Errorf("one thread gives %v, and five %v", one, five)
	}
}

func TestNotes(t *testing.T) {
	s := must(NewSplit(t.Context(), tastes(80, 40, 8), Options{Metrics: []string{quality.NDCG, quality.RMSE}}))
	mean := model.Predictor{Method: model.MeanMethod}
	for want, pair := range map[string][]model.Settings{
		"--k cannot change rmse":                 {{K: 5}, {K: 9}},
		"--k cannot change ndcg, rmse":           {{K: 5, Ranking: model.PredictionRanking}, {K: 9, Ranking: model.PredictionRanking}},
		"--predictor cannot change ndcg":         {{}, {Predictor: mean}},
		"--predictor-k cannot change ndcg, rmse": {{Predictor: mean}, {Predictor: model.Predictor{Method: model.MeanMethod, K: 3}}},
		"":                                       {{K: 5, Predictor: mean}, {K: 9, Predictor: mean}},
	} {
		if got, _, _ := strings.Cut(strings.Join(Notes(must(s.Compare(t.Context(), pair, 0))), ""), ":"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	r := tastes(20, 16, 5)
	split := func(r *model.Model, o Options) error { _, err := NewSplit(t.Context(), r, o); return err }
	given := func(test string, o Options) error { _, err := Given(parse(fileF), parse(test), o); return err }
	compare := func(s *Split, grid ...model.Settings) error { _, err := s.Compare(t.Context(), grid, 0); return err }
	pearson := model.Settings{Similarity: similarity.Config{Name: "pearson"}}
	for want, err := range map[string]error{
		"unknown metric":        split(r, Options{Metrics: []string{"auc"}}),
		"unknown protocol":      split(r, Options{Protocol: "folds"}),
		"unknown split":         split(r, Options{Split: "user"}),
		"between 0 and 1":       split(r, Options{Fraction: math.NaN()}),
		"from 1 to":             split(r, Options{At: []int{10, 0}}),
		"no times":              split(r, Options{Split: Time}),
		"scores lists only":     split(r, Options{Protocol: TopRated, Metrics: []string{quality.RMSE}}),
		"shorter lists":         split(r, Options{Protocol: TopRated, At: []int{50}}),
		"no hidden value":       split(r, Options{RelevantFrom: new(6.0)}),
		"enough interactions":   split(parse("a: x / b: y"), Options{}),
		"no rating to predict":  given("a: z", Options{Metrics: []string{quality.RMSE}}),
		"write a date":          split(r, Options{From: "01/02/2024"}),
		"has none":              split(r, Options{From: "2024-01-02", Split: Random}),
		"events in order":       split(r, Options{Protocol: NextItem}),
		"predicted rating":      compare(must(Given(parse(fileF), parse("a: z"), Options{})), model.Settings{Ranking: model.PredictionRanking}),
		"shares no item":        given("x: a", Options{}),
		"a split of its own":    given("a: z", Options{Protocol: TopRated}),
		"needs mode user":       compare(must(NewSplit(t.Context(), r, Options{Protocol: TopRated, At: []int{2}})), jaccard),
		"pearson":               compare(must(Given(parse(fileF), parse("a: z"), Options{})), jaccard, pearson),
		"use a positive number": split(r, Options{Users: -1}),
	} {
		if !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal that says %q", err, want)
		}
	}
	if err := split(parse("a: x"), Options{}); !errors.Is(err, ErrNothingHidden) {
		t.Errorf("got %v", err)
	}
}
