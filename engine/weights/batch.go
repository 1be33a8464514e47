package weights

import (
	"context"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/topk"
)

// regression is the ridge regression of one item on its neighbours.
type regression struct {
	// members holds the ranks of the item and its neighbours, in ascending order.
	// The item's own is at self, and those of the tail begin at tail.
	members    []int32
	self, tail int
	// cells holds, for each member of the tail, its entries of G with the members up to it.
	cells []float32
	// row is where the weights go.
	row matrix.Row
}

// cellsAt is where the entries of the member at a place begin in cells.
func (r *regression) cellsAt(place int) int { return triangle(place) - triangle(r.tail) }

// regressions returns one for each row of a table that has neighbours,
// those of popular items first. Their weights go to the same rows of into.
func (d *rankedData) regressions(table, into *matrix.CSR) []regression {
	regressions, members := make([]regression, table.Rows()), make([]int32, table.Entries()+table.Rows())
	table.EachRow(func(item int32, row matrix.Row) {
		r := &regressions[d.ranks[item]]
		r.members, r.row = members[table.Offsets[item]+int64(item):][:0], into.Row(item)
		for _, neighbour := range row.Index {
			r.members = append(r.members, d.ranks[neighbour])
		}
		r.members = append(r.members, d.ranks[item])
		slices.Sort(r.members)
		r.self, _ = slices.BinarySearch(r.members, d.ranks[item])
		r.tail, _ = slices.BinarySearch(r.members, d.head)
	})
	return slices.DeleteFunc(regressions, func(r regression) bool { return r.row.Len() == 0 })
}

// splitBatches splits regressions into batches with at most limit cells, unless one
// alone has more. All batches use the same memory for their cells.
func splitBatches(regressions []regression, limit int) (batches [][]regression) {
	total, largest := 0, 0
	for _, r := range regressions {
		total, largest = total+r.cellsAt(len(r.members)), max(largest, r.cellsAt(len(r.members)))
	}
	cells := memory.Alloc[float32](max(largest, min(total, limit)))
	start, free := 0, cells
	for i := range regressions {
		r := &regressions[i]
		size := r.cellsAt(len(r.members))
		if size > len(free) {
			batches, start, free = append(batches, regressions[start:i]), i, cells
		}
		r.cells, free = free[:size], free[size:]
	}
	return append(batches, regressions[start:])
}

// fillCells computes each row of the tail that a batch needs once, and copies its entries to the regressions.
func (g *gram) fillCells(ctx context.Context, batch []regression) error {
	tails := &matrix.CSR{Width: len(g.items)}
	var places []float32
	for _, r := range batch {
		for len(places) < len(r.members) {
			places = append(places, float32(len(places)))
		}
		tails.Append(matrix.Row{Index: r.members[r.tail:], Values: places[r.tail:len(r.members)]})
	}
	regressionsOf := tails.Transpose()
	return parallel.Each(ctx, len(g.items)-int(g.head), 16, func() func(int) {
		scratch := make([]float64, len(g.items))
		var denseTerms []denseTerm
		return func(i int) {
			rank := g.head + int32(i)
			uses, row := regressionsOf.Row(rank), scratch[:rank+1]
			if uses.Len() == 0 {
				return
			}
			g.scatter(row, g.heavy.starts)
			denseTerms = g.denseTerms(denseTerms[:0], g.users(rank))
			for e, use := range uses.Index {
				r, place := &batch[use], int(uses.Values[e])
				gather(r.cells[r.cellsAt(place):], r.members[:place+1], row, denseTerms)
			}
			g.clearRow(row)
		}
	})
}

// gather sets cells to the members' entries of a row, plus the heavy users' terms.
func gather(cells []float32, members []int32, row []float64, denseTerms []denseTerm) {
	for i, member := range members {
		sum := row[member]
		for _, c := range denseTerms {
			sum += float64(c.factor * float64(c.values[member]))
		}
		cells[i] = float32(sum)
	}
}

// solveAll learns the weights of a batch's regressions.
func (g *gram) solveAll(ctx context.Context, batch []regression, p Params, step progress.Step) error {
	if err := g.fillCells(ctx, batch); err != nil {
		return err
	}
	return parallel.Each(ctx, len(batch), 2, func() func(int) {
		s := solver{gram: g, Params: p}
		return func(i int) {
			s.learn(&batch[i])
			step.Add(1)
		}
	})
}

// solver is one thread's scratch space.
type solver struct {
	*gram
	Params
	system  system
	entries []float32
	results topk.Buffer
	sorted  []topk.Key
}

// minRidge, for each unknown and as a share of the diagonal, outweighs all
// that rounding G to float32 can do. So a system stays solvable even where λ is
// as nothing beside the squares of the values.
const minRidge = 0x1p-22

func (s *solver) learn(r *regression) {
	s.assemble(r)
	s.results.Keys = s.results.Keys[:0]
	for i, weight := range s.system.solve() {
		if i >= r.self {
			i++
		}
		weight = max(-math.MaxFloat32, min(weight, math.MaxFloat32))
		s.results.Keys = append(s.results.Keys, topk.NewKey(float32(weight), s.items[r.members[i]]))
	}
	s.sorted = s.results.Best(r.row.Len(), s.sorted)
	topk.Unpack(s.sorted, r.row.Index, r.row.Values)
}

// assemble writes a regression's system. The item's own row and column of G become the right-hand side.
func (s *solver) assemble(r *regression) {
	n := len(r.members) - 1
	s.system.reset(n)
	for place := range r.members {
		entries := s.entriesOf(r, place)
		j := place
		switch {
		case place == r.self:
			setColumn(s.system.column(n), entries[:place])
			continue
		case place > r.self:
			j--
			*s.system.at(j, n) = float64(entries[r.self])
			setColumn(s.system.column(j), entries[:r.self])
			setColumn(s.system.column(j)[r.self*tileWidth:], entries[r.self+1:])
		default:
			setColumn(s.system.column(j), entries)
		}
		square := float64(entries[place])
		s.system.addRidge(j, max(s.Lambda+float64(s.Dropout*square), minRidge*float64(n)*square))
	}
}

// entriesOf returns G between the member at a place and those up to it.
func (s *solver) entriesOf(r *regression, place int) []float32 {
	if place >= r.tail {
		return r.cells[r.cellsAt(place):][:place+1]
	}
	s.entries = slices.Grow(s.entries[:0], place+1)
	entries, row := s.entries[:place+1], s.cachedRow(r.members[place])
	for c, member := range r.members[:place+1] {
		entries[c] = row[member]
	}
	return entries
}

func setColumn(column []float64, entries []float32) {
	for i, entry := range entries {
		column[i*tileWidth] = float64(entry)
	}
}
