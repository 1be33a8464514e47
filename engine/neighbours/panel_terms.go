package neighbours

import (
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
)

// termFormat takes the measures that have a termTable. For each group of terms, a
// column has a line for each level, which holds the lanes' terms with that level.
// So an entry only has to pick its line.
type termFormat struct {
	source
	table *termTable
}

func (termFormat) lanes() int { return kernel.FloatLanes }

func (f termFormat) groups() int { return f.measure.NumSums() / 2 }

func (f termFormat) lines() int { return len(f.table.levels) * f.groups() }

func (f termFormat) entryWork() float64 { return 2 * float64(f.groups()) * f.slowdown() }

func (f termFormat) panels() func() panel {
	rows, levels := f.measure.Rows(), int32(len(f.table.levels))
	picks := perEntry(f.source, 0, func(_ int32, row matrix.Row, into []int32) {
		for i, c := range row.Index {
			into[i] = c*levels + int32(f.table.levelOf(row.Values[i]))
		}
	})
	ones := slices.Repeat([]float32{1}, rows.Size(f.order[0]))
	return func() panel {
		p := &termPanel{set: f.set, table: f.table, counts: f.measure.ReadsOverlap(), picks: picks, ones: ones}
		for range f.groups() {
			p.groups = append(p.groups, memory.Alloc[kernel.FloatLine](int(levels)*rows.Width))
		}
		return p
	}
}

type termPanel struct {
	set    *kernel.Set
	table  *termTable
	counts bool
	// picks holds each entry's line, and groups each group's lines.
	picks  []int32
	groups [][]kernel.FloatLine
	ones   []float32
	terms  levelTerms
}

func (p *termPanel) put(lane int, row entries) {
	levels, picks := p.table.levels, p.picks[row.start:]
	for i, c := range row.index {
		if next := i + prefetchAhead; next < len(row.index) {
			kernel.Prefetch(p.table.cachedRow(uint8(int(picks[next])-int(row.index[next])*len(levels)), row.index[next]))
		}
		first := int(c) * len(levels)
		for level, term := range p.table.row(levels[int(picks[i])-first], c, &p.terms) {
			p.groups[term.Group][first+level][lane] = present(term.Value)
		}
	}
}

func (p *termPanel) clear(row entries) {
	levels := len(p.table.levels)
	for _, lines := range p.groups {
		for _, c := range row.index {
			clear(lines[int(c)*levels:][:levels])
		}
	}
}

func (p *termPanel) multiply(row entries, add bool, sums *laneSums) {
	picks, n := p.picks[row.start:][:len(row.index)], &sums[similarity.N]
	if !p.counts {
		p.set.FloatProducts(p.groups[0], picks, p.ones, add, &sums[similarity.AB])
		return
	}
	p.set.FloatTotals(p.groups[0], picks, p.ones, add, n, &sums[similarity.AB])
	for group := 1; group < len(p.groups); group++ {
		// N counts the terms of all groups, so it gains what this group's count gains.
		count := &sums[2*group]
		if !add {
			clear(count[:kernel.FloatLanes])
		}
		before := [kernel.FloatLanes]float64(count[:])
		p.set.FloatTotals(p.groups[group], picks, p.ones, add, count, &sums[2*group+1])
		for lane := range before {
			n[lane] += count[lane] - before[lane]
		}
	}
}
