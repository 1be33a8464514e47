package table

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// separators are tried in this order, which settles ties.
var separators = []string{"\t", "::", ";", ",", "|", "\x01", " "}

// maxPreamble is how far down a header is looked for, in rows.
const maxPreamble = 30

var (
	numeral = regexp.MustCompile(`^[-+]?(\d+([.,]\d+)*|\.\d+)([eE][-+]?\d+)?$`)
	// separatorLine is the hint that Excel reads.
	separatorLine = regexp.MustCompile(`^"?sep=(.)"?\r?\n`)
)

// isNumber reports whether a cell looks like a number.
func isNumber(cell string) bool {
	return cell != "" && cell[0] <= '9' && numeral.MatchString(cell)
}

// candidate is the start of a file, split by one separator.
type candidate struct {
	*delimited
	rows []sampled
	// named is the row that most resembles a header, and weight says how much.
	named, weight int
}

type sampled struct {
	// cells lacks the empty cells at the row's end, which fields counts.
	cells      []string
	fields     int
	start, end int
}

// beginDelimited fills the head, and returns the offset at which the data starts.
// It returns no parser for a file of empty rows.
func (c *chunker) beginDelimited(text []byte) (*delimited, int, error) {
	given, start := c.delimiter(), 0
	if hint := separatorLine.FindSubmatch(text); hint != nil && string(hint[1]) != `"` {
		given, start = cmp.Or(given, string(hint[1])), len(hint[0])
	}
	r := c.bestCandidate(text, start, given)
	if len(r.rows) == 0 {
		return nil, 0, nil
	}
	head, data := c.head, r.rows
	head.Form, head.Delimiter = Delimited, r.separator
	row, found := c.findHeader(r)
	head.line = c.line + int64(bytes.Count(text[:r.rows[row].start], lineFeed))
	if found {
		for _, name := range r.rows[row].cells {
			head.Names = append(head.Names, strings.TrimSpace(name))
		}
		r.setHeader(head.Names)
		data, start = r.rows[row+1:], r.rows[row].end
		// A sort may have moved the header below some of the data.
		if head.preamble = slices.IndexFunc(r.rows[:row], r.looksLikeData); head.preamble >= 0 {
			start = r.rows[head.preamble].start
		} else {
			head.preamble = row
		}
		if c.Header == nil && head.preamble == row && row > 0 && r.joinsTable(row-1) {
			return nil, 0, c.invalid("seems to have its header on line %d, but the row above it, %s, may be data; set %s.header to true to skip all above that line, or to false if it is no header",
				head.line, QuoteAll(r.rows[row-1].cells), c.Section)
		}
	} else {
		if r.width = r.usualWidth(); c.example != nil && c.example.Form == Delimited && r.width <= c.example.Width {
			r.setHeader(c.example.Names)
			head.Names, r.width = c.example.Names, c.example.Width
		}
		if notes := slices.IndexFunc(data, func(row sampled) bool { return !isNote(row) }); notes > 0 && c.Header == nil {
			head.preamble, start, data = notes, data[notes].start, data[notes:]
			head.line = c.line + int64(bytes.Count(text[:start], lineFeed))
		}
	}
	first := r.rows[0].cells[0]
	if r.width < 2 {
		r = c.sample(text, start, cmp.Or(given, ",")) // baskets, if most have one item
		r.width, data = 1, r.rows
	}
	if fewest, most := r.ragged(data); most > 0 {
		return nil, 0, c.invalid("has from %d to %d fields on a line, so it seems to have a list on each line; Kindred needs a row for each user and item, and quotes around a field that holds the delimiter", fewest, most)
	}
	if r.width < 2 && c.OneColumn && c.Weigh(first) > 0 {
		head.Names, head.Delimiter = []string{strings.TrimSpace(first)}, r.separator
		r.setHeader(head.Names)
	} else if r.width < 2 {
		return nil, 0, c.invalid("has a single column, which starts with %s; if its fields are separated in another way, set %s.delimiter, and if it has a list on each line, write a row for each user and item", Quote(first), c.Section)
	}
	head.Width = r.width
	for _, row := range data {
		if len(row.cells) <= r.width && row.fields >= r.width && !slices.Equal(row.cells, r.header) {
			head.Sample = append(head.Sample, append(row.cells, make([]string, r.width-len(row.cells))...))
		}
	}
	return r.delimited, start, nil
}

