package pipeline

import (
	"os"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/export"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/hack/sample"
)

func TestWhatMakesANewRevision(t *testing.T) {
	p := inFake(t)
	p.put("in/a.csv", ratings)
	p.put("items.csv", string(sample.Catalog()))
	o := p.options("in/")
	seen := []string{p.plan(o).Revision}
	for _, change := range []struct {
		what  string
		isNew bool
		make  func()
	}{
		{"the same bytes again", false, func() { p.put("in/a.csv", ratings) }},
		{"bookkeeping", false, func() { p.put("in/_SUCCESS", ""); p.put("in/.a.csv.crc", "1"); p.put("in/_temporary/0/b.csv", ratings) }},
		{"a revision among the data", false, func() {
			with := o
			with.Exports = []export.Options{{Kind: export.Neighbours, Format: export.CSV}}
			p.build(with, "in/kindred/cluster/team/model")
		}},
		{"a file beside the prefix", false, func() { p.put("input.csv", ratings) }},
		{"a ready marker", false, func() { p.put("in/done", ""); o.Data.ReadyMarker = "done" }},
		{"what changes no result", false, func() { o.Builder, o.MaxWork, o.Previous, o.S3.Region = "v9", 9, &revision.Summary{}, "us-east-1" }},
		{"other bytes", true, func() { p.put("in/a.csv", otherRatings) }},
		{"one more file", true, func() { p.put("in/day=2/b.csv", ratings) }},
		{"a setting", true, func() { o.Settings.K = 7 }},
		{"a way of reading", true, func() { o.Data.Reading.Exclude = []string{"tent"} }},
		{"evaluation", true, func() { o.Evaluation = &evaluate.Options{} }},
		{"an export", true, func() { o.Exports = []export.Options{{Kind: export.Neighbours}} }},
		{"a catalogue", true, func() { o.Catalog = &Catalog{URI: p.URI("items.csv")} }},
		{"a changed catalogue", true, func() { p.put("items.csv", "item,title\ntent,Big tent\n") }},
		{"the token", true, func() { o.Rebuild = "1" }},
	} {
		change.make()
		name := p.plan(o).Revision
		if change.isNew && slices.Contains(seen, name) || !change.isNew && name != seen[len(seen)-1] {
			t.Errorf("%s gave %s, after %v", change.what, name, seen)
		}
		seen = append(seen, name)
	}
}

func testReadyMarker(p place) {
	p.put("in/a.csv", ratings)
	for _, data := range []string{"in/", "in/a.csv"} {
		o := p.options(data)
		o.Data.ReadyMarker = "done.txt"
		p.refuses(o, fault.DataNotReady, "done.txt")
		p.put("in/done.txt", "finished at noon")
		if files := p.build(o, "out").Source.Files; files != 1 {
			p.Errorf("%s: read %d files", data, files)
		}
		p.remove("in/done.txt")
	}
}

func testExportBeingWrittenIsWaitedFor(p place) {
	o := p.options("in/")
	p.put("in/day=1/part-0.csv", ratings)
	p.put("in/day=1/_SUCCESS", "")
	o.Previous = &p.build(o, "out").Summary

	p.put("in/day=2/part-0.csv", otherRatings)
	p.refuses(o, fault.DataNotReady, "_SUCCESS")
	p.put("in/day=2/_SUCCESS", "")
	p.plan(o)

	// An overwrite begins by deleting everything.
	for _, key := range p.keys("in", "") {
		p.remove("in/" + key)
	}
	p.refuses(o, fault.DataNotReady, "_SUCCESS")
	p.put("in/part-0.csv", ratings)
	p.refuses(o, fault.DataNotReady, "readyMarker")

	// Other data owes no marker.
	p.put("plain.csv", ratings)
	o.Data.URI = p.URI("plain.csv")
	p.plan(o)
}

func testMissingInputsAreNamed(p place) {
	p.refuses(p.options("absent.csv"), fault.NotFound, "absent.csv")
	p.put("empty/_SUCCESS", "")
	p.refuses(p.options("empty/"), fault.NotFound, "holds no data files")
	p.put("in/a.csv", ratings)
	o := p.options("in/")
	o.Catalog = &Catalog{URI: p.URI("items.csv")}
	p.refuses(o, fault.NotFound, "items.csv")
}

func testCatalogIsNeverReadAsInteractions(p place) {
	p.put("in/orders.csv", ratings)
	o := p.options("in/")
	o.Catalog = &Catalog{URI: p.URI("in/orders.csv")}
	p.plan(o) // one file may be both

	p.put("in/items.csv", "1,2\n")
	o.Catalog.URI = p.URI("in/items.csv")
	p.refuses(o, fault.InvalidSettings, "in/items.csv lies among the data set's files")

	p.remove("in/items.csv")
	p.put("in/_items.csv", "1,2\n")
	o.Catalog.URI = p.URI("in/_items.csv")
	p.plan(o)
}

func testDataReplacedDuringABuild(p place) {
	p.put("in/a.csv", ratings)
	p.put("in/b.csv", otherRatings)
	for _, change := range []func(){func() { p.put("in/b.csv", ratings) }, func() { p.remove("in/b.csv") }} {
		plan := p.plan(p.options("in/"))
		change()
		_, err := plan.Build(p.Context(), p.Sub("out"))
		faulttest.Want(p.T, err, fault.DataChanged, "b.csv")
		if left := p.keys("out", ""); len(left) > 0 {
			p.Errorf("the build left %q", left)
		}
	}
}

func testDamagedRevisionIsMadeAgainWithItsVerdict(p place) {
	p.put("a.csv", ratings)
	o := p.options("a.csv")
	o.Previous = &revision.Summary{Revision: "then"}
	first := p.build(o, "out")
	folder := "out/" + first.Revision
	if stored, err := p.plan(o).Reuse(p.Context(), p.Sub(folder)); err != nil || stored == nil || stored.Checksum != first.Checksum {
		p.Fatalf("found %v, %v", stored, err)
	}

	p.spoil(folder, "table-")
	o.Previous = &revision.Summary{Revision: "now"}
	plan := p.plan(o)
	if stored, err := plan.Reuse(p.Context(), p.Sub(folder)); stored != nil || err != nil {
		p.Fatalf("found %v, %v", stored, err)
	}
	_, err := plan.Build(p.Context(), p.Sub(folder))
	check(p.T, err)
	rebuilt, err := revision.Verify(p.Context(), p.Sub(folder))
	check(p.T, err)
	if rebuilt.Previous.Revision != "then" || !slices.Equal(rebuilt.Objects, first.Objects) {
		p.Errorf("got %+v\nwant %+v", rebuilt, first)
	}
}

func TestOutputFolderMayHoldAnything(t *testing.T) {
	p := place{T: t, Store: store.Folder(t.TempDir())}
	p.put("a.csv", ratings)
	p.put("exports", "a file")
	p.put("project/notes.txt", "mine")
	for _, link := range []string{"broken", "project/broken"} {
		check(t, os.Symlink("nowhere", p.URI(link)))
	}
	_, err := p.plan(p.options("a.csv")).Build(t.Context(), p.Store)
	check(t, err)

	// Among data, a broken link may be a missing part, unless it is hidden as an editor's lock is.
	p.refuses(p.options("project"), fault.NotFound, "project/broken")
	check(t, os.Rename(p.URI("project/broken"), p.URI("project/.#notes.txt")))
	p.plan(p.options("project"))
}
