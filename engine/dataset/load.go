package dataset

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/parse"
)

// loader is one pass over the files.
type loader struct {
	options   Options
	numbering numbering
	// lowest and highest bound a row's value.
	lowest, highest float32
	kinds           *kindSet

	// layout is the first file's. Every batch has its roles in the same slots.
	layout *layout
	slots  [roleCount]int
	ids    [2]*idSet
	rows   atomic.Int64
}

// loaded is every usable row, in the order of the files.
type loaded struct {
	*loader
	findings
	blocks []block
	bad    table.Bad
}

// load reads the files. Where only a later row shows how earlier ones were
// meant, as 31/01/2024 does for 01/02/2024, it reads them again.
func load(ctx context.Context, files []File, o Options) (*loaded, error) {
	first, err := loadAs(ctx, files, o, unixTime)
	if err != nil {
		return nil, err
	}
	decimal, decimalErr := first.otherDecimal()
	order, orderErr := first.otherDateOrder()
	numbering := numberingOf(first.numbers)
	if err := cmp.Or(decimalErr, orderErr); err != nil || decimal == "" && order == "" && numbering == unixTime {
		return first, err
	}
	for _, b := range first.blocks {
		release(b.data)
	}
	o.Decimal, o.DateOrder = cmp.Or(o.Decimal, decimal), cmp.Or(o.DateOrder, order)
	return loadAs(ctx, files, o, numbering)
}

func loadAs(ctx context.Context, files []File, o Options, n numbering) (*loaded, error) {
	l := &loader{options: o, numbering: n, lowest: -maxValue, highest: maxValue, kinds: newKindSet(o)}
	l.ids = [2]*idSet{newIDSet(userRole, o.IDs, o.ExcludeUsers), newIDSet(itemRole, o.IDs, o.Exclude)}
	if o.Scale != nil {
		l.lowest, l.highest = float32(o.Scale.Min), float32(o.Scale.Max)
	}
	var workers []*worker
	scanner := newScanner(o, l.choose, func() func(*table.Batch) error {
		w := &worker{loader: l, findings: l.newFindings(), kindCodes: map[string]uint8{}}
		workers = append(workers, w)
		return w.visit
	})
	all := &loaded{loader: l, findings: l.newFindings()}
	var err error
	if all.bad, err = scanner.Scan(ctx, files); err != nil {
		return nil, err
	}
	for _, w := range workers {
		all.add(&w.findings)
		all.blocks = append(all.blocks, w.blocks...)
	}
	all.skipped[malformed] = all.bad.Count
	slices.SortFunc(all.blocks, func(a, b block) int { return cmp.Compare(a.order, b.order) })
	return all, nil
}

func newScanner(o Options, choose func(*table.Head) ([]int, error), newWorker func() func(*table.Batch) error) *table.Scanner {
	return &table.Scanner{
		Format: o.format(), MaxBadRows: o.MaxBadRows, Advice: " (dataset.maxBadRows lets malformed rows be skipped)",
		Weigh: heading.Weigher(o.Columns.User, o.Columns.Item, o.Columns.Value, o.Columns.Time, o.Columns.Event), Choose: choose, NewWorker: newWorker,
	}
}

func (l *loader) newFindings() findings {
	o := l.options
	return findings{excluded: [2][]bool{make([]bool, len(o.ExcludeUsers)), make([]bool, len(o.Exclude))}}
}

func (l *loader) choose(head *table.Head) ([]int, error) {
	o := l.options
	if l.layout != nil {
		next, err := l.layout.follow(head, o.Columns)
		if err != nil {
			return nil, err
		}
		return next.chosen(), nil
	}
	first, err := findLayout(head, o.Columns)
	switch {
	case err != nil:
		return nil, err
	case !first.has(timeRole) && o.Window+o.HalfLife != "":
		return nil, first.invalid("dataset.window and dataset.halfLife need times; choose one of %s with dataset.columns.time", head.Labels())
	case !first.has(eventRole) && len(o.EventWeights)+len(o.SeenEvents) > 0:
		return nil, first.invalid("dataset.eventWeights and dataset.seenEvents need the kind of each event; choose one of %s with dataset.columns.event", head.Labels())
	}
	l.layout = first
	for role := range l.slots {
		l.slots[role] = first.slot(role)
	}
	return first.chosen(), nil
}

// otherDecimal returns the decimal mark, if some number was read with the wrong one.
func (l *loaded) otherDecimal() (string, error) {
	point, comma := l.hints[parse.DecimalPoint].found(), l.hints[parse.DecimalComma].found()
	byPoint, byComma := l.hints[parse.PointOrThousands], l.hints[parse.CommaOrThousands]
	switch {
	case l.options.Decimal != "":
		return "", nil
	case point && !comma && byComma.found():
		return "point", nil
	case comma && !point && byPoint.found():
		return "comma", nil
	case point != comma:
		return "", nil
	}
	// 1.234 is in doubt only among whole numbers, where points often group digits.
	doubt := byComma
	if byPoint.found() && (comma || l.hints[parse.WholeNumber].found() && (l.layout.counts() || l.layout.head.Delimiter == ";")) {
		doubt.add(byPoint)
	}
	if doubt.found() {
		return "", fault.New(fault.InvalidData, "%s could have a decimal mark or a thousands separator; set dataset.decimal to point or comma", doubt.text)
	}
	return "", nil
}

// otherDateOrder returns the order of dates, if some date was read in the wrong one.
func (l *loaded) otherDateOrder() (string, error) {
	day, month, doubt := l.hints[parse.DayFirst], l.hints[parse.MonthFirst], l.hints[parse.DayOrMonth]
	switch {
	case day.found() && month.found():
		return "", fault.New(fault.InvalidData, "%s gives the day first, but %s the month; mend the dates, or set dataset.dateOrder or dataset.columns.time", day.text, month.text)
	case !doubt.found() || month.found():
		return "", nil
	case day.found():
		return "dmy", nil
	}
	return "", fault.New(fault.InvalidData, "%s could give the day or the month first; set dataset.dateOrder to dmy or mdy", doubt.text)
}
