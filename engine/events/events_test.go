package events_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
)

const (
	header = "user,item,quantity,event,time\n"
	start  = 1_700_000_000
	day    = 24 * 60 * 60
)

var weights = map[string]float64{"view": 1, "buy": 4, "dislike": -2, "shown": 0}

func read(t *testing.T, text string, o dataset.Options) (*matrix.Interactions, *dataset.Summary) {
	t.Helper()
	r, s, err := dataset.Read(t.Context(), []dataset.File{table.Bytes("data.csv", []byte(text))}, o)
	if err != nil {
		t.Fatal(err)
	}
	return r, s
}

type row struct {
	user, item, quantity int
	kind                 string
	time                 float64
}

func asText(rows []row) string {
	var text strings.Builder
	text.WriteString(header)
	for _, r := range rows {
		fmt.Fprintf(&text, "u%03d,i%03d,%d,%s,%.2f\n", r.user, r.item, r.quantity, r.kind, r.time)
	}
	return text.String()
}

// randomData returns rows with many ties, and settings that use every rule.
func randomData(seed uint64) ([]row, dataset.Options, *rand.Rand) {
	random := rand.New(rand.NewPCG(seed, 0))
	rows, users := make([]row, 400), 12
	if seed%20 == 0 {
		rows, users = make([]row, 3*events.BatchSize), 900
	}
	kinds := []string{"view", "View", "buy", "dislike", "shown", "unlisted"}
	for i := range rows {
		rows[i] = row{random.IntN(users), random.IntN(30), random.IntN(5) - 1, kinds[random.IntN(len(kinds))], start + float64(day*random.IntN(20))}
		rows[i].time += float64(seed%2) * float64(random.IntN(2)) / 4
	}
	o := dataset.Options{EventWeights: weights, KeepEvents: true, Duplicates: []events.Duplicates{events.Sum, events.Sum, events.Max, events.Latest}[random.IntN(4)]}
	for _, set := range []func(){
		func() { o.Window = "12d" },
		func() { o.HalfLife = "5d" },
		func() { o.MinValue = new(1.5) },
		func() { o.SeenEvents = []string{"buy", "dislike"} },
		func() { o.Limits = events.Limits{MinItemsPerUser: 2, MinUsersPerItem: 2} },
	} {
		if random.IntN(2) == 0 {
			set()
		}
	}
	return rows, o, random
}

func same(a, b *matrix.Interactions) bool {
	return reflect.DeepEqual([]any{a.Users, a.Items, a.ByUser, a.Seen, a.Trend, a.Scale, a.Transform}, []any{b.Users, b.Items, b.ByUser, b.Seen, b.Trend, b.Scale, b.Transform})
}

func TestLogMergesAsItsFileDoes(t *testing.T) {
	for seed := range uint64(60) {
		rows, o, _ := randomData(seed)
		got, s := read(t, asText(rows), o)
		o.KeepEvents = false
		if want, plain := read(t, asText(rows), o); !same(got, want) || !reflect.DeepEqual(s.Skipped, plain.Skipped) || plain.Log != nil {
			t.Fatalf("seed %d: keeping the events changes the matrix", seed)
		}
		if s.Log.Len() != len(rows) || !reflect.DeepEqual(s.Rules.For(s.Log), *s.Rules) {
			t.Fatalf("seed %d: the log has %d of %d rows, under %+v", seed, s.Log.Len(), len(rows), s.Rules)
		}
		for user := range int32(got.Users.Len()) {
			if !slices.IsSorted(s.Log.History(user).Times) {
				t.Fatalf("seed %d: user %d is out of order", seed, user)
			}
		}
	}
}

func TestRowOrderChangesNoBit(t *testing.T) {
	for seed := range uint64(60) {
		rows, o, random := randomData(seed)
		if o.Duplicates == events.Latest {
			continue // of rows at one time, the last is the latest
		}
		want, first := read(t, asText(rows), o)
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		if got, second := read(t, asText(rows), o); !same(got, want) || !reflect.DeepEqual(first.Log, second.Log) || !reflect.DeepEqual(first.Rules, second.Rules) {
			t.Fatalf("seed %d: the order shows", seed)
		}
	}
}

func TestEveryPairIsSeen(t *testing.T) {
	for seed := range uint64(40) {
		rows, o, _ := randomData(seed + 1)
		r, _ := read(t, asText(rows), o)
		want := make([][]int32, r.Users.Len())
		for _, row := range rows {
			user, _ := r.Users.Find(fmt.Sprintf("u%03d", row.user))
			if item, _ := r.Items.Find(fmt.Sprintf("i%03d", row.item)); o.SeenEvents == nil || slices.Contains(o.SeenEvents, row.kind) {
				want[user] = append(want[user], item)
			}
		}
		for user, items := range want {
			if slices.Sort(items); !slices.Equal(r.SeenBy(int32(user)), slices.Compact(items)) {
				t.Fatalf("seed %d: user %d has seen %v, want %v", seed+1, user, r.SeenBy(int32(user)), items)
			}
		}
	}
}

func TestUserWithNothingElseIsKept(t *testing.T) {
	r, s := read(t, "user,item,quantity\nann,y,1\nann,y,-1\nbob,x,1\ncy,gone,1\n", dataset.Options{Exclude: []string{"gone"}})
	if r.Users.Len() != 2 || r.Items.Len() != 2 || s.Size != (dataset.Size{Users: 1, Items: 1, Interactions: 1}) || !slices.Equal(r.SeenBy(0), []int32{1}) {
		t.Errorf("got %+v, of which ann has seen %v", s.Size, r.SeenBy(0))
	}
	if r, _ := read(t, "user,item\nann,y\nann,y\n", dataset.Options{}); r.Seen != nil {
		t.Error("what is seen is stored twice")
	}
}

