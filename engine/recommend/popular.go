package recommend

import (
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/topk"
)

// popularityList ranks the items by a score that is the same for everyone.
type popularityList struct {
	source Source
	scores []float32
	// ranked holds every item, best first.
	ranked []topk.Key
}

func newPopularityList(source Source, scores []float32) *popularityList {
	return &popularityList{source, scores, selection.Ranked(scores)}
}

func userCounts(data *matrix.Interactions) []float32 {
	byItem := data.ByItem()
	counts := make([]float32, byItem.Rows())
	for item := range counts {
		counts[item] = float32(byItem.Size(int32(item)))
	}
	return counts
}

func (p *popularityList) fill(l *list) {
	l.fill(p.source, func(s *selection.Selection) {
		if s.MaxOpen < s.Size/16 {
			for item := range s.Open.All() {
				if score := p.scores[item]; score > 0 {
					s.Offer(item, score)
				}
			}
			return
		}
		for _, k := range p.ranked {
			if float64(k.Score()) < s.Threshold {
				return
			}
			s.Offer(k.Index(), k.Score())
		}
	})
}

// Popular lists the items with the most users, but for those that user has seen.
func (r *Recommender) Popular(user User, o Options) ([]Result, error) {
	return r.popularityPage(r.popular(), user, o)
}

// Trending lists the items with the most recent activity, but for those that user has seen.
func (r *Recommender) Trending(user User, o Options) ([]Result, error) {
	if r.model.Interactions.Trend == nil {
		return nil, fault.New(fault.NotFound, "nothing is trending, because the data set has no times; name its time column, or ask for popular items")
	}
	return r.popularityPage(r.trending(), user, o)
}

func (r *Recommender) popularityPage(p *popularityList, user User, o Options) ([]Result, error) {
	list, err := r.items.newList(o)
	if err != nil {
		return nil, err
	}
	defer list.release()
	list.excludeSeen(user.profile.Seen)
	p.fill(list)
	return list.page(), nil
}
