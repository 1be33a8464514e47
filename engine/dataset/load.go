package dataset

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parse"
)

// loader is one pass over the files.
type loader struct {
	options   Options
	numbering numbering
	valueRange
	kinds *kindSet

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
	// strayTimes counts the rows whose time lay apart from the others.
	strayTimes int64
	reading    Reading
	// unrated says that some live event among ratings has none.
	unrated bool
}

// kept is the number of rows in the blocks.
func (l *loaded) kept() (rows int64) {
	for _, b := range l.blocks {
		rows += int64(b.rows)
	}
	return rows
}

// load reads the files. Where only the whole of a column shows how a cell was meant,
// as 31/01/2024 does for 01/02/2024, or that it is an outlier, it reads them again.
func load(ctx context.Context, files []File, o Options) (*loaded, error) {
	l, err := loadAs(ctx, files, o, unixTime, o.valueRange())
	if err != nil || len(l.blocks) == 0 {
		return l, err
	}
	dialect, misread, err := l.dialect()
	numbering := commonNumbering(l.numberings)
	again := func(values valueRange) (*loaded, error) {
		for _, b := range l.blocks {
			memory.Free(b.data)
		}
		o.Dialect = dialect
		return loadAs(ctx, files, o, numbering, values)
	}
	if err == nil && (misread || numbering != unixTime) {
		l, err = again(o.valueRange())
	}
	if err != nil || len(l.blocks) == 0 {
		return l, err
	}
	if err := cmp.Or(l.checkOutcomes(), l.checkPartNames(files), l.checkValues()); err != nil {
		return nil, err
	}
	if values, outliers := l.ratingRange(); outliers {
		if l, err = again(values); err != nil {
			return nil, err
		}
	}
	l.reading = l.newReading(dialect.Decimal, dialect.DateOrder)
	l.clearStrayTimes()
	return l, l.checkTimes()
}

func loadAs(ctx context.Context, files []File, o Options, n numbering, values valueRange) (*loaded, error) {
	l := &loader{options: o, numbering: n, valueRange: values, kinds: newKindSet(o)}
	l.ids = [2]*idSet{newIDSet(userRole, o.IDs, o.ExcludeUsers), newIDSet(itemRole, o.IDs, o.Exclude)}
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
	return findings{
		days: new(dayCounts), values: new(valueCounts),
		excluded: [2][]bool{make([]bool, len(o.ExcludeUsers)), make([]bool, len(o.Exclude))},
	}
}

func (l *loader) choose(head *table.Head) ([]int, error) {
	o := l.options
	if l.layout != nil {
		next, err := l.layout.follow(head, o)
		if err != nil {
			return nil, err
		}
		return next.chosen(), nil
	}
	first, err := findPartLayout(head, o.Columns)
	if err == nil {
		err = first.confirm(o)
	}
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

// dialect fills in the formats that the columns show, and reports whether some cell was read otherwise.
func (l *loaded) dialect() (d table.Dialect, misread bool, err error) {
	d, hints := l.options.Dialect, &l.hints
	var doubt parse.Hint
	if d.Decimal == "" {
		if d.Decimal, doubt = hints.Decimal(l.layout.counts() || l.layout.head.Delimiter == ";"); doubt != parse.NoHint {
			return d, false, fault.New(fault.InvalidData, "%s could have a decimal mark or a thousands separator; set dataset.decimal to point or comma", l.firstHints[doubt].text)
		}
		misread = d.Decimal == "point" && hints[parse.CommaOrThousands] > 0 || d.Decimal == "comma" && hints[parse.PointOrThousands] > 0
	}
	if d.DateOrder != "" {
		return d, misread, nil
	}
	switch d.DateOrder, doubt = hints.DateOrder(); {
	case doubt == parse.DayFirst:
		err = fault.New(fault.InvalidData, "%s gives the day first, but %s the month; correct the dates, or set dataset.dateOrder or dataset.columns.time",
			l.firstHints[parse.DayFirst].text, l.firstHints[parse.MonthFirst].text)
	case doubt == parse.DayOrMonth:
		err = fault.New(fault.InvalidData, "%s could give the day or the month first; set dataset.dateOrder to dmy or mdy", l.firstHints[doubt].text)
	case d.DateOrder == "dmy":
		err = l.checkYearFirst()
		misread = misread || hints[parse.DayOrMonth]+hints[parse.MonthFirst] > 0
	default:
		misread = misread || hints[parse.DayFirst] > 0
	}
	return d, misread, err
}
