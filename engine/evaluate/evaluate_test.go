package evaluate

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/similarity"
)

const fileF = "a: x / b: x y / c: x y / d: x z / e: w"

var jaccard = model.Settings{Similarity: similarity.Config{Name: "jaccard"}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// parse reads "a: x=5 y / b: x", in which a value is 1 unless given.
func parse(text string) *matrix.Interactions {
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
	return matrix.NewInteractions(entries)
}

// tastes generates users who mostly pick, and rate well, items of their own group.
func tastes(users, items, each int) *matrix.Interactions {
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
	return matrix.NewInteractions(entries)
}

func trial(t *testing.T, s *Split, settings model.Settings) Trial {
	return must(s.Compare(t.Context(), []model.Settings{settings}, 0))[0]
}

func expect(t *testing.T, got, want Metrics) {
	t.Helper()
	for name, value := range want {
		if figure, ok := got[name]; !ok || !(math.Abs(figure-value) < 1e-9) {
			t.Errorf("%s is %v (measured: %v), want %v", name, figure, ok, value)
		}
	}
}

// hiddenPairs names what a hold-out hides.
func hiddenPairs(r *matrix.Interactions, s *Split) map[string]bool {
	pairs := pairsOf(r)
	for pair := range pairsOf(s.Train) {
		delete(pairs, pair)
	}
	return pairs
}

func pairsOf(r *matrix.Interactions) map[string]bool {
	pairs := map[string]bool{}
	for user := range int32(r.Users.Len()) {
		for _, item := range r.ByUser.Row(user).Index {
			pairs[r.Users.At(user)+" "+r.Items.At(item)] = true
		}
	}
	return pairs
}

func TestNothingHeldOutReachesTheModel(t *testing.T) {
	want := parse(fileF)
	for _, hidden := range []string{"a: w", "a: new", "stranger: x / a: w"} {
		for _, data := range []string{fileF, fileF + " / " + hidden} {
			s, err := Given(parse(data), parse(hidden+" / b: z"), Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got := s.Train; !reflect.DeepEqual([]any{got.Users, got.Items, got.ByUser}, []any{want.Users, want.Items, want.ByUser}) {
				t.Errorf("%q without %q trains on %v", data, hidden, pairsOf(got))
			}
			if overlaps := data != fileF; overlaps != (s.Overlap > 0) {
				t.Errorf("%q and %q overlap in %d pairs", data, hidden, s.Overlap)
			}
		}
	}
}

func TestListMetrics(t *testing.T) {
	second, third := 1/math.Log2(3), 0.5
	// F lists y, z, w for user a, and x, y, w, z for a stranger.
	for hidden, want := range map[string]Metrics{
		"a: z": {
			"precision@1": 0, "recall@1": 0, "hitrate@1": 0, "coverage@1": 0.25, "recall@2": 1, "ndcg@2": second, "map@2": 0.5,
			"precision@10": 0.1, "recall@10": 1, "hitrate@10": 1, "coverage@10": 0.75,
		},
		"a: y w":             {"ndcg@1": 1, "map@1": 1, "recall@1": 0.5, "ndcg@10": (1 + third) / (1 + second), "map@10": (1 + 2.0/3) / 2},
		"a: y new newer":     {"recall@10": 1.0 / 3, "precision@2": 0.5, "ndcg@2": 1 / (1 + second)},
		"a: y / stranger: y": {"precision@1": 0.5, "recall@2": 1, "coverage@1": 0.5},
	} {
		t.Run(hidden, func(t *testing.T) {
			got := trial(t, must(Given(parse(fileF), parse(hidden), Options{At: []int{10, 1, 2}})), jaccard)
			expect(t, got.Metrics, want)
			if _, ok := got.Metrics[RMSE]; ok {
				t.Error("unary data has no rating error")
			}
		})
	}
}

func TestPopularityLeavesOutSeenItems(t *testing.T) {
	got := trial(t, must(Given(parse(fileF), parse("a: z"), Options{At: []int{2, 3}})), jaccard)
	expect(t, got.Popularity, Metrics{"recall@2": 0, "ndcg@3": 0.5}) // y, w, z
	if got.Headline() != "ndcg@2" || !got.BeatsPopularity() {
		t.Errorf("headline %s of %+v", got.Headline(), got.Result)
	}
}

func TestRatingErrors(t *testing.T) {
	// With no neighbour the centered predictor gives the user's mean, or else everyone's.
	data, hidden := parse("a: x=1 y=3 / b: z=5"), parse("a: z=5 / stranger: x=2")
	settings := model.Settings{Mode: matrix.UserMode, Predictor: model.Predictor{Method: model.CenteredMethod}}
	got := trial(t, must(Given(data, hidden, Options{Metrics: []string{MAE, RMSE}})), settings)
	expect(t, got.Metrics, Metrics{MAE: 2, RMSE: math.Sqrt(5)})
	if len(got.Metrics) != 2 || got.Headline() != RMSE {
		t.Errorf("measured %v", got.Metrics)
	}
}

func TestSupportedRMSE(t *testing.T) {
	// Both of a's neighbours gave y a 4. Nobody has the other item.
	data, hidden := parse("a: x=1 / b: x=1 y=4 / c: x=1 y=4"), parse("a: y=3 new=50")
	settings := model.Settings{Mode: matrix.UserMode, Predictor: model.Predictor{Method: model.MeanMethod}}
	got := trial(t, must(Given(data, hidden, Options{Metrics: []string{SupportedRMSE, RMSE}})), settings)
	if expect(t, got.Metrics, Metrics{SupportedRMSE: 1}); got.Metrics[RMSE] < 10 {
		t.Errorf("RMSE leaves out a pair: %v", got.Metrics)
	}
}

func TestRelevantFrom(t *testing.T) {
	got := trial(t, must(Given(parse(fileF), parse("a: y=1 z=5 / b: z=2"), Options{At: []int{2}, RelevantFrom: new(4.0)})), jaccard)
	expect(t, got.Metrics, Metrics{"precision@2": 0.5, "recall@2": 1})
	if got.Users != 1 {
		t.Errorf("%d users were scored, want the one with a relevant item", got.Users)
	}
}

func TestHoldoutTakesEachUsersShare(t *testing.T) {
	r := tastes(2000, 200, 6)
	s := must(NewSplit(t.Context(), r, Options{}))
	if s.Train.Users.Len() != r.Users.Len() {
		t.Fatal("a user lost every interaction")
	}
	held := 0
	for _, p := range s.rounds[0].probes {
		size := r.ByUser.Size(p.user.Self)
		if held += p.hidden.Len(); p.hidden.Len()+p.user.Row.Len() != size || math.Abs(float64(p.hidden.Len())-0.2*float64(size)) >= 1 {
			t.Errorf("%d of %d are hidden and %d kept", p.hidden.Len(), size, p.user.Row.Len())
		}
	}
	if share := float64(held) / float64(r.ByUser.Entries()); held != len(hiddenPairs(r, s)) || math.Abs(share-0.2) > 0.01 {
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

func TestHoldoutByTime(t *testing.T) {
	r := parse("a: p q r s t / b: p q r s t")
	r.Times = []int64{5, 9, 1, 8, 3, -4, -3, -9, -8, -1}
	s := must(NewSplit(t.Context(), r, Options{Split: Time, Fraction: 0.4}))
	if got := slices.Sorted(maps.Keys(hiddenPairs(r, s))); !slices.Equal(got, []string{"a q", "a s", "b q", "b t"}) {
		t.Errorf("hid %v, want the latest two of each user", got)
	}
	if want := []int64{5, 1, 3, -4, -9, -8}; !slices.Equal(s.Train.Times, want) {
		t.Errorf("kept the times %v, want %v", s.Train.Times, want)
	}
}

func TestTopRated(t *testing.T) {
	// Only a has four ratings and one that stands out. Its neighbours have only that one more.
	r := parse("a: p=1 q=1 r=2 top=5 / b: p=1 top=4 / c: q=1 top=5 / flat: s=5 t=5 u=5 v=1")
	settings := jaccard
	settings.Mode = matrix.UserMode
	got := trial(t, must(NewSplit(t.Context(), r, Options{Protocol: TopRated, At: []int{2}})), settings)
	expect(t, got.Metrics, Metrics{"precision@2": 1, "recall@2": 1})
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
	r := tastes(40, 48, 12)
	settings := model.Settings{Mode: matrix.UserMode, K: 8, Similarity: similarity.Config{Name: "pearson-corated"}}.WithDefaults()
	s := must(NewSplit(t.Context(), r, Options{Protocol: TopRated, At: []int{3}}))
	want := must(s.scoreLists(t.Context(), func(user neighbours.Query, n int) ([]recommend.Result, error) {
		rest := &matrix.Interactions{Users: r.Users, Items: r.Items, Scale: r.Scale, ByUser: &matrix.CSR{Width: r.Items.Len()}}
		for other := range int32(r.Users.Len()) {
			if other == user.Self {
				rest.ByUser.Append(user.Row)
			} else {
				rest.ByUser.Append(r.ByUser.Row(other))
			}
		}
		rebuilt := must(model.Train(t.Context(), rest, settings, model.Options{}))
		return recommend.New(rebuilt).Recommend(t.Context(), recommend.UserOf(user), recommend.Options{N: n, NoFallback: true})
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
			want := must(s.Score(t.Context(), must(model.Train(t.Context(), s.Train, got.Settings, model.Options{}))))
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
	s := must(NewSplit(t.Context(), tastes(80, 40, 8), Options{Metrics: []string{NDCG, RMSE}}))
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
	split := func(r *matrix.Interactions, o Options) error { _, err := NewSplit(t.Context(), r, o); return err }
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
		"scores lists only":     split(r, Options{Protocol: TopRated, Metrics: []string{RMSE}}),
		"shorter lists":         split(r, Options{Protocol: TopRated, At: []int{50}}),
		"no hidden value":       split(r, Options{RelevantFrom: new(6.0)}),
		"enough interactions":   split(parse("a: x / b: y"), Options{}),
		"no rating to predict":  given("a: z", Options{Metrics: []string{RMSE}}),
		"nothing to train on":   given(fileF, Options{}),
		"shares no user":        given("x: a", Options{}),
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

func TestSample(t *testing.T) {
	if result, err := Sample(t.Context(), parse("a: x / b: y"), jaccard, Options{}, 0); result != nil || err != nil {
		t.Errorf("tiny data gives %v, %v", result, err)
	}
	var results []*Result
	var scored []map[string]bool
	for _, users := range []int{16_000, 17_000} {
		r := tastes(users, 800, 25)
		results = append(results, must(Sample(t.Context(), r, model.Settings{}, Options{}, 0)))
		s := must(sampleSplit(t.Context(), r, Options{}.WithDefaults()))
		if entries := s.Train.ByUser.Entries(); entries > smallData || entries < smallData*9/10 || r.ByUser.Entries() <= smallData {
			t.Errorf("trained on %d of %d interactions", entries, r.ByUser.Entries())
		}
		ids := map[string]bool{}
		for _, p := range s.rounds[0].probes {
			ids[s.Train.Users.At(p.user.Self)] = true
		}
		scored = append(scored, ids)
	}
	before, after := results[0], results[1]
	if before.Protocol != after.Protocol || after.Users != sampleUsers || !after.BeatsPopularity() || after.Metrics[RMSE] != 0 {
		t.Errorf("got %+v, and then %+v", before, after)
	}
	if maps.DeleteFunc(scored[0], func(id string, _ bool) bool { return !scored[1][id] }); len(scored[0]) < sampleUsers*9/10 {
		t.Errorf("only %d users were scored both times", len(scored[0]))
	}
}

func TestSampleRefusesJustWhatTheBuildWould(t *testing.T) {
	// Seed 0 holds out a's r, and with it the only value that is not 1.
	pearson := model.Settings{Similarity: similarity.Config{Name: "pearson"}}
	if result, err := Sample(t.Context(), parse("a: p q r=5 s t"), pearson, Options{}, 0); result != nil || err != nil {
		t.Errorf("got %v, %v", result, err)
	}
	if _, err := Sample(t.Context(), parse("a: p q r s t"), pearson, Options{}, 0); !fault.IsInput(err) {
		t.Errorf("got %v for Pearson on unary data", err)
	}
	// The sample alone has a few rows on demand, and no table to refuse.
	if _, err := Sample(t.Context(), tastes(200, 40, 8), model.Settings{Mode: matrix.UserMode}, Options{Users: 5}, 1e-9); fault.ReasonOf(err) != fault.TooLarge {
		t.Errorf("got %v for too much work", err)
	}
}

func TestSampleSize(t *testing.T) {
	for _, c := range []struct{ users, each, items, asked, want int }{
		{1000, 100, 200, 0, 1000},         // small data is used whole
		{10_000, 60, 50_000, 0, 5000},     // never more than half
		{1000, 2000, 3000, 0, 500},        // even if that leaves fewer to score
		{40_000, 50, 1000, 0, 10_000},     // the floor
		{40_000, 50, 20_000, 0, 16_000},   // as much as the items need
		{5000, 400, 1000, 0, sampleUsers}, // enough to score
		{10_000, 60, 50_000, 9000, 9000},  // what was asked for
		{10_000, 60, 50_000, 1e6, 10_000},
	} {
		ids := func(n int) matrix.IDs {
			all := matrix.NewIDs()
			for i := range n {
				appendID(&all, fmt.Sprintf("%06d", i))
			}
			return all
		}
		r := &matrix.Interactions{Users: ids(c.users), Items: ids(c.items), ByUser: &matrix.CSR{Index: make([]int32, c.users*c.each)}}
		for user := range c.users + 1 {
			r.ByUser.Offsets = append(r.ByUser.Offsets, int64(user*c.each))
		}
		if got := trainingUsers(r, newHashes(r, 0), c.asked); len(got) != c.want || !slices.IsSorted(got) {
			t.Errorf("%+v: got %d users", c, len(got))
		}
	}
}

// Stored results are compared with new ones by their protocol, so its text and
// the pairs that it hides may change only together.
func TestProtocolIsPinned(t *testing.T) {
	r := parse("a: p q r s t / b: p q r s t / c: p q r s t")
	s := must(sampleSplit(t.Context(), r, Options{}.WithDefaults()))
	got := fmt.Sprint(s.protocol, slices.Sorted(maps.Keys(hiddenPairs(r, s))))
	if want := "holdout/v1 split=random fraction=0.2 seed=0 users=2000 sampled[a r b q c q]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
