package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/fault"
)

// delimited parses RFC 4180 text, with any delimiter. Beyond the RFC, it takes a
// quote inside an unquoted field as text, and drops the spaces around a field.
type delimited struct {
	Format
	separator string
	// pattern is the separator's first byte, eight times over.
	pattern uint64
	// blank marks the bytes that may pad a field.
	blank [256]bool

	// width is the number of fields in a row, but for empty ones at its end.
	width int
	// header holds width names, or none.
	header []string
	// nameEnds marks the last bytes of those names.
	nameEnds [256]bool
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func newDelimited(format Format, separator string) *delimited {
	d := &delimited{Format: format, separator: separator, pattern: lowBits * uint64(separator[0])}
	d.blank[' '], d.blank['\t'] = true, true
	d.blank[separator[0]] = separator == " "
	return d
}

// record is one row, as far as splitting tells.
type record struct {
	fields []Span
	// end is the offset after the row's line feed.
	end int
	// breaks is the number of line feeds inside quotes.
	breaks int
	// escaped says that some quoted field needs unescape.
	escaped bool
	// backslash says that a backslash escapes a quote in this row.
	backslash bool
	// open says that the text ended inside quotes, and stray that text followed
	// a closing quote.
	open, stray bool
}

// stop returns the offset of the next separator or line feed.
func (d *delimited) stop(text []byte, at int) int {
	for {
		word := binary.LittleEndian.Uint64(text[at : at+8])
		a, b := word^d.pattern, word^(lowBits*'\n')
		if found := ((a-lowBits)&^a | (b-lowBits)&^b) & highBits; found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
		at += 8
	}
}

// fieldEnd is stop for a separator of any length, and takes a tab for a space.
func (d *delimited) fieldEnd(text []byte, at int) int {
	end := d.stop(text, at)
	for len(d.separator) > 1 && text[end] != '\n' && string(text[end:end+len(d.separator)]) != d.separator {
		end = d.stop(text, end+1)
	}
	if d.separator == " " {
		if tab := slices.Index(text[at:end], '\t'); tab >= 0 {
			return at + tab
		}
	}
	return end
}

// split reads the row at an offset of text, which ends in a line feed and has Slack.
// Unless the user said how quotes are escaped, a row that makes sense only with \" for
// a quote, as Spark and MySQL write it, is read so. If text is cut, a row that is
// open at its end may yet be closed.
func (d *delimited) split(text []byte, at int, cut bool, r *record) {
	d.splitAs(text, at, d.Quotes == "backslash", r)
	if d.Quotes == "" && (r.stray || r.open && !cut) && bytes.Contains(text[at:r.end], []byte(`\"`)) {
		var other record
		if d.splitAs(text, at, true, &other); !other.stray && (cut || !other.open) {
			*r = other
		}
	}
}

func (d *delimited) splitAs(text []byte, at int, backslash bool, r *record) {
	*r = record{fields: r.fields[:0], backslash: backslash}
	for {
		first := at
		for d.blank[text[at]] {
			at++
		}
		var field Span
		if text[at] == '"' && d.Quotes != "none" {
			closing := d.closingQuote(text, at+1, r)
			if r.open {
				r.end = len(text)
				return
			}
			field = Span{uint32(at + 1), uint32(closing)}
			at = d.fieldEnd(text, closing+1)
			r.stray = r.stray || d.trimEnd(text, closing+1, at, true) > closing+1
		} else {
			trim := !d.KeepSpaces || d.separator == " "
			if trim {
				first = at
			}
			at = d.fieldEnd(text, at)
			field = Span{uint32(first), uint32(d.trimEnd(text, first, at, trim))}
		}
		r.fields = append(r.fields, field)
		if text[at] == '\n' {
			r.end = at + 1
			return
		}
		at += len(d.separator)
	}
}

func (d *delimited) trimEnd(text []byte, start, end int, blanks bool) int {
	for end > start && (text[end-1] == '\r' || blanks && d.blank[text[end-1]]) {
		end--
	}
	return end
}

func (d *delimited) closingQuote(text []byte, at int, r *record) int {
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"' && text[at+1] != '"':
			return at
		case c == '"', c == '\\' && r.backslash && (text[at+1] == '"' || text[at+1] == '\\'):
			r.escaped = true
			at++
		case c == '\n':
			r.escaped = true
			r.breaks++
		}
	}
	r.open = true
	return at
}

// unescape rewrites a quoted field where it stands.
func (r *record) unescape(text []byte, field Span) Span {
	if field.Start == 0 || text[field.Start-1] != '"' {
		return field
	}
	end := field.Start
	for at := field.Start; at < field.End; at++ {
		c, next := text[at], text[at+1]
		if c == '"' || c == '\r' && next == '\n' || c == '\\' && r.backslash && (next == '"' || next == '\\') {
			at++
		}
		text[end] = text[at]
		end++
	}
	return Span{field.Start, end}
}

// cells returns a copy of a row's fields, without the empty ones at its end.
func (r *record) cells(text []byte) []string {
	cells := make([]string, filled(r.fields))
	for i := range cells {
		field := r.fields[i]
		if r.escaped && field.Start > 0 {
			own := slices.Clone(text[field.Start-1 : field.End+1])
			field = r.unescape(own, Span{1, uint32(len(own) - 1)})
			cells[i] = string(own[field.Start:field.End])
		} else {
			cells[i] = string(text[field.Start:field.End])
		}
	}
	return cells
}

// filled is the number of fields up to the last that is not empty.
func filled(fields []Span) int {
	n := len(fields)
	for n > 0 && fields[n-1].Start == fields[n-1].End {
		n--
	}
	return n
}