// bestCandidate takes the separator that shows a header or, failing that, numbers.
func (f *fetch) bestCandidate(text []byte, start int, given string) *candidate {
	if given != "" {
		return f.sample(text, start, given)
	}
	if f.example != nil && f.example.Form == Delimited {
		if r := f.sample(text, start, f.example.Delimiter); len(r.rows) == 0 || r.splits() && r.rows[r.named].fields > 1 {
			return r
		}
	}
	var candidates []*candidate
	for _, separator := range separators {
		candidates = append(candidates, f.sample(text, start, separator))
	}
	return slices.MaxFunc(candidates, func(a, b *candidate) int { return slices.Compare(a.score(), b.score()) })
}

func (f *fetch) sample(text []byte, at int, separator string) *candidate {
	r := &candidate{delimited: newDelimited(f.Format, separator)}
	limit := sampleRows
	if f.example != nil {
		limit = maxPreamble // thousands of parts must stay cheap
	}
	var row record
	for ; at < len(text) && len(r.rows) < limit; at = row.end {
		r.split(text, at, false, &row)
		if row.open {
			row.fields = append(row.fields, Span{uint32(at), uint32(len(text) - 1)})
			row.escaped = false
		}
		if cells := row.cells(text); len(cells) > 0 {
			r.rows = append(r.rows, sampled{cells, len(row.fields), at, row.end})
		}
	}
	for i, row := range r.rows[:min(len(r.rows), maxPreamble)] {
		if weight := f.weighRow(row.cells, i == 0); r.yieldsTo(row, weight) && !r.recurs(i) {
			r.named, r.weight = i, weight
		}
		if f.example != nil && slices.Equal(row.cells, f.example.Names) {
			break
		}
	}
	return r
}

// yieldsTo reports whether a later row is more surely the header. Data may hold
// words such as "video" too, so a good header yields only to a wider one.
func (r *candidate) yieldsTo(row sampled, weight int) bool {
	return weight > r.weight && (r.weight <= 2 || len(row.cells) > len(r.rows[r.named].cells))
}

// weighRow is 0 for a row that is no header. One below the top needs more proof.
func (f *fetch) weighRow(cells []string, top bool) int {
	weight := 0
	for _, cell := range cells[:min(len(cells), MaxColumns)] {
		weight += f.Weigh(cell)
	}
	if len(cells) > 1 && (weight > 2 || weight == 2 && top) && (weight > 3 || !slices.ContainsFunc(cells, isNumber)) {
		return weight
	}
	return 0
}

// recurs reports whether most of a row's cells are found in other rows too, as
// names are not.
func (r *candidate) recurs(row int) bool {
	cells, shared := r.rows[row].cells, 0
	others := slices.DeleteFunc(slices.Clone(r.rows[row+1:]), func(other sampled) bool { return slices.Equal(other.cells[1:], cells[1:]) })
	for column, cell := range cells {
		if cell != "" && slices.ContainsFunc(others, func(other sampled) bool { return column < len(other.cells) && other.cells[column] == cell }) {
			shared++
		}
	}
	return 2*shared >= len(cells)
}

// splits reports whether the separator occurs in at least half of the rows.
func (r *candidate) splits() bool {
	count := 0
	for _, row := range r.rows[r.named:] {
		if row.fields > 1 {
			count++
		}
	}
	return 2*count >= len(r.rows)-r.named
}

// score ranks a candidate: the greater first element wins, then the next.
func (r *candidate) score() []int {
	if len(r.rows) == 0 {
		return []int{5} // rows of bare separators
	}
	if !r.splits() {
		return nil
	}
	cells, numbers := 0, 0
	for _, row := range r.rows[r.named:] {
		for _, cell := range row.cells {
			cells++
			if isNumber(cell) {
				numbers++
			}
		}
	}
	perRow := (2*numbers + len(r.rows)) / (2 * len(r.rows))
	switch spaced := r.separator == " "; {
	case r.weight > 0 && !spaced:
		return []int{4, r.weight}
	case r.separator == "\t" || r.separator == "::":
		return []int{3}
	case spaced && numbers < cells && (r.weight < 4 || r.named > 0 || strings.ContainsAny(strings.Join(r.rows[0].cells, ""), ",;|")):
		return []int{1} // text has spaces of its own
	}
	return []int{2, r.weight, perRow}
}

