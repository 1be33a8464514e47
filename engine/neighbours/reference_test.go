package neighbours_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/similarity"
)

// valueKind is a kind of data, and the measures that must refuse it.
type valueKind struct {
	name string
	// A value is a whole number from least to most, over divisor.
	least, most int
	divisor     float64
	refusedBy   []string
}

var valueKinds = []valueKind{
	{"stars", 1, 5, 1, nil},
	{"half stars", 1, 10, 2, nil},
	{"zeros", 0, 2, 1, nil},
	{"counts", 1, 3000, 1, nil},
	{"tenths", 1, 5, 10, nil},
	{"negative", -2, 2, 1, []string{"tfidf", "bm25", "gravity mass=ratings"}},
	{"continuous", -1000, 1000, 100, []string{"tfidf", "bm25", "gravity mass=ratings"}},
	{"unary", 1, 1, 1, []string{
		"centered-cosine", "adjusted-cosine", "pearson", "constrained-pearson", "msd", "jmsd", "cjmsd", "singularity", "significance", "gravity agreement=true",
	}},
}

// exact says that float32 holds the values, so that ties are ties in both programs.
func (v valueKind) exact() bool { return v.divisor <= 2 }

func (v valueKind) drawRow(random *rand.Rand, width int) []float64 {
	row, activity := slices.Repeat([]float64{nan}, width), math.Pow(random.Float64(), 2)
	for c := range row {
		if random.Float64() < activity*4/math.Sqrt(float64(c+9)) {
			row[c] = float64(v.least+random.IntN(v.most-v.least+1)) / v.divisor
		}
	}
	row[random.IntN(width)] = float64(v.most) / v.divisor
	return row
}

// drawMatrix returns long and short rows, twins among them, and no empty row or column.
func (v valueKind) drawMatrix(random *rand.Rand, height, width int) (rows [][]float64) {
	for len(rows) < height {
		if rows = append(rows, v.drawRow(random, width)); random.IntN(8) == 0 {
			rows = append(rows, slices.Clone(rows[len(rows)-1]))
		}
	}
	rows[0][0], rows[0][1] = float64(v.least)/v.divisor, float64(v.most)/v.divisor
	columns := slices.DeleteFunc(transposed(rows), func(column []float64) bool { return len(present(column)) == 0 })
	random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	return transposed(columns)
}

var parameterised = []string{
	"gravity mass=ratings", "gravity mass=ratings massExponent=-1", "gravity agreement=true", "gravity massExponent=0.1 distanceExponent=8",
	"gravity massExponent=0 distanceExponent=0", "gravity massExponent=-0.5 distanceExponent=0.5", "gravity distanceExponent=100",
	"asymmetric-cosine alpha=0.25", "asymmetric-cosine alpha=0", "asymmetric-cosine alpha=1",
	"tversky alpha=0.8 beta=0.2", "tversky alpha=0 beta=0", "tversky alpha=3 beta=40",
	"bm25 k1=100 b=1", "bm25 k1=0 b=0", "rp3beta alpha=0.5 beta=0", "rp3beta alpha=0 beta=2",
	"singularity liked=2", "significance liked=2 z=2",
}

func configOf(text string) similarity.Config {
	words := strings.Fields(text)
	c := similarity.Config{Name: words[0], Params: map[string]string{}}
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		c.Params[name] = value
	}
	return c
}

// Tables, and rows on demand, are what the plain definitions give.
func TestAgainstDefinitions(t *testing.T) {
	if plain := slices.Sorted(maps.Keys(plainMeasures)); !slices.Equal(plain, slices.Sorted(slices.Values(similarity.Names()))) {
		t.Fatalf("definitions_test.go has %v, and the registry %v", plain, similarity.Names())
	}
	common := []string{"", "", " minOverlap=2", " shrinkage=3", " minOverlap=1 shrinkage=0.5", ""}
	for seed, shape := range [][2]int{{3, 4}, {12, 9}, {30, 14}, {14, 30}, {25, 25}, {150, 70}} {
		for _, kind := range valueKinds {
			for _, mode := range []matrix.Mode{matrix.UserMode, matrix.ItemMode} {
				t.Run(fmt.Sprintf("%d×%d %s %s", shape[0], shape[1], kind.name, mode), func(t *testing.T) {
					random := rand.New(rand.NewPCG(uint64(seed), uint64(len(mode)+int(mode[0])+kind.most)))
					c := newComparison(kind, kind.drawMatrix(random, shape[0], shape[1]), mode, random)
					for _, text := range slices.Concat(similarity.Names(), parameterised) {
						c.checkMeasure(t, text+common[seed])
					}
				})
			}
		}
	}
}

// comparison is one matrix, as the engine and as the plain definitions see it.
type comparison struct {
	kind    valueKind
	plain   *plainData
	ratings *matrix.Interactions
	mode    matrix.Mode
	random  *rand.Rand
}

func newComparison(kind valueKind, rows [][]float64, mode matrix.Mode, random *rand.Rand) comparison {
	var entries []matrix.Rating
	for i, cells := range rows {
		row := sparseRow(cells)
		for e, c := range row.Index {
			entry := matrix.Rating{User: fmt.Sprintf("%04d", i), Item: fmt.Sprintf("%04d", c), Value: row.Values[e]}
			if mode == matrix.ItemMode {
				entry.User, entry.Item = entry.Item, entry.User
			}
			entries = append(entries, entry)
		}
	}
	return comparison{kind, newPlainData(rows, mode == matrix.UserMode), matrix.NewInteractions(entries), mode, random}
}

