package similarity_test

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/similarity"
)

func Example() {
	ratings := matrix.NewInteractions([]matrix.Rating{
		{User: "ann", Item: "tent", Value: 5}, {User: "ann", Item: "stove", Value: 4},
		{User: "bo", Item: "tent", Value: 4}, {User: "bo", Item: "stove", Value: 5}, {User: "bo", Item: "kayak", Value: 2},
		{User: "cy", Item: "kayak", Value: 5},
	})
	config := similarity.Config{Name: "jaccard", Params: map[string]string{"shrinkage": "2"}}
	measure, err := similarity.Bind(config, ratings, matrix.UserMode)
	if err != nil {
		panic(err)
	}
	table, err := neighbours.Build(context.Background(), measure, neighbours.Options{K: 10})
	if err != nil {
		panic(err)
	}
	bo, _ := ratings.Users.Find("bo")
	for i, user := range table.Row(bo).Index {
		fmt.Printf("%s %.3f\n", ratings.Users.At(user), table.Row(bo).Values[i])
	}
	// Output:
	// ann 0.333
	// cy 0.111
}

func configOf(text string) similarity.Config {
	name, params, _ := strings.Cut(text, " ")
	c := similarity.Config{Name: name, Params: map[string]string{}}
	for param := range strings.FieldsSeq(params) {
		name, value, _ := strings.Cut(param, "=")
		c.Params[name] = value
	}
	return c
}

// expect holds s(x→y), on demand and in the table, to six decimals. NaN is undefined.
func expect(t *testing.T, config string, r *matrix.Interactions, x, y string, want float64) {
	t.Helper()
	mode := matrix.ItemMode
	if _, ok := r.Users.Find(x); ok {
		mode = matrix.UserMode
	}
	measure, err := similarity.Bind(configOf(config), r, mode)
	if err != nil {
		t.Fatal(err)
	}
	from, _ := r.RowIDs(mode).Find(x)
	to, _ := r.RowIDs(mode).Find(y)
	got, stored := math.NaN(), math.NaN()
	neighbours.NewFinder(measure).Scan(neighbours.Query{Self: from, Row: r.Rows(mode).Row(from)}, func(row int32, score float32) {
		if row == to {
			got = float64(score)
		}
	})
	if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 6e-7+1e-7*math.Abs(want) {
		t.Errorf("%s, %s→%s: got %v, want %v", config, x, y, got, want)
	}
	table, err := neighbours.Build(t.Context(), measure, neighbours.Options{K: 1000})
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range table.Row(from).Index {
		if row == to {
			stored = float64(table.Row(from).Values[i])
		}
	}
	if want > 0 && stored != got || !(want > 0) && !math.IsNaN(stored) {
		t.Errorf("%s, %s→%s: the table has %v, for a similarity of %v", config, x, y, stored, want)
	}
}

// article is the example of Vu Huu Tiep's article.
const article = "u0: i0=5 i1=4 i3=2 i4=2 / u1: i0=5 i2=4 i3=2 i4=0 / u2: i0=2 i2=1 i3=3 i4=4 / u3: i0=0 i1=0 i3=4 / " +
	"u4: i0=1 i3=4 / u5: i1=2 i2=1 / u6: i2=1 i3=4 i4=5"

