//go:build e2e

package e2e

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/sample"
)

// removeFile deletes one of a revision's objects.
func (m *model) removeFile(revision string) {
	m.Helper()
	folder := m.prefix() + revision + "/"
	m.remove(folder + slices.Min(slices.Collect(maps.Keys(m.objects(folder)))))
}

func (m *model) deleteServers() {
	m.kubectl("delete", "pods", "--wait=false", "-l", m.status().Selector)
}

// twoRevisions returns a model that serves the second of two accepted revisions.
func (t *tenant) twoRevisions() (m *model, first, second string) {
	t.Helper()
	m = t.create("shop", "")
	first = m.ready()
	m.retrain(sample.Ratings(2, customers))
	return m, first, m.replaced(first)
}

func TestFallback(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(*model){
		"data rejected": func(m *model) { m.retrain(sample.Ratings(3, customers/10)) },
		"data gone":     func(m *model) { m.remove("ratings.csv") },
		"suspended":     func(m *model) { m.edit("suspend: true") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, first, second := newTenant(t).twoRevisions()
			meanwhile(m)
			m.removeFile(second)
			m.deleteServers()
			m.shows(v1alpha1.Ready, "True", second+" is damaged", first+" takes its place")
			m.answers(first, "baker-1")
		})
	}
}

func TestPinIsNeitherBlockedNorReplaced(t *testing.T) {
	t.Parallel()
	m, first, _ := newTenant(t).twoRevisions()
	m.edit("refresh: {timeZone: Europe/Berln}, serving: {revision: %q}", first)
	m.await("serving the pin", func(s v1alpha1.Status) bool { return s.ServingRevision == first })
	m.says("InvalidSettings", "timeZone")

	m.edit("refresh: null")
	m.removeFile(first)
	m.deleteServers()
	status := m.shows(v1alpha1.Stalled, "True", "DamagedRevision", first)
	check(t, expect(status.Target.Revision == first, "the pin was replaced by %s", status.Target.Revision))
}

func TestScheduledCheckFindsDamage(t *testing.T) {
	t.Parallel()
	m, _ := newTenant(t).serve("refresh: {schedule: '@every 10s'}")
	revision, servers := m.ready(), m.servers()
	folder := m.prefix() + revision + "/"
	key := folder + slices.Min(slices.Collect(maps.Keys(m.objects(folder))))
	whole := m.read(key)
	m.put(key, bytes.Repeat([]byte{1}, len(whole)))

	m.await("repaired", func(s v1alpha1.Status) bool { return entry(s, revision).RepairedAt != nil })
	check(t, expect(bytes.Equal(m.read(key), whole) && slices.Equal(m.servers(), servers), "the file is still damaged, or a pod was replaced"))
}

func TestRepairReplacesCrashedPods(t *testing.T) {
	t.Parallel()
	m := newTenant(t).create("shop", "")
	revision := m.ready()
	m.edit("suspend: true")
	m.removeFile(revision)
	m.deleteServers()
	var crashed corev1.Pod
	eventually(t, func() error {
		pods := m.podsOf("serve")
		if len(pods) == 1 && len(pods[0].Status.ContainerStatuses) == 1 && pods[0].Status.ContainerStatuses[0].RestartCount >= 2 {
			crashed = pods[0]
		}
		return expect(crashed.Name != "", "no pod is in a crash loop")
	})
	m.edit("suspend: false")
	m.answers(revision, "baker-1")
	check(t, expect(!slices.Contains(m.servers(), crashed.Name), "the pod was left to its back-off"))
}

func TestRestartedContainerNeedsNoBucket(t *testing.T) {
	t.Parallel()
	store := newMinIO(t)
	m := newTenantAt(t, "http://"+store.address).create("shop", "")
	revision := m.ready()
	store.stop()
	kill(t, &m.podsOf("serve")[0])
	eventually(t, func() error {
		container := m.podsOf("serve")[0].Status.ContainerStatuses[0]
		return expect(container.RestartCount == 1 && container.Ready, "the container is %+v", container)
	})
	m.answers(revision, "baker-1")
}
