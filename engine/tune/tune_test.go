package tune_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/tune"
)

var allValues = []matrix.Transform{matrix.Raw, matrix.Binary, matrix.Log}

func ExampleSearch() {
	// Play counts that say nothing but that someone listened.
	plays := fixture.Random(1, 400, 150, 1, 1, 1, 2, 5000)
	outcome, err := tune.Search(context.Background(), model.DataOf(plays), tune.Task{
		Options: tune.Options{Metric: "recall@20", Trials: 4},
		Fixed:   model.Settings{Mode: matrix.ItemMode, K: 50, Ranking: model.SumRanking},
		Values:  []matrix.Transform{matrix.Raw, matrix.Binary},
	})
	if err != nil {
		log.Fatal(err)
	}
	best := outcome.Best()
	fmt.Println(best.Values, best.Settings.K, best.Score > outcome.Untuned.Score)
	// Output: binary 50 true
}

func search(t *testing.T, r *matrix.Interactions, task tune.Task) *tune.Outcome {
	t.Helper()
	outcome, err := tune.Search(t.Context(), model.DataOf(r), task)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func name(trial tune.Trial) string {
	return trial.Settings.Describe() + ", " + string(trial.Values)
}

// Work is shared between trials, yet each figure is what its settings get alone.
func TestFiguresAreThoseOfAnEvaluation(t *testing.T) {
	r := fixture.Random(2, 200, 80, 1, 2, 3, 4, 5)
	for _, task := range []tune.Task{
		{Options: tune.Options{Metric: "recall@5", Trials: 70}, Values: allValues},
		{Options: tune.Options{Metric: "mae", Trials: 25}},
	} {
		outcome, goal := search(t, r, task), task.Goal()
		if len(outcome.Trials) > task.Trials || len(outcome.Trials) < 20 {
			t.Errorf("%d trials on a budget of %d", len(outcome.Trials), task.Trials)
		}
		if got, want := name(outcome.Untuned), name(tune.Trial{Values: matrix.Raw}); got != want {
			t.Errorf("the untuned trial is %s, not %s", got, want)
		}
		seen := map[string]bool{}
		for i, trial := range outcome.Trials {
			split, err := evaluate.NewSplit(t.Context(), model.DataOf(r).Transformed(trial.Values), evaluate.Options{Metrics: []string{goal.Metric}, At: []int{goal.Length}})
			if err != nil {
				t.Fatal(err)
			}
			alone, err := split.Compare(t.Context(), []model.Settings{trial.Settings}, 0)
			if err != nil || alone[0].Metrics[task.Metric] != trial.Score {
				t.Errorf("%s scored %v, and alone %v, %v", name(trial), trial.Score, alone, err)
			}
			if seen[name(trial)] || i > 1 && quality.Better(task.Metric, trial.Score, outcome.Trials[i-1].Score) {
				t.Errorf("%s is repeated or out of order", name(trial))
			}
			seen[name(trial)] = true
		}
		if quality.Better(task.Metric, outcome.Untuned.Score, outcome.Best().Score) {
			t.Errorf("%s: the choice is worse than the defaults", goal)
		}
	}
}

// keeps reports whether s has every field that is set in fixed.
func keeps(s, fixed model.Settings) bool {
	for param, value := range fixed.Parameters() {
		if s.Parameters()[param] != value {
			return false
		}
	}
	return kept(s.Mode, fixed.Mode) && kept(s.Similarity.Name, fixed.Similarity.Name) && kept(s.K, fixed.K) && kept(s.Weights, fixed.Weights) &&
		kept(s.Ranking, fixed.Ranking) && kept(s.Predictor.Method, fixed.Predictor.Method) && kept(s.Predictor.K, fixed.Predictor.K)
}

func kept[T comparable](got, fixed T) bool { return fixed == *new(T) || got == fixed }

func TestWhatIsSetStaysFixed(t *testing.T) {
	r, random := fixture.Random(3, 60, 30, 1, 3, 5), rand.New(rand.NewPCG(3, 3))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for searches := 0; searches < 60; {
		params := map[string]string{}
		for _, param := range []string{"shrinkage", "minOverlap", "massExponent", "lambda", "dropout", "damping"} {
			if value := pick("0", "1", "", "", "", ""); value != "" {
				params[param] = value
			}
		}
		fixed, err := model.Settings{
			Mode: matrix.Mode(pick("", "item", "user")), Similarity: similarity.Config{Name: pick("", "gravity", "pearson", "rp3beta")},
			K: 7 * random.IntN(2), Weights: model.Weights(pick("", "similarity", "learned")), Ranking: model.Ranking(pick("", "blend", "sum", "sum", "prediction")),
			Predictor: model.Predictor{Method: model.Method(pick("", "", "mean")), K: 3 * random.IntN(2)},
		}.WithParameters(params)
		if err != nil || fixed.Validate() != nil {
			continue
		}
		searches++
		before := fmt.Sprint(fixed.Parameters())
		for _, trial := range search(t, r, tune.Task{Options: tune.Options{Metric: pick("ndcg", "ndcg", "rmse")}, Fixed: fixed}).Trials {
			if !keeps(trial.Settings, fixed) || trial.Values != matrix.Raw || fmt.Sprint(fixed.Parameters()) != before {
				t.Fatalf("%s does not keep %+v %v", name(trial), fixed, params)
			}
		}
	}
}

// The blend is dear, so it is scored only untuned, and with the best table by sum.
func TestTheBlendHasTwoTrials(t *testing.T) {
	r := fixture.Random(7, 200, 80, 1)
	for budget, want := range map[int]int{1: 1, 2: 1, 3: 1, 12: 2} {
		outcome := search(t, r, tune.Task{Options: tune.Options{Trials: budget}, Fixed: model.Settings{Mode: matrix.ItemMode}})
		var blends, sums []tune.Trial
		for _, trial := range outcome.Trials {
			if trial.Settings.Ranking == model.BlendRanking {
				blends = append(blends, trial)
			} else {
				sums = append(sums, trial)
			}
		}
		if len(blends) != want || len(outcome.Trials) > budget || outcome.Untuned.Settings.BlendsTable() {
			t.Fatalf("a budget of %d gave %d blends in %d trials, from %s", budget, len(blends), len(outcome.Trials), name(outcome.Untuned))
		}
		for _, blend := range blends {
			if s := blend.Settings; s.BlendsTable() && (s.Similarity.Name != sums[0].Settings.Similarity.Name || s.K != sums[0].Settings.K || s.Weights != sums[0].Settings.Weights) {
				t.Errorf("%s lacks the table of %s", name(blend), name(sums[0]))
			}
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	r, task := fixture.Random(4, 200, 80, 0.3, 1.7, 9), tune.Task{Values: allValues}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := search(t, r, task)
	runtime.GOMAXPROCS(5)
	if five := search(t, r, task); !reflect.DeepEqual(one, five) {
		t.Errorf("one thread chose %s, and five %s", name(one.Best()), name(five.Best()))
	}
}

func TestWhatTheDataRefusesIsSkipped(t *testing.T) {
	pearson := model.Settings{Similarity: similarity.Config{Name: "pearson"}}
	outcome := search(t, fixture.Random(5, 100, 40, 1, 2, 5), tune.Task{Fixed: pearson, Values: allValues})
	if slices.ContainsFunc(outcome.Trials, func(trial tune.Trial) bool { return trial.Values == matrix.Binary }) {
		t.Error("Pearson was scored on binary values")
	}
}

func TestRefusals(t *testing.T) {
	unary := fixture.Random(6, 100, 40, 1)
	for want, task := range map[string]tune.Task{
		"use one of ndcg":      {Options: tune.Options{Metric: "coverage@10"}},
		"write rmse":           {Options: tune.Options{Metric: "rmse@10"}},
		"length must be":       {Options: tune.Options{Metric: "ndcg@ten"}},
		"number of trials":     {Options: tune.Options{Trials: tune.MaxTrials + 1}},
		"no rating to predict": {Options: tune.Options{Metric: "rmse"}},
		"every value":          {Fixed: model.Settings{Similarity: similarity.Config{Name: "pearson"}}},
		"unknown similarity":   {Fixed: model.Settings{Similarity: similarity.Config{Name: "nearness"}}},
		"max-work":             {MaxWork: 1e-12},
	} {
		if _, err := tune.Search(t.Context(), model.DataOf(unary), task); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := tune.Search(t.Context(), model.DataOf(fixture.Ratings("a: x / b: y")), tune.Task{}); !errors.Is(err, evaluate.ErrNothingHidden) {
		t.Errorf("with nothing to hold out: %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := tune.Search(ended, model.DataOf(unary), tune.Task{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context ended: %v", err)
	}
}

func FuzzMetric(f *testing.F) {
	for _, metric := range []string{"", "NDCG@5", "rmse", "map@-1", "@", "recall@1@2"} {
		f.Add(metric)
	}
	f.Fuzz(func(t *testing.T, metric string) {
		o := tune.Options{Metric: metric}
		if again := (tune.Options{Metric: o.Goal().String()}); o.Validate() == nil && (again.Validate() != nil || again.Goal() != o.Goal()) {
			t.Errorf("%q is read as %q, which is read otherwise", metric, again.Metric)
		}
	})
}
