package matrix_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/matrix"
)

func TestTransposeHoldsEveryEntryInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	// The last two are large enough for several threads, and the very last is unary.
	for _, shape := range [][2]int{{0, 0}, {0, 3}, {3, 0}, {1, 1}, {40, 7}, {900, 300}, {901, 300}} {
		m := &matrix.CSR{Width: shape[1]}
		for range shape[0] {
			var row matrix.Row
			for _, column := range random.Perm(m.Width)[:random.IntN(m.Width+1)] {
				row.Index, row.Values = append(row.Index, int32(column)), append(row.Values, max(random.Float32(), float32(shape[0]/901)))
			}
			m.Append(row)
		}
		transposed := m.Transpose()
		if transposed.Rows() != m.Width || transposed.Width != m.Rows() || transposed.Entries() != m.Entries() {
			t.Fatalf("%v became %d × %d with %d entries", shape, transposed.Rows(), transposed.Width, transposed.Entries())
		}
		for i := range int32(m.Rows()) {
			for e, column := range m.Row(i).Index {
				if value, ok := transposed.Row(column).Find(i); !ok || value != m.Row(i).Values[e] {
					t.Fatalf("%v: entry (%d, %d) is %v, %v", shape, i, column, value, ok)
				}
			}
		}
	}
}

func TestIDsAreInByteOrder(t *testing.T) {
	ids := matrix.NewIDs("b", "10", "é", "9", "", "b", "B")
	var got []string
	for i := range int32(ids.Len()) {
		if at, ok := ids.Find(ids.At(i)); !ok || at != i {
			t.Errorf("%q is found at %d, not %d", ids.At(i), at, i)
		}
		got = append(got, ids.At(i))
	}
	if want := []string{"", "10", "9", "B", "b", "é"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, ok := ids.Find("1"); ok {
		t.Error("found an id that is only an index")
	}
}

func ExampleNewInteractions() {
	r := matrix.NewInteractions([]matrix.Rating{
		{User: "a", Item: "x", Value: 5}, {User: "b", Item: "x", Value: 2}, {User: "a", Item: "x", Value: 4},
	})
	x, _ := r.Items.Find("x")
	fmt.Println(r.ByItem().Row(x).Values, r.Scale)
	// Output: [4 2] {2 4}
}
