package evaluate

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"kindred.dev/kindred/engine/matrix"
)

// hashes ranks users and pairs at random. Ranks depend on the seed and the ids
// alone, so a user or a pair keeps its own as the data around it changes.
type hashes struct{ users, items []uint64 }

func newHashes(r *matrix.Interactions, seed uint64) hashes {
	return hashes{hashIDs(r.Users, mix(seed)), hashIDs(r.Items, mix(^seed))}
}

func hashIDs(ids matrix.IDs, salt uint64) []uint64 {
	sums := make([]uint64, ids.Len())
	for i := range sums {
		sums[i] = mix(xxhash.Sum64String(ids.At(int32(i))) + salt)
	}
	return sums
}

func (h hashes) pair(user, item int32) uint64 { return mix(h.users[user] + h.items[item]) }

// chance returns a number in [0, 1) that is unrelated to the user's place in a sample.
func (h hashes) chance(user int32) float64 { return float64(mix(h.users[user])>>11) / (1 << 53) }

// order returns the users in the order in which samples take them.
func (h hashes) order() []int32 {
	users := make([]int32, len(h.users))
	for user := range users {
		users[user] = int32(user)
	}
	slices.SortFunc(users, func(a, b int32) int { return cmp.Or(cmp.Compare(h.users[a], h.users[b]), cmp.Compare(a, b)) })
	return users
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
