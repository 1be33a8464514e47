package neighbours

import (
	"context"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/similarity"
)

// Gram computes the dot products among the n items with the most users, ranked by that number
// and then by index. Store gets an item's products with those from rank first on, as far as itself,
// and is called from several threads. Gram does nothing, and reports so, unless the values are
// small whole numbers, whose panels are quick and whose sums are exact.
func Gram(ctx context.Context, r *matrix.Interactions, n int, store func(rank, first int, products []float64)) (bool, error) {
	if memory.Spilling() {
		return false, nil
	}
	m, err := similarity.Bind(similarity.Config{Name: "cosine"}, r, matrix.ItemMode)
	if err != nil {
		return false, err
	}
	b := &build{measure: m, set: kernel.Best(), shards: 1}
	b.order, b.ranks = bySize(m.Rows())
	b.format = chooseFormat(b.source(), nil, 1)
	if _, whole := b.format.(byteFormat); !whole || b.panelBytes() > panelBudget/2 {
		return false, nil
	}
	const lanes = kernel.ByteLanes
	rows, newPanel := b.rankedRows(boundOf(m))[:n], b.format.panels()
	return true, parallel.Limited(ctx, panelWorkers(m.Rows().Width, m.Rows().Entries()), (n+lanes-1)/lanes, 1, func() func(int) {
		p, sums := newPanel(), new(laneSums)
		return func(i int) {
			first := i * lanes
			members := rows[first:min(first+lanes, n)]
			for lane := range members {
				p.put(lane, members[lane].entries)
			}
			for rank := first; rank < n; rank++ {
				p.multiply(rows[rank].entries, false, sums)
				store(rank, first, sums[similarity.AB][:min(lanes, rank-first+1)])
			}
			for lane := range members {
				p.clear(members[lane].entries)
			}
		}
	})
}
