package weights

import (
	"cmp"
	"context"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
)

// Items are numbered by rank here, the most popular first, and row b of the Gram matrix G
// holds G[b][a] for a ≤ b. The rows of the head, whose items recur in most regressions
// and are expensive to compute, are cached. Those of the tail are computed when needed.
//
// Which route computes an entry depends on the data alone, and each route sums
// over users in a fixed order, so threads, shards and batches change no bit.
// Sums are made in float64 and stored as float32; see minRidge.

const (
	// maxHead keeps the head within 256 MiB, and headCellsPerEntry in proportion to the data.
	maxHead           = 11_584
	headCellsPerEntry = 16
	// denseShare is the share of all entries that an item's users must hold, for
	// a panel to be quicker than adding up its products one by one.
	denseShare = 0.08
)

// rankedData is a data set with its items in order of popularity.
type rankedData struct {
	interactions *matrix.Interactions
	byItem       *matrix.CSR
	// items holds the item at each rank, and ranks is its inverse.
	items, ranks []int32
	// byUser names items by their rank, in ascending order.
	byUser *matrix.CSR
	// costs holds, by rank, the number of entries of the item's users.
	costs []int64
	// The ranks below dense are multiplied in panels, and those below head are cached.
	dense, head int32
	heavy       heavyUsers
}

func rankItems(r *matrix.Interactions) *rankedData {
	byItem := r.ByItem()
	n := byItem.Rows()
	d := &rankedData{interactions: r, byItem: byItem, items: make([]int32, n), ranks: make([]int32, n), costs: make([]int64, n)}
	for i := range d.items {
		d.items[i] = int32(i)
	}
	slices.SortFunc(d.items, func(a, b int32) int { return cmp.Or(byItem.Size(b)-byItem.Size(a), int(a-b)) })
	for rank, item := range d.items {
		d.ranks[item] = int32(rank)
	}
	byItem.EachRow(func(item int32, row matrix.Row) {
		var cost int64
		for _, user := range row.Index {
			cost += int64(r.ByUser.Size(user))
		}
		d.costs[d.ranks[item]] = cost
	})
	entries := float64(byItem.Entries())
	// Items without users are not counted, so that they move no entry of G to another route.
	for n > 0 && d.users(int32(n-1)).Len() == 0 {
		n--
	}
	d.head = int32(min(n, maxHead, int(math.Sqrt(2*headCellsPerEntry*entries))))
	for d.dense+panelWidth <= d.head && float64(d.costs[d.dense]) >= denseShare*entries {
		d.dense += panelWidth
	}
	d.byUser = d.renumber(r.ByUser)
	d.findHeavyUsers(max(heavyUserEntries, n/heavyUserShare))
	return d
}

func (d *rankedData) renumber(byUser *matrix.CSR) *matrix.CSR {
	ranked := &matrix.CSR{
		Width: byUser.Width, Offsets: byUser.Offsets,
		Index: memory.Alloc[int32](byUser.Entries()), Values: memory.Alloc[float32](byUser.Entries()),
	}
	parts := parallel.Threads()
	cuts, next := byUser.Split(parts), slices.Clone(byUser.Offsets)
	parallel.Run(parts, func(part int) {
		for rank := range int32(len(d.items)) {
			row := d.users(rank)
			from, _ := slices.BinarySearch(row.Index, cuts[part])
			for e := from; e < row.Len() && row.Index[e] < cuts[part+1]; e++ {
				at := &next[row.Index[e]]
				ranked.Index[*at], ranked.Values[*at] = rank, row.Values[e]
				*at++
			}
		}
	})
	return ranked
}

func (d *rankedData) users(rank int32) matrix.Row { return d.byItem.Row(d.items[rank]) }

// gram is XᵀDX, where the diagonal D holds each user's weight.
type gram struct {
	*rankedData
	damping     float64
	userWeights []float32
	// cache holds the head's rows, as a packed triangle.
	cache []float32
}

func triangle(n int) int { return n * (n + 1) / 2 }

