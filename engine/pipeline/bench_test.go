package pipeline

import (
	"flag"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

var benchData = flag.String("data", "", "the data set of BenchmarkShards")

// BenchmarkShards sets the CPU time of eight shards beside that of one, each
// with the loading and storing that its pod would do.
func BenchmarkShards(b *testing.B) {
	if *benchData == "" {
		b.Skip("name a data set with -args -data FILE")
	}
	const shards = 8
	o := Options{Data: Data{URI: *benchData}}
	plan, err := NewPlan(b.Context(), o)
	check(b, err)
	for b.Loop() {
		out := store.Folder(b.TempDir())
		_, err = plan.Prepare(b.Context(), out)
		check(b, err)
		run := func(shard revision.Shard) float64 {
			start := fixture.CPUTime(b).Seconds()
			check(b, Shard(b.Context(), out, shard, o))
			return fixture.CPUTime(b).Seconds() - start
		}
		whole, sum, parts := run(revision.Shard{Count: 1}), 0.0, make([]float64, shards)
		for i := range parts {
			parts[i] = run(revision.Shard{Index: i, Count: shards})
			sum += parts[i]
		}
		b.ReportMetric(whole, "one-pod-cpu-s")
		b.ReportMetric(sum/whole, "sum/one-pod")
		b.ReportMetric(slices.Max(parts)/(sum/shards), "slowest/mean")
	}
}
