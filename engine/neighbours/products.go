package neighbours

import (
	"math"
	"math/bits"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// This file is the scatter for tables of separable measures, such as cosine. Their
// cell is one sum, and a score needs only that and a factor of each of the two rows.

// packing lets one float64 hold both AB and N, for shrinkage and minOverlap. Each
// product is a multiple of product, and count is added with it. The counts of a pair
// stay below one product, and the sum is exact. The zero packing holds AB alone.
type packing struct{ product, count float64 }

// packingOf reports whether selectProducts can build a table, and with which packing.
func (b *build) packingOf() (packing, bool) {
	m := b.measure
	if !m.Separable() || m.Kind() != similarity.Products || len(b.order) == 0 {
		return packing{}, false
	}
	if !m.ReadsOverlap() {
		return packing{}, true
	}
	f, whole := b.format.(byteFormat)
	countBits := bits.Len(uint(m.Rows().Size(b.order[0])))
	if !whole || 2*(bits.Len8(f.largest)+countBits) > 53 {
		return packing{}, false
	}
	product := float64(f.unit * f.unit)
	return packing{product, math.Ldexp(product, -countBits)}, true
}

// productScratch is the memory that selectProducts reuses.
type productScratch struct {
	// rows, a and b list a row's updates: cell rows[i] gains a[i]·b[i].
	rows []int32
	a, b []float32
	// owners is a hash table's keys, each a row plus one. Its values are the first cells.
	owners []int32
	// slots lists the hash table's cells that are in use.
	slots []int32
	// gathered holds the factors, and then the scores, of the rows that are being offered.
	gathered []float64
	masks    [scanCells / 64]uint64
}

const (
	// cellsPerUpdate is the number of cells that can be scanned in the time of listing one update.
	cellsPerUpdate = 16
	// cachedCells is the most cells that fit the second-level cache. Past it, sums are hashed.
	cachedCells = 128 << 10
	// scanCells is the number of cells that are filtered with one threshold.
	scanCells = 1024
	// copyBlock is the number of entries that expand copies at a time.
	copyBlock = 16
)

// selectProducts offers every row that shares a column with row self. A row with many
// updates scans all cells afterwards, and one with few lists the cells that it adds to.
func (s *scatter) selectProducts(self int32, row matrix.Row, x *similarity.Profile, k int) {
	updates := updatesOf(row.Index, s.columns)
	if updates*cellsPerUpdate < len(s.cells) {
		rows, slots := s.addListed(row, x, updates)
		s.offerProducts(self, rows, slots, x, k)
		return
	}
	if huge := s.searchHugeColumn(row, updates); huge != nil {
		s.touched = slices.Grow(s.touched[:0], updates)
		s.addColumns(row, x, false, huge)
		s.offerProducts(self, s.touched, s.touched, x, k)
		return
	}
	s.addColumns(row, x, true, nil)
	// No pair is shrunk less than one that shares the whole row.
	from := x.From
	if s.packing.count != 0 {
		from *= float64(math.Nextafter32(s.measure.Shrink(1, x.Size), 2))
	}
	for start := 0; start < len(s.cells); start += scanCells {
		cells := s.cells[start:min(start+scanCells, len(s.cells))]
		masks, passed := s.masks[:len(cells)/64], s.touched[:0]
		s.set.Above(cells, s.factors[start:], s.bound.root(leastUnrounded(s.candidates.Threshold, int32(start))/from), masks)
		for i, mask := range masks {
			for ; mask != 0; mask &= mask - 1 {
				passed = append(passed, int32(start+64*i+bits.TrailingZeros64(mask)))
			}
		}
		if s.offerProducts(self, passed, passed, x, k); len(s.candidates.Keys) > topk.BufferSize(k) {
			s.candidates.Prune(k)
		}
		s.touched = passed
		clear(cells)
	}
}

// addListed makes a row's updates, and returns the distinct rows and their cells.
func (s *scatter) addListed(row matrix.Row, x *similarity.Profile, updates int) (rows, slots []int32) {
	s.expand(row, x, updates)
	if !s.hashes {
		rows = s.addDirect(updates)
		return rows, rows
	}
	n := s.addHashed(updates)
	for _, slot := range s.slots[:n] {
		s.owners[slot] = 0
	}
	return s.rows[:n], s.slots[:n]
}

// expand lists a row's updates. It copies whole blocks, and the next column overwrites
// the excess, since a loop of each short column's own length would mostly be mispredicted.
func (s *scatter) expand(row matrix.Row, x *similarity.Profile, updates int) {
	if size := 2 * (updates + copyBlock); 2*len(s.rows) < size {
		s.rows, s.slots, s.owners = make([]int32, size), make([]int32, size), make([]int32, cellsPerUpdate*size)
		s.a, s.b = slices.Repeat([]float32{1}, size), slices.Repeat([]float32{1}, size)
	}
	if s.hashes || !s.unary { // otherwise the loop below is short enough to overlap its own cache misses
		for i, c := range row.Index {
			s.prefetch(row.Values[i], c)
		}
	}
	offsets, index, values, rows, n := s.columns.Offsets, s.columns.Index, s.summedValues(), s.rows, 0
	for i, c := range row.Index {
		start, size := offsets[c], int(offsets[c+1]-offsets[c])
		short := size <= copyBlock && int(start)+copyBlock <= len(index)
		if short {
			block := [copyBlock]int32(index[start:])
			*(*[copyBlock]int32)(rows[n:]) = block
		} else {
			copy(rows[n:], index[start:][:size])
		}
		if !s.unary {
			if short {
				block := [copyBlock]float32(values[start:])
				*(*[copyBlock]float32)(s.b[n:]) = block
			} else {
				copy(s.b[n:], values[start:][:size])
			}
			fillBlocks(s.a[n:], size, s.measure.Transform(row.Values[i], x, c))
		}
		n += size
	}
}

// fillBlocks sets at least n places to a, and up to a block more.
func fillBlocks(into []float32, n int, a float32) {
	for at := 0; at < n; at += copyBlock {
		p := (*[copyBlock]float32)(into[at:])
		p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7] = a, a, a, a, a, a, a, a
		p[8], p[9], p[10], p[11], p[12], p[13], p[14], p[15] = a, a, a, a, a, a, a, a
	}
}