func newGram(ctx context.Context, d *rankedData, damping float64) (*gram, error) {
	g := &gram{rankedData: d, damping: damping, userWeights: userWeights(d.byUser, damping), cache: memory.Alloc[float32](triangle(int(d.head)))}
	panels := int(d.dense / panelWidth)
	step := progress.Start(ctx, "products", int64(panels)+1)
	defer step.Done()
	if damping == 0 && d.dense > 0 {
		// Where this route can be taken, the others give the same exact sums.
		store := func(rank, first int, products []float64) { storeAndClear(g.cachedRow(int32(rank))[first:], products) }
		if done, err := neighbours.Gram(ctx, d.interactions, int(d.head), store); done || err != nil {
			return g, err
		}
	}
	userBlocks := d.userBlocks()
	err := parallel.Each(ctx, panels, 1, func() func(int) {
		p, sums := new(panel), make([]panelRow, d.head)
		return func(i int) {
			g.multiply(int32(i)*panelWidth, userBlocks, p, sums)
			step.Add(1)
		}
	})
	if err != nil {
		return nil, err
	}
	starts := make([]int64, d.byUser.Rows())
	d.byUser.EachRow(func(user int32, row matrix.Row) {
		skipped, _ := slices.BinarySearch(row.Index, d.dense)
		starts[user] = d.byUser.Offsets[user] + int64(skipped)
	})
	return g, parallel.Each(ctx, int(d.head-d.dense), 8, func() func(int) {
		scratch := make([]float64, d.head)
		return func(i int) {
			row := scratch[:int(d.dense)+i+1]
			g.scatter(row, starts)
			storeAndClear(g.cachedRow(d.dense + int32(i))[d.dense:], row[d.dense:])
		}
	})
}

// userWeights returns each user's size to the power −damping, scaled so that the mean
// entry has a weight of 1 and λ keeps its meaning.
func userWeights(byUser *matrix.CSR, damping float64) []float32 {
	weights, total := make([]float32, byUser.Rows()), 0.0
	for user := range weights {
		size := float64(byUser.Size(int32(user)))
		weights[user] = float32(math.Pow(max(size, 1), -damping)) // processors differ in the bits that this drops
		total += float64(size * float64(weights[user]))
	}
	scale := float32(float64(byUser.Entries()) / total)
	for user := range weights {
		weights[user] *= scale
	}
	return weights
}

func (g *gram) cachedRow(rank int32) []float32 { return g.cache[triangle(int(rank)):][:rank+1] }

// storeAndClear moves sums to cells, as far as those go, and leaves the sums zero.
func storeAndClear(cells []float32, sums []float64) {
	for i := range min(len(cells), len(sums)) {
		cells[i] = float32(sums[i])
	}
	clear(sums)
}

// userBlocks cuts the head's rows at every panelUsers users. userBlocks[i][rank] is the
// number of an item's entries before cut i.
func (d *rankedData) userBlocks() [][]int32 {
	userBlocks := make([][]int32, (d.byUser.Rows()+panelUsers-1)/panelUsers+1)
	for i := range userBlocks {
		userBlocks[i] = make([]int32, d.head)
		for rank := range d.head {
			before, _ := slices.BinarySearch(d.users(rank).Index, int32(i*panelUsers))
			userBlocks[i][rank] = int32(before)
		}
	}
	return userBlocks
}

// multiply fills the panelWidth columns of the cached rows that begin at first.
// It finds p and sums zero, and leaves them so.
func (g *gram) multiply(first int32, userBlocks [][]int32, p *panel, sums []panelRow) {
	for i, ends := range userBlocks[1:] {
		starts := userBlocks[i]
		block := func(rank int32) matrix.Row {
			row := g.users(rank)
			return matrix.Row{Index: row.Index[starts[rank]:ends[rank]], Values: row.Values[starts[rank]:ends[rank]]}
		}
		for j := range int32(panelWidth) {
			row := block(first + j)
			for e, user := range row.Index {
				p[user%panelUsers][j] = g.userWeights[user] * row.Values[e]
			}
		}
		for rank := first; rank < g.head; rank++ {
			if starts[rank] < ends[rank] {
				addPanelRows(&sums[rank], p, block(rank))
			}
		}
		clear(p[:])
	}
	for rank := first; rank < g.head; rank++ {
		storeAndClear(g.cachedRow(rank)[first:], sums[rank][:])
	}
}

// scatter adds to row, whose length tells its rank, the products with each
// user's entries from starts[user] on.
func (g *gram) scatter(row []float64, starts []int64) {
	users := g.users(int32(len(row) - 1))
	for e, user := range users.Index {
		factor := float64(g.userWeights[user]) * float64(users.Values[e])
		start, end := starts[user], g.byUser.Offsets[user+1]
		values := g.byUser.Values[start:end]
		for i, rank := range g.byUser.Index[start:end] {
			if uint(rank) >= uint(len(row)) {
				break
			}
			row[rank] += float64(factor * float64(values[i]))
		}
	}
}

// clearRow returns a row of the tail that scatter has filled to zero, by the shorter way.
func (g *gram) clearRow(row []float64) {
	const clearedPerStore = 8
	rank := int32(len(row) - 1)
	if g.costs[rank]*clearedPerStore > int64(rank) {
		clear(row)
		return
	}
	for _, user := range g.users(rank).Index {
		for _, other := range g.byUser.Index[g.heavy.starts[user]:g.byUser.Offsets[user+1]] {
			row[min(other, rank)] = 0
		}
	}
}
