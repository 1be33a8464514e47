package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/export"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/retention"
	"kindred.dev/kindred/engine/revision"
)

const location = "kindred/prod/shop/movies"

// revisions builds one for each k from 1, and returns their names, oldest first.
func (p place) revisions(at string, count int) (names []string) {
	o := p.options("a.csv")
	o.Exports = []export.Options{{Kind: export.Neighbours, Format: export.CSV}}
	for o.Settings.K = 1; o.Settings.K <= count; o.Settings.K++ {
		names = append(names, p.build(o, at).Revision)
	}
	return names
}

// surround fills the place with what no clean-up may touch, and returns all its keys.
func (p place) surround() []string {
	p.put("a.csv", ratings)
	for _, other := range []string{location + "-2", "kindred/staging/shop/movies", location + "/prod/shop/nested"} {
		p.revisions(other, 1)
	}
	p.put(location+"/notes.txt", "mine")
	p.put(location+"/backup/manifest.json", `{"kind": "kindred.dev/revision"}`)
	p.put(location+"/r000000000000000/manifest.json", `{"name": "another program's"}`)
	return p.keys("", "")
}

func (p place) wantKeys(want []string, except ...string) {
	p.Helper()
	got := slices.DeleteFunc(p.keys("", ""), func(key string) bool {
		return slices.ContainsFunc(except, func(name string) bool { return strings.HasPrefix(key, location+"/"+name+"/") })
	})
	if slices.Sort(want); !slices.Equal(got, want) {
		p.Errorf("left %q\nwant %q", got, want)
	}
}

func testClean(p place) {
	foreign := p.surround()
	names := p.revisions(location, 6)
	served, old, spare, rejected, damaged := names[0], names[1], names[2:4], names[4], names[5]
	p.spoil(location+"/"+damaged, revision.ManifestKey)
	abandoned := p.plan(p.options("a.csv"))
	_, err := abandoned.Prepare(p.Context(), p.Sub(location).Sub(abandoned.Revision))
	check(p.T, err)
	for key, content := range map[string]string{
		old + "/review.txt":              "mine",
		old + "/exports/summary.csv":     "mine",
		"r111111111111111/manifest.json": fmt.Sprintf(`{"kind": "kindred.dev/revision", "format": %d}`, revision.Format+1),
	} {
		p.put(location+"/"+key, content)
		foreign = append(foreign, location+"/"+key)
	}

	accept := func(m *revision.Manifest) bool { return m.Revision != rejected }
	removed, err := retention.Clean(p.Context(), p.Sub(location), retention.Policy{Keep: []string{served}, Spare: 2, Accept: accept})
	check(p.T, err)
	want := []string{old, rejected, damaged, abandoned.Revision}
	if !slices.Equal(slices.Sorted(slices.Values(removed)), slices.Sorted(slices.Values(want))) {
		p.Errorf("removed %q, want %q", removed, want)
	}
	kept := append([]string{served}, spare...)
	p.wantKeys(foreign, kept...)
	for _, name := range kept {
		_, err := revision.Verify(p.Context(), p.Sub(location).Sub(name))
		check(p.T, err)
	}
}

func TestHalfRemovedRevisionNeverLooksFinished(t *testing.T) {
	p := inFake(t)
	p.put("a.csv", ratings)
	s := p.Sub(location).Sub(p.revisions(location, 1)[0])
	killed := errors.New("killed")
	_, err := revision.Remove(t.Context(), watched{s, func(_, key string) error {
		if strings.HasPrefix(key, "table-") {
			return killed
		}
		return nil
	}})
	if !errors.Is(err, killed) {
		t.Fatal(err)
	}
	_, err = revision.ReadManifest(t.Context(), s)
	faulttest.Want(t, err, fault.NotFound, "no finished model")
	_, err = retention.Clean(t.Context(), p.Sub(location), retention.Policy{})
	check(t, err)
	p.wantKeys([]string{"a.csv"})
}

func testPurge(p place) {
	foreign := p.surround()
	p.revisions(location, 2)
	all := p.keys("", "")
	for _, above := range []string{"", "kindred", "kindred/prod/shop"} {
		_, err := retention.Purge(p.Context(), p.Sub(above), false)
		faulttest.Want(p.T, err, fault.InvalidSettings, "is no one model's location")
	}
	for _, step := range []struct {
		dryRun  bool
		removed int
		left    []string
	}{{true, 2, all}, {false, 2, foreign}} {
		removed, err := retention.Purge(p.Context(), p.Sub(location), step.dryRun)
		if err != nil || len(removed) != step.removed {
			p.Errorf("removed %q, %v", removed, err)
		}
		p.wantKeys(step.left)
	}
}
