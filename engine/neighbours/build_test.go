package neighbours

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory/memorytest"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// longTailed returns ratings in which a few items are popular, and some are twins.
func longTailed(seed uint64, users, items, each int, value func(*rand.Rand) float32) *matrix.Interactions {
	random := rand.New(rand.NewPCG(seed, 0))
	var entries []matrix.Rating
	for user := range users {
		for range 1 + random.IntN(each) {
			item := int(float64(items) * math.Pow(random.Float64(), 3))
			entry := matrix.Rating{User: fmt.Sprint(user), Item: fmt.Sprint(item), Value: value(random)}
			if entries = append(entries, entry); item%20 == 3 {
				entry.Item += " again"
				entries = append(entries, entry)
			}
		}
	}
	return matrix.NewInteractions(entries)
}

func stars(r *rand.Rand) float32 { return float32(1 + r.IntN(5)) }

var valueKinds = map[string]func(*rand.Rand) float32{
	"unary":      func(*rand.Rand) float32 { return 1 },
	"half stars": func(r *rand.Rand) float32 { return float32(1+r.IntN(10)) / 2 },
	"from zero":  func(r *rand.Rand) float32 { return float32(r.IntN(kernel.MaxByte + 1)) },
	"continuous": func(r *rand.Rand) float32 { return float32(r.NormFloat64()) },
}

func everyConfig() []similarity.Config {
	var configs []similarity.Config
	for _, spelling := range append(similarity.Names(),
		"cosine shrinkage=5", "jaccard minOverlap=2", "pearson shrinkage=2", "asymmetric-cosine alpha=0.1",
		"tversky alpha=0 beta=0.3", "tversky alpha=3 beta=2", "gravity minOverlap=1", "gravity agreement=true", "gravity mass=ratings",
		"gravity massExponent=-10 distanceExponent=100", "gravity massExponent=10 distanceExponent=0.01", "gravity distanceExponent=0",
		"gravity massExponent=0 distanceExponent=8", "rp3beta alpha=10 beta=10",
	) {
		configs = append(configs, configOf(spelling))
	}
	return configs
}

func configOf(spelling string) similarity.Config {
	words := strings.Fields(spelling)
	config := similarity.Config{Name: words[0], Params: map[string]string{}}
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		config.Params[name] = value
	}
	return config
}

func bind(t testing.TB, c similarity.Config, r *matrix.Interactions) *similarity.Measure {
	t.Helper()
	m, err := similarity.Bind(c, r, matrix.ItemMode)
	if err == nil {
		m, err = resolve(t.Context(), m, 0)
	}
	if err != nil && fault.ReasonOf(err) != fault.InvalidSettings {
		t.Fatal(err)
	}
	return m
}

