//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/sample"
)

// heldBack waits until the spec is built, and checks that the gate rejects the result and that the served revision stays.
func (m *model) heldBack(served string, phrases ...string) {
	m.Helper()
	status := m.shows(v1alpha1.Fresh, "False", append(phrases, "Rejected")...)
	check(m.T, expect(status.Target.Revision == served, "the pods are given %s", status.Target.Revision))
}

func TestEditsReleaseNoRejectedData(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	whole, err := os.ReadFile(filepath.Join(os.Getenv("KINDRED_DATA"), "ml-100k/u.data"))
	if err != nil {
		whole = sample.Ratings(1, 10*customers)
	}
	team.put("ratings.csv", whole)
	m := team.create("shop", "")
	first := m.ready()

	m.retrain(bytes.Join(bytes.SplitAfter(whole, []byte("\n"))[:5000], nil))
	m.heldBack(first, "shrank")
	for _, edit := range []string{"dataset: {exclude: ['9999']}", "dataset: {exclude: null}", "k: 20"} {
		m.edit("%s", edit)
		m.heldBack(first, "shrank")
	}

	// With the data whole again, an explicit bar holds in a new protocol.
	m.put("ratings.csv", whole)
	m.edit("ranking: sum, k: 1, evaluation: {split: random, seed: 7}, gate: {maxDrop: {ndcg@10: 0.05}}")
	m.heldBack(first, "went from", "gate.maxDrop is 0.05")
	m.edit("ranking: null, k: null")
	m.replaced(first)
}

func TestOldExportAndCutCatalogue(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.put("catalog.csv", sample.Catalog())
	m := team.create("shop", "catalog: {uri: %q}", team.uri("catalog.csv"))
	first := m.ready()
	large := sample.Ratings(1, 4*customers)
	m.retrain(large)
	grown := m.replaced(first)

	check(t, expect(m.retrain(sample.Ratings(1, customers)) == first, "the old export was built anew"))
	m.heldBack(grown, first, "shrank")

	m.put("catalog.csv", bytes.Join(bytes.SplitAfter(sample.Catalog(), []byte("\n"))[:4], nil))
	m.retrain(large)
	m.heldBack(grown, "catalogue shrank")
}
