package recommend_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/similarity"
)

// unary has, under item-mode Jaccard, x–y 0.5 and x–z 0.25.
const unary = "a: x / b: x y / c: x y / d: x z / e: w"

// measure ranks by sum, whose scores can be worked out by hand.
func measure(name string, mode matrix.Mode) model.Settings {
	return model.Settings{Mode: mode, Ranking: model.SumRanking, Similarity: similarity.Config{Name: name}}
}

var jaccard = measure("jaccard", matrix.ItemMode)

// show writes "y=0.5 w*", where a star marks the fallback.
func show(ids matrix.IDs, results []recommend.Result) string {
	words := make([]string, len(results))
	for i, result := range results {
		words[i] = ids.At(result.Index) + "*"
		if result.Source != recommend.Popular {
			words[i] = ids.At(result.Index) + "=" + strconv.FormatFloat(float64(result.Score), 'g', 4, 32)
		}
	}
	return strings.Join(words, " ")
}

func events(items ...string) (list []recommend.Event) {
	for _, item := range items {
		event := recommend.Event{Item: item}
		if name, text, ok := strings.Cut(item, "="); ok {
			value, _ := strconv.ParseFloat(text, 64)
			event = recommend.Event{Item: name, Value: &value}
		}
		list = append(list, event)
	}
	return list
}

func ask(m *model.Model, id string, history []recommend.Event, o recommend.Options) (string, error) {
	r := recommend.New(m)
	user, _ := r.FindUser(id)
	user, _, err := r.WithEvents(user, history)
	if err != nil {
		return "", err
	}
	results, err := r.Recommend(context.Background(), user, o)
	return show(m.Interactions.Items, results), err
}

