package sizing

import (
	"testing"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
)

var (
	movieLens1M = dataset.Extent{Rows: 1e6, Users: 6040, Items: 3706, IDBytes: 36e3, EventBytes: 8}
	synth20M    = dataset.Extent{Rows: 20.4e6, Users: 138e3, Items: 26.6e3, IDBytes: 850e3, EventBytes: 16}
	synth200M   = dataset.Extent{Rows: 204e6, Users: 1.38e6, Items: 26.7e3, IDBytes: 8.7e6, EventBytes: 16}
)

func TestEstimatesCoverMeasuredPeaks(t *testing.T) {
	for name, c := range map[string]struct {
		extent   dataset.Extent
		settings model.Settings
		peakMiB  int64
	}{
		"MovieLens 1M":          {movieLens1M, model.Settings{}, 255},
		"MovieLens 1M, by user": {movieLens1M, model.Settings{Mode: matrix.UserMode, K: 1000}, 1368},
		"synth-20M":             {synth20M, model.Settings{}, 1030},
		"synth-20M, by sum":     {synth20M, model.Settings{Ranking: model.SumRanking}, 832},
		"synth-200M":            {synth200M, model.Settings{}, 8715},
	} {
		if got := Of(c.extent, c.settings, SampledSplit).Memory >> 20; got < c.peakMiB || got > 2*c.peakMiB {
			t.Errorf("%s: the estimate is %d MiB, for a peak of %d", name, got, c.peakMiB)
		}
	}
}

func TestSpillingTradesMemoryForDisk(t *testing.T) {
	if n := Of(synth200M, model.Settings{}, SampledSplit); n.LeastMemory > 1<<30 || n.Disk < n.Memory-2<<30 {
		t.Errorf("got %+v", n)
	}
}
