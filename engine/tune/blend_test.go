package tune

import (
	"slices"
	"testing"

	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/similarity"
)

func TestRankingBySumNeedsAClearLead(t *testing.T) {
	sum, blend := model.Settings{Ranking: model.SumRanking}, model.Settings{Ranking: model.BlendRanking}
	for best, want := range map[float64][]float64{104: {100, 104, 102, 99}, 106: {106, 102, 100, 99}} {
		trials := []Trial{{Settings: sum, Score: best}, {Settings: sum, Score: 102}, {Settings: blend, Score: 100}, {Settings: blend, Score: 99}}
		preferBlend(trials)
		if !slices.EqualFunc(trials, want, func(t Trial, score float64) bool { return t.Score == score }) {
			t.Errorf("got %v, want the order %v", trials, want)
		}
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
