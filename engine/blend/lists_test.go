package blend_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/similarity"
)

// build trains on the text of a data set and of a catalogue, if any. A space stands for a line's end.
func build(t *testing.T, data, catalog string, change ...func(*pipeline.Options)) *recommend.Recommender {
	t.Helper()
	write := func(text string) string {
		name := filepath.Join(t.TempDir(), "file.csv")
		if err := os.WriteFile(name, []byte(strings.NewReplacer(" ", "\n", "_", " ").Replace(text)+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	o := pipeline.Options{Data: pipeline.Data{URI: write(data)}, Settings: model.Settings{Ranking: model.BlendRanking}}
	if catalog != "" {
		o.Catalog = &pipeline.Catalog{URI: write(catalog)}
	}
	for _, change := range change {
		change(&o)
	}
	plan, err := pipeline.NewPlan(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	m, _, err := plan.Train(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return recommend.New(m)
}

func list(t *testing.T, r *recommend.Recommender, id, history string, o recommend.Options) []recommend.Result {
	t.Helper()
	var sent []recommend.Event
	for _, item := range strings.Fields(history) {
		item, kind, _ := strings.Cut(item, "=")
		sent = append(sent, recommend.Event{Item: item, Kind: kind})
	}
	user, _ := r.FindUser(id)
	user, _, err := r.WithEvents(user, sent)
	if err != nil {
		t.Fatal(err)
	}
	results, err := r.Recommend(t.Context(), user, o)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func ids(r *recommend.Recommender, results []recommend.Result) string {
	words := make([]string, len(results))
	for i, result := range results {
		words[i] = r.Model().Interactions.Items.At(result.Index)
	}
	return strings.Join(words, " ")
}

type options = recommend.Options

func TestSmallData(t *testing.T) {
	const (
		hated    = "user,item,rating ann,a,5 ann,b,1 bob,a,5 bob,b,1 cat,a,5 cat,b,1 eve,a,4 eve,c,5 dan,a,5"
		worst    = "user,item,rating a,awful,1 b,awful,1 c,awful,1 a,great,5 b,great,5"
		viewed   = "user,item,event ann,x,buy ann,y,view bob,x,buy bob,y,buy bob,z,buy"
		returned = "customer,sku,quantity ann,x,1 ann,y,1 ann,y,-1 bob,x,1 bob,y,1 bob,z,1"
		twoPairs = "user,item a,tea a,milk b,tea b,milk c,gin c,lime d,gin d,lime"
	)
	onlyBuying := func(o *pipeline.Options) { o.Data.Reading.SeenEvents = []string{"buy"} }
	for _, c := range []struct {
		name, data, user, history string
		change                    func(*pipeline.Options)
		options                   options
		want                      string
	}{
		{"a low rating is no interest", hated, "dan", "", nil, options{N: 2}, "c b"},
		{"nor is it popularity", worst, "", "", nil, options{N: 2}, "great awful"},
		{"a viewed item is seen", viewed, "ann", "", nil, options{N: 5}, "z"},
		{"unless only buying hides", viewed, "ann", "", onlyBuying, options{N: 5}, "y z"},
		{"in a request too", viewed, "", "x=buy y=view", onlyBuying, options{N: 5}, "y z"},
		{"a return is no repeat", returned, "ann", "", nil, options{N: 5, Repeats: true}, "x z"},
		{"but can be ranked, last", returned, "ann", "", nil, options{N: 5, Repeats: true, Only: []string{"y", "z"}}, "z y"},
		{"the latest event counts most", twoPairs, "", "tea gin", nil, options{N: 2}, "lime milk"},
		{"whichever it is", twoPairs, "", "gin tea", nil, options{N: 2}, "milk lime"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.change == nil {
				c.change = func(*pipeline.Options) {}
			}
			r := build(t, c.data, "", c.change)
			if got := ids(r, list(t, r, c.user, c.history, c.options)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestUnsoldItems(t *testing.T) {
	r := build(t, "user,item,time a,tent,2024-01-01 a,stove,2024-01-02 b,tent,2024-01-01 b,stove,2024-01-03 b,whisk,2024-01-04 c,whisk,2024-01-01 c,bowl,2024-01-05",
		"item,title,category tent,Big_tent,camping stove,Gas_stove,camping whisk,Whisk,baking bowl,Bowl,baking tarp,Small_tent,camping tin,Loaf_tin,baking")
	similar := func(id string, by recommend.Relation) ([]recommend.Result, error) {
		item, _ := r.FindItem(id)
		return r.SimilarItems(item, by, options{N: 5, NoFallback: true})
	}
	check := func(want string) func([]recommend.Result, error) {
		return func(results []recommend.Result, err error) {
			t.Helper()
			if got := ids(r, results); got != want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
	}
	check("tent stove")(similar("tarp", ""))
	check("")(similar("tarp", recommend.ByTogether))
	check("stove")(similar("tent", "")) // only one customer had the whisk with it
	check("stove whisk")(similar("tent", recommend.ByNext))
	check("whisk")(similar("stove", recommend.ByNext))
	check("tarp stove")(similar("tent", recommend.ByAlike))
	check("tent tarp")(r.Search("tent", options{N: 5}))
	check("tin tarp")(list(t, r, "c", "", options{N: 5, Only: []string{"tarp", "tin"}}), nil)
	check("tarp")(list(t, r, "a", "", options{N: 5, Filter: []string{"category:camping"}}), nil)
	check("tent")(list(t, r, "", "tarp", options{N: 1}), nil)
	page := list(t, r, "", "tent", options{N: 2, New: 1})
	if check("stove tarp")(page, nil); page[0].Source != recommend.Neighbours || page[1].Source != recommend.NewItem {
		t.Errorf("got %v", page)
	}
	check("whisk tin")(list(t, r, "", "tent", options{N: 2, New: 1, Offset: 2}), nil)
}

const shopItems = 300

// shop has sessions in which item i mostly leads to i + 1, and users who come back for
// a favourite. The item "hit" sells only in the last days, and every tenth item never.
func shop(seed uint64) (data, catalog string) {
	random, rows := rand.New(rand.NewPCG(seed, 1)), []string{}
	for user := range 2500 {
		day, item := random.IntN(200), int(shopItems*math.Pow(random.Float64(), 2))
		favourite := random.IntN(shopItems) | 1
		add := func(item string) {
			rows = append(rows, fmt.Sprintf("u%d,%s,%d", user, item, 1_700_000_000+day*86_400+len(rows)))
		}
		for range 2 + random.IntN(8) {
			if item = (item + 1) % shopItems; random.IntN(4) == 0 {
				item = random.IntN(shopItems)
			}
			if item%10 != 0 {
				add(fmt.Sprint("i", item))
			}
			if random.IntN(3) == 0 {
				add(fmt.Sprint("i", favourite))
			}
			if day >= 170 && random.IntN(30) == 0 {
				add("hit")
			}
		}
	}
	catalog = "item,brand"
	for item := range shopItems {
		catalog += fmt.Sprintf(" i%d,b%d", item, item%7)
	}
	return "user,item,time " + strings.Join(rows, " "), catalog
}

func TestTheFitLearnsOrderTrendAndRepeats(t *testing.T) {
	data, catalog := shop(1)
	r := build(t, data, catalog)
	for history, want := range map[string]string{"i162 i152": "i153", "i152 i162": "i163", "": "hit"} {
		if got := ids(r, list(t, r, "", history, options{N: 1})); got != want {
			t.Errorf("after %q: got %s, want %s", history, got, want)
		}
	}
	const regular = "i77 i12 i77 i13 i77 i14"
	if got := ids(r, list(t, r, "", regular, options{N: 2, Repeats: true})); got != "i15 i77" && got != "i77 i15" {
		t.Errorf("with repeats: got %s", got)
	}
	if s := r.Model().Blend.Summary; s.Cases < 1000 || s.Shares["next"] < 0.1 || s.RepeatShares["repeat"] < 0.1 {
		t.Errorf("got %+v", s)
	}
	for _, c := range []struct{ history, signal string }{{"", "trending"}, {"", "popular"}, {regular, "repeat"}} {
		names := func(result recommend.Result) bool {
			return slices.ContainsFunc(result.Why.Signals, func(part recommend.SignalPart) bool { return part.Name == c.signal })
		}
		if !slices.ContainsFunc(list(t, r, "", c.history, options{N: 2, Repeats: true, Explain: true}), names) {
			t.Errorf("after %q, no explanation names %s", c.history, c.signal)
		}
	}
}

// Before the fit's cut-off, the items that are launched later look unsold. They must not vouch for those that never sell.
func TestLaunchesDoNotRaiseUnsoldItems(t *testing.T) {
	data, catalog := shop(4)
	for user := range 1200 {
		data += fmt.Sprintf(" u%d,launch%d,%d", user, user%10, 1_700_000_000+199*86_400+user)
	}
	r := build(t, data, catalog)
	for _, result := range list(t, r, "", "", options{N: 100}) {
		if r.Model().Interactions.ByItem().Size(result.Index) == 0 {
			t.Fatalf("a stranger gets the unsold item %s", ids(r, []recommend.Result{result}))
		}
	}
}

func TestThreadsAndRowOrderChangeNoBit(t *testing.T) {
	data, catalog := shop(2)
	rows := strings.Fields(data)
	slices.Reverse(rows[1:])
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := build(t, data, catalog).Model().Blend
	runtime.GOMAXPROCS(5)
	if many := build(t, strings.Join(rows, " "), catalog).Model().Blend; !reflect.DeepEqual(one, many) || one.Summary.Cases == 0 {
		t.Errorf("the models differ, or were not fitted: %+v and %+v", one.Summary, many.Summary)
	}
}

// eachBlend covers the main table in each of its forms.
func eachBlend(t *testing.T, check func(*testing.T, *recommend.Recommender)) {
	data, catalog := shop(3)
	for name, settings := range map[string]model.Settings{
		"default": {},
		"jaccard": {Similarity: similarity.Config{Name: "jaccard"}},
		"learned": {Weights: model.LearnedWeights, K: 30},
		"users":   {Mode: matrix.UserMode, K: 20},
	} {
		t.Run(name, func(t *testing.T) {
			settings.Ranking = model.BlendRanking
			r := build(t, data, catalog, func(o *pipeline.Options) { o.Settings = settings })
			if share := r.Model().Blend.Summary.Shares["main"]; share > 0 == (name == "default") {
				t.Errorf("the main table has a share of %g", share)
			}
			check(t, r)
		})
	}
}

func TestOptionsOnlySelectFromTheWholeList(t *testing.T) {
	eachBlend(t, func(t *testing.T, r *recommend.Recommender) {
		random, items, brands := rand.New(rand.NewPCG(5, 6)), r.Model().Interactions.Items, r.Model().Catalog.Field("brand")
		for round := range 300 {
			user, history := fmt.Sprint("u", random.IntN(3000)), []string{"", "i5", "i20 i31"}[random.IntN(3)]
			o := options{N: 1 + random.IntN(20), Offset: random.IntN(3) * 40, Repeats: random.IntN(2) == 0, NoFallback: random.IntN(3) == 0}
			want := list(t, r, user, history, options{N: 1000, Repeats: o.Repeats})
			if o.Repeats && len(want) != items.Len() {
				t.Fatalf("the whole list has %d of %d items", len(want), items.Len())
			}
			inBrand := func(result recommend.Result) bool { return slices.Contains(brands.Of(result.Index), 2) }
			keep := func(keep func(recommend.Result) bool) {
				want = slices.DeleteFunc(want, func(result recommend.Result) bool { return !keep(result) })
			}
			keep(func(result recommend.Result) bool { return !o.NoFallback || result.Source == recommend.Neighbours })
			switch round % 4 {
			case 0:
				o.Only, o.Offset = []string{}, 0
				for _, item := range random.Perm(items.Len())[:1+random.IntN(40)] {
					o.Only = append(o.Only, items.At(int32(item)))
				}
				keep(func(result recommend.Result) bool { return slices.Contains(o.Only, items.At(result.Index)) })
			case 1:
				o.Filter = []string{"brand!=b2"}
				keep(func(result recommend.Result) bool { return !inBrand(result) })
			case 2:
				o.Boost = []string{"brand:b2^8"}
				for i := range want {
					if inBrand(want[i]) {
						want[i].Score *= 8
					}
				}
				slices.SortFunc(want, func(a, b recommend.Result) int {
					return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Index, b.Index))
				})
			case 3:
				o.Cap, o.Offset = []string{"brand:2"}, 0
				used := map[int32]int{}
				keep(func(result recommend.Result) bool {
					for _, brand := range brands.Of(result.Index) {
						used[brand]++
						return used[brand] <= 2
					}
					return true
				})
			}
			want = want[min(o.Offset, len(want)):min(o.Offset+o.N, len(want))]
			if got := list(t, r, user, history, o); !slices.Equal(got, want) {
				t.Fatalf("%s after %q, %+v:\ngot  %v\nwant %v", user, history, o, got, want)
			}
		}
	})
}

func TestExplanationsAddUp(t *testing.T) {
	eachBlend(t, func(t *testing.T, r *recommend.Recommender) {
		for i := range int32(100) {
			user := r.User(i)
			for _, result := range list(t, r, r.Model().Interactions.Users.At(i), "", options{N: 20, Explain: true, Repeats: i%2 == 0, Boost: []string{"brand:b1^3"}}) {
				byItems, bySignals := result.Why.Remainder, float32(0)
				for _, reason := range result.Why.Reasons {
					if _, own := user.Row.Find(reason.Item); !own {
						t.Fatalf("user %d has the reasons %v", i, result.Why.Reasons)
					}
					byItems += reason.Contribution
				}
				for _, part := range result.Why.Signals {
					bySignals += part.Contribution
				}
				if max(math.Abs(float64(byItems/result.Score-1)), math.Abs(float64(bySignals/result.Score-1))) > 1e-4 {
					t.Fatalf("user %d: %+v does not add up to %g", i, result.Why, result.Score)
				}
				if personal := result.Source == recommend.Neighbours; personal != (len(result.Why.Reasons) > 0) {
					t.Fatalf("user %d: the source is %s, with %+v", i, result.Source, result.Why)
				}
			}
		}
	})
}
