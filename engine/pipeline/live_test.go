package pipeline

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/tune"
	"kindred.dev/kindred/hack/sample"
)

func writeFile(t *testing.T, text string) string {
	name := filepath.Join(t.TempDir(), "file.csv")
	check(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}

// buildIn builds into a folder, as the command does.
func buildIn(t *testing.T, folder string, o Options) *revision.Manifest {
	t.Helper()
	plan, err := NewPlan(t.Context(), o)
	check(t, err)
	out := store.Folder(folder)
	if earlier, err := revision.ReadManifest(t.Context(), out); err == nil {
		plan.Follow(earlier)
		plan.ReuseTables(out)
	}
	manifest, err := plan.Build(t.Context(), out)
	check(t, err)
	return manifest
}

// Objects are named by their checksums.
func wantSameModel(t *testing.T, what string, got, want *revision.Manifest) {
	t.Helper()
	if !slices.Equal(got.Objects, want.Objects) || !reflect.DeepEqual(got.Rules, want.Rules) {
		t.Errorf("%s:\ngot  %v %+v\nwant %v %+v", what, got.Objects, got.Rules, want.Objects, want.Rules)
	}
}

func TestDataAndLogBuildWhatTheJoinedFileDoes(t *testing.T) {
	forms := []struct {
		header  string
		reading dataset.Options
	}{
		{"user,item,time", dataset.Options{Duplicates: dataset.Sum}},
		{"user,item,rating,time", dataset.Options{Limits: dataset.Limits{MinItemsPerUser: 2}}},
		{"user,item,quantity,time", dataset.Options{HalfLife: "5d", Exclude: []string{"i3"}, ExcludeUsers: []string{"4"}}},
		{"user,item,time,event", dataset.Options{Window: "20d"}},
		{"user,item,quantity,time,event", dataset.Options{EventWeights: map[string]float64{"view": 1, "buy": 5, "cart": 0}, SeenEvents: []string{"buy"}}},
	}
	for seed := range 30 {
		random, form := rand.New(rand.NewPCG(uint64(seed), 16)), forms[seed%len(forms)]
		// The export is exact to the microsecond, the second or the day.
		tick := []int64{1, events.Second, 86400 * events.Second}[seed%3]
		log := store.Folder(t.TempDir())
		var pods [2]*live.Replica
		for i := range pods {
			var err error
			pods[i], err = live.NewReplica(t.Context(), log)
			check(t, err)
		}
		const rows, erased = 400, "7"
		exported, firstLogged, erasedAt := 100+random.IntN(250), random.IntN(100), random.IntN(rows)
		if seed == 0 {
			exported, firstLogged = 0, 0
		}
		export, joined, now := form.header+"\n", form.header+"\n", time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
		for row := range rows {
			now += 1 + random.Int64N(4*3600*events.Second)
			e := events.Event{
				User: fmt.Sprint(random.IntN(10 + row/10)), Item: fmt.Sprint("i", random.IntN(10+row/10)),
				Kind: []string{"view", "buy", "cart"}[random.IntN(3)], Value: float32(1 + random.IntN(5)), Time: now,
			}
			at := now
			if row < exported {
				at -= at % tick
			}
			line := strings.NewReplacer("user", e.User, "item", e.Item, "rating", fmt.Sprint(e.Value), "quantity", fmt.Sprint(e.Value),
				"time", time.UnixMicro(at).UTC().Format(time.RFC3339Nano), "event", e.Kind).Replace(form.header) + "\n"
			if row < exported {
				export += line
			}
			// The erasure is today, and so later than every row of the export.
			if e.User != erased || row > erasedAt && row >= exported {
				joined += line
			}
			for retry := 0; row >= firstLogged && retry <= random.IntN(2); retry++ {
				_, err := pods[random.IntN(2)].AddEvents([]live.Event{{Event: e, ID: fmt.Sprint(row)}})
				check(t, err)
			}
			if row == erasedAt {
				check(t, pods[0].Erase(erased, 0))
			}
		}
		o := Options{Data: Data{URI: writeFile(t, joined), Reading: form.reading}}
		want := buildIn(t, t.TempDir(), o)
		o.Data.URI, o.Live = writeFile(t, export), &Live{log}
		got := buildIn(t, t.TempDir(), o)
		wantSameModel(t, fmt.Sprint("seed ", seed), got, want)
		if compacted := buildIn(t, t.TempDir(), o); compacted.Revision != got.Revision || !slices.Equal(compacted.Objects, got.Objects) {
			t.Errorf("seed %d: the compacted log gives another revision", seed)
		}
	}
}

func TestLoggedEventsFitTheData(t *testing.T) {
	const ratings = "user,item,rating,time\n1.0,x,2,1600000000\n1.0,y,4,1600000001\n2.0,x,4,1600000002\n2.0,y,5,1600000003\n"
	tomorrow := time.Now().Add(24 * time.Hour).Unix()
	for name, c := range map[string]struct {
		data    string
		reading dataset.Options
		events  []events.Event
		want    string
	}{
		"ids in either spelling, years after the data": {data: ratings, events: []events.Event{{User: "1", Item: "z", Value: 3}, {User: "3.0", Item: "z", Value: 1}}, want: "1:x=2 1:y=4 1:z=3 3:z=1"},
		"no rating":                    {data: ratings, events: []events.Event{{User: "1", Item: "x", Value: events.NoValue}, {User: "1", Item: "z", Value: events.NoValue}}, want: "1:x=2 1:y=4 1:z=4"},
		"a rating off the scale":       {data: ratings, events: []events.Event{{User: "1", Item: "z", Value: 500}}, want: "1:x=2 1:y=4"},
		"an erased user who came back": {data: ratings + fmt.Sprintf("2.0,z,1,%d\n1.0,z,1,%[1]d\n", tomorrow), want: "1:x=2 1:y=4 1:z=1 2:z=1"},
		"no times":                     {data: "user,item,rating\n1,x,2\n2,x,3\n", events: []events.Event{{User: "1", Item: "x", Value: 5}, {User: "1", Item: "x", Value: 4}}, want: "1:x=4"},
		"no kind": {
			reading: dataset.Options{EventWeights: map[string]float64{"buy": 5}, Values: matrix.Raw},
			events:  []events.Event{{User: "1", Item: "x", Kind: "buy", Value: events.NoValue}, {User: "1", Item: "y", Value: 2}, {User: "1", Item: "z", Kind: "other", Value: 1}}, want: "1:x=5 1:y=2",
		},
	} {
		log := store.Folder(t.TempDir())
		pod, err := live.NewReplica(t.Context(), log)
		check(t, cmp.Or(err, pod.Erase("2", 0)))
		for _, e := range c.events {
			_, err := pod.AddEvents([]live.Event{{Event: e}})
			check(t, err)
		}
		o := Options{Data: Data{Reading: c.reading}, Live: &Live{log}}
		if c.data != "" {
			o.Data.URI = writeFile(t, c.data)
		}
		plan, err := NewPlan(t.Context(), o)
		check(t, err)
		m, _, err := plan.Train(t.Context())
		check(t, err)
		var got []string
		for r, user := m.Interactions, int32(0); int(user) < r.Users.Len(); user++ {
			for e, item := range r.ByUser.Row(user).Index {
				got = append(got, fmt.Sprintf("%s:%s=%g", r.Users.At(user), r.Items.At(item), r.ByUser.Row(user).Values[e]))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestEmptyModelOfEveryKind(t *testing.T) {
	for _, settings := range []model.Settings{{}, {Mode: matrix.UserMode}, {Weights: model.LearnedWeights}, {Ranking: model.SumRanking}, {Ranking: model.PredictionRanking}} {
		o := Options{Live: &Live{store.Folder(t.TempDir())}, Settings: settings, Catalog: &Catalog{URI: writeFile(t, "item,title\nx,Kettle\n")}}
		if got := buildIn(t, t.TempDir(), o); got.Inactive.Items != 1 {
			t.Errorf("%s: %+v", settings.Describe(), got.Inactive)
		}
		o.Tuning, o.Evaluation, o.Catalog = &tune.Options{}, &evaluate.Options{}, nil
		check(t, runSharded(t.Context(), o, store.Folder(t.TempDir()), 2))
	}
}

func TestNewCatalogReusesTables(t *testing.T) {
	all := []model.Settings{{}, {Weights: model.LearnedWeights}}
	for _, definition := range similarity.Definitions() {
		for _, mode := range []matrix.Mode{matrix.ItemMode, matrix.UserMode} {
			all = append(all, model.Settings{Ranking: model.SumRanking, Mode: mode, K: 10, Similarity: similarity.Config{Name: definition.Name}})
		}
	}
	data, before, after := writeFile(t, string(sample.Ratings(1, 60))), writeFile(t, "item,genre\neasel,a\ncapo,a\n0,b\nmop,b\n"), writeFile(t, "item,genre\neasel,a\nrake,a\ncab,b\ndesk,a\nz,a\n")
	for _, settings := range all {
		folder, o := t.TempDir(), Options{Data: Data{URI: data}, Catalog: &Catalog{URI: before}, Settings: settings}
		first := buildIn(t, folder, o)
		o.Catalog.URI = after
		second := buildIn(t, folder, o)
		wantSameModel(t, settings.Describe(), second, buildIn(t, t.TempDir(), o))
		if o.Data.Reading.MinValue = new(2.0); second.TablesFrom != first.Revision || buildIn(t, folder, o).TablesFrom != "" {
			t.Errorf("%s: tables are reused after the wrong change", settings.Describe())
		}
	}
}
