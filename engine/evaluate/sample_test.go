package evaluate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/similarity"
)

func sample(t *testing.T, data *model.Model, settings model.Settings, o Options, maxWork float64) (*quality.Result, error) {
	data.Settings = settings
	return Sample(t.Context(), data, o, maxWork)
}

func TestSampleOfSmallDataIsAnEvaluation(t *testing.T) {
	data := tastes(5000, 200, 10)
	got := must(sample(t, data, jaccard, Options{}, 0))
	want := trial(t, must(NewSplit(t.Context(), data, Options{Users: sampleUsers, Metrics: quality.ListMetrics()})), jaccard)
	if !maps.Equal(got.Metrics, want.Metrics) || got.Users != sampleUsers || got.Sampled || !got.BeatsPopularity() {
		t.Errorf("got %+v, want %+v", got, want.Result)
	}
}

func TestSampleOfLargeDataKeepsItsUsers(t *testing.T) {
	const size = 20_000
	var scored []map[string]bool
	for _, users := range []int{5000, 5300} {
		data, ids := tastes(users, 200, 10), map[string]bool{}
		s := must(newSplit(t.Context(), data, Options{Users: 500}, size))
		if events := s.Train.Log.Len(); events > size+20 || events < size*9/10 || !s.sampled {
			t.Errorf("trained on %d of %d events", events, data.Log.Len())
		}
		for _, c := range s.rounds[0].cases {
			if ids[data.Interactions.Users.At(c.user)] = true; s.Train.Log.Size(c.user) == 0 {
				t.Fatal("a user is scored, and not trained on")
			}
		}
		scored = append(scored, ids)
	}
	if maps.DeleteFunc(scored[0], func(id string, _ bool) bool { return !scored[1][id] }); len(scored[0]) < 450 {
		t.Errorf("only %d users were scored both times", len(scored[0]))
	}
}

func TestSampleRefusesJustWhatTheBuildWould(t *testing.T) {
	pearson := model.Settings{Similarity: similarity.Config{Name: "pearson"}}
	// Seed 0 holds out a's r, and with it the only value that is not 1.
	for _, text := range []string{"a: p q r=5 s t", "a: x=1 / b: y=2"} {
		if _, err := sample(t, parse(text), pearson, Options{}, 0); !errors.Is(err, ErrNothingHidden) {
			t.Errorf("got %v for %s", err, text)
		}
	}
	for name, c := range map[string]struct {
		model.Settings
		Options
	}{"Pearson": {Settings: pearson}, "relevantFrom": {Options: Options{RelevantFrom: new(2.0)}}} {
		if _, err := sample(t, parse("a: p q r s t"), c.Settings, c.Options, 0); !fault.IsInput(err) || errors.Is(err, ErrNothingHidden) {
			t.Errorf("got %v for %s on unary data", err, name)
		}
	}
	// The sample alone has a few rows on demand, and no table to refuse.
	if _, err := sample(t, tastes(200, 40, 8), model.Settings{Mode: matrix.UserMode}, Options{Users: 5}, 1e-9); fault.ReasonOf(err) != fault.TooLarge {
		t.Errorf("got %v for too much work", err)
	}
}

func TestUnscoredHasNothingThatASampleScores(t *testing.T) {
	data := read(t, shop(3000), dataset.Options{})
	for _, o := range []Options{{}, {Split: Random}, {Split: Time, Users: 50, Seed: 3, Fraction: 0.5}} {
		rest := must(Unscored(t.Context(), data, o))
		for _, c := range must(newSplit(t.Context(), data, o.forBuild(), 5000)).rounds[0].cases {
			for _, item := range c.relevant {
				if c.user != visitor && slices.Contains(rest.Log.History(c.user).Items, item) {
					t.Fatalf("%+v: item %d of user %d is scored, and left in", o, item, c.user)
				}
			}
		}
	}
}

// Stored results are compared with new ones by their protocol, so its text and
// the pairs that it hides may change only together.
func TestProtocolIsPinned(t *testing.T) {
	data := parse("a: p q r s t / b: p q r s t / c: p q r s t")
	s := must(NewSplit(t.Context(), data, Options{}.forBuild()))
	got := fmt.Sprint(s.protocol, slices.Sorted(maps.Keys(hiddenPairs(data, s))))
	if want := "holdout/v2 split=random fraction=0.2 seed=0 users=2000[a r b q c q]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