// addDirect makes the listed updates, and returns the distinct rows.
func (s *scatter) addDirect(updates int) []int32 {
	cells, rows, a, b, count, n := s.cells, s.rows[:updates], s.a[:updates], s.b[:updates], s.packing.count, 0
	for i, y := range rows {
		sum := cells[y]
		rows[n], cells[y] = y, sum+(float64(a[i])*float64(b[i])+count)
		n += one(math.Float64bits(sum) == 0)
	}
	return rows[:n]
}

// addHashed makes the listed updates in a hash table with linear probing, and
// returns the number of distinct rows. Those then begin rows and slots.
func (s *scatter) addHashed(updates int) (n int) {
	const fibonacci = 0x9e3779b1
	// A roomy table has few collisions, but a large one must be tighter to stay in the cache.
	const roomySlots = 4096
	size := 1 << bits.Len(uint(min(updates*cellsPerUpdate/2, updates+roomySlots)))
	owners, cells, shift := s.owners[:size], s.cells[:size], uint(33-bits.Len(uint(size)))%32
	rows, a, b, slots, count := s.rows[:updates], s.a[:updates], s.b[:updates], s.slots[:updates], s.packing.count
	for i, y := range rows {
		slot := int(uint32(y) * fibonacci >> shift)
		// The product is 0 if the slot is free or is y's, which makes one predictable branch of two.
		for int64(owners[slot])*int64(owners[slot]-y-1) != 0 {
			slot = (slot + 1) & (size - 1)
		}
		rows[n], slots[n] = y, int32(slot)
		n += one(owners[slot] == 0)
		owners[slot] = y + 1
		cells[slot] += float64(a[i])*float64(b[i]) + count
	}
	return n
}

// leastUnrounded is the least score, before it is rounded to a float32, with which a
// row from first on can beat a threshold. A tie is not enough once its id would lose.
func leastUnrounded(threshold topk.Key, first int32) float64 {
	score, toward := threshold.Score(), float32(0)
	if topk.NewKey(score, first) <= threshold {
		toward = math.MaxFloat32
	}
	return (float64(score) + float64(math.Nextafter32(score, toward))) / 2
}

// offerProducts offers rows whose sums are in the given cells, and empties those.
func (s *scatter) offerProducts(self int32, rows, slots []int32, x *similarity.Profile, k int) {
	for b := &s.candidates; len(rows) > 0; {
		fit := min(len(rows), cap(b.Keys)-len(b.Keys))
		s.gathered = slices.Grow(s.gathered[:0], fit)[:fit]
		// On its own, this loop overlaps far more cache misses.
		gather(s.gathered, s.factors, rows[:fit])
		s.scoreProducts(s.gathered, slots, x.From)
		pushAll(b, self, rows[:fit], s.gathered)
		if rows, slots = rows[fit:], slots[fit:]; len(rows) > 0 && len(b.Keys) > topk.BufferSize(k) {
			b.Prune(k)
		}
	}
}

// scoreProducts multiplies rows' factors, in place, to their scores, and empties their cells.
func (s *scatter) scoreProducts(factors []float64, slots []int32, from float64) {
	m, cells, p, slots := s.measure, s.cells, s.packing, slots[:len(factors)]
	if p.count == 0 {
		for i, slot := range slots {
			factors[i], cells[slot] = cells[slot]*(from*factors[i]), 0
		}
		return
	}
	perProduct, perCount := 1/p.product, 1/p.count
	for i, slot := range slots {
		ab := float64(int64(cells[slot]*perProduct)) * p.product
		factors[i], cells[slot] = float64(m.Shrink(ab*(from*factors[i]), (cells[slot]-ab)*perCount)), 0
	}
}

// pushAll is Buffer.Push for rows that surely fit, with the length in a register.
func pushAll(b *topk.Buffer, self int32, rows []int32, scores []float64) {
	keys, n, threshold, scores := b.Keys[:cap(b.Keys)], len(b.Keys), b.Threshold, scores[:len(rows)]
	for i, y := range rows {
		score := scores[i]
		if score > math.MaxFloat32 {
			score = math.MaxFloat32
		}
		key := topk.PositiveKey(float32(score), y)
		if keys[n] = key; y != self {
			n += one(key > threshold)
		}
	}
	b.Keys = keys[:n]
}
