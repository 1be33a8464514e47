package idtable

import (
	"strconv"
	"testing"

	"kindred.dev/kindred/engine/matrix"
)

func TestFindEqualsLookup(t *testing.T) {
	for _, count := range []int{0, 1, 64, 65, 1000} {
		var ids []string
		for i := range count {
			ids = append(ids, strconv.Itoa(2*i))
		}
		table := Table{IDs: matrix.NewIDs(ids...)}
		table.Hash()
		for i := range 2*count + 2 {
			for _, id := range []string{strconv.Itoa(i), strconv.Itoa(i) + ".0", ""} {
				got, found := table.Find(id)
				if want, known := table.IDs.Lookup(id); found != known || found && got != want {
					t.Fatalf("%q among %d: got %d %t, want %d %t", id, count, got, found, want, known)
				}
			}
		}
	}
}
