package export_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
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

func write(t *testing.T, m *model.Model, o export.Options) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := export.Write(t.Context(), &file, m, o); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestTextStaysText(t *testing.T) {
	m := fixture.Train(t, matrix.NewInteractions([]matrix.Rating{
		{User: "-7", Item: "=1+1", Value: 1}, {User: "@b", Item: "=1+1", Value: 1}, {User: "@b", Item: `x,"<1>`, Value: 1},
	}), model.Settings{Ranking: model.SumRanking, Similarity: similarity.Config{Name: "jaccard"}})
	for o, want := range map[export.Options]string{
		{Kind: export.Neighbours, Format: export.CSV}:            "id,neighbour,similarity,rank\n'=1+1,\"x,\"\"<1>\",0.5,1\n\"x,\"\"<1>\",'=1+1,0.5,1\n",
		{Kind: export.Recommendations, Format: export.CSV}:       "user,item,score,source,rank\n-7,\"x,\"\"<1>\",0.5,neighbours,1\n",
		{Kind: export.Recommendations, Format: export.JSONLines}: `{"user":"-7","item":"x,\"<1>","score":0.5,"source":"neighbours","rank":1}` + "\n",
	} {
		if got := string(write(t, m, o)); got != want {
			t.Errorf("%v:\ngot  %q\nwant %q", o, got, want)
		}
	}
}

func TestParquetHoldsEveryList(t *testing.T) {
	m := fixture.Train(t, fixture.Random(1, 5000, 60, 1, 3, 5), model.Settings{K: 7})
	file := write(t, m, export.Options{Kind: export.Recommendations, N: 3})
	got, err := parquet.Read[export.Recommendation](bytes.NewReader(file), int64(len(file)))
	var want []export.Recommendation
	r := recommend.New(m)
	for user := range int32(m.Interactions.Users.Len()) {
		results, _ := r.Recommend(t.Context(), r.User(user), recommend.Options{N: 3})
		for i, result := range results {
			want = append(want, export.Recommendation{
				User: m.Interactions.Users.At(user), Item: m.Interactions.Items.At(result.Index), Score: result.Score, Source: string(result.Source), Rank: int32(i + 1),
			})
		}
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%d rows differ from the %d expected: %v", len(got), len(want), err)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	if !bytes.Equal(file, write(t, m, export.Options{Kind: export.Recommendations, N: 3})) {
		t.Error("the file depends on the number of threads")
	}

	for n, rows := range map[int]int{0: m.Table.Entries(), 2: 2 * m.Table.Rows(), 50: m.Table.Entries()} {
		file = write(t, m, export.Options{Kind: export.Neighbours, N: n})
		if got, err := parquet.Read[export.Neighbour](bytes.NewReader(file), int64(len(file))); err != nil || len(got) != rows || got[1].Similarity != m.Table.Values[1] {
			t.Errorf("n = %d: %d neighbours, want %d: %v", n, len(got), rows, err)
		}
	}
}

func TestFailuresAreReported(t *testing.T) {
	m := fixture.Train(t, fixture.Ratings("a: x y / b: x y"), model.Settings{})
	_, closed := io.Pipe()
	closed.Close()
	for _, format := range []export.Format{export.Parquet, export.CSV, export.JSONLines} {
		if err := export.Write(t.Context(), closed, m, export.Options{Kind: export.Neighbours, Format: format}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", format, err)
		}
	}
	for _, o := range []export.Options{{Kind: "users"}, {Kind: export.Neighbours, Format: "xlsx"}, {Kind: export.Neighbours, N: -1}} {
		if err := export.Write(t.Context(), io.Discard, m, o); !fault.IsInput(err) {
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
	_ = export.Write(context.Background(), os.Stdout, m, export.Options{Kind: export.Neighbours, Format: export.CSV})
	// Output:
	// id,neighbour,similarity,rank
	// milk,tea,1,1
	// tea,milk,1,1
}