func sparseRow(cells []float64) (row matrix.Row) {
	for c, value := range cells {
		if !math.IsNaN(value) {
			row.Index, row.Values = append(row.Index, int32(c)), append(row.Values, float32(value))
		}
	}
	return row
}

func (c comparison) checkMeasure(t *testing.T, text string) {
	config := configOf(text)
	if config.Name == "significance" && !c.kind.exact() {
		config.Params["z"] = "1000" // rounding would decide which of two equally near columns is cut
	}
	refused := config.Name == "bhattacharyya" && len(c.plain.levels) > 32 ||
		slices.ContainsFunc(c.kind.refusedBy, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	measure, err := similarity.Bind(config, c.ratings, c.mode)
	if refused != (err != nil) || refused && !fault.IsInput(err) {
		t.Errorf("%s: got the error %v; a refusal is wanted: %v", text, err, refused)
	}
	if err != nil {
		return
	}
	height, k := len(c.plain.rows), []int{1, 3, 10, 1000}[c.random.IntN(4)]
	table, err := neighbours.Build(t.Context(), measure, neighbours.Options{K: k})
	if err != nil {
		t.Fatal(err)
	}
	finder, plain := neighbours.NewFinder(measure), c.plain.measure(config.Name, config.Params)
	// The plain form is slow, so on a large matrix it checks a sample of the rows.
	sampled := c.random.Perm(height)[:min(height, 2+250/height)]
	stored := func(x int) neighbours.Query {
		return neighbours.Query{Self: int32(x), Row: c.ratings.Rows(c.mode).Row(int32(x))}
	}
	toward := scan(finder.ScanToward, stored(sampled[0]), height)
	for x := range height {
		scores := scan(finder.Scan, stored(x), height)
		problem := cmp.Or(differs("Build", table.Row(int32(x)), best(scores, k)), onDemand(finder, stored(x), scores, k))
		if cmp.Compare(toward[x], scores[sampled[0]]) != 0 {
			problem = fmt.Sprintf("ScanToward row %d gives %v, and Scan %v", sampled[0], toward[x], scores[sampled[0]])
		}
		if slices.Contains(sampled, x) {
			problem = cmp.Or(problem, c.disagreement(scores, plain, c.plain.stored(x), x))
		}
		if problem != "" {
			t.Errorf("%s, k %d, row %d: %s", text, k, x, problem)
			return
		}
	}
	// A newcomer, and a row of the data with another history.
	for _, self := range []int{neighbours.NoRow, c.random.IntN(height)} {
		cells := c.kind.drawRow(c.random, len(c.plain.columns))
		query := neighbours.Query{Self: int32(self), Row: sparseRow(cells)}
		scores := scan(finder.Scan, query, height)
		if problem := cmp.Or(onDemand(finder, query, scores, k), c.disagreement(scores, plain, c.plain.newcomer(cells), self)); problem != "" {
			t.Errorf("%s, k %d, %v in place of row %d: %s", text, k, cells, self, problem)
		}
	}
}

// scan returns a query's similarity with every row, or NaN.
func scan(method func(neighbours.Query, func(int32, float32)), query neighbours.Query, height int) []float32 {
	scores := slices.Repeat([]float32{float32(nan)}, height)
	method(query, func(y int32, score float32) { scores[y] = score })
	return scores
}

// best returns the k greatest positive scores, with ties in id order.
func best(scores []float32, k int) (row matrix.Row) {
	for y, score := range scores {
		if score > 0 {
			row.Index = append(row.Index, int32(y))
		}
	}
	slices.SortStableFunc(row.Index, func(a, b int32) int { return cmp.Compare(scores[b], scores[a]) })
	row.Index = row.Index[:min(k, len(row.Index))]
	for _, y := range row.Index {
		row.Values = append(row.Values, scores[y])
	}
	return row
}

func differs(way string, got, want matrix.Row) string {
	if slices.Equal(got.Index, want.Index) && slices.Equal(got.Values, want.Values) {
		return ""
	}
	return fmt.Sprintf("%s gives %v, and Scan %v", way, got, want)
}

// onDemand holds the finder's other methods to Scan, bit for bit.
func onDemand(finder *neighbours.Finder, query neighbours.Query, scores []float32, k int) string {
	var all matrix.Row
	for y, score := range scores {
		if math.IsNaN(float64(score)) {
			score = 0
		}
		all.Index, all.Values = append(all.Index, int32(y)), append(all.Values, score)
	}
	last := matrix.Row{Index: all.Index[len(scores)-1:], Values: all.Values[len(scores)-1:]}
	return cmp.Or(
		differs("Nearest", finder.Nearest(query, k), best(scores, k)),
		differs("Among", matrix.Row{Index: all.Index, Values: finder.Among(query, all.Index)}, all),
		differs("Among one", matrix.Row{Index: last.Index, Values: finder.Among(query, last.Index)}, last))
}

// disagreement compares scores with the plain ones. An exact zero must not
// become a positive residue, which would make a neighbour.
func (c comparison) disagreement(scores []float32, plain func(x, y plainRow) float64, x plainRow, self int) string {
	tolerance := 1e-5
	if !c.kind.exact() {
		tolerance = 2e-4
	}
	for y, score := range scores {
		got, want := float64(score), nan
		if y != self {
			want = plain(x, c.plain.stored(y))
		}
		near := math.Abs(got-want) <= tolerance*(math.Abs(want)+0.05)
		if residue := math.Abs(want) < 1e-13 && got > max(0, 2*want); residue || !near && !(math.IsNaN(got) && math.IsNaN(want)) {
			return fmt.Sprintf("the similarity with row %d is %v, and by definition %v", y, got, want)
		}
	}
	return ""
}
