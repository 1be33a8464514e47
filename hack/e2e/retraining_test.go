//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/gitops"
	"kindred.dev/kindred/hack/sample"
)

// checked waits until a check for new data that began after this call has ended well.
func (m *model) checked() {
	m.Helper()
	jobs := m.status().JobCount
	m.await("done with a check", func(s v1alpha1.Status) bool { return s.JobCount > jobs && s.Build.State == v1alpha1.Succeeded })
}

func TestSchedule(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.put("catalog.csv", sample.Catalog())
	m, requests := team.serve("catalog: {uri: %q}, refresh: {schedule: '@every 10s'}", team.uri("catalog.csv"))
	first, servers, stored := m.ready(), m.servers(), m.objects(m.prefix())
	readySince := func() time.Time {
		return meta.FindStatusCondition(m.status().Conditions, v1alpha1.Ready).LastTransitionTime.Time
	}
	since := readySince()

	m.checked()
	check(t, expect(m.status().Build.Task == "look" && maps.Equal(m.objects(m.prefix()), stored), "unchanged data was built"))
	check(t, expect(slices.Equal(m.servers(), servers), "unchanged data restarted a pod"))

	team.put("ratings.csv", sample.Ratings(2, customers))
	second := requests.reaches(m.replaced(first))
	team.put("catalog.csv", bytes.Replace(sample.Catalog(), []byte("Tent"), []byte("Family tent"), 1))
	third := requests.reaches(m.replaced(second))
	check(t, expect(readySince().Equal(since), "a scheduled retrain interrupted Ready"))

	m.edit("suspend: true")
	jobs := m.await("at rest", func(s v1alpha1.Status) bool { return s.Build.State != v1alpha1.Running }).JobCount
	team.put("ratings.csv", sample.Ratings(3, customers))
	time.Sleep(22 * time.Second) // two scheduled times
	check(t, expect(m.status().JobCount == jobs, "a suspended model started a Job"))

	m.edit("suspend: false")
	requests.reaches(m.replaced(third))
}

func TestUnfinishedExport(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.put("export/part-0.csv", sample.Ratings(1, customers))
	marked := team.create("marked", "dataset: {uri: %q, readyMarker: _DONE}", team.uri("export/"))
	marked.says("DataNotReady", "_DONE")
	team.put("export/_SUCCESS", nil)
	team.put("export/_DONE", nil)
	marked.ready()

	// With no setting, _SUCCESS is waited for once a served revision has seen it.
	m, requests := team.serve("dataset: {uri: %q}", team.uri("export/"))
	first := m.ready()
	team.remove("export/_SUCCESS")
	team.put("export/part-0.csv", sample.Ratings(2, customers))
	m.checkNow()
	m.says("DataNotReady", "_SUCCESS")
	check(t, expect(m.status().LatestRevision == first, "an unfinished export was built"))
	team.put("export/_SUCCESS", nil)
	requests.reaches(m.replaced(first))
}

func TestEditsAndRollback(t *testing.T) {
	t.Parallel()
	m, requests := newTenant(t).serve("k: 10")
	first := m.ready()
	stored := m.objects(m.prefix() + first + "/")

	for k := 11; k <= 15; k++ {
		m.edit("k: %d", k)
	}
	last := requests.reaches(m.replaced(first))
	check(t, expect(m.create("duplicate", "k: 15").ready() == last, "quick edits did not end at the last"))

	m.edit("k: 10")
	check(t, expect(m.replaced(last) == first && maps.Equal(m.objects(m.prefix()+first+"/"), stored), "a revert did not reuse its revision"))

	// A pinned revision is served, and outlasts storage.keep.
	m.edit("serving: {revision: %q}, storage: {keep: 1}, rebuild: again", last)
	rebuilt := m.await("rebuilt", func(s v1alpha1.Status) bool { return is(s, v1alpha1.Ready) && s.LatestRevision != first }).LatestRevision
	m.answers(last, "baker-1")
	kept := slices.Sorted(slices.Values([]string{last, rebuilt}))
	eventually(t, func() error { return expect(slices.Equal(m.stored(), kept), "stored %v, want %v", m.stored(), kept) })

	m.edit("serving: {revision: %q}", first)
	m.says(first)
	m.health(gitops.Failed)

	m.edit("serving: {revision: null}")
	check(t, expect(requests.reaches(m.replaced(last)) == rebuilt, "without a pin, the latest revision is not served"))
}

func TestGate(t *testing.T) {
	t.Parallel()
	m, requests := newTenant(t).serve("storage: {keep: 1}")
	first := m.ready()

	// As much data as before, but with no taste in it.
	random := rand.New(rand.NewPCG(1, 2))
	noise := []byte("user,item,rating\n")
	for range customers * 9 {
		noise = fmt.Appendf(noise, "camper-%d,product-%d,%d\n", random.IntN(customers), random.IntN(100), 1+random.IntN(5))
	}
	m.put("ratings.csv", noise)
	m.checkNow()
	m.says("ndcg@10", "went from")

	m.put("ratings.csv", sample.Ratings(2, customers))
	m.edit("k: 20, gate: {minimum: {ndcg@10: 0.99}}")
	m.says("gate.minimum")
	m.health(gitops.Failed)
	held := m.status().LatestRevision
	check(t, expect(m.status().ServingRevision == first && slices.Contains(m.stored(), first), "rejected revisions pushed out the accepted one"))

	m.edit("gate: {minimum: {ndcg@10: 0.1}}")
	check(t, expect(requests.reaches(m.replaced(first)) == held, "a lower bar did not release the revision that was built"))
}
