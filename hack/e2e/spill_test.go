//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"kindred.dev/kindred/api/v1alpha1"
)

// timedRatings returns six million ratings by users who have a hundred each.
func timedRatings() []byte {
	random := rand.New(rand.NewPCG(6, 6))
	file := []byte("user,item,rating,time\n")
	for user := range 60_000 {
		for range 100 {
			item := int(300*math.Pow(random.Float64(), 3))*4 + (user+random.IntN(2))%4
			file = fmt.Appendf(file, "%d,%d,%d,%d\n", user, item, 1+random.IntN(5), 1_700_000_000+user*100+random.IntN(1e6))
		}
	}
	return file
}

// With LARGE_DATA, this is the benchmark "spill": that file is built in pods of 1 GiB.
func TestMoreDataThanMemory(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	type pods struct {
		shards int
		limit  string
	}
	little, cpus, runs := "320Mi", 1, []pods{{1, "2Gi"}, {1, "320Mi"}, {4, "320Mi"}}
	if file := os.Getenv("LARGE_DATA"); file != "" {
		_, err := team.s3.FPutObject(t.Context(), team.namespace, "ratings.csv", file, minio.PutObjectOptions{})
		check(t, err)
		little, cpus, runs, patience = "1Gi", 2, []pods{{1, "16Gi"}, {1, "1Gi"}, {4, "1Gi"}, {4, "16Gi"}}, time.Hour
	} else {
		team.put("ratings.csv", timedRatings())
	}
	var want []string
	for i, run := range runs {
		start := time.Now()
		m := team.create(fmt.Sprint("shop-", i), "serving: {replicas: 0}, build: {shards: %d, resources: {limits: {cpu: %d, memory: %s}}}", run.shards, cpus, run.limit)
		status := m.await("built", func(s v1alpha1.Status) bool { return s.LatestRevision != "" || s.Build != nil && s.Build.Failures > 0 })
		t.Logf("shards %d, memory %s, ephemeral storage %q: %.0f s", run.shards, run.limit, status.BuildStorage, time.Since(start).Seconds())
		check(t, expect(status.LatestRevision != "", "the build failed: %+v", status.Build))
		check(t, expect(run.shards > 1 || (status.BuildStorage != "") == (run.limit == little), "it requested %q of storage", status.BuildStorage))

		// Objects are named by their checksums.
		keys := slices.Sorted(maps.Keys(m.objects(m.prefix())))
		if want == nil {
			want = keys
		}
		check(t, expect(len(keys) > 5 && slices.Equal(keys, want), "got the objects\n%s\nwant\n%s", strings.Join(keys, "\n"), strings.Join(want, "\n")))
		m.kubectl("delete", "rec", m.name)
		for _, key := range keys {
			m.remove(m.prefix() + key)
		}
	}
}
