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
		measurements, err := s.measureLists(ctx, r, rank, step)
		if err != nil {
			return nil, err
		}
		for _, m := range measurements {
			for metric, value := range m.average(s.options.Protocol, items) {
				if s.wants(metric) {
					metrics[quality.Name(metric, m.length)] = value
				}
			}
		}
	}
	return metrics, nil
}

// measureLists ranks once for each case, and measures the list at every length.
func (s *Split) measureLists(ctx context.Context, r round, rank ranker, step progress.Step) ([]listMeasurements, error) {
	measurements := make([]listMeasurements, len(r.lengths))
	for i, length := range r.lengths {
		measurements[i] = listMeasurements{length, make([]listFigures, len(r.cases)), make([]atomic.Bool, s.Train.Interactions.Items.Len())}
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
			for _, m := range measurements {
				m.add(i, list[:min(m.length, len(list))], relevant)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return measurements, failure
}

// listMeasurements holds each case's figures at one length, to be summed in a fixed order.
type listMeasurements struct {
	length  int
	figures []listFigures
	shown   []atomic.Bool // by item
}

type listFigures struct {
	relevant, returned, hits               int32
	ndcg, averagePrecision, reciprocalRank float64
}

func (m listMeasurements) add(testCase int, list []recommend.Result, relevant []int32) {
	f := listFigures{relevant: int32(len(relevant)), returned: int32(len(list))}
	for place, result := range list {
		if shown := &m.shown[result.Index]; !shown.Load() {
			shown.Store(true)
		}
		if _, hit := slices.BinarySearch(relevant, result.Index); hit {
			if f.hits++; f.hits == 1 {
				f.reciprocalRank = 1 / float64(place+1)
			}
			f.ndcg += discount(place)
			f.averagePrecision += float64(f.hits) / float64(place+1)
		}
	}
	ideal, idealGain := min(m.length, len(relevant)), 0.0
	for place := range ideal {
		idealGain += discount(place)
	}
	f.ndcg /= idealGain
	f.averagePrecision /= float64(ideal)
	m.figures[testCase] = f
}

func discount(place int) float64 { return 1 / math.Log2(float64(place+2)) }

func (m listMeasurements) average(protocol Protocol, items int) map[string]float64 {
	var ndcg, precision, recall, averagePrecision, reciprocalRank, hitRate, coverage mean
	for _, f := range m.figures {
		if f.relevant == 0 {
			continue
		}
		ndcg.add(f.ndcg)
		averagePrecision.add(f.averagePrecision)
		reciprocalRank.add(f.reciprocalRank)
		recall.add(float64(f.hits) / float64(f.relevant))
		hitRate.add(float64(min(f.hits, 1)))
		switch {
		case protocol != TopRated:
			precision.add(float64(f.hits) / float64(m.length))
		case f.returned > 0:
			precision.add(float64(f.hits) / float64(f.returned))
		}
	}
	coverage.count = items
	for item := range m.shown {
		if m.shown[item].Load() {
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
