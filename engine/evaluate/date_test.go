package evaluate

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
)

const header = "user,item,quantity,date\n"

func load(t *testing.T, text string, o dataset.Options) (*model.Model, error) {
	o.KeepEvents = true
	r, summary, err := dataset.Read(t.Context(), []dataset.File{table.Bytes("data.csv", []byte(text))}, o)
	if err != nil {
		return nil, err
	}
	return &model.Model{Interactions: r, Rules: *summary.Rules, Log: summary.Log}, nil
}

func read(t *testing.T, text string, o dataset.Options) *model.Model { return must(load(t, text, o)) }

// orders reads "a: x@1 y@2", in which each item is bought on a day of January 2024.
func orders(t *testing.T, text string) *model.Model {
	rows := header
	for row := range strings.SplitSeq(text, " / ") {
		user, items, _ := strings.Cut(row, ":")
		for entry := range strings.FieldsSeq(items) {
			item, day, _ := strings.Cut(entry, "@")
			rows += fmt.Sprintf("%s,%s,1,2024-01-%02s\n", user, item, day)
		}
	}
	return read(t, rows, dataset.Options{})
}

// shop returns the orders of 2023, with some repeats and returns.
func shop(users int) string {
	var text strings.Builder
	text.WriteString(header)
	random := rand.New(rand.NewPCG(1, 1))
	for range 10 * users {
		user, day := random.IntN(users), time.Date(2023, 1, 1+random.IntN(365), 0, 0, 0, 0, time.UTC)
		fmt.Fprintf(&text, "u%d,i%d,%d,%s\n", user, user%4*10+random.IntN(25), []int{1, 1, 1, 2, 3, -1}[random.IntN(6)], day.Format(time.DateOnly))
	}
	return text.String()
}

func TestDateSplitEqualsTwoFiles(t *testing.T) {
	const from = "2023-10-01"
	text, before, after := shop(300), header, header
	for row := range strings.Lines(strings.TrimPrefix(text, header)) {
		if row[strings.LastIndex(row, ",")+1:] < from {
			before += row
		} else {
			after += row
		}
	}
	for _, reading := range []dataset.Options{{}, {HalfLife: "60d", Window: "200d", Limits: dataset.Limits{MinItemsPerUser: 2}}} {
		for _, o := range []Options{{}, {Repeats: true}, {Protocol: NextItem}} {
			want := trial(t, must(Given(read(t, before, reading), read(t, after, dataset.Options{}), o)), jaccard)
			o.From = from
			got := trial(t, must(NewSplit(t.Context(), read(t, text, reading), o)), jaccard)
			if !reflect.DeepEqual(got.Baselines(), want.Baselines()) || !maps.Equal(got.Metrics, want.Metrics) || got.Trending["ndcg@10"] == 0 {
				t.Errorf("%+v, %+v:\ngot  %+v\nwant %+v", reading, o, got.Result, want.Result)
			}
		}
	}
}

func TestDefaultCutOff(t *testing.T) {
	// A large shop has enough users in its last four weeks, and a small one needs a fifth of its year.
	for users, want := range map[int]string{3000: "2023-12-03", 100: "2023-10-"} {
		s := must(NewSplit(t.Context(), read(t, shop(users), dataset.Options{}), Options{}))
		if got := s.from.Format(time.DateOnly); !strings.HasPrefix(got, want) || s.protocol != "holdout/v2 split=date seed=0" {
			t.Errorf("%d users are cut at %s, under %s; want %s", users, got, s.protocol, want)
		}
		if s.Train.Rules.Newest >= s.from.UnixMicro() {
			t.Errorf("training goes on to %v", time.UnixMicro(s.Train.Rules.Newest))
		}
	}
}

func TestRepeatStaysInTrainingWithItsEarlierValue(t *testing.T) {
	data := read(t, header+"a,x,2,2024-01-01\na,x,5,2024-01-09\na,y,1,2024-01-09\nb,x,1,2024-01-02\nb,y,1,2024-01-02\n", dataset.Options{Values: matrix.Raw})
	for repeats, want := range map[bool][]int32{false: {1}, true: {0, 1}} {
		s := must(NewSplit(t.Context(), data, Options{From: "2024-01-05", Repeats: repeats}))
		if row := s.Train.Interactions.ByUser.Row(0); !slices.Equal(row.Values, []float32{2}) {
			t.Errorf("a is trained on as %v", row)
		}
		if got := s.rounds[0].cases[0].relevant; !slices.Equal(got, want) {
			t.Errorf("with repeats %v, the hits are %v", repeats, got)
		}
	}
}

func TestDateThatLeavesNobodyFallsBack(t *testing.T) {
	data := orders(t, "a: p@1 q@1 r@1 s@1 t@1 / b: p@9 q@9 r@9 s@9 t@9")
	for _, o := range []Options{{}, {From: "2030-01-01"}, {From: "2000-01-01"}} {
		got := trial(t, must(NewSplit(t.Context(), data, o)), jaccard)
		if !strings.Contains(got.Protocol, "split=random") || len(got.Notes) != 1 || !got.From.IsZero() || got.Users != 2 {
			t.Errorf("%+v gives %+v", o, got.Result)
		}
	}
}

