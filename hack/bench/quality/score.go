package main

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// question is a request for a list, and the items that its answer should hold.
type question struct {
	User    string   `json:"user,omitempty"`
	History []event  `json:"history,omitempty"`
	N       int      `json:"n"`
	Repeats bool     `json:"repeats,omitempty"`
	Only    []string `json:"only,omitempty"`

	// past is all that is known of the user, whether stored or sent.
	past   []event
	wanted map[string]bool
}

// add appends q to some questions, unless no item of the future may be in its list.
func add(questions []question, q question, future []event) []question {
	q.wanted = map[string]bool{}
	for _, e := range future {
		if e.liked {
			q.wanted[e.Item] = true
		}
	}
	for _, e := range q.past {
		if !q.Repeats {
			delete(q.wanted, e.Item)
		}
	}
	if len(q.wanted) == 0 {
		return questions
	}
	return append(questions, q)
}

// weights holds a number for each item.
type weights map[string]float64

// ranked returns the items, the heaviest first.
func (w weights) ranked() []string {
	return slices.SortedFunc(maps.Keys(w), func(a, b string) int { return cmp.Or(cmp.Compare(w[b], w[a]), cmp.Compare(a, b)) })
}

// answer gives everyone the first items of one ranking that they have not seen. Where
// repeats are allowed, their own most frequent items come first.
func (w weights) answer(questions []question) (lists [][]string) {
	ranking := w.ranked()
	for _, q := range questions {
		var list []string
		own := weights{}
		for _, e := range q.past {
			if e.liked {
				own[e.Item]++
			} else if !q.Repeats {
				own[e.Item] = 0
			}
		}
		if q.Repeats {
			list = own.ranked()
			slices.SortStableFunc(list, func(a, b string) int { return cmp.Or(cmp.Compare(own[b], own[a]), cmp.Compare(w[b], w[a])) })
		}
		for i := 0; i < len(ranking) && len(list) < q.N; i++ {
			if _, had := own[ranking[i]]; !had {
				list = append(list, ranking[i])
			}
		}
		lists = append(lists, list[:min(q.N, len(list))])
	}
	return lists
}

// score returns a metric's figure for each list: ndcg, mrr or hitrate.
func score(metric string, questions []question, lists [][]string) (figures []float64) {
	for i, q := range questions {
		var gain, ideal, reciprocal float64
		for place := range q.N {
			discount := 1 / math.Log2(float64(place+2))
			if place < len(q.wanted) {
				ideal += discount
			}
			if place < len(lists[i]) && q.wanted[lists[i][place]] {
				gain, reciprocal = gain+discount, max(reciprocal, 1/float64(place+1))
			}
		}
		figures = append(figures, map[string]float64{"ndcg": gain / ideal, "mrr": reciprocal, "hitrate": math.Ceil(reciprocal)}[metric])
	}
	return figures
}

func mean(figures []float64) (sum float64) {
	for _, figure := range figures {
		sum += figure
	}
	return sum / float64(len(figures))
}

// standardError is that of the mean of the differences between paired figures.
func standardError(a, b []float64) float64 {
	difference, squares := mean(a)-mean(b), 0.0
	for i := range a {
		deviation := a[i] - b[i] - difference
		squares += deviation * deviation
	}
	return math.Sqrt(squares / float64(len(a)*(len(a)-1)))
}