func mustPlan(t *testing.T, m *similarity.Measure, o Options, set *kernel.Set) *build {
	t.Helper()
	b, err := newBuild(m, o, set)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// buildWith overrules the plan, where the measure can be swept at all.
func buildWith(t *testing.T, m *similarity.Measure, o Options, set *kernel.Set, head int) *matrix.CSR {
	t.Helper()
	b := mustPlan(t, m, o, set)
	if b.format != nil {
		b.plan.head = min(head, len(b.order))
	}
	table, err := b.run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func expectRows(t *testing.T, how string, got *matrix.CSR, want []matrix.Row) {
	t.Helper()
	for x, row := range want {
		if g := got.Row(int32(x)); !slices.Equal(g.Index, row.Index) || !slices.Equal(g.Values, row.Values) {
			t.Fatalf("%s: row %d is\n%v, want\n%v", how, x, g, row)
		}
	}
}

// scanned ranks each row's scores with a plain sort.
func scanned(m *similarity.Measure, k int) []matrix.Row {
	finder, rows := NewFinder(m), make([]matrix.Row, m.Rows().Rows())
	for x := range int32(len(rows)) {
		var keys []topk.Key
		finder.Scan(Query{x, m.Rows().Row(x)}, func(y int32, score float32) {
			if score > 0 {
				keys = append(keys, topk.PositiveKey(score, y))
			}
		})
		slices.Sort(keys)
		slices.Reverse(keys)
		keys = keys[:min(k, len(keys))]
		rows[x] = matrix.Row{Index: make([]int32, len(keys)), Values: make([]float32, len(keys))}
		topk.Unpack(keys, rows[x].Index, rows[x].Values)
	}
	return rows
}

func TestEveryRouteToATableGivesTheSameBits(t *testing.T) {
	for kind, value := range valueKinds {
		r := longTailed(7, 300, 190, 14, value)
		for i, config := range everyConfig() {
			m := bind(t, config, r)
			if m == nil {
				continue
			}
			t.Run(kind+"/"+config.String(), func(t *testing.T) {
				k := []int{1, 7, 40, 1000}[(i+len(kind))%4]
				want := scanned(m, k)
				for _, set := range kernel.Supported() {
					expectRows(t, "all head, "+set.String(), buildWith(t, m, Options{K: k}, set, math.MaxInt), want)
				}
				for _, head := range []int{0, kernel.ByteLanes} {
					expectRows(t, fmt.Sprint("head of ", head), buildWith(t, m, Options{K: k}, kernel.Best(), head), want)
				}
				shards := make([]*matrix.CSR, 3)
				for shard := range shards {
					shards[shard] = buildWith(t, m, Options{K: k, Shard: shard, Shards: 3}, kernel.Best(), (2-shard)*kernel.ByteLanes)
				}
				expectRows(t, "shards", Merge(shards), want)
			})
		}
	}
}

func TestLongRowsMeetAPanelBlockByBlock(t *testing.T) {
	t.Run("at once", testBlocks)
	memorytest.Spill(t, 512<<10)
	t.Run("in bands", testBlocks)
}

func testBlocks(t *testing.T) {
	for kind, value := range valueKinds {
		r := longTailed(3, 2500, 40, 30, value)
		for _, name := range []string{"cosine", "jaccard", "pearson-corated", "singularity"} {
			m := bind(t, similarity.Config{Name: name}, r)
			if m == nil {
				continue
			}
			b := mustPlan(t, m, Options{K: 5}, kernel.Best())
			if b.format == nil {
				continue
			}
			b.plan.head, b.blockLines = len(b.order), 100
			if batches := b.newSharedState(b.maxSizes()).batches; len(batches) == 0 {
				t.Fatal("no row is long enough to be cut")
			}
			table, err := b.run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			expectRows(t, kind+" "+name, table, scanned(m, 5))
		}
	}
}

func TestTiesThroughABotGoToTheLeastIDs(t *testing.T) {
	t.Run("at once", testTies)
	memorytest.Spill(t, 64<<10)
	t.Run("in bands", testTies)
}

func testTies(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var entries []matrix.Rating
	for item := range scanCells + 200 {
		entries = append(entries, matrix.Rating{User: "bot", Item: fmt.Sprint(item), Value: 1})
		for range random.IntN(4) {
			entries = append(entries, matrix.Rating{User: fmt.Sprint(random.IntN(2000)), Item: fmt.Sprint(item), Value: 1})
		}
	}
	for _, name := range []string{"cosine", "jaccard", "gravity", "rp3beta", "cosine-corated", "pss"} {
		m := bind(t, similarity.Config{Name: name}, matrix.NewInteractions(entries))
		for _, k := range []int{1, 4, 50} {
			want := scanned(m, k)
			for _, head := range []int{0, math.MaxInt} {
				expectRows(t, fmt.Sprint(name, " ", k, " ", head), buildWith(t, m, Options{K: k}, kernel.Best(), head), want)
			}
		}
	}
}

// The few popular items scan all cells, and the others list or hash theirs.
func TestEveryScatterOfProductsGivesTheSameBits(t *testing.T) {
	kinds := maps.Clone(valueKinds)
	kinds["cancelling"] = func(r *rand.Rand) float32 { return float32(r.IntN(3) - 1) }
	for kind, value := range kinds {
		r := longTailed(9, 1500, 3000, 20, value)
		r.Scale.Min = 0 // cosine is separable only on a scale without negative values
		for i, name := range []string{"cosine", "bm25", "rp3beta", "cosine shrinkage=2", "asymmetric-cosine alpha=0.2 minOverlap=2"} {
			m, k := bind(t, configOf(name), r), []int{2, 20, 500}[(i+len(kind))%3]
			if m == nil {
				continue
			}
			want := scanned(m, k)
			for _, set := range kernel.Supported() {
				for _, cached := range []int{0, cachedCells} {
					b := mustPlan(t, m, Options{K: k}, set)
					b.plan.head, b.cachedCells = i%2*kernel.ByteLanes, cached
					table, err := b.run(t.Context())
					if packs := kind == "unary" || kind == "half stars"; err != nil || b.products != (packs || !m.ReadsOverlap()) {
						t.Fatal(kind, name, b.products, err)
					}
					expectRows(t, fmt.Sprint(kind, " ", name, " ", set, " ", cached), table, want)
				}
			}
		}
	}
}

func TestEachRowBelongsToOneShard(t *testing.T) {
	m := bind(t, similarity.Config{Name: "gravity"}, longTailed(1, 500, 900, 20, stars))
	owners := make([]int, m.Rows().Rows())
	for shard := range 4 {
		table := buildWith(t, m, Options{K: 5, Shard: shard, Shards: 4}, kernel.Best(), math.MaxInt)
		if share := float64(table.Entries()) / float64(5*len(owners)); share < 0.15 || share > 0.35 {
			t.Errorf("shard %d of 4 has %.2f of the rows", shard, share)
		}
		for x := range owners {
			owners[x] += one(table.Size(int32(x)) > 0)
		}
	}
	if slices.Min(owners) != 1 || slices.Max(owners) != 1 {
		t.Errorf("rows are in %d to %d shards", slices.Min(owners), slices.Max(owners))
	}
}

func TestThePlanFollowsTheShapeOfTheData(t *testing.T) {
	cosine := similarity.Config{Name: "cosine"}
	dense := mustPlan(t, bind(t, cosine, longTailed(1, 2000, 200, 100, stars)), Options{K: 10}, kernel.Best())
	if dense.plan.head < 128*one(dense.set != kernel.Portable) {
		t.Errorf("dense data has a head of %d rows out of %d", dense.plan.head, len(dense.order))
	}
	sparse := mustPlan(t, bind(t, cosine, longTailed(1, 20_000, 100_000, 3, stars)), Options{K: 10}, kernel.Best())
	if sparse.plan.head != 0 {
		t.Errorf("sparse data has a head of %d rows", sparse.plan.head)
	}
}

func TestTooMuchWorkIsRefusedWithAdvice(t *testing.T) {
	m := bind(t, similarity.Config{Name: "cosine"}, longTailed(1, 300, 200, 20, stars))
	_, err := Build(t.Context(), m, Options{K: 10, MaxWork: 1e-6})
	if fault.ReasonOf(err) != fault.TooLarge || !strings.Contains(err.Error(), "build.maxWork") {
		t.Errorf("got %v", err)
	}
}

func TestCheckRefusesWhatBuildWould(t *testing.T) {
	for _, r := range []*matrix.Interactions{longTailed(1, 300, 200, 20, stars), longTailed(2, 500, 5000, 3, stars)} {
		for _, name := range []string{"cosine", "jaccard", "pearson-corated", "gravity"} {
			m := bind(t, similarity.Config{Name: name}, r)
			seconds := mustPlan(t, m, Options{K: 10}, kernel.Best()).plan.work() / 1e9
			for _, factor := range []float64{0.01, 0.99, 1.01, 1000} {
				if err := Check(m, Options{K: 10, MaxWork: factor * seconds}); (err != nil) != (factor < 1) {
					t.Errorf("%s with %v times the planned work: got %v", name, factor, err)
				}
			}
		}
	}
}

func TestACancelledBuildStops(t *testing.T) {
	m := bind(t, similarity.Config{Name: "cosine"}, longTailed(1, 300, 200, 20, stars))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Build(ctx, m, Options{K: 10}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
