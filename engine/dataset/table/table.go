// Package table reads delimited text, JSON Lines and Parquet as batches of
// columns, many files and many batches at once. It knows nothing of what the
// columns mean.
package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"kindred.dev/kindred/engine/fault"
)

// Form is a kind of file.
type Form string

// The forms.
const (
	Delimited Form = "delimited text"
	JSONLines Form = "JSON Lines"
	Parquet   Form = "Parquet"
)

// Head describes one file.
type Head struct {
	// Index is the file's place among those given.
	Index int
	File  string
	Form  Form
	// Compression and Encoding are empty for plain UTF-8.
	Compression, Encoding string
	Delimiter             string
	// Names is nil where text has no header.
	Names []string
	// Width counts the columns. The first Stored are in the file, and the rest are its Constants.
	Width, Stored int
	// Sample holds some of the first rows of text or JSON Lines, each of Stored cells.
	Sample [][]string

	// preamble is the number of rows above the header or the data, which are not read.
	preamble  int
	line      int64
	chosen    []int
	constants []Constant
	// constantCells holds some of the values that each constant has among the files.
	constantCells [][]string
	// These are set for Parquet, whose columns are sampled only on demand, since each costs a request.
	kinds     []Kind
	firstRows func(column int) []string
}

// Label names a column, by its position from 1 if it has no name.
func (h *Head) Label(column int) string {
	if stored := h.Width - len(h.constants); column >= stored {
		return h.constants[column-stored].Name
	}
	if h.Names != nil && h.Names[column] != "" {
		return h.Names[column]
	}
	return strconv.Itoa(column + 1)
}

// Labels lists some columns for a message, or with none given, all.
func (h *Head) Labels(columns ...int) string {
	if len(columns) == 0 {
		columns = allColumns(h.Width)
	}
	labels := make([]string, len(columns))
	for i, column := range columns {
		labels[i] = h.Label(column)
	}
	return QuoteAll(labels)
}

// Where names the file and, in delimited text, the line of its header or first row.
func (h *Head) Where() string {
	if h.Form != Delimited {
		return h.File
	}
	return fmt.Sprintf("%s, line %d", h.File, h.line)
}

// Notes tells the user of what was not read.
func (h *Head) Notes() []string {
	if h.preamble == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s: the table starts here, so the titles or notes above it were skipped", h.Where())}
}

// Cells returns a column's sample.
func (h *Head) Cells(column int) (cells []string) {
	switch {
	case column >= h.Stored:
		return h.constantCells[column-h.Stored]
	case h.Form == Parquet:
		return h.firstRows(column)
	}
	for _, row := range h.Sample {
		cells = append(cells, row[column])
	}
	return cells
}

// Every reports whether a column has cells in the sample, and all of them pass a test.
func (h *Head) Every(column int, test func(cell string) bool) bool {
	found := false
	for _, cell := range h.Cells(column) {
		if cell != "" {
			if found = true; !test(cell) {
				return false
			}
		}
	}
	return found
}

// Numeric reports whether a column seems to hold numbers only. Those in folder names, such as months, do not count.
func (h *Head) Numeric(column int) bool {
	if column >= h.Stored {
		return false
	}
	if h.Form == Parquet {
		return h.kinds[column] != Text && h.kinds[column] != Instant
	}
	return h.Every(column, isNumber)
}

var delimiterNames = map[string]string{",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe", " ": "space"}

// String describes the file's form.
func (h *Head) String() string {
	text := string(h.Form)
	if h.Form == Delimited {
		name, known := delimiterNames[h.Delimiter]
		if !known {
			name = strconv.Quote(h.Delimiter)
		}
		text = name + "-separated text with a header"
		if h.Names == nil {
			text = name + "-separated text with no header"
		}
	}
	for _, detail := range []string{h.Encoding, h.Compression} {
		if detail != "" {
			text += ", " + detail
		}
	}
	return text
}

// Quote quotes the start of a user's text for a message.
func Quote(text string) string {
	const shown = 60
	if len(text) > shown {
		return strconv.Quote(strings.ToValidUTF8(text[:shown], "")) + "…"
	}
	return strconv.Quote(text)
}