// vectors come from two separate programs. "–" is undefined.
const vectors = `
measure                      |        u0→u1        u1→u0        u1→u3        u2→u6        u4→u5        i1→i2        i0→i4
gravity                      |     6.250000     6.250000     2.083333    12.000000     0.250000     0.480000     2.222222
cosine                       |     0.617581     0.617581     0.298142     0.929670            –     0.102598     0.361814
cosine-corated               |     0.937437     0.937437     0.371391     0.998625            –     1.000000     0.547723
centered-cosine              |     0.833074     0.833074    -0.398621     0.962102            –     0.000000    -0.517437
adjusted-cosine              |     0.864598     0.864598    -0.989891     0.877373            –    -1.000000    -0.934899
pearson                      |     0.920222     0.920222    -0.707107     0.987096            –            –    -0.852917
pearson-corated              |     0.917663     0.917663    -1.000000     0.995871            –            –    -0.866025
constrained-pearson          |     0.835400     0.835400    -0.941742     0.944610            –     1.000000    -0.781079
pearson-baseline             |     0.017004     0.017004    -0.009665     0.018659            –            –    -0.016565
msd                          |     0.946667     0.946667     0.420000     0.973333            –     0.960000     0.493333
jaccard                      |     0.600000     0.600000     0.400000     0.750000            –     0.166667     0.500000
pip                          | 12390.400625 12390.400625    13.148299  5111.328125            –   375.000000    17.910204
pss                          |     0.121970     0.121970     0.040288     0.260264            –     0.091330     0.049630
nhsm                         |     0.009673     0.009673     0.003275     0.024799            –     0.003647     0.003684
jmsd                         |     0.568000     0.568000     0.168000     0.730000            –     0.160000     0.246667
cjmsd                        |     0.113600     0.113600     0.033600     0.000000            –     0.068571     0.035238
singularity                  |     0.295918     0.295918     0.045714     0.376599            –     0.115200     0.055467
bhattacharyya                |     1.834238     1.834238    -0.341052     3.367650     0.258929    -0.249823    -1.061060
log-likelihood               |            –            –            –     2.231436            –            –     0.058008
tfidf                        |     0.124312     0.124312            –     0.959600            –     0.916383     0.000000
bm25                         |     0.065037     0.065037     0.000000     0.407593            –     0.487467     0.000000
rp3beta                      |     0.067105     0.067105     0.053200     0.096728            –     0.064660     0.071387
gravity mass=ratings         |    35.750000    35.750000     4.888889    64.000000     0.600000     1.234286    11.673469
asymmetric-cosine alpha=0.25 |     0.630870     0.604572     0.386097     0.854666            –     0.103922     0.380428
tversky alpha=0.8 beta=0.2   |     0.750000     0.750000     0.526316     0.789474            –     0.312500     0.625000
`

func TestVectors(t *testing.T) {
	r, lines := fixture.Ratings(article), strings.Split(strings.TrimSpace(vectors), "\n")
	pairs := strings.Fields(lines[0])[2:]
	for _, line := range lines[1:] {
		config, figures, _ := strings.Cut(line, "|")
		for i, figure := range strings.Fields(figures) {
			want, err := strconv.ParseFloat(strings.Replace(figure, "–", "NaN", 1), 64)
			if err != nil {
				t.Fatal(err)
			}
			x, y, _ := strings.Cut(pairs[i], "→")
			expect(t, strings.TrimSpace(config), r, x, y, want)
		}
	}
}

func TestCases(t *testing.T) {
	const (
		zeros   = "a: x=0 y=0 / b: x=4 y=2 z=5"
		crossed = "a: x=5 y=4 p=1 / b: x=4 y=5 q=1"
		single  = "a: x=5 p=1 / b: x=1 q=5"
		// The paper's examples, in which the largest row has ten entries.
		paper = "a: 1 2 3 4 5 6 7 / b: 5 6 7 8 9 / c: 1 2 3 / most: 0 1 2 3 4 5 6 7 8 9"
	)
	undefined := math.NaN()
	for _, c := range []struct {
		data, config, x, y string
		want               float64
	}{
		{zeros, "cosine", "a", "b", undefined},
		{zeros, "jaccard", "a", "b", 2.0 / 3},
		{crossed, "pearson-corated", "a", "b", -1},
		{crossed, "pearson", "a", "b", 0.689655},
		{crossed, "centered-cosine", "a", "b", 0.256410},
		{single, "cosine-corated", "a", "b", 1},
		{single, "cosine", "a", "b", 0.192308},
		{single, "cosine minOverlap=2", "a", "b", undefined},
		{single, "cosine-corated minOverlap=2", "a", "b", undefined},
		{single, "cosine-corated shrinkage=3", "a", "b", 0.25},
		{"a: x / b: x y / c: x y / d: x z / e: w", "jaccard", "x", "y", 0.5},
		{"a: x / b: x y / c: x y / d: x z / e: w", "jaccard", "x", "z", 0.25},
		{paper, "gravity", "a", "b", 0.7875},
		{paper, "gravity", "b", "c", 0.15},
		{paper, "gravity minOverlap=1", "b", "c", undefined},
		// Equal sets are half an entry apart.
		{"a: x y z / b: x y z", "gravity", "a", "b", 36},
		{"a: x / b: x", "gravity", "a", "b", 4},
		{"a: x y z / b: x y z", "gravity distanceExponent=100", "a", "b", math.MaxFloat32},
		// Tenths do not cancel in binary, and what is left must not make neighbours.
		{"a: x=0.1 y=0.1 z=0.1 / b: x=0.1 y=0.2 z=0.7", "pearson", "a", "b", undefined},
		{"a: x=0.3 y=0.3 z=0.3 / b: x=0.1 y=0.2 z=0.7", "pearson-corated", "a", "b", undefined},
		{"a: x=0.2 p=0.1 q=0.3 / b: x=0.9 r=0.1", "centered-cosine", "a", "b", 0},
		{"a: x=0.1 y=0.2 z=-0.3 / b: x=-1 y=-1 z=-1", "cosine", "a", "b", 0},
		// Values at the reader's limit overflow nothing.
		{"a: x=1e12 y=1e12 / b: x=1e12 z=1e12", "cosine", "a", "b", 0.5},
		{"a: x=1e-30 y=1e-30 / b: x=1e-30 z=1e-30", "cosine", "a", "b", 0.5},
	} {
		expect(t, c.config, fixture.Ratings(c.data), c.x, c.y, c.want)
	}
}

