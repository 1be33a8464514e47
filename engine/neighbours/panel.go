package neighbours

import (
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/similarity"
)

const (
	lineBytes = 64
	// panelBudget is the bytes that all panels may take, unless the rows take more.
	panelBudget = 256 << 20
)

// laneSums holds each of a measure's sums, for every lane of a panel.
type laneSums [len(similarity.Sums{})]kernel.Lanes

// read copies a lane's first n sums to pair.
func (s *laneSums) read(lane uint8, n int, pair *similarity.Sums) {
	lane %= kernel.ByteLanes
	pair[similarity.N], pair[similarity.AB] = s[similarity.N][lane], s[similarity.AB][lane]
	for i := similarity.AA; i < n; i++ {
		pair[i] = s[i][lane]
	}
}

// entries are a row's columns, the start of its values among a format's weights, and its rank.
type entries struct {
	index []int32
	start int64
	rank  int
}

// format is a way to store values in panels. Its weights are all rows'
// transformed values, in rank order.
type format interface {
	lanes() int
	// lines is the number of lines that a panel has for each column.
	lines() int
	// entryWork is the nanoseconds that multiply takes for each entry.
	entryWork() float64
	// panels returns a maker of empty panels.
	panels() func() panel
}

// panel holds a few rows densely. It belongs to one goroutine.
type panel interface {
	put(lane int, row entries)
	// clear empties every lane of a row's columns.
	clear(row entries)
	// multiply computes the sums of (row, lane) that the measure reads, or adds
	// to them if row is a later part of one.
	multiply(row entries, add bool, sums *laneSums)
}

// chooseFormat returns the fastest format that is exact, or nil if there is none.
func chooseFormat(source source, terms *termTable, shards int) format {
	m := source.measure
	if m.Kind() == similarity.Terms {
		if terms == nil || shards > 1 || memory.Spilling() {
			return nil
		}
		return newTermFormat(source, terms)
	}
	if m.Kind() == similarity.Overlap {
		return byteFormat{source: source}
	}
	if !m.Transforms() {
		switch f, whole := newByteFormat(source); {
		case whole && m.Kind() == similarity.Products:
			return f
		case whole && f.largest <= maxSquared:
			return momentFormat{f}
		}
	}
	return floatFormat{source}
}

// source is what every format is made from.
type source struct {
	measure      *similarity.Measure
	order, ranks []int32
	set          *kernel.Set
	scope        *memory.Scope
}

// bands cuts the ranks into runs whose entries fit in memory.
func (s source) bands() []memory.Band {
	return memory.Bands(len(s.order), func(rank int32) int { return matrix.EntryBytes * s.measure.Rows().Size(s.order[rank]) })
}

func (source) lines() int { return 1 }

// slowdown is how much longer the loops take than with vector instructions.
func (s source) slowdown() float64 { return float64(1 + 5*one(s.set == kernel.Portable)) }

// perEntry returns an array with a place for each entry of the rows from a rank on, in rank order.
// It lasts as long as the sweep. Several threads call fill, with a row and its places.
func perEntry[T any](s source, first int32, fill func(x int32, row matrix.Row, into []T)) []T {
	rows, starts := s.measure.Rows(), make([]int, len(s.order)+1)
	for rank := int(first); rank < len(s.order); rank++ {
		starts[rank+1] = starts[rank] + rows.Size(s.order[rank])
	}
	all := memory.In[T](s.scope, starts[len(s.order)])
	for _, band := range s.bands() {
		memory.Fill(all[starts[band.From]:starts[band.To]], func(into []T) {
			rows.EachRow(func(x int32, row matrix.Row) {
				if rank := s.ranks[x]; row.Len() > 0 && rank >= first && band.Has(rank) {
					fill(x, row, into[starts[rank]-starts[band.From]:][:row.Len()])
				}
			})
		})
	}
	return all
}

func clearLines[Line kernel.ByteLine | kernel.FloatLine](lines []Line, columns []int32) {
	var empty Line
	for _, c := range columns {
		lines[c] = empty
	}
}

func panelWorkers(lines, entries int) int {
	return max(1, min(parallel.Threads(), max(panelBudget, 8*entries)/(lineBytes*max(1, lines))))
}
