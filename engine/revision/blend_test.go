package revision_test

import (
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/hack/sample"
)

var update = flag.Bool("update", false, "write the golden revision of the current format, which must not be done once that is released")

const (
	golden      = store.Folder("testdata/format2")
	goldenLists = "testdata/format2.lists"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// trainShop builds a blend of views and purchases, with a catalogue that has unsold items.
func trainShop(t testing.TB) (*model.Model, *revision.Manifest) {
	rows := slices.Collect(strings.Lines(string(sample.Events(1, 300, time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)))))
	events := []byte("event," + rows[0])
	for i, row := range rows[1:] {
		events = fmt.Appendf(events, "%s,%s", []string{"view", "view", "buy"}[i%3], row)
	}
	folder := t.TempDir()
	o := pipeline.Options{Catalog: &pipeline.Catalog{URI: filepath.Join(folder, "catalog.csv")}}
	o.Data.URI = filepath.Join(folder, "events.csv")
	o.Data.Reading.EventWeights, o.Data.Reading.SeenEvents = map[string]float64{"view": 1, "buy": 3}, []string{"buy"}
	must(t, os.WriteFile(o.Data.URI, events, 0o600))
	must(t, os.WriteFile(o.Catalog.URI, sample.ShopCatalog(), 0o600))
	plan, err := pipeline.NewPlan(t.Context(), o)
	must(t, err)
	m, manifest, err := plan.Train(t.Context())
	must(t, err)
	manifest.Revision, manifest.Source.URI = "golden", "s3://data/shop/"
	return m, manifest
}

// lists asks a model every kind of question that reads its blend.
func lists(m *model.Model) string {
	var text strings.Builder
	r := recommend.New(m)
	show := func(question string) func([]recommend.Result, error) {
		return func(results []recommend.Result, err error) {
			fmt.Fprintln(&text, question)
			if err != nil {
				fmt.Fprintln(&text, " ", err)
			}
			for _, result := range results {
				fmt.Fprintf(&text, "  %s %.4g %s", m.Interactions.Items.At(result.Index), result.Score, result.Source)
				if result.Why != nil {
					fmt.Fprintf(&text, " %.3v", result.Why.Signals)
				}
				fmt.Fprintln(&text)
			}
		}
	}
	noon := time.UnixMicro(m.Rules.Newest).Add(12 * time.Hour)
	for _, c := range []struct {
		question, user string
		history        []recommend.Event
		options        recommend.Options
	}{
		{question: "a customer", user: "baker-1", options: recommend.Options{Explain: true}},
		{question: "with repeats", user: "baker-1", options: recommend.Options{Repeats: true}},
		{question: "with a filter and a new item", user: "camper-2", options: recommend.Options{Filter: []string{"category:camping"}, New: 1}},
		{question: "a stranger"},
		{question: "a session", history: []recommend.Event{{Item: "tent"}, {Item: "whisk"}}},
		{question: "the session reversed", history: []recommend.Event{{Item: "whisk"}, {Item: "tent"}}},
		{question: "a view and a purchase", user: "cyclist-1", history: []recommend.Event{{Item: "capo", Kind: "view", Time: noon}, {Item: "tuner", Kind: "buy", Time: noon.Add(time.Hour)}}},
		{question: "an unsold item", history: []recommend.Event{{Item: "family-tent"}}},
	} {
		user, _ := r.FindUser(c.user)
		user, _, _ = r.WithEvents(user, c.history)
		c.options.N = 5
		show(c.question)(r.Recommend(context.Background(), user, c.options))
	}
	tent, _ := r.FindItem("tent")
	for _, by := range []recommend.Relation{recommend.ByTogether, recommend.ByNext, recommend.ByAlike} {
		show("similar by " + string(by))(r.SimilarItems(tent, by, recommend.Options{N: 3}))
	}
	return text.String()
}

