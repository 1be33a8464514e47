package dataset

import (
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// Spread says how the interactions fall to the users, or to the items.
type Spread struct {
	// Examples holds the first, the middle and the last id in byte order, where odd ones show.
	Examples []string `json:"examples"`
	Median   int      `json:"median"`
	// Most is the number of interactions of the id Largest.
	Most    int    `json:"most"`
	Largest string `json:"largest"`
	// Single counts the ids with one interaction.
	Single int `json:"single"`
	// TopTenth is the share of the interactions that the busiest tenth of the ids have.
	TopTenth float64 `json:"topTenth"`
}

// Spreads describes a data set that has some entries.
func Spreads(r *matrix.Interactions) (users, items Spread) {
	perUser, perItem := make([]int, r.Users.Len()), make([]int, r.Items.Len())
	for user := range perUser {
		perUser[user] = r.ByUser.Size(int32(user))
	}
	for _, item := range r.ByUser.Index {
		perItem[item]++
	}
	return spreadOf(r.Users, perUser, r.ByUser.Entries()), spreadOf(r.Items, perItem, r.ByUser.Entries())
}

func spreadOf(ids matrix.IDs, sizes []int, total int) Spread {
	var active []int32
	for i, size := range sizes {
		if size > 0 {
			active = append(active, int32(i))
		}
	}
	n := len(active)
	s := Spread{Examples: slices.Compact([]string{ids.At(active[0]), ids.At(active[n/2]), ids.At(active[n-1])}), Most: slices.Max(sizes)}
	s.Largest = ids.At(int32(slices.Index(sizes, s.Most)))
	sizes = slices.DeleteFunc(sizes, func(size int) bool { return size == 0 })
	slices.Sort(sizes)
	s.Median = sizes[n/2]
	s.Single, _ = slices.BinarySearch(sizes, 2)
	top := 0
	for _, size := range sizes[n-(n+9)/10:] {
		top += size
	}
	s.TopTenth = float64(top) / float64(total)
	return s
}