// usualWidth is the commonest number of fields, less the columns that are empty throughout.
func (r *candidate) usualWidth() int {
	counts, usual := map[int]int{}, 0
	for _, row := range r.rows {
		if counts[row.fields]++; counts[row.fields] > counts[usual] {
			usual = row.fields
		}
	}
	width := 0
	for _, row := range r.rows {
		if row.fields == usual {
			width = max(width, len(row.cells))
		}
	}
	return width
}

// ragged returns the range of the rows' widths if they are many, and a third of the rows do not fit.
func (r *candidate) ragged(rows []sampled) (fewest, most int) {
	var widths []int
	misfits := 0
	for _, row := range rows {
		if widths = append(widths, len(row.cells)); len(row.cells) > r.width || row.fields < r.width {
			misfits++
		}
	}
	slices.Sort(widths)
	if widths = slices.Compact(widths); len(widths) < 3 || misfits < 2 || 3*misfits < len(rows) {
		return 0, 0
	}
	return widths[0], widths[len(widths)-1]
}

// isNote tells a title or a comment from the first rows of a file with no header.
func isNote(row sampled) bool {
	first := row.cells[0]
	comment := strings.HasPrefix(first+" ", "# ") || strings.HasPrefix(first+" ", "% ")
	return comment || len(row.cells) == 1 && strings.Contains(first, " ") && !strings.ContainsAny(first, ",;|\t")
}

func (f *fetch) findHeader(r *candidate) (row int, found bool) {
	switch {
	case f.Header != nil && !*f.Header:
		return 0, false
	case r.weight > 0:
		return r.named, true
	case f.Header != nil:
		width := r.usualWidth()
		return max(0, slices.IndexFunc(r.rows, func(row sampled) bool { return row.fields >= width })), true
	case f.example != nil && f.example.Form == Delimited:
		names := 0
		for _, cell := range r.rows[0].cells {
			if slices.ContainsFunc(f.example.Names, func(name string) bool { return name != "" && strings.EqualFold(name, cell) }) {
				names++
			}
		}
		return 0, names > 1 || f.example.Names != nil && f.startsWithOtherNames(r)
	}
	return 0, r.wordsAboveNumbers()
}

// startsWithOtherNames reports whether a later part has a header, though not the first part's:
// its top row has no digit, and has a known name that is in no other row.
func (f *fetch) startsWithOtherNames(r *candidate) bool {
	top := r.rows[0].cells
	isName := func(cell string) bool {
		return f.Weigh(cell) > 0 &&
			!slices.ContainsFunc(r.rows[1:], func(row sampled) bool { return slices.Contains(row.cells, cell) }) &&
			!slices.ContainsFunc(f.example.Sample, func(row []string) bool { return slices.Contains(row, cell) })
	}
	return !slices.ContainsFunc(top, func(cell string) bool { return strings.ContainsAny(cell, "0123456789") }) && slices.ContainsFunc(top, isName)
}

// joinsTable reports whether a row above the header is as full as a row of data, with no gap below it.
func (r *candidate) joinsTable(row int) bool {
	above := r.rows[row]
	return len(above.cells) == r.width && !slices.Contains(above.cells, "") && !isNote(above) && above.end == r.rows[row+1].start
}

// wordsAboveNumbers reports whether the top row has no number, and a column
// below it has nothing else.
func (r *candidate) wordsAboveNumbers() bool {
	top := r.rows[0]
	if len(r.rows) < 2 || len(top.cells) < 2 || top.fields != r.rows[1].fields || slices.ContainsFunc(top.cells, isNumber) {
		return false
	}
	for column, cell := range top.cells {
		wordy := func(row sampled) bool { return column >= len(row.cells) || !isNumber(row.cells[column]) }
		if cell != "" && !slices.ContainsFunc(r.rows[1:], wordy) {
			return true
		}
	}
	return false
}

// looksLikeData tells a row of data from a title or a note.
func (r *candidate) looksLikeData(row sampled) bool {
	full := len(row.cells) == r.width && !slices.Contains(row.cells, "")
	return full && (isNumber(row.cells[0]) || r.width > 2 && slices.ContainsFunc(row.cells, isNumber))
}