func TestRecommend(t *testing.T) {
	type o = recommend.Options
	const tastes = "a: x=5 y=1 / b: x=5 y=1 hit=5 / c: x=5 y=1 hit=4 / d: x=5 y=1 hit=5 rare=5"
	const leak = "ann: rare=5 p=1 q=4 r=2 / bob: x=3 y=4 / cat: x=5"
	wide, narrow := jaccard, jaccard
	wide.K, narrow.K = 1000, 1
	for _, c := range []struct {
		name, data string
		settings   model.Settings
		user       string
		history    []recommend.Event
		options    o
		want       string
	}{
		{"no mean is added", unary, jaccard, "a", nil, o{N: 10}, "y=0.5 z=0.25 w*"},
		{"seen items are left out", unary, jaccard, "b", nil, o{N: 3}, "z=0.25 w*"},
		{"a loner", unary, jaccard, "e", nil, o{N: 2}, "x* y*"},
		{"an unknown user", unary, jaccard, "nobody", nil, o{N: 2}, "x* y*"},
		{"page 1", unary, jaccard, "a", nil, o{N: 1}, "y=0.5"},
		{"page 2", unary, jaccard, "a", nil, o{N: 1, Offset: 1}, "z=0.25"},
		{"page 3", unary, jaccard, "a", nil, o{N: 1, Offset: 2}, "w*"},
		{"page 4", unary, jaccard, "a", nil, o{N: 1, Offset: 3}, ""},
		{"just seen", unary, jaccard, "a", events("y"), o{N: 1}, "z=0.25"},
		{"exclusions bind the fallback", unary, jaccard, "nobody", nil, o{N: 2, Exclude: []string{"x", "gone"}}, "y* w*"},
		{"k beyond the data", unary, wide, "a", nil, o{N: 1000, NoFallback: true}, "y=0.5 z=0.25"},
		{"allow-list", unary, jaccard, "a", nil, o{N: 5, Only: []string{"w", "x", "z"}}, "z=0.25 w*"},
		{"empty allow-list", unary, jaccard, "a", nil, o{N: 5, Only: []string{}}, ""},
		{"repeats", unary, jaccard, "b", nil, o{N: 3, Repeats: true}, "x=0.5 y=0.5 z=0.25"},
		{"an index is no id", "7: 1=5 / 0: 7=2", jaccard, "1", nil, o{N: 2}, "1* 7*"},
		{"zero is seen", "a: x=0 y=0 / b: x=4 y=2 z=5", model.Settings{}, "a", nil, o{N: 5}, "z*"},
		{"support counts, by item", tastes, measure("cosine", matrix.ItemMode), "a", nil, o{N: 2}, "hit=5.17 rare=3"},
		{"support counts, by user", tastes, measure("jaccard", matrix.UserMode), "a", nil, o{N: 2}, "hit=8.5 rare=2.5"},
		{"a basket", unary, jaccard, "", events("y", "gone"), o{N: 2}, "x=0.5 w*"},
		{"a basket in user mode", unary, measure("jaccard", matrix.UserMode), "", events("y"), o{N: 1}, "x=1"},
		{"the later value wins", unary, jaccard, "", events("x=9", "x=2"), o{N: 1}, "y=1"},
		{"a click keeps a rating", tastes, jaccard, "a", events("y"), o{N: 1}, "hit=4.5"},
		{"a rating replaces one", tastes, jaccard, "a", events("y=3"), o{N: 1}, "hit=6"},
		{"one event that is nobody's neighbour", unary + " / f: x z / g: x y", narrow, "", events("z"), o{N: 1}, "x=0.3333"},
		{"one event under Pearson", tastes, measure("pearson", matrix.UserMode), "", events("hit=5"), o{N: 2}, "x=4.583 rare=1.25"},
		{"an item of one user leads nowhere", leak, jaccard, "", events("rare"), o{N: 5, NoFallback: true}, ""},
		{"nor in user mode", leak, measure("jaccard", matrix.UserMode), "", events("rare"), o{N: 5, NoFallback: true}, ""},
		{"nor by prediction", leak, model.Settings{Ranking: model.PredictionRanking, Predictor: model.Predictor{Method: model.MeanMethod}}, "", events("rare=5"), o{N: 5, NoFallback: true}, ""},
		{"nor for another stored user", leak, jaccard, "cat", events("rare"), o{N: 5, NoFallback: true}, "y=2.5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := ask(fixture.Train(t, fixture.Ratings(c.data), c.settings), c.user, c.history, c.options)
			if got != c.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
			if c.settings.Ranking != model.SumRanking || strings.Contains(c.want, "=") {
				return
			}
			// Where nothing follows from the history, a blend must agree.
			c.settings.Ranking = model.BlendRanking
			got, err = ask(fixture.Train(t, fixture.Ratings(c.data), c.settings), c.user, c.history, c.options)
			if got != c.want || err != nil {
				t.Errorf("a blend gives %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestRequestValuesAreTransformed(t *testing.T) {
	m := fixture.Train(t, fixture.Ratings(unary).Transformed(matrix.Log), jaccard)
	m.Rules.Transform = matrix.Log
	if got, err := ask(m, "", events("x=99"), recommend.Options{N: 1}); got != "y=2.303" {
		t.Errorf("got %q, %v; want half of ln 100", got, err)
	}
}

func shop(t *testing.T) *model.Model {
	m := fixture.Train(t, fixture.Ratings(unary), jaccard)
	m.Catalog = fixture.Catalog(m.Interactions.Items, map[string]map[string][]string{
		"title":   {"x": {"Red Kettle"}, "y": {"Blue Kettle"}, "z": {"Tea|Pot"}},
		"brand":   {"x": {"acme"}, "y": {"acme"}, "z": {"acme"}, "w": {"bolt"}},
		"tag":     {"y": {"new", "sale"}, "z": {"sale"}},
		"price:€": {"x": {"5"}, "y": {"20"}, "z": {"100"}, "w": {"ask"}},
	})
	return m
}

func TestRules(t *testing.T) {
	m := shop(t)
	for _, c := range []struct{ user, filter, cap, boost, want string }{
		{user: "a", filter: "tag:sale", want: "y=0.5 z=0.25"},
		{user: "a", filter: "tag=sale tag:new", want: "y=0.5"},
		{user: "a", filter: "tag!=new", want: "z=0.25 w*"},
		{user: "a", filter: "brand:bolt|other", want: "w*"},
		{user: "a", filter: "brand:other", want: ""},
		{user: "a", filter: "title:Tea|Pot", want: "z=0.25"},
		{filter: "price:€<20", want: "x*"},
		{filter: "price:€<=20", want: "x* y*"},
		{filter: "price:€>5 price:€>=100", want: "z*"},
		{user: "a", cap: "brand:1", want: "y=0.5 w*"},
		{cap: "brand:2", want: "x* y* w*"},
		{cap: "tag:1", want: "x* y* w*"},
		{user: "a", boost: "tag!=new^3", want: "z=0.75 y=0.5 w*"},
		{user: "a", boost: "tag:new^0.25 tag:sale^2", want: "z=0.5 y=0.25 w*"},
		{boost: "brand:bolt^10", want: "w* x* y* z*"},
	} {
		o := recommend.Options{N: 10, Filter: strings.Fields(c.filter), Cap: strings.Fields(c.cap), Boost: strings.Fields(c.boost)}
		if got, err := ask(m, c.user, nil, o); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestWrongOptionsAreNamed(t *testing.T) {
	m, one := shop(t), func(text string) []string { return []string{text} }
	for _, c := range []struct {
		options recommend.Options
		history []recommend.Event
		want    string
	}{
		{options: recommend.Options{Offset: -1}, want: "offset: must not"},
		{options: recommend.Options{Filter: one("colour:red")}, want: `filter: there is no attribute "colour"; the catalogue has brand,`},
		{options: recommend.Options{Filter: one("brand")}, want: `filter: "brand" is not a condition`},
		{options: recommend.Options{Filter: one("brand<5")}, want: `filter: < needs numbers or dates, but the values of "brand" are text such as "acme"`},
		{options: recommend.Options{Filter: one("brand<NaN")}, want: "filter: < needs a number"},
		{options: recommend.Options{Cap: one("brand:0")}, want: `cap: "brand:0" must end in a count`},
		{options: recommend.Options{Boost: one("brand:acme^Inf")}, want: `boost: "brand:acme^Inf" must end in a factor`},
		{options: recommend.Options{Exclude: make([]string, recommend.MaxIDs+1)}, want: "exclude: 10001 are more"},
		{options: recommend.Options{MinDeviation: new(0.0)}, want: "minDeviation: it applies to predicted"},
		{history: events("x=NaN"), want: "history: the value NaN of event 1"},
		{history: events("x", ""), want: "history: event 2 names no item"},
		{history: make([]recommend.Event, recommend.MaxHistory+1), want: "history: 10001 events"},
	} {
		c.options.N = 1
		_, err := ask(m, "a", c.history, c.options)
		if _, named := errors.AsType[*recommend.OptionError](err); !named || !fault.IsInput(err) || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v; want %s", err, c.want)
		}
	}
}

func TestOtherLists(t *testing.T) {
	m := shop(t)
	m.Interactions.Trend = []float32{2, 0, 1, 3}
	r := recommend.New(m)
	items, users := m.Interactions.Items, m.Interactions.Users
	x, _ := r.FindItem("x")
	y, _ := r.FindItem("y")
	b, _ := r.FindUser("b")
	own, filled := recommend.Options{N: 10, NoFallback: true}, recommend.Options{N: 10}
	check := func(ids matrix.IDs, want string) func([]recommend.Result, error) {
		return func(results []recommend.Result, err error) {
			t.Helper()
			if got := show(ids, results); got != want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
	}
	check(items, "y=0.5 z=0.25")(r.Similar(matrix.ItemMode, x, own))
	check(items, "x=0.5 w* z*")(r.Similar(matrix.ItemMode, y, filled))
	check(users, "c=1 a=0.5 d=0.3333")(r.Similar(matrix.UserMode, b.Self, filled))
	check(users, "a=0.5 d=0.5")(r.Audience(y, own))
	check(items, "w* z*")(r.Popular(b, own))
	check(items, "z=3 w=2 y=1")(r.Trending(recommend.Nobody(), own))
	check(items, "x=1 y=1")(r.History(b, own))
	check(items, "y*")(r.Search("kettle BLUE", own))
	check(items, "x* y*")(r.Search("kettle", own))
	check(items, "w*")(r.Search("w", own))
}

func FuzzRules(f *testing.F) {
	f.Add("tag:new|sale", "brand:2", "price:€>=5^2")
	f.Fuzz(func(t *testing.T, filter, cap, boost string) {
		for _, o := range []recommend.Options{{N: 3, Filter: []string{filter}}, {N: 3, Cap: []string{cap}}, {N: 3, Boost: []string{boost}}} {
			if got, err := ask(shop(t), "a", nil, o); err != nil && !fault.IsInput(err) || strings.Contains(got, "x") || strings.Contains(got, "NaN") {
				t.Errorf("%+v: got %q, %v", o, got, err)
			}
		}
	})
}

func Example() {
	ratings := matrix.NewInteractions([]matrix.Rating{
		{User: "u1", Item: "tea", Value: 1}, {User: "u1", Item: "milk", Value: 1},
		{User: "u2", Item: "tea", Value: 1}, {User: "u3", Item: "soap", Value: 1},
	})
	m, _ := model.Train(context.Background(), ratings, model.Settings{}, model.Options{})
	r := recommend.New(m)
	basket, _, _ := r.WithEvents(recommend.Nobody(), []recommend.Event{{Item: "tea"}})
	results, _ := r.Recommend(context.Background(), basket, recommend.Options{N: 2})
	for _, result := range results {
		fmt.Println(ratings.Items.At(result.Index), result.Source)
	}
	// Output:
	// milk neighbours
	// soap popular
}
