package neighbours

import (
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
)

// termFormat takes the measures that have a termTable. A term is no product, so its panel
// is not dense: each lane is scattered to the later rows alone, which halves the updates.
// That is done for all of them at once, so it suits only a build of one shard that does not spill.
type termFormat struct {
	source
	table *termTable
	// updateShare is a scatter's updates for each pair of entries.
	updateShare float64
}

// newTermFormat returns nil if the panels would be too large.
func newTermFormat(s source, table *termTable) format {
	entries := float64(s.measure.Rows().Entries())
	f := termFormat{s, table, totalUpdates(s.measure.Columns()) / max(1, entries*entries)}
	if f.panelBytes() > panelBudget/2 {
		return nil
	}
	return f
}

const termCellBytes = 16

func (termFormat) lanes() int { return kernel.FloatLanes }

func (f termFormat) groups() int { return f.measure.NumSums() / 2 }

func (f termFormat) panelBytes() int { return f.lanes() * len(f.order) * f.groups() * termCellBytes }

func (f termFormat) lines() int { return 1 + f.panelBytes()/lineBytes/max(1, f.measure.Rows().Width) }

func (termFormat) entryWork() float64 { return 0 }

// fillWork is the work of filling and emptying a panel that begins the last so many rows and entries.
func (f termFormat) fillWork(rows, entries int) float64 {
	size := f.lanes() * f.measure.Rows().Size(f.order[len(f.order)-rows])
	return float64(size)*(indexWork+float64(entries)*f.updateShare*productWork) + float64(rows*f.lanes()*f.groups())
}

func (f termFormat) panels() func() panel {
	rows, columns, groups := f.measure.Rows(), f.measure.Columns(), f.groups()
	p := termPanel{set: f.set, table: f.table, groups: groups, offsets: columns.Offsets, columns: memory.In[uint32](f.scope, rows.Entries())}
	p.places = perEntry(f.source, 0, func(_ int32, row matrix.Row, into []uint32) {
		for i, value := range row.Values {
			into[i] = uint32(f.table.levelOf(value))
		}
	})
	filled, places := make([]uint32, columns.Rows()), p.places
	for rank, x := range f.order {
		row := rows.Row(x)
		for i, c := range row.Index {
			p.columns[p.offsets[c]+int64(filled[c])] = uint32(rank*groups*kernel.Levels) + places[i]
			places[i] += filled[c] * kernel.Levels
			filled[c]++
		}
		places = places[row.Len():]
	}
	return func() panel {
		// An odd number of cache lines apart, the lanes do not compete for a set of the cache.
		p, stride := p, (len(f.order)*groups|7)+5
		cells := memory.Alloc[kernel.TermCell](f.lanes() * stride)
		for lane := range p.cells {
			p.cells[lane] = cells[lane*stride:][:stride]
		}
		return &p
	}
}

type termPanel struct {
	set    *kernel.Set
	table  *termTable
	groups int
	// columns holds each column's entries in rank order, from its offset on. An entry is the
	// first cell of its row times kernel.Levels, plus its level. places holds the rows'
	// entries in the same form, each with its place in its column.
	columns []uint32
	offsets []int64
	places  []uint32
	pending []pendingColumn
	cells   [kernel.FloatLanes][]kernel.TermCell
	terms   levelTerms
	added   [kernel.Levels]kernel.Term
}

// pendingColumn is an entry of a lane, the later rows' entries in its column, and its terms if those are cached.
type pendingColumn struct {
	level uint8
	later []uint32
	terms []similarity.Term
}

func (p *termPanel) put(lane int, row entries) {
	// On its own, this loop overlaps far more cache misses.
	pending, places := p.pending[:0], p.places[row.start:]
	for i, c := range row.index {
		level, place := uint8(places[i]%kernel.Levels), int64(places[i]/kernel.Levels)
		pending = append(pending, pendingColumn{level, p.columns[p.offsets[c]+place+1 : p.offsets[c+1]], p.table.cachedRow(level, c)})
	}
	p.pending = pending
	for i, column := range pending {
		if next := i + prefetchAhead; next < len(pending) {
			kernel.Prefetch(pending[next].later)
			kernel.Prefetch(pending[next].terms)
		}
		if len(column.later) == 0 {
			continue
		}
		if column.terms == nil {
			column.terms = p.table.row(p.table.levels[column.level], column.level, row.index[i], &p.terms)
		}
		for level, term := range column.terms {
			p.added[level] = term
		}
		p.set.AddTerms(p.cells[lane], column.later, &p.added)
	}
}

// clear has nothing to do, since multiply empties the cells that it reads.
func (*termPanel) clear(entries) {}

func (p *termPanel) multiply(row entries, add bool, sums *laneSums) {
	if add {
		return // the row's first part has read all of its sums
	}
	for lane := range p.cells {
		cells, n := p.cells[lane][row.rank*p.groups:][:p.groups], 0.0
		for group, cell := range cells {
			sums[2*group][lane], sums[2*group+1][lane], cells[group] = cell.Count, cell.Total, kernel.TermCell{}
			n += cell.Count
		}
		sums[similarity.N][lane] = n
	}
}
