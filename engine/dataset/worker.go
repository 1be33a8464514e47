package dataset

import (
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parse"
)

// MaxRows is the limit on the number of rows in a data set.
const MaxRows = 16_000_000_000

// leastRowBytes is what a row takes in the smallest of builds.
const leastRowBytes = 20

// worker turns batches into blocks.
type worker struct {
	*loader
	findings
	blocks []block
	space  slab

	batch *table.Batch
	// cells holds the batch's codes, values, stamps and kinds, by role.
	cells   [roleCount][]uint64
	dropped []bool
	drops   int
	keys    []uint64
	missed  []int32
	runs    runs
	joined  table.Column
	memo    valueMemo
	// kindCodes remembers what kinds gave for some names.
	kindCodes map[string]uint8
}

// findings is what a worker learns besides the rows.
type findings struct {
	skipped [reasonCount]int64
	// undated counts the rows that were kept without a time.
	undated      int64
	firstUndated example
	// stamps is the range of the times, and fractions says that some time is no whole second.
	stamps    extent
	fractions bool
	// These describe the bulk of the columns.
	days       *dayCounts
	values     *valueCounts
	numberings [numberingCount]int64
	hints      parse.Hints
	firstHints [parse.HintCount]example

	// These are by role: an id that ends in .0, what stood for no id, and which exclusions were met.
	dotted   [2]example
	blanks   [2]textSample
	excluded [2][]bool

	// events holds the kinds that have no weight.
	events   textSample
	unlisted example
}

func (f *findings) add(other *findings) {
	addCounts(f.skipped[:], other.skipped[:])
	f.undated += other.undated
	f.stamps.add(other.stamps)
	f.firstUndated.add(other.firstUndated)
	f.fractions = f.fractions || other.fractions
	addCounts(f.days[:], other.days[:])
	addCounts(f.values[:], other.values[:])
	addCounts(f.numberings[:], other.numberings[:])
	addCounts(f.hints[:], other.hints[:])
	for hint := range f.firstHints {
		f.firstHints[hint].add(other.firstHints[hint])
	}
	for role := range f.dotted {
		f.dotted[role].add(other.dotted[role])
		f.blanks[role].add(other.blanks[role]...)
		orFlags(f.excluded[role], other.excluded[role])
	}
	f.events.add(other.events...)
	f.unlisted.add(other.unlisted)
}

func addCounts(counts, other []int64) {
	for i, count := range other {
		counts[i] += count
	}
}

func orFlags(flags, other []bool) {
	for i, set := range other {
		flags[i] = flags[i] || set
	}
}

// example is the first cell of some kind, for a message.
type example struct {
	text  string
	order table.Order
}

func (e *example) found() bool { return e.text != "" }

func (e *example) note(b *table.Batch, row, slot int) {
	if !e.found() || b.Order < e.order {
		*e = example{b.Describe(row, slot), b.Order}
	}
}

func (e *example) add(other example) {
	if other.found() && (!e.found() || other.order < e.order) {
		*e = other
	}
}

// textSample holds the first of a set of texts in byte order, for a message.
type textSample []string

func (f *textSample) add(texts ...string) {
	const kept = 32
	for _, text := range texts {
		if at, found := slices.BinarySearch(*f, text); !found && at < kept {
			*f = slices.Insert(*f, at, strings.Clone(text))
			*f = (*f)[:min(len(*f), kept)]
		}
	}
}

func (w *worker) noteHint(hint parse.Hint, row, role int) {
	if hint != parse.NoHint {
		w.firstHints[hint].note(w.batch, row, w.slots[role])
	}
}

func (w *worker) drop(row int) bool {
	if w.dropped[row] {
		return false
	}
	w.dropped[row] = true
	w.drops++
	return true
}

func (w *worker) skip(row int, why reason) {
	if w.drop(row) {
		w.skipped[why]++
	}
}

func (w *worker) reject(row, role int, cause error) {
	if w.drop(row) {
		w.batch.Reject(row, w.slots[role], cause)
	}
}

func (w *worker) visit(b *table.Batch) error {
	rows := w.rows.Add(int64(b.Rows))
	if memory.Expect(leastRowBytes * rows); rows > MaxRows {
		return fault.New(fault.TooLarge, "the data set has more than %d rows; export a shorter period, or merge the rows of each user and item", int64(MaxRows))
	}
	if err := w.layout.checkLate(b, w.options.Columns); err != nil {
		return err
	}
	w.batch, w.drops = b, 0
	w.keys, w.dropped = resize(w.keys, b.Rows), resize(w.dropped, b.Rows)
	clear(w.dropped)
	for role := range w.cells {
		if role <= valueRole || w.layout.has(role) {
			w.cells[role] = resize(w.cells[role], b.Rows)
		}
	}
	for _, ids := range w.ids {
		if err := w.readIDs(ids); err != nil {
			return err
		}
	}
	w.readValues()
	if w.layout.has(eventRole) {
		if err := w.readKinds(); err != nil {
			return err
		}
	}
	if w.layout.has(timeRole) {
		w.readTimes()
	}
	if w.drops > 0 {
		w.closeGaps()
	}
	if w.drops < b.Rows {
		w.surveyValues()
		w.surveyTimes()
		w.blocks = append(w.blocks, newBlock(b.Order, &w.cells, &w.space))
	}
	return nil
}

func (w *worker) closeGaps() {
	for role, cells := range w.cells {
		kept := cells[:0]
		for row, cell := range cells {
			if !w.dropped[row] {
				kept = append(kept, cell)
			}
		}
		w.cells[role] = kept
	}
}

func (w *worker) surveyValues() {
	if counts := w.values; w.layout.has(valueRole) {
		for _, cell := range w.cells[valueRole] {
			counts[uint32(cell)>>magnitudeShift]++
		}
	}
}

func (w *worker) surveyTimes() {
	stamps, days, all := w.stamps, w.days, uint64(0)
	for _, stamp := range w.cells[timeRole] {
		if stamp == 0 {
			w.undated++
			continue
		}
		if stamp-stamps.lo >= stamps.hi-stamps.lo {
			stamps.add(extent{stamp, stamp})
		}
		days[min(stamp/(day<<stampBits), lastDay)]++
		all |= stamp
	}
	w.stamps, w.fractions = stamps, w.fractions || all&(1<<stampBits-1) != 0
}