func TestGravityFindsTheHeaviestDisjointRows(t *testing.T) {
	// Row a shares an entry only with the lightest, which two rows that share nothing outweigh.
	r := fixture.Ratings("a: x p q r / big: 1 2 3 4 5 6 7 8 / light: x / middle: 1 2 3 4 / small: 1")
	measure, err := similarity.Bind(similarity.Config{Name: "gravity"}, r, matrix.UserMode)
	if err != nil {
		t.Fatal(err)
	}
	table, err := neighbours.Build(t.Context(), measure, neighbours.Options{K: 3})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%d %.3f", table.Row(0).Index, table.Row(0).Values); got != "[1 3 2] [0.500 0.250 0.111]" {
		t.Errorf("got %s, want big, middle and light", got)
	}
}

// diagonal has as many users as items, each with one entry.
func diagonal(size, levels int) *matrix.Interactions {
	entries := make([]matrix.Rating, size)
	for i := range entries {
		entries[i] = matrix.Rating{User: strconv.Itoa(i), Item: strconv.Itoa(i), Value: float32(i % levels)}
	}
	return matrix.NewInteractions(entries)
}

func TestRefusals(t *testing.T) {
	stars, unary, negative := fixture.Ratings(article), fixture.Ratings("a: x y / b: x"), fixture.Ratings("a: x=-2 y=-1")
	for _, c := range []struct {
		config string
		data   *matrix.Interactions
		want   string
	}{
		{"cosinus", stars, "use one of gravity, cosine, "},
		{"cosine shrinkge=10", stars, `no parameter "shrinkge"; its parameters are minOverlap, shrinkage`},
		{"jaccard alpha=1", stars, `no parameter "alpha"`},
		{"cosine shrinkage=-1", stars, "a number from 0"},
		{"cosine shrinkage=NaN", stars, "a number from 0"},
		{"cosine shrinkage=Inf", stars, "a number from 0"},
		{"cosine shrinkage=", stars, "a number from 0"},
		{"cosine minOverlap=1.5", stars, "a whole number"},
		{"gravity mass=weight", stars, "count or ratings"},
		{"pearson", unary, "every value in this data is 1; use cosine"},
		{"msd", unary, "use cosine"},
		{"gravity agreement=true", unary, "agreement=true compares values"},
		{"tfidf", negative, "this data has -2; use cosine"},
		{"gravity mass=ratings", negative, "mass=ratings needs values that are not negative"},
		{"significance", negative, "use pearson"},
		{"significance", diagonal(10_001, 5), "fills the matrix in"},
		{"bhattacharyya", diagonal(33, 33), "at most 32 distinct values"},
		{"bhattacharyya", diagonal(100_001, 5), "scores every pair"},
	} {
		if _, err := similarity.Bind(configOf(c.config), c.data, matrix.ItemMode); !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want a refusal that says %q", c.config, err, c.want)
		}
	}
}

func TestTakes(t *testing.T) {
	if !similarity.Takes("gravity", "mass") || !similarity.Takes("pip", "shrinkage") || similarity.Takes("cosine", "mass") || similarity.Takes("none", "shrinkage") {
		t.Error("a measure takes its own parameters and the common ones, and no others")
	}
}