func (d *delimited) whole(text []byte) int {
	if d.Quotes == "none" || bytes.IndexByte(text, '"') < 0 {
		return len(text)
	}
	if length := d.wholeFrom(text, d.lastOutside(text)); length > 0 {
		return length
	}
	return d.wholeFrom(text, 0)
}

// lastOutside returns a late offset that is surely outside quotes, so that the
// text before it need not be split twice. One follows any lone quote that cannot
// open a field: that quote either closed one, or was text.
func (d *delimited) lastOutside(text []byte) int {
	for at := len(text) - 2; at > 0; at-- {
		if text[at] == '"' && strings.IndexByte("\"\\\n \t"+d.separator, text[at-1]) < 0 && text[at+1] != '"' && !d.blank[text[at+1]] {
			return at + 1
		}
	}
	return 0
}

func (d *delimited) wholeFrom(text []byte, at int) (length int) {
	var r record
	for at < len(text) {
		if d.split(text, at, true, &r); r.open {
			break
		}
		at, length = r.end, r.end
	}
	return length
}

func (d *delimited) parse(text []byte, columns []int, b *Batch) {
	joined := d.header != nil && bytes.Contains(text, []byte(d.header[d.width-1]))
	if joined || !d.parseRegular(text, columns, b) {
		d.parseGeneral(text, columns, joined, b)
	}
}

// parseGeneral takes any rows. If joined, some may repeat the header.
func (d *delimited) parseGeneral(text []byte, columns []int, joined bool, b *Batch) {
	capacity := bytes.Count(text, lineFeed)
	b.lines = slices.Grow(b.lines, capacity)[:capacity]
	spans := make([][]Span, len(columns))
	for i := range spans {
		spans[i] = slices.Grow(b.Columns[i].Spans[:0], capacity)[:capacity]
	}
	var r record
	rows := 0
	for at, line := 0, 0; at < len(text); at, line = r.end, line+1+r.breaks {
		d.split(text, at, false, &r)
		if joined && d.isHeader(text, &r, line, b) || !d.isUsual(&r) && !d.admit(text, &r, line, b) {
			continue
		}
		if r.escaped {
			for i, field := range r.fields {
				r.fields[i] = r.unescape(text, field)
			}
		}
		for i, column := range columns {
			spans[i][rows] = r.fields[column]
		}
		b.lines[rows] = int32(line)
		rows++
	}
	b.Rows, b.lines = rows, b.lines[:rows]
	for i := range spans {
		b.Columns[i] = Column{Data: text, Spans: spans[i][:rows], borrowed: true}
	}
}

// isUsual is a quick test that most rows pass.
func (d *delimited) isUsual(r *record) bool {
	return len(r.fields) == d.width && !r.open && !r.stray && r.fields[0].Start != r.fields[0].End
}

// admit reports whether a row holds data. It rejects one that is malformed.
func (d *delimited) admit(text []byte, r *record, line int, b *Batch) bool {
	switch count := filled(r.fields); {
	case r.open:
		b.rejectLines(line, max(1, r.breaks-1), fmt.Sprintf("a quote is never closed; if quotes are plain text here, set %s.quotes to none", d.Section))
	case r.stray:
		b.rejectLines(line, 1+r.breaks, fmt.Sprintf("text follows a closing quote; if quotes are plain text here, set %s.quotes to none", d.Section))
	case !slices.ContainsFunc(r.fields[:count], func(f Span) bool { return len(bytes.TrimSpace(text[f.Start:f.End])) > 0 }):
	case len(r.fields) < d.width || count > d.width:
		row := bytes.TrimSpace(text[r.fields[0].Start:r.end])
		b.rejectLines(line, 1+r.breaks, fmt.Sprintf("expected %d fields separated by %q, but found %d in %s", d.width, d.separator, len(r.fields), Quote(string(row))))
	default:
		return true
	}
	return false
}

func (d *delimited) setHeader(names []string) {
	d.header, d.width = names, len(names)
	for _, name := range names {
		if name != "" {
			d.nameEnds[name[len(name)-1]] = true
		}
	}
}

// isHeader reports whether most of a row's fields are the header's names, as where parts were joined.
// If it does not repeat the header exactly, the rows below have other columns, and the batch fails.
func (d *delimited) isHeader(text []byte, r *record, line int, b *Batch) bool {
	fields, likely := r.fields[:filled(r.fields)], 0
	for _, field := range fields {
		if field.Start < field.End && (d.nameEnds[text[field.End-1]] || text[field.End-1] <= '"') {
			likely++
		}
	}
	// These two tests spare nearly all rows a copy.
	if 2*likely < len(fields) || !slices.ContainsFunc(fields, func(f Span) bool { return slices.Contains(d.header, view(bytes.TrimSpace(text[f.Start:f.End]))) }) {
		return false
	}
	cells, names := r.cells(text), map[string]bool{}
	for i, cell := range cells {
		if cells[i] = strings.Trim(cell, byteOrderMark+"\" \t"); cells[i] != "" && slices.Contains(d.header, cells[i]) {
			names[cells[i]] = true
		}
	}
	switch {
	case slices.Equal(cells, d.header):
	case len(names) < 2 || 2*len(names) <= len(cells):
		return false
	case b.err == nil:
		b.err = OtherHeader(b.whereLine(b.first+int64(line)), cells, d.Section)
	}
	return true
}

// OtherHeader is the error for a row within a file that is a header, and not the file's own.
func OtherHeader(where string, cells []string, section string) error {
	return fault.New(fault.InvalidData, "%s: %s is a second header, and differs from the first; keep each part in a file of its own, and give their folder as %s.uri", where, QuoteAll(cells), section)
}
