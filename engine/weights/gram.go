package weights

import (
	"cmp"
	"context"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
)

// Items go by rank here, the most popular first, and row b of the Gram matrix G
// holds G[b][a] for a ≤ b. The rows of the head, whose items recur in most lists
// and are dear to compute, are kept. Those of the tail are computed when needed.
//
// Which route computes an entry depends on the data alone, and each route sums
// over users in a fixed order, so threads, shards and batches change no bit.
// Sums are made in float64 and stored as float32; see leastRidge.

const (
	// maxHead keeps the head within 256 MiB, and headCellsPerEntry in proportion to the data.
	maxHead           = 11_584
	headCellsPerEntry = 16
	// denseShare is the share of all entries that an item's users must hold, for
	// a panel to be quicker than adding up its products one by one.
	denseShare = 0.08
)

// ranking is a data set with its items in order of popularity.
type ranking struct {
	byItem *matrix.CSR
	// items holds the item at each rank, and ranks is its inverse.
	items, ranks []int32
	// byUser names items by their rank, in ascending order.
	byUser *matrix.CSR
	// costs holds, by rank, the number of entries of the item's users.
	costs []int64
	// The ranks below dense are multiplied in panels, and those below head are kept.
	dense, head int32
	crawlers    crawlers
}

func newRanking(r *matrix.Interactions) *ranking {
	byItem := r.ByItem()
	n := byItem.Rows()
	k := &ranking{byItem: byItem, items: make([]int32, n), ranks: make([]int32, n), costs: make([]int64, n)}
	for i := range k.items {
		k.items[i] = int32(i)
	}
	slices.SortFunc(k.items, func(a, b int32) int { return cmp.Or(byItem.Size(b)-byItem.Size(a), int(a-b)) })
	for rank, item := range k.items {
		k.ranks[item] = int32(rank)
	}
	byItem.EachRow(func(item int32, row matrix.Row) {
		var cost int64
		for _, user := range row.Index {
			cost += int64(r.ByUser.Size(user))
		}
		k.costs[k.ranks[item]] = cost
	})
	entries := float64(byItem.Entries())
	k.head = int32(min(n, maxHead, int(math.Sqrt(2*headCellsPerEntry*entries))))
	for k.dense+panelWidth <= k.head && float64(k.costs[k.dense]) >= denseShare*entries {
		k.dense += panelWidth
	}
	k.byUser = k.renumber(r.ByUser)
	k.findCrawlers(max(crawlerEntries, n/crawlerShare))
	return k
}