func TestEventWithoutWeightMovesNoWindow(t *testing.T) {
	rows := []row{{1, 1, 1, "buy", start}, {1, 2, 1, "view", start + day}, {2, 2, 1, "dislike", start}, {1, 3, 1, "shown", start + 9*day}}
	if r, s := read(t, asText(rows), dataset.Options{EventWeights: weights, Window: "2d"}); r.ByUser.Entries() != 2 {
		t.Errorf("%d pairs are left, after %v", r.ByUser.Entries(), s.Warnings)
	}
}

func TestManyKindsAreOneKind(t *testing.T) {
	rows := []row{{0, 0, 1, "buy", start}}
	for i := range 2 * events.MaxKinds {
		rows = append(rows, row{1, i, 1, fmt.Sprint("page-", i), start})
	}
	r, s := read(t, asText(rows), dataset.Options{EventWeights: map[string]float64{"buy": 2}, KeepEvents: true})
	if kinds := s.Rules.Kinds; len(kinds) != 2 || kinds[s.Log.Kinds[0]].Name != "buy" || r.ByUser.Entries() != 1 || len(r.SeenBy(1)) != 2*events.MaxKinds {
		t.Errorf("the kinds are %v", kinds)
	}
}

// A user's last events, sent in a request, give the row that a build of them all does.
func TestUpdateEqualsMerge(t *testing.T) {
	var updater events.Updater
	for seed := range uint64(60) {
		rows, o, random := randomData(seed + 100)
		o.Limits = events.Limits{}
		want, s := read(t, asText(rows), o)
		before := s.Log.Prefixes(func(_ int32, h events.History) int { return random.IntN(h.Len() + 1) })
		stored, err := s.Rules.Merge(t.Context(), before, want.Users, want.Items)
		if err != nil {
			t.Fatal(err)
		}
		for user := range int32(want.Users.Len()) {
			all, past := s.Log.History(user), before.History(user)
			got := updater.Update(s.Rules, events.ProfileOf(stored, user), past, all.Slice(past.Len(), all.Len()))
			if got, want := fmt.Sprint(got), fmt.Sprint(events.ProfileOf(want, user)); got != want {
				t.Fatalf("seed %d, user %d:\ngot  %s\nwant %s", seed+100, user, got, want)
			}
		}
	}
}

func TestUpdateWithoutALog(t *testing.T) {
	stored := events.Profile{Row: matrix.Row{Index: []int32{1, 5}, Values: []float32{2, 3}}, Seen: []int32{1, 4, 5}}
	counts := events.Rules{Counts: true, Duplicates: events.Sum, HalfLife: day, Newest: start * events.Second}
	stars := events.Rules{Ratings: &events.Ratings{Liked: 4}, MinValue: new(2.0), Newest: start * events.Second}
	yesterday := []int64{(start - day) * events.Second}
	for name, c := range map[string]struct {
		rules  events.Rules
		recent events.History
		want   string
	}{
		"an event with no time is new": {counts, events.History{Items: []int32{0}}, "{{[0 1 5] [1 2 3]} [0 1 4 5]}"},
		"an old one has decayed":       {counts, events.History{Items: []int32{9}, Times: yesterday}, "{{[1 5 9] [2 3 0.5]} [1 4 5 9]}"},
		"counts add up":                {counts, events.History{Items: []int32{1, 1}}, "{{[1 5] [4 3]} [1 4 5]}"},
		"a return is still seen":       {counts, events.History{Items: []int32{5}, Values: []float32{-3}}, "{{[1] [2]} [1 4 5]}"},
		"a click is liked, or stays":   {stars, events.History{Items: []int32{1, 2}, Values: []float32{events.NoValue, events.NoValue}}, "{{[1 2 5] [2 4 3]} [1 2 4 5]}"},
		"a sent rating wins":           {stars, events.History{Items: []int32{1}, Values: []float32{1}, Times: yesterday}, "{{[5] [3]} [1 4 5]}"},
	} {
		var updater events.Updater
		update := func() events.Profile { return updater.Update(&c.rules, stored, events.History{}, c.recent) }
		if got := fmt.Sprint(update()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if allocations := testing.AllocsPerRun(10, func() { update() }); allocations > 0 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
	}
}

func TestWhatIsLiked(t *testing.T) {
	for ratings, want := range map[string]string{"1 2 3 4 5": "3 4 5", "4 5": "4 5", "1 5 6 10": "6 10", "-10 0 1 10": "1 10", "0 1": "1", "1 1 2 2 3 3 3 9": "1 1 2 2 3 3 3 9"} {
		text, liked := "user,item,rating\n", []string{}
		for i, rating := range strings.Fields(ratings) {
			text += fmt.Sprintf("a,i%d,%s\n", i, rating)
		}
		_, s := read(t, text, dataset.Options{KeepEvents: true, Values: matrix.Raw})
		h := s.Log.History(0)
		for i := range h.Len() {
			if value := s.Rules.Value(&h, i); s.Rules.Likes(value) {
				liked = append(liked, fmt.Sprint(value))
			}
		}
		if got := strings.Join(liked, " "); got != want {
			t.Errorf("of %s, %s are liked; want %s", ratings, got, want)
		}
	}
}
