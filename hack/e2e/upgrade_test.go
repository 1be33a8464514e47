//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/gitops"
	"kindred.dev/kindred/hack/sample"
)

// previous.sh writes release 0.1.0 to this folder.
const (
	previousFolder = "bin/e2e/previous/"
	previousImage  = "localhost/kindred:0.1.0"
)

// TestUpgradeFromTheLastRelease replaces the shared operator and the CRD, so it runs alone.
func TestUpgradeFromTheLastRelease(t *testing.T) {
	if _, err := os.Stat(previousFolder); err != nil {
		t.Skip("this checkout lacks the history from which release 0.1.0 is built; git fetch --unshallow gets it")
	}
	image := run(t, "kubectl", "get", "deployment/kindred-operator", "--namespace=kindred-system", "-o=jsonpath={.spec.template.spec.containers[0].image}")
	_, tag, _ := strings.Cut(image, ":")
	upgrade := func(chart string, flags ...string) {
		run(t, "helm", append([]string{"upgrade", "kindred", chart, "--namespace=kindred-system", "--wait", "--timeout=4m"}, flags...)...)
	}
	t.Cleanup(func() {
		upgrade("charts/kindred", "--reset-values", "--values=hack/e2e/values.yaml", "--set-string=image.tag="+tag)
	})
	upgrade(previousFolder+"kindred", "--reset-values", "--values="+previousFolder+"values.yaml")

	team := newTenant(t)
	team.put("catalog.csv", sample.Catalog())
	spec := fmt.Sprintf("catalog: {uri: %q}, serving: {replicas: 2}", team.uri("catalog.csv"))
	m, requests := team.serve("%s", spec)
	old, before := m.ready(), m.status()
	check(t, expect(m.runs(previousImage) && m.formatOf(old) == "1 sum", "release 0.1.0 did not build and serve the model"))
	files, lists := m.objects(m.prefix()+old+"/"), m.everyList(old)
	servesAsBefore := func() {
		t.Helper()
		check(t, expect(m.ready() == old && m.runs(image), "the new image does not serve %s", old))
		requests.drained()
		check(t, expect(slices.Equal(m.everyList(old), lists), "the lists changed from\n%v\nto\n%v", lists, m.everyList(old)))
		check(t, expect(maps.Equal(m.objects(m.prefix()+old+"/"), files), "the files of %s changed", old))
	}

	upgrade("charts/kindred", "--reset-then-reuse-values", "--set-string=image.tag="+tag)
	eventually(t, func() error { return expect(m.runs(image), "pods of the old image remain") })
	servesAsBefore()
	m.health(gitops.Healthy)
	check(t, expect(m.status().JobCount == before.JobCount && slices.Equal(m.stored(), []string{old}), "the upgrade ran a Job"))

	m.checkNow()
	next := requests.reaches(m.replaced(old))
	check(t, expect(m.formatOf(next) == "2 blend", "the refresh built format %s", m.formatOf(next)))
	check(t, expect(entry(m.status(), next).Verdict == v1alpha1.Accepted, "history: %+v", m.status().History))

	m.edit("serving: {revision: %q}", old)
	m.replaced(next)
	servesAsBefore()
	requests.stop()

	// A restore on a new cluster: only the bucket knows of the old revision, and there is no data to build from.
	m.kubectl("delete", "rec", m.name, "--cascade=foreground")
	m.remove(m.prefix() + next + "/manifest.json")
	m.remove("ratings.csv")
	m = team.create(m.name, "%s", spec)
	m.await("restored", func(s v1alpha1.Status) bool { return s.ServingRevision == old })
	check(t, expect(slices.Equal(m.everyList(old), lists), "after the restore, the lists are %v", m.everyList(old)))
}

// formatOf returns a stored revision's format and ranking.
func (m *model) formatOf(revision string) string {
	m.Helper()
	var manifest struct {
		Format   int
		Settings struct{ Ranking string }
	}
	check(m.T, json.Unmarshal(m.read(m.prefix()+revision+"/manifest.json"), &manifest))
	return fmt.Sprint(manifest.Format, " ", manifest.Settings.Ranking)
}

// everyList returns what a revision answers a customer of each hobby, and a stranger.
func (m *model) everyList(revision string) (lists []string) {
	m.Helper()
	for _, user := range append(sample.Customers(), "stranger") {
		lists = append(lists, fmt.Sprint(m.answers(revision, user).Items))
	}
	return lists
}