// QuoteAll quotes the first few of many texts.
func QuoteAll(texts []string) string {
	const shown = 20
	var quoted []string
	for _, text := range texts[:min(len(texts), shown)] {
		quoted = append(quoted, Quote(text))
	}
	if len(texts) > shown {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

// Kind is how a column holds its cells.
type Kind uint8

// The kinds. Only Parquet has others than Text.
const (
	Text Kind = iota
	Integer
	// Real and Single are both in Reals; Single was stored in 32 bits.
	Real
	Single
	// Instant is in Ints, as Unix microseconds.
	Instant
)

// Slack is the spare capacity behind a column's Data, so that eight bytes can be
// loaded from the start of any cell.
const Slack = 8

// Span is a cell's place in its column's Data.
type Span struct{ Start, End uint32 }

// Column holds one column of a batch.
type Column struct {
	Kind  Kind
	Data  []byte
	Spans []Span
	Ints  []int64
	Reals []float64
	// Nulls lists the rows with no number, in order. Null text is empty.
	Nulls []int32

	// borrowed says that Data is a chunk's buffer, which will go to another.
	borrowed bool
}

// Cell returns a cell as a text file would hold it. It does not look at Nulls,
// and the result is only valid during the batch.
func (c *Column) Cell(row int) []byte {
	if c.Kind == Text {
		span := c.Spans[row]
		return c.Data[span.Start:span.End]
	}
	return c.format(row)
}

func (c *Column) format(row int) []byte {
	switch c.Kind {
	case Integer:
		c.Data = strconv.AppendInt(c.Data[:0], c.Ints[row], 10)
	case Instant:
		c.Data = time.UnixMicro(c.Ints[row]).UTC().AppendFormat(c.Data[:0], "2006-01-02 15:04:05.999999")
	case Real:
		c.Data = appendReal(c.Data[:0], c.Reals[row], 64, 1<<53)
	case Single:
		c.Data = appendReal(c.Data[:0], c.Reals[row], 32, 1<<24)
	}
	return c.Data
}

// IsNull reports whether a row is among Nulls.
func (c *Column) IsNull(row int) bool {
	_, null := slices.BinarySearch(c.Nulls, int32(row))
	return null
}

// appendReal writes whole numbers with ".0", as data frames do, and with an
// exponent from the point where their last digits are lost.
func appendReal(text []byte, value float64, bits int, exact float64) []byte {
	switch {
	case math.Abs(value) >= exact:
		return strconv.AppendFloat(text, value, 'E', -1, bits)
	case value == math.Trunc(value):
		return strconv.AppendFloat(text, value, 'f', 1, bits)
	}
	return strconv.AppendFloat(text, value, 'f', -1, bits)
}

// Strings returns a copy of each cell; a null is empty.
func (c *Column) Strings(rows int) []string {
	cells := make([]string, rows)
	for row := range cells {
		cells[row] = string(c.Cell(row))
	}
	for _, row := range c.Nulls {
		cells[row] = ""
	}
	return cells
}

func (c *Column) reset(kind Kind) {
	if c.borrowed {
		c.Data = nil
	}
	*c = Column{Kind: kind, Data: c.Data[:0], Spans: c.Spans[:0], Ints: c.Ints[:0], Reals: c.Reals[:0], Nulls: c.Nulls[:0]}
}

// endCell makes a cell of what was added to Data since start.
func (c *Column) endCell(start int) {
	c.Spans = append(c.Spans, Span{uint32(start), uint32(len(c.Data))})
}

// Order ranks batches by file, and then by their place in it.
type Order uint64

// lastPlace is past every line or row of a file.
const lastPlace = 1<<40 - 1

func orderOf(file int, place int64) Order { return Order(file)*(lastPlace+1) + Order(place) }

// Batch is consecutive rows of one file. It is reused once its visit ends.
type Batch struct {
	Head  *Head
	Order Order
	Rows  int
	// Columns holds the chosen columns, in the order chosen.
	Columns []Column
	// Late holds the JSON keys that are no column, since the file's start lacks them.
	Late []LateKey
	// Unterminated says that the batch ends a text file whose last line has no line end.
	Unterminated bool

	// first is the line of row 0. lines holds each row's distance from it, and
	// is empty if that is the row's number.
	first int64
	lines []int32
	bad   Bad
	// err is a fault of the text that no allowance of malformed rows excuses.
	err error
	// marks is a grid's space.
	marks []uint32
}

// LateKey is a JSON key, with the first row of a batch that has it.
type LateKey struct {
	Name string
	Row  int
}

// Bad tells of malformed rows.
type Bad struct {
	Count int64
	// First is a message about the earliest of them.
	First string

	order Order
	line  int64
}

func (b *Bad) add(other Bad) {
	if other.Count > 0 && (b.Count == 0 || other.order < b.order) {
		b.First, b.order = other.First, other.order
	}
	b.Count += other.Count
}

func (b *Batch) reset(head *Head, first int64, columns int) {
	if len(b.Columns) != columns {
		b.Columns = make([]Column, columns)
	}
	*b = Batch{Head: head, Order: orderOf(head.Index, first), Columns: b.Columns, first: first, lines: b.lines[:0], marks: b.marks}
}

func (b *Batch) line(row int) int64 {
	if len(b.lines) == 0 {
		return b.first + int64(row)
	}
	return b.first + int64(b.lines[row])
}

// Where names a row's file and line.
func (b *Batch) Where(row int) string { return b.whereLine(b.line(row)) }

func (b *Batch) whereLine(line int64) string {
	if b.Head.Form == Parquet {
		return fmt.Sprintf("%s, row %d", b.Head.File, line)
	}
	return fmt.Sprintf("%s, line %d", b.Head.File, line)
}

// Describe gives the place and the text of a cell in Columns[i].
func (b *Batch) Describe(row, i int) string {
	cell := ""
	if !b.Columns[i].IsNull(row) {
		cell = string(b.Columns[i].Cell(row))
	}
	return fmt.Sprintf("%s, column %s: %s", b.Where(row), b.Head.Label(b.Head.chosen[i]), Quote(cell))
}

// Reject counts a row as malformed, because of its cell in Columns[i].
func (b *Batch) Reject(row, i int, cause error) {
	if b.countBad(b.line(row), 1) {
		b.bad.First = fmt.Sprintf("%s %v", b.Describe(row, i), cause)
	}
}

// NotUTF8 is the error for a cell in Columns[i] that is in another encoding.
func (b *Batch) NotUTF8(row, i int, section string) error {
	return fault.New(fault.InvalidData, "%s is not valid UTF-8; set %s.encoding to the file's encoding, such as windows-1252 or latin1", b.Describe(row, i), section)
}

// rejectLines counts lines that gave no row.
func (b *Batch) rejectLines(distance, count int, cause string) {
	if line := b.first + int64(distance); b.countBad(line, count) {
		b.bad.First = b.whereLine(line) + ": " + cause
	}
}

// countBad reports whether line is the earliest so far.
func (b *Batch) countBad(line int64, count int) bool {
	earliest := b.bad.Count == 0 || line < b.bad.line
	if earliest {
		b.bad.line, b.bad.order = line, b.Order
	}
	b.bad.Count += int64(count)
	return earliest
}
