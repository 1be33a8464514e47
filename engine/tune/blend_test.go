package tune

import (
	"slices"
	"testing"

	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/similarity"
)

func TestAChallengerNeedsAClearLead(t *testing.T) {
	untuned := Trial{Settings: model.Settings{Ranking: model.BlendRanking}, Score: 100}
	for _, c := range []struct {
		bySum, withTable float64
		want             []float64
	}{
		{104, 100.5, []float64{100, 104, 100.5}},
		{104, 102, []float64{102, 104, 100}},
		{108, 102, []float64{108, 102, 100}},
	} {
		o := Outcome{Untuned: untuned, Trials: []Trial{
			{Settings: model.Settings{Ranking: model.SumRanking}, Score: c.bySum},
			{Settings: model.Settings{Ranking: model.BlendRanking, K: 50}, Score: c.withTable},
			untuned,
		}}
		if o.choose(); !slices.EqualFunc(o.Trials, c.want, func(t Trial, score float64) bool { return t.Score == score }) {
			t.Errorf("got %v, want the order %v", o.Trials, c.want)
		}
	}
}

func TestOnlyALargeBlendHasFewerTrials(t *testing.T) {
	got := []int{Options{}.budget(true, largeEvents), Options{}.budget(false, largeEvents+1), Options{}.budget(true, largeEvents+1), Options{Trials: 30}.budget(true, largeEvents+1)}
	if want := []int{DefaultTrials, DefaultTrials, QuickTrials, 30}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAChosenMeasureNeedsTwoSharedUsers(t *testing.T) {
	chosen := model.Settings{Similarity: similarity.Config{Name: "tfidf"}, Ranking: model.SumRanking}
	if got := asBlend(chosen, model.Settings{}).Similarity.String(); got != "tfidf minOverlap=2" {
		t.Errorf("with no measure set: %s", got)
	}
	if got := asBlend(chosen, model.Settings{Similarity: chosen.Similarity}).Similarity.String(); got != "tfidf" {
		t.Errorf("with the measure set: %s", got)
	}
}
