package recommend_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/recommend"
)

// Where a history touches little of the catalogue, a list takes other paths, and is reset word by word for its next use.
func TestListsOfALargeCatalogueSelectFromTheWholeList(t *testing.T) {
	const items = 6000
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]string, items)
	for user := range rows {
		rows[user] = fmt.Sprintf("u%d: i%[1]d i%d i%d", user, (user+1+random.IntN(3))%items, (user+4+random.IntN(1+user%50))%items)
	}
	m := fixture.Train(t, fixture.Ratings(strings.Join(rows, " / ")), model.Settings{})
	m.Catalog = fixture.Shelves(m.Interactions.Items)
	base, prices := recommend.New(m), m.Catalog.Field("price")
	base.Prepare()
	r, err := base.NewEditor().With(t.Context(), []catalog.Change{{ID: "i7", Available: new(false)}})
	if err != nil {
		t.Fatal(err)
	}
	for round := range 200 {
		user := r.User(random.Int32N(items))
		whole, err := base.Recommend(t.Context(), user, recommend.Options{N: items})
		if err != nil || len(whole) != items-3 {
			t.Fatalf("the whole list has %d items: %v", len(whole), err)
		}
		o := recommend.Options{N: 1 + random.IntN(70), Exclude: []string{r.ItemID(whole[random.IntN(20)].Index)}}
		price := fmt.Sprint(random.IntN(100))
		switch round % 4 {
		case 0:
			o.Filter = []string{"price:" + price}
		case 1:
			o.Only = []string{"i7", r.ItemID(whole[0].Index), r.ItemID(whole[random.IntN(len(whole))].Index)}
		}
		want := slices.DeleteFunc(whole, func(result recommend.Result) bool {
			id := r.ItemID(result.Index)
			return id == "i7" || id == o.Exclude[0] || o.Only != nil && !slices.Contains(o.Only, id) ||
				o.Filter != nil && prices.Values.At(prices.Of(result.Index)[0]) != price
		})
		if got, err := r.Recommend(t.Context(), user, o); err != nil || !slices.Equal(got, want[:min(o.N, len(want))]) {
			t.Fatalf("%+v: got %v, %v", o, got, err)
		}
	}
}