func (k *ranking) renumber(byUser *matrix.CSR) *matrix.CSR {
	ranked := &matrix.CSR{
		Width: byUser.Width, Offsets: byUser.Offsets,
		Index: matrix.Alloc[int32](byUser.Entries()), Values: matrix.Alloc[float32](byUser.Entries()),
	}
	parts := parallel.Threads()
	cuts, next := byUser.Split(parts), slices.Clone(byUser.Offsets)
	parallel.Run(parts, func(part int) {
		for rank := range int32(len(k.items)) {
			row := k.users(rank)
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

func (k *ranking) users(rank int32) matrix.Row { return k.byItem.Row(k.items[rank]) }

// gram is XᵀDX, where the diagonal D holds each user's say.
type gram struct {
	*ranking
	damping float64
	says    []float32
	kept    []float32
}

func triangle(n int) int { return n * (n + 1) / 2 }

func newGram(ctx context.Context, k *ranking, damping float64) (*gram, error) {
	g := &gram{ranking: k, damping: damping, says: says(k.byUser, damping), kept: matrix.Alloc[float32](triangle(int(k.head)))}
	panels := int(k.dense / panelWidth)
	step := progress.Start(ctx, "products", int64(panels)+1)
	defer step.Done()
	runs := k.runs()
	err := parallel.Each(ctx, panels, 1, func() func(int) {
		p, sums := new(panel), make([]panelRow, k.head)
		return func(i int) {
			g.multiply(int32(i)*panelWidth, runs, p, sums)
			step.Add(1)
		}
	})
	if err != nil {
		return nil, err
	}
	starts := make([]int64, k.byUser.Rows())
	k.byUser.EachRow(func(user int32, row matrix.Row) {
		skipped, _ := slices.BinarySearch(row.Index, k.dense)
		starts[user] = k.byUser.Offsets[user] + int64(skipped)
	})
	return g, parallel.Each(ctx, int(k.head-k.dense), 8, func() func(int) {
		scratch := make([]float64, k.head)
		return func(i int) {
			row := scratch[:int(k.dense)+i+1]
			g.scatter(row, starts)
			narrow(g.keptRow(k.dense + int32(i))[k.dense:], row[k.dense:])
		}
	})
}

// says returns each user's size to the power −damping, scaled so that the mean
// entry has a say of 1 and λ keeps its meaning.
func says(byUser *matrix.CSR, damping float64) []float32 {
	says, total := make([]float32, byUser.Rows()), 0.0
	for user := range says {
		size := float64(byUser.Size(int32(user)))
		says[user] = float32(math.Pow(max(size, 1), -damping)) // processors differ in the bits that this drops
		total += float64(size * float64(says[user]))
	}
	scale := float32(float64(byUser.Entries()) / total)
	for user := range says {
		says[user] *= scale
	}
	return says
}

func (g *gram) keptRow(rank int32) []float32 { return g.kept[triangle(int(rank)):][:rank+1] }

// narrow moves sums to cells, as far as those go, and leaves the sums zero.
func narrow(cells []float32, sums []float64) {
	for i := range min(len(cells), len(sums)) {
		cells[i] = float32(sums[i])
	}
	clear(sums)
}

// runs cuts the head's rows at every panelUsers users. runs[i][rank] is the
// number of an item's entries before cut i.
func (k *ranking) runs() [][]int32 {
	runs := make([][]int32, (k.byUser.Rows()+panelUsers-1)/panelUsers+1)
	for i := range runs {
		runs[i] = make([]int32, k.head)
		for rank := range k.head {
			before, _ := slices.BinarySearch(k.users(rank).Index, int32(i*panelUsers))
			runs[i][rank] = int32(before)
		}
	}
	return runs
}

// multiply fills the panelWidth columns of the kept rows that begin at first.
// It finds p and sums zero, and leaves them so.
func (g *gram) multiply(first int32, runs [][]int32, p *panel, sums []panelRow) {
	for i, ends := range runs[1:] {
		starts := runs[i]
		run := func(rank int32) matrix.Row {
			row := g.users(rank)
			return matrix.Row{Index: row.Index[starts[rank]:ends[rank]], Values: row.Values[starts[rank]:ends[rank]]}
		}
		for j := range int32(panelWidth) {
			row := run(first + j)
			for e, user := range row.Index {
				p[user%panelUsers][j] = g.says[user] * row.Values[e]
			}
		}
		for rank := first; rank < g.head; rank++ {
			if starts[rank] < ends[rank] {
				addPanelRows(&sums[rank], p, run(rank))
			}
		}
		clear(p[:])
	}
	for rank := first; rank < g.head; rank++ {
		narrow(g.keptRow(rank)[first:], sums[rank][:])
	}
}

// scatter adds to row, whose length tells its rank, the products with each
// user's entries from starts[user] on.
func (g *gram) scatter(row []float64, starts []int64) {
	users := g.users(int32(len(row) - 1))
	for e, user := range users.Index {
		factor := float64(g.says[user]) * float64(users.Values[e])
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

// erase returns a row of the tail that scatter has filled to zero, by the shorter way.
func (g *gram) erase(row []float64) {
	const clearedPerStore = 8
	rank := int32(len(row) - 1)
	if g.costs[rank]*clearedPerStore > int64(rank) {
		clear(row)
		return
	}
	for _, user := range g.users(rank).Index {
		for _, other := range g.byUser.Index[g.crawlers.starts[user]:g.byUser.Offsets[user+1]] {
			row[min(other, rank)] = 0
		}
	}
}
