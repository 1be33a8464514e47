package evaluate

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/recommend"
)

// scoreLists measures the lists that rank gives.
func (s *Split) scoreLists(ctx context.Context, rank ranker) (quality.Metrics, error) {
	total := 0
	for _, r := range s.rounds {
		total += len(r.cases)
	}
	step := progress.Start(ctx, "rank", int64(total))
	defer step.Done()
	metrics := quality.Metrics{}
	_, items := s.Train.Interactions.Active()
	for _, r := range s.rounds {
		sheets, err := s.fillSheets(ctx, r, rank, step)
		if err != nil {
			return nil, err
		}
		for _, sheet := range sheets {
			for metric, value := range sheet.average(s.options.Protocol, items) {
				if s.wants(metric) {
					metrics[quality.Name(metric, sheet.length)] = value
				}
			}
		}
	}
	return metrics, nil
}

// fillSheets ranks once for each case, and grades the list at every length.
func (s *Split) fillSheets(ctx context.Context, r round, rank ranker, step progress.Step) ([]sheet, error) {
	sheets := make([]sheet, len(r.lengths))
	for i, length := range r.lengths {
		sheets[i] = sheet{length, make([]grade, len(r.cases)), make([]atomic.Bool, s.Train.Interactions.Items.Len())}
	}
	var failure error
	var once sync.Once
	err := parallel.Each(ctx, len(r.cases), 16, func() func(int) {
		return func(i int) {
			defer step.Add(1)
			relevant := r.cases[i].relevant
			if len(relevant) == 0 {
				return
			}
			list, err := rank(&r.cases[i], slices.Max(r.lengths))
			if err != nil {
				once.Do(func() { failure = err })
			}
			for _, sheet := range sheets {
				sheet.enter(i, list[:min(sheet.length, len(list))], relevant)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return sheets, failure
}

// sheet holds each case's grade at one length, to be summed in a fixed order.
type sheet struct {
	length int
	grades []grade
	shown  []atomic.Bool // by item
}

type grade struct {
	relevant, returned, hits               int32
	ndcg, averagePrecision, reciprocalRank float64
}

func (s sheet) enter(testCase int, list []recommend.Result, relevant []int32) {
	g := grade{relevant: int32(len(relevant)), returned: int32(len(list))}
	for place, result := range list {
		if shown := &s.shown[result.Index]; !shown.Load() {
			shown.Store(true)
		}
		if _, hit := slices.BinarySearch(relevant, result.Index); hit {
			if g.hits++; g.hits == 1 {
				g.reciprocalRank = 1 / float64(place+1)
			}
			g.ndcg += discount(place)
			g.averagePrecision += float64(g.hits) / float64(place+1)
		}
	}
	ideal, idealGain := min(s.length, len(relevant)), 0.0
	for place := range ideal {
		idealGain += discount(place)
	}
	g.ndcg /= idealGain
	g.averagePrecision /= float64(ideal)
	s.grades[testCase] = g
}

func discount(place int) float64 { return 1 / math.Log2(float64(place+2)) }

func (s sheet) average(protocol Protocol, items int) map[string]float64 {
	var ndcg, precision, recall, averagePrecision, reciprocalRank, hitRate, coverage mean
	for _, g := range s.grades {
		if g.relevant == 0 {
			continue
		}
		ndcg.add(g.ndcg)
		averagePrecision.add(g.averagePrecision)
		reciprocalRank.add(g.reciprocalRank)
		recall.add(float64(g.hits) / float64(g.relevant))
		hitRate.add(float64(min(g.hits, 1)))
		switch {
		case protocol != TopRated:
			precision.add(float64(g.hits) / float64(s.length))
		case g.returned > 0:
			precision.add(float64(g.hits) / float64(g.returned))
		}
	}
	coverage.count = items
	for item := range s.shown {
		if s.shown[item].Load() {
			coverage.sum++
		}
	}
	return map[string]float64{
		quality.NDCG: ndcg.value(), quality.Precision: precision.value(), quality.Recall: recall.value(),
		quality.MAP: averagePrecision.value(), quality.MRR: reciprocalRank.value(), quality.HitRate: hitRate.value(), quality.Coverage: min(1, coverage.value()),
	}
}

type mean struct {
	sum   float64
	count int
}

func (m *mean) add(value float64) {
	m.sum += value
	m.count++
}

// value is 0 for the mean of nothing.
func (m *mean) value() float64 { return m.sum / float64(max(m.count, 1)) }