// A change to the blend's features or to its score changes these lists, and so needs a new format.
func TestFormat2ServesItsLists(t *testing.T) {
	if *update {
		m, manifest := trainShop(t)
		must(t, revision.Write(t.Context(), golden, m, manifest))
		must(t, os.WriteFile(goldenLists, []byte(lists(m)), 0o600))
	}
	r, err := revision.Open(t.Context(), golden)
	must(t, err)
	defer r.Close()
	want, err := os.ReadFile(goldenLists)
	must(t, err)
	if got := lists(r.Model); got != string(want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if m := r.Manifest; m.Format != 2 || m.Blend.Cases == 0 || len(m.Rules.Kinds) != 2 || m.Inactive.Items == 0 {
		t.Errorf("the golden revision lacks a fitted blend, kinds of event or unsold items: %+v", m)
	}
}

func TestUnsoundBlendsAreRefused(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		problem string
		spoil   func(*model.Model)
	}{
		{"lists no blend", func(m *model.Model) { m.Blend = nil }},
		{"lists no log", func(m *model.Model) { m.Log = nil }},
		{"too many or too few", func(m *model.Model) { m.Blend.Items = m.Blend.Items[1:] }},
		{"not a finite number", func(m *model.Model) { m.Blend.Weights[1].Base[0] = nan }},
		{"not a finite number", func(m *model.Model) { m.Blend.Items[3][0] = nan }},
		{"not a finite number", func(m *model.Model) { m.Blend.Tables[blend.Next].Values[0] = nan }},
		{"no build gives", func(m *model.Model) { m.Blend.Items[3][0] = 1e4 }},
		{"no build gives", func(m *model.Model) { m.Blend.Tables[blend.Alike].Values[0] = -math.MaxFloat32 }},
		{"index out of range", func(m *model.Model) { m.Blend.Tables[blend.Alike].Index[0] = int32(len(m.Blend.Items)) }},
		{"offsets that do not fit", func(m *model.Model) { m.Blend.Tables[blend.Next].Offsets = m.Blend.Tables[blend.Next].Offsets[1:] }},
		{"index out of range", func(m *model.Model) { m.Log.Items[0] = -1 }},
	} {
		r, err := revision.Open(t.Context(), golden)
		must(t, err)
		m := writableCopy(r.Model)
		c.spoil(m)
		s := store.Folder(t.TempDir())
		must(t, revision.Write(t.Context(), s, m, &revision.Manifest{}))
		must(t, r.Close())
		_, err = revision.Open(t.Context(), s)
		faulttest.Want(t, err, fault.DamagedRevision, c.problem)
		_, err = revision.Verify(t.Context(), s)
		faulttest.Want(t, err, fault.DamagedRevision, c.problem)
	}
}

// writableCopy copies the blend and the log's items out of a mapped model.
func writableCopy(mapped *model.Model) *model.Model {
	b, log := *mapped.Blend, *mapped.Log
	b.Items, log.Items = slices.Clone(b.Items), slices.Clone(log.Items)
	for signal, table := range b.Tables {
		if table != nil {
			own := *table
			own.Index, own.Values = slices.Clone(own.Index), slices.Clone(own.Values)
			b.Tables[signal] = &own
		}
	}
	return &model.Model{
		Settings: mapped.Settings, Interactions: mapped.Interactions, Table: mapped.Table, Catalog: mapped.Catalog, Rules: mapped.Rules,
		Log: &log, Blend: &b,
	}
}

// FuzzBlend overwrites a few bytes of a part and fixes its checksum. What still opens must answer without a panic.
func FuzzBlend(f *testing.F) {
	manifest, err := revision.ReadManifest(f.Context(), golden)
	must(f, err)
	random := rand.New(rand.NewPCG(1, 1))
	for part := range manifest.Objects {
		for _, word := range []uint32{0, 1, math.MaxUint32, math.Float32bits(-400), math.Float32bits(1e14), math.Float32bits(math.MaxFloat32)} {
			f.Add(uint8(part), 4*random.Uint32(), binary.LittleEndian.AppendUint32(nil, word))
		}
	}
	f.Fuzz(func(t *testing.T, part uint8, offset uint32, patch []byte) {
		s := store.Folder(t.TempDir())
		must(t, os.CopyFS(string(s), os.DirFS(string(golden))))
		must(t, revision.Patch(t.Context(), s, int(part), int(offset), patch))
		r, err := revision.Open(t.Context(), s)
		if err != nil {
			faulttest.Want(t, err, fault.DamagedRevision, "")
			return
		}
		defer r.Close()
		lists(r.Model)
	})
}