// spell writes each case as in "a+x>y z": the user, the request's history, and the hits.
func spell(s *Split) string {
	r, cases := s.Train.Interactions, []string{}
	names := func(items []int32) (text []string) {
		for _, item := range items {
			text = append(text, r.Items.At(item))
		}
		return text
	}
	for _, c := range s.rounds[0].cases {
		who := ""
		if c.user != visitor {
			who = r.Users.At(c.user)
		}
		if len(c.relevant) > 0 {
			cases = append(cases, who+"+"+strings.Join(names(c.recent.Items), "")+">"+strings.Join(names(c.relevant), ""))
		}
	}
	slices.Sort(cases)
	return strings.Join(cases, " ")
}

func TestCases(t *testing.T) {
	// v and w come after the cut-off, and n is a new item.
	data := orders(t, "a: x@1 z@11 y@12 x@13 / b: x@1 y@2 z@2 / v: z@11 n@12 y@13 x@13 z@14 / w: x@11 y@11 / u: y@11 x@12")
	for want, o := range map[string]Options{
		"+y>x a+>yz":                          {},
		"+y>x +zxy>z a+>xyz":                  {Repeats: true},
		"+y>x +z>xy a+>z a+z>y":               {Protocol: NextItem},
		"+y>x +z>xy +zxy>z a+>z a+z>y a+zy>x": {Protocol: NextItem, Repeats: true},
	} {
		o.From = "2024-01-10"
		if got := spell(must(NewSplit(t.Context(), data, o))); got != want {
			t.Errorf("%+v: got %s, want %s", o, got, want)
		}
	}
}

func TestAVisitorsRepeatOfANewItemIsNoMiss(t *testing.T) {
	data := orders(t, "a: x@1 y@2 / v: x@11 n@11 n@12 y@12")
	if got, want := spell(must(NewSplit(t.Context(), data, Options{From: "2024-01-10"}))), "+x>y"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBaselines(t *testing.T) {
	// Most have had old, but lately new, and a keeps buying own.
	data := orders(t, "a: own@1 own@2 old@2 own@30 / b: old@1 new@28 / c: old@1 new@28 / d: old@1 new@30")
	got := trial(t, must(NewSplit(t.Context(), data, Options{From: "2024-01-29", At: []int{1}, Repeats: true})), jaccard)
	expect(t, got.Popularity, quality.Metrics{"hitrate@1": 0})
	expect(t, got.Trending, quality.Metrics{"hitrate@1": 0.5})
	expect(t, got.Frequent, quality.Metrics{"hitrate@1": 0.5})
}

func TestHoldoutByTime(t *testing.T) {
	data := orders(t, "a: p@5 q@9 r@1 s@8 t@3 q@2 / b: p@6 q@7 r@1 s@2 t@9")
	s := must(NewSplit(t.Context(), data, Options{Split: Time, Fraction: 0.4}))
	if got := slices.Sorted(maps.Keys(hiddenPairs(data, s))); !slices.Equal(got, []string{"a q", "a s", "b q", "b t"}) {
		t.Errorf("hid %v, want the latest two of each user", got)
	}
}

// Tiny data, with every rule and protocol, gives finite figures or an error that blames the input.
func TestAnyDataIsScoredOrRefused(t *testing.T) {
	scored := 0
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 2))
		text := "user,item,rating,event,date\n"
		for range 1 + random.IntN(25) {
			date := []string{"", "2024-01-01", "2024-01-02", "2024-01-03", "2024-01-09"}[random.IntN(5)]
			text += fmt.Sprintf("u%d,i%d,%d,%s,%s\n", random.IntN(4), random.IntN(6), 1+random.IntN(5), []string{"view", "buy"}[random.IntN(2)], date)
		}
		reading := []dataset.Options{
			{}, {Window: "1d"}, {MinValue: new(4.0)}, {Limits: dataset.Limits{MinItemsPerUser: 3, MinUsersPerItem: 2}},
			{EventWeights: map[string]float64{"view": 0, "buy": 1}, SeenEvents: []string{"buy"}},
		}[random.IntN(5)]
		o := Options{Protocol: []Protocol{Holdout, NextItem}[random.IntN(2)], Split: []SplitBy{"", Random, Time}[random.IntN(3)], Repeats: random.IntN(2) == 0}
		settings := []model.Settings{{}, {Mode: matrix.UserMode}, {Weights: model.LearnedWeights}, {Ranking: model.PredictionRanking}}[random.IntN(4)]
		trials, err := func() ([]Trial, error) {
			data, err := load(t, text, reading)
			if err != nil {
				return nil, err
			}
			s, err := NewSplit(t.Context(), data, o)
			if err != nil {
				return nil, err
			}
			return s.Compare(t.Context(), []model.Settings{settings}, 0)
		}()
		if err == nil {
			scored++
			_, err = json.Marshal(trials) // which refuses NaN
		}
		if err != nil && !fault.IsInput(err) {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if scored < 100 {
		t.Errorf("only %d data sets were scored", scored)
	}
}
