package export_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"kindred.dev/kindred/engine/export"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/similarity"
)

// The rows of Parquet files, as a reader would declare them.
type (
	neighbour struct {
		ID         string  `parquet:"id"`
		Neighbour  string  `parquet:"neighbour"`
		Similarity float32 `parquet:"similarity"`
	}
	recommendation struct {
		User     string   `parquet:"user"`
		Item     string   `parquet:"item"`
		Score    float32  `parquet:"score"`
		Source   string   `parquet:"source"`
		Rank     int32    `parquet:"rank"`
		Revision string   `parquet:"revision"`
		Title    string   `parquet:"title"`
		Tag      []string `parquet:"tag,list"`
	}
)

func write(t *testing.T, m *model.Model, o export.Options) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := export.Write(t.Context(), &file, m, "r1", o); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read[Row any](t *testing.T, file []byte) []Row {
	t.Helper()
	rows, err := parquet.Read[Row](bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestTextStaysText(t *testing.T) {
	const odd = `x,"<1>`
	m := fixture.Train(t, matrix.NewInteractions([]matrix.Rating{
		{User: "-7", Item: "=1+1", Value: 1}, {User: "@b", Item: "=1+1", Value: 1}, {User: "@b", Item: odd, Value: 1},
	}), model.Settings{Ranking: model.SumRanking, Similarity: similarity.Config{Name: "jaccard"}})
	m.Catalog = fixture.Catalog(m.Interactions.Items, map[string]map[string][]string{
		"title": {odd: {"-2+3"}}, "=tags": {odd: {"@a", "b"}}, "Rank": {odd: {"-1.5"}}, "none": {},
	})
	all := []string{"*"}
	for want, o := range map[string]export.Options{
		"id,neighbour,similarity,rank,revision\n'=1+1,\"x,\"\"<1>\",0.5,1,r1\n\"x,\"\"<1>\",'=1+1,0.5,1,r1\n": {Kind: export.Neighbours, Format: export.CSV},
		"user,item,score,source,rank,revision,'=tags,item_Rank,none,title\n-7,\"x,\"\"<1>\",0.5,neighbours,1,r1,'@a|b,-1.5,,'-2+3\n": {
			Kind: export.Recommendations, Format: export.CSV, Fields: all,
		},
		`{"user":"-7","item":"x,\"<1>","score":0.5,"source":"neighbours","rank":1,"revision":"r1","=tags":["@a","b"],"item_Rank":["-1.5"],"none":[],"title":"-2+3"}` + "\n": {
			Kind: export.Recommendations, Format: export.JSONLines, Fields: all,
		},
	} {
		if got := string(write(t, m, o)); got != want {
			t.Errorf("%v:\ngot  %q\nwant %q", o, got, want)
		}
	}
}

func shop(t *testing.T) *model.Model {
	m := fixture.Train(t, fixture.Random(1, 5000, 60, 1, 3, 5), model.Settings{K: 7})
	m.Catalog = fixture.Shelves(m.Interactions.Items)
	return m
}

func TestParquetHoldsTheServedLists(t *testing.T) {
	m := shop(t)
	r, tags := recommend.New(m), m.Catalog.Field("tag")
	var everyone []string
	for user := range int32(m.Interactions.Users.Len()) {
		everyone = append(everyone, m.Interactions.Users.At(user))
	}
	filter, limit, boost := []string{"price<80"}, []string{"brand:1"}, []string{"tag:t1^9"}
	for _, c := range []struct {
		export export.Options
		list   recommend.Options
		users  []string
	}{
		{export.Options{N: 3}, recommend.Options{N: 3}, everyone},
		{
			export.Options{Filter: filter, Cap: limit, Boost: boost, Exclude: []string{"i0"}, Repeats: true, New: 1, Users: []string{"u7", "stranger", "u12", "u7"}},
			recommend.Options{N: 10, Filter: filter, Cap: limit, Boost: boost, Exclude: []string{"i0"}, Repeats: true, New: 1},
			[]string{"stranger", "u12", "u7"},
		},
		{
			export.Options{Only: []string{"i1", "i2", "i3"}, NoFallback: true, Users: everyone[:9]},
			recommend.Options{N: 10, Only: []string{"i1", "i2", "i3"}, NoFallback: true},
			everyone[:9],
		},
	} {
		var want []recommendation
		for _, id := range c.users {
			user, _ := r.FindUser(id)
			results, _ := r.Recommend(t.Context(), user, c.list)
			for i, result := range results {
				item := m.Interactions.Items.At(result.Index)
				row := recommendation{id, item, result.Score, string(result.Source), int32(i + 1), "r1", "The Item " + item, []string{}}
				for _, code := range tags.Of(result.Index) {
					row.Tag = append(row.Tag, tags.Values.At(code))
				}
				want = append(want, row)
			}
		}
		c.export.Kind, c.export.Fields = export.Recommendations, []string{"title", "tag"}
		file := write(t, m, c.export)
		if got := read[recommendation](t, file); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v: %d rows differ from the %d expected", c.list, len(got), len(want))
		}
		threads := runtime.GOMAXPROCS(5)
		if !bytes.Equal(file, write(t, m, c.export)) {
			t.Error("the file depends on the number of threads")
		}
		runtime.GOMAXPROCS(threads)
	}
}

func TestParquetKeepsTheOrderOfColumns(t *testing.T) {
	file := write(t, shop(t), export.Options{Kind: export.Recommendations, N: 1, Fields: []string{"brand"}})
	opened, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(opened.Schema().Columns()), "[[user] [item] [score] [source] [rank] [revision] [brand list element]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNeighbours(t *testing.T) {
	m := shop(t)
	for n, rows := range map[int]int{0: m.Table.Entries(), 2: 2 * m.Table.Rows(), 50: m.Table.Entries()} {
		if got := read[neighbour](t, write(t, m, export.Options{Kind: export.Neighbours, N: n})); len(got) != rows || got[1].Similarity != m.Table.Values[1] {
			t.Errorf("n = %d: %d neighbours, want %d", n, len(got), rows)
		}
	}
	want := slices.DeleteFunc(read[neighbour](t, write(t, m, export.Options{Kind: export.Neighbours})), func(row neighbour) bool {
		item, _ := m.Interactions.Items.Find(row.Neighbour)
		return item%7 == 0
	})
	if got := read[neighbour](t, write(t, m, export.Options{Kind: export.Neighbours, Filter: []string{"brand!=b0"}})); !slices.Equal(got, want) {
		t.Errorf("a filter leaves %d neighbours, want %d", len(got), len(want))
	}
}

func TestFailuresAreReported(t *testing.T) {
	m := fixture.Train(t, fixture.Ratings("a: x y / b: x y"), model.Settings{})
	_, closed := io.Pipe()
	closed.Close()
	for _, format := range []export.Format{export.Parquet, export.CSV, export.JSONLines} {
		if err := export.Write(t.Context(), closed, m, "r1", export.Options{Kind: export.Neighbours, Format: format}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", format, err)
		}
	}
	for _, o := range []export.Options{
		{Kind: "users"}, {Kind: export.Neighbours, Format: "xlsx"}, {Kind: export.Neighbours, N: -1}, {Kind: export.Neighbours, Users: []string{"a"}},
		{Kind: export.Neighbours, Fields: []string{"brand"}}, {Kind: export.Neighbours, Cap: []string{"brand:1"}}, {Kind: export.Recommendations, New: 11},
	} {
		if err := export.Write(t.Context(), io.Discard, m, "r1", o); !fault.IsInput(err) {
			t.Errorf("%v: got %v", o, err)
		}
	}
}

func ExampleWrite() {
	ratings := matrix.NewInteractions([]matrix.Rating{
		{User: "u1", Item: "tea", Value: 1}, {User: "u1", Item: "milk", Value: 1},
		{User: "u2", Item: "tea", Value: 1}, {User: "u2", Item: "milk", Value: 1},
	})
	m, _ := model.Train(context.Background(), ratings, model.Settings{}, model.Options{})
	_ = export.Write(context.Background(), os.Stdout, m, "r1", export.Options{Kind: export.Neighbours, Format: export.CSV})
	// Output:
	// id,neighbour,similarity,rank,revision
	// milk,tea,1,1,r1
	// tea,milk,1,1,r1
}
