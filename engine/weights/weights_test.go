package weights

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/similarity"
)

// longTail returns seeded ratings in which a few items are popular and most are rare.
func longTail(seed uint64, users, items, each int, values ...float32) *matrix.Interactions {
	random := rand.New(rand.NewPCG(seed, 8))
	var entries []matrix.Rating
	for user := range users {
		for range 1 + random.IntN(2*each) {
			item := random.IntN(1 + random.IntN(1+random.IntN(items)))
			entries = append(entries, matrix.Rating{User: fmt.Sprint(user), Item: fmt.Sprint(item), Value: values[random.IntN(len(values))]})
		}
	}
	return matrix.NewInteractions(entries)
}

func tableOf(t testing.TB, r *matrix.Interactions, measure string, o neighbours.Options) *matrix.CSR {
	t.Helper()
	m, err := similarity.Bind(similarity.Config{Name: measure}, r, matrix.ItemMode)
	if err != nil {
		t.Fatal(err)
	}
	table, err := neighbours.Build(t.Context(), m, o)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func learn(t testing.TB, l *Learner, table *matrix.CSR, p Params) *matrix.CSR {
	t.Helper()
	learned, err := l.Learn(t.Context(), table, p, 0)
	if err != nil {
		t.Fatal(err)
	}
	return learned
}

// routed returns a Learner that takes every route on small data.
func routed(r *matrix.Interactions, dense, head int32, cells int) *Learner {
	l := NewLearner(r)
	l.ranked, l.batchCells = rankItems(r), cells
	l.ranked.head = min(head, int32(r.Items.Len()))
	l.ranked.dense = min(dense, l.ranked.head/panelWidth*panelWidth)
	return l
}

// plainGram is XᵀDX by its definition.
func plainGram(r *matrix.Interactions, damping float64) [][]float64 {
	g, total := make([][]float64, r.Items.Len()), 0.0
	for i := range g {
		g[i] = make([]float64, len(g))
	}
	for user := range int32(r.Users.Len()) {
		total += math.Pow(float64(r.ByUser.Size(user)), 1-damping)
	}
	for user := range int32(r.Users.Len()) {
		row := r.ByUser.Row(user)
		say := math.Pow(float64(row.Len()), -damping) * float64(r.ByUser.Entries()) / total
		for e, a := range row.Index {
			for f, b := range row.Index {
				g[a][b] += say * float64(row.Values[e]) * float64(row.Values[f])
			}
		}
	}
	return g
}

// checkEquations holds each row to (G_NN + ridge)·w = G_Nj, which has one solution.
func checkEquations(t *testing.T, r *matrix.Interactions, table, learned *matrix.CSR, p Params) {
	t.Helper()
	g := plainGram(r, p.Damping)
	for j := range int32(table.Rows()) {
		row := learned.Row(j)
		if !slices.Equal(slices.Sorted(slices.Values(row.Index)), slices.Sorted(slices.Values(table.Row(j).Index))) {
			t.Fatalf("item %d has other neighbours than it had", j)
		}
		for e, a := range row.Index {
			if e > 0 && !(row.Values[e] < row.Values[e-1] || row.Values[e] == row.Values[e-1] && a > row.Index[e-1]) {
				t.Fatalf("item %d is not in order: %v", j, row)
			}
			left := (p.Lambda + p.Dropout*g[a][a]) * float64(row.Values[e])
			size := math.Abs(left) + math.Sqrt(g[a][a]*g[j][j])
			for f, b := range row.Index {
				left += g[a][b] * float64(row.Values[f])
				size += math.Abs(g[a][b] * float64(row.Values[f]))
			}
			if !(math.Abs(left-g[a][j]) <= 5e-7*size) {
				t.Fatalf("item %d, neighbour %d of %d: the left side is %v, the right %v", j, e, row.Len(), left, g[a][j])
			}
		}
	}
}

func TestWeightsSolveTheirEquations(t *testing.T) {
	values := [][]float32{{1}, {0, 1, 2, 3, 4, 5}, {-9.7, -0.3, 2.2, 8.01}}
	measures := []string{"cosine", "gravity", "log-likelihood", "rp3beta", "jaccard"}
	// Every k up to 38 puts the right-hand side at every place of a tile and a strip.
	for k := 1; k <= 38; k++ {
		random := rand.New(rand.NewPCG(uint64(k), 0))
		r := longTail(uint64(k), 20+random.IntN(200), 10+random.IntN(200), 12, values[k%len(values)]...)
		table := tableOf(t, r, measures[k%len(measures)], neighbours.Options{K: k})
		p := Params{Lambda: []float64{0.01, 3, 300}[random.IntN(3)], Dropout: float64(random.IntN(3)) / 2, Damping: float64(random.IntN(3)) / 2}
		l := routed(r, int32(random.IntN(3))*panelWidth, int32(random.IntN(120)), random.IntN(3000))
		l.ranked.findHeavyUsers(random.IntN(30))
		checkEquations(t, r, table, learn(t, l, table, p), p)
	}
}

func TestAHeavyUserAddsLittleWork(t *testing.T) {
	var entries []matrix.Rating
	for item := range 2 * heavyUserEntries {
		entries = append(entries, matrix.Rating{User: "bot", Item: fmt.Sprint(item), Value: 1}, matrix.Rating{User: fmt.Sprint(item / 4), Item: fmt.Sprint(item), Value: 1})
	}
	k := rankItems(matrix.NewInteractions(entries))
	if costliest := slices.Max(k.costs[k.head:]); costliest != 4 {
		t.Errorf("a rare item costs %d products, not the 4 of its one real user", costliest)
	}
}

func TestEveryMeasureAndSeveralPanelsOfUsers(t *testing.T) {
	p := Params{Lambda: 20, Dropout: 0.3, Damping: 0.5}
	r := longTail(1, 2*panelUsers+100, 150, 2, 1, 2.5, 4)
	table := tableOf(t, r, "cosine", neighbours.Options{K: 130})
	checkEquations(t, r, table, learn(t, routed(r, 64, 100, batchCells), table, p), p)

	r = longTail(2, 80, 60, 10, 1, 2, 3, 4, 5)
	l := NewLearner(r)
	for _, measure := range similarity.Names() {
		table := tableOf(t, r, measure, neighbours.Options{K: 15})
		checkEquations(t, r, table, learn(t, l, table, p), p)
	}
}

func TestRareItemsOfALargeCatalogue(t *testing.T) {
	r, p := longTail(3, 600, 2500, 3, 1, 3), Params{Lambda: 2}
	table, l := tableOf(t, r, "cosine", neighbours.Options{K: 10}), NewLearner(r)
	checkEquations(t, r, table, learn(t, l, table, p), p)
	if kept := len(l.gram.cache); kept > (headCellsPerEntry+1)*r.ByUser.Entries() {
		t.Errorf("%d entries of G are kept for %d interactions", kept, r.ByUser.Entries())
	}
}

func TestThreadsShardsBatchesAndHistoryChangeNoBit(t *testing.T) {
	r, p := longTail(4, 500, 300, 15, 0.1, 1.7, 3.3), Params{Lambda: 5, Dropout: 0.5, Damping: 0.5}
	table := tableOf(t, r, "jaccard", neighbours.Options{K: 40})
	used := routed(r, 64, 150, batchCells)
	learn(t, used, table, Params{Lambda: 1})
	want := learn(t, used, table, p)

	// The sum was taken with the vector kernels and again with -tags purego.
	if sum := crc32.ChecksumIEEE(fmt.Append(nil, want.Index, want.Values)); sum != 0xe155a4ef {
		t.Errorf("the weights have checksum %#x on this processor", sum)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, n := range []int{1, 3, 7} {
		runtime.GOMAXPROCS(n)
		shards := make([]*matrix.CSR, n)
		for i := range shards {
			shards[i] = learn(t, routed(r, 64, 150, 2000*(n-1)), tableOf(t, r, "jaccard", neighbours.Options{K: 40, Shard: i, Shards: n}), p)
		}
		if got := neighbours.Merge(shards); !reflect.DeepEqual(got, want) {
			t.Errorf("%d threads and shards give other weights", n)
		}
	}
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	noise := func(into []float64) []float64 {
		for i := range into {
			into[i] = random.NormFloat64()
		}
		return into
	}
	p := new(panel)
	for i := range p {
		for j := range p[i] {
			p[i][j] = random.Float32()
		}
	}
	for depth := range 70 {
		left, right := noise(make([]float64, depth*tileWidth)), noise(make([]float64, depth*tileWidth))
		got := tile(noise(make([]float64, len(tile{}))))
		want := got
		subtractProducts(&got, left, right, depth)
		if subtractProductsPortable(&want, left, right, depth); got != want {
			t.Fatalf("tiles differ at depth %d", depth)
		}
		var row matrix.Row
		for range depth {
			row.Index, row.Values = append(row.Index, random.Int32()), append(row.Values, random.Float32())
		}
		sums := panelRow(noise(make([]float64, panelWidth)))
		plain := sums
		addPanelRows(&sums, p, row)
		if addPanelRowsPortable(&plain, p, row); sums != plain {
			t.Fatalf("panel sums differ at length %d", depth)
		}
	}
}

// Equal items make G singular, and the ridge is then all that keeps a system solvable.
func TestEqualItemsShareTheirWeightAtAnyScale(t *testing.T) {
	const items = 31
	for _, value := range []float32{1e-12, 1, 352698, 1e12} {
		var entries []matrix.Rating
		for item := range items {
			entries = append(entries, matrix.Rating{User: "a", Item: fmt.Sprint(item), Value: value}, matrix.Rating{User: "b", Item: fmt.Sprint(item), Value: value / 3})
		}
		r := matrix.NewInteractions(entries)
		learned := learn(t, NewLearner(r), tableOf(t, r, "jaccard", neighbours.Options{K: items}), Params{Lambda: 1e-30})
		for _, weight := range learned.Values {
			if !(math.Abs(float64(weight)*(items-1)-1) < 1e-3) {
				t.Fatalf("with values of %g a weight is %v, not 1/%d", value, weight, items-1)
			}
		}
	}
}

func TestDefaultLambdaFollowsTheUnit(t *testing.T) {
	for value, want := range map[float32]float64{0: 300, 1: 300, -4: 4800, 0.01: 0.03, 3.3: 3300} {
		if got := DefaultLambda(longTail(6, 5, 5, 2, value)); got != want {
			t.Errorf("values of %v have λ = %v, want %v", value, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	r := longTail(7, 50, 50, 5, 1)
	table := tableOf(t, r, "cosine", neighbours.Options{K: 20})
	if _, err := NewLearner(r).Learn(t.Context(), table, Params{}, 1e-9); fault.ReasonOf(err) != fault.TooLarge {
		t.Errorf("past the limit on work: %v", err)
	}
	for _, p := range []Params{{Lambda: -1}, {Lambda: math.NaN()}, {Dropout: math.Inf(1)}, {Damping: 2}} {
		if _, err := NewLearner(r).Learn(t.Context(), table, p, 0); fault.ReasonOf(err) != fault.InvalidSettings {
			t.Errorf("%+v: %v", p, err)
		}
	}
	huge := longTail(7, 50, 50, 5, 1e19)
	if _, err := NewLearner(huge).Learn(t.Context(), table, Params{}, 0); fault.ReasonOf(err) != fault.InvalidData {
		t.Errorf("with squares past float32: %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	l, p := NewLearner(r), Params{Lambda: 1}
	if _, err := l.Learn(ended, table, p, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context ended: %v", err)
	}
	checkEquations(t, r, table, learn(t, l, table, p), p)
}

func BenchmarkLearn(b *testing.B) {
	r := longTail(8, 10_000, 4000, 50, 1, 2, 3, 4, 5)
	table := tableOf(b, r, "cosine", neighbours.Options{K: 200})
	for b.Loop() {
		learn(b, NewLearner(r), table, Params{})
	}
}
