package recommend

import (
	"slices"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
)

// chart ranks the items by a score that is the same for everyone.
type chart struct {
	source Source
	scores []float32
	// ranked holds the items with a positive score, best first.
	ranked []key
}

func newChart(source Source, scores []float32) *chart {
	c := &chart{source: source, scores: scores}
	for item, score := range scores {
		if score > 0 {
			c.ranked = append(c.ranked, newKey(int32(item), score))
		}
	}
	slices.Sort(c.ranked)
	slices.Reverse(c.ranked)
	return c
}

func userCounts(ratings *matrix.Interactions) []float32 {
	byItem := ratings.ByItem()
	counts := make([]float32, byItem.Rows())
	for item := range counts {
		counts[item] = float32(byItem.Size(int32(item)))
	}
	return counts
}

func (c *chart) fill(l *list) {
	l.fill(c.source, func(s *selection) {
		if s.most < s.size/16 {
			for item := range s.open.all() {
				if score := c.scores[item]; score > 0 {
					s.offer(item, score)
				}
			}
			return
		}
		for _, k := range c.ranked {
			if float64(k.score()) < s.floor {
				return
			}
			s.offer(k.index(), k.score())
		}
	})
}

// Popular lists the items with the most users, but for those that user has seen.
func (r *Recommender) Popular(user neighbours.Query, o Options) ([]Result, error) {
	return r.chartPage(r.popular(), user, o)
}

// Trending lists the items with the most recent activity, but for those that user has seen.
func (r *Recommender) Trending(user neighbours.Query, o Options) ([]Result, error) {
	if r.model.Interactions.Trend == nil {
		return nil, fault.New(fault.NotFound, "nothing is trending, because the data set has no times; name its time column, or ask for popular items")
	}
	return r.chartPage(r.trending(), user, o)
}

func (r *Recommender) chartPage(c *chart, user neighbours.Query, o Options) ([]Result, error) {
	list, err := r.items.newList(o)
	if err != nil {
		return nil, err
	}
	defer list.release()
	list.leaveOutSeen(user.Row.Index)
	c.fill(list)
	return list.page(), nil
}
