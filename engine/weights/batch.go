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

// list is an item and its neighbours, which make one system.
type list struct {
	// members holds their ranks in ascending order. The item's own is at self,
	// and those of the tail begin at tail.
	members    []int32
	self, tail int
	// cells holds, for each member of the tail, its entries of G with the members up to it.
	cells []float32
	// row is where the weights go.
	row matrix.Row
}

// cellsAt is where the entries of the member at a place begin in cells.
func (l *list) cellsAt(place int) int { return triangle(place) - triangle(l.tail) }

// lists returns the systems of a table's rows, those of popular items first.
// Their weights go to the same rows of into.
func (k *ranking) lists(table, into *matrix.CSR) []list {
	lists, members := make([]list, table.Rows()), make([]int32, table.Entries()+table.Rows())
	table.EachRow(func(item int32, row matrix.Row) {
		l := &lists[k.ranks[item]]
		l.members, l.row = members[table.Offsets[item]+int64(item):][:0], into.Row(item)
		for _, neighbour := range row.Index {
			l.members = append(l.members, k.ranks[neighbour])
		}
		l.members = append(l.members, k.ranks[item])
		slices.Sort(l.members)
		l.self, _ = slices.BinarySearch(l.members, k.ranks[item])
		l.tail, _ = slices.BinarySearch(l.members, k.head)
	})
	return slices.DeleteFunc(lists, func(l list) bool { return l.row.Len() == 0 })
}

// inBatches cuts lists into runs whose cells number at most limit, or are one
// list's, and gives every run the same memory for them.
func inBatches(lists []list, limit int) (batches [][]list) {
	total, largest := 0, 0
	for _, l := range lists {
		total, largest = total+l.cellsAt(len(l.members)), max(largest, l.cellsAt(len(l.members)))
	}
	cells := matrix.Alloc[float32](max(largest, min(total, limit)))
	start, free := 0, cells
	for i := range lists {
		l := &lists[i]
		size := l.cellsAt(len(l.members))
		if size > len(free) {
			batches, start, free = append(batches, lists[start:i]), i, cells
		}
		l.cells, free = free[:size], free[size:]
	}
	return append(batches, lists[start:])
}

// fillCells computes each row of the tail that a batch needs once, and deals it out to the lists.
func (g *gram) fillCells(ctx context.Context, batch []list) error {
	tails := &matrix.CSR{Width: len(g.items)}
	var places []float32
	for _, l := range batch {
		for len(places) < len(l.members) {
			places = append(places, float32(len(places)))
		}
		tails.Append(matrix.Row{Index: l.members[l.tail:], Values: places[l.tail:len(l.members)]})
	}
	holders := tails.Transpose()
	return parallel.Each(ctx, len(g.items)-int(g.head), 16, func() func(int) {
		scratch := make([]float64, len(g.items))
		var crawls []crawl
		return func(i int) {
			rank := g.head + int32(i)
			held, row := holders.Row(rank), scratch[:rank+1]
			if held.Len() == 0 {
				return
			}
			g.scatter(row, g.crawlers.starts)
			crawls = g.crawls(crawls[:0], g.users(rank))
			for e, holder := range held.Index {
				l, place := &batch[holder], int(held.Values[e])
				pick(l.cells[l.cellsAt(place):], l.members[:place+1], row, crawls)
			}
			g.erase(row)
		}
	})
}

// pick sets cells to the members' entries of a row, with what crawlers add.
func pick(cells []float32, members []int32, row []float64, crawls []crawl) {
	for i, member := range members {
		sum := row[member]
		for _, c := range crawls {
			sum += float64(c.factor * float64(c.values[member]))
		}
		cells[i] = float32(sum)
	}
}

// solveAll learns the weights of a batch's lists.
func (g *gram) solveAll(ctx context.Context, batch []list, p Params, step progress.Step) error {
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
	results []weighted
}

type weighted struct {
	item   int32
	weight float32
}

// leastRidge, for each unknown and as a share of the diagonal, outweighs all
// that rounding G to float32 can do. So a system stays solvable even where λ is
// as nothing beside the squares of the values.
const leastRidge = 0x1p-22

func (s *solver) learn(l *list) {
	s.assemble(l)
	s.results = s.results[:0]
	for i, weight := range s.system.solve() {
		if i >= l.self {
			i++
		}
		s.results = append(s.results, weighted{s.items[l.members[i]], float32(max(-math.MaxFloat32, min(weight, math.MaxFloat32)))})
	}
	slices.SortFunc(s.results, func(a, b weighted) int { return cmp.Or(cmp.Compare(b.weight, a.weight), int(a.item-b.item)) })
	for i, result := range s.results {
		l.row.Index[i], l.row.Values[i] = result.item, result.weight
	}
}

// assemble writes a list's system. The item's own row and column of G become the right-hand side.
func (s *solver) assemble(l *list) {
	n := len(l.members) - 1
	s.system.reset(n)
	for place := range l.members {
		entries := s.entriesOf(l, place)
		j := place
		switch {
		case place == l.self:
			spread(s.system.column(n), entries[:place])
			continue
		case place > l.self:
			j--
			*s.system.at(j, n) = float64(entries[l.self])
			spread(s.system.column(j), entries[:l.self])
			spread(s.system.column(j)[l.self*tileWidth:], entries[l.self+1:])
		default:
			spread(s.system.column(j), entries)
		}
		square := float64(entries[place])
		s.system.addRidge(j, max(s.Lambda+float64(s.Dropout*square), leastRidge*float64(n)*square))
	}
}

// entriesOf returns G between the member at a place and those up to it.
func (s *solver) entriesOf(l *list, place int) []float32 {
	if place >= l.tail {
		return l.cells[l.cellsAt(place):][:place+1]
	}
	s.entries = slices.Grow(s.entries[:0], place+1)
	entries, row := s.entries[:place+1], s.keptRow(l.members[place])
	for c, member := range l.members[:place+1] {
		entries[c] = row[member]
	}
	return entries
}

func spread(column []float64, entries []float32) {
	for i, entry := range entries {
		column[i*tileWidth] = float64(entry)
	}
}
