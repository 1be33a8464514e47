package table

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/parquet-go/jsonlite"

	"kindred.dev/kindred/engine/parse"
)

const (
	// MaxDepth is the limit on the nesting of a JSON row and of a Parquet schema.
	MaxDepth = 128
	// maxName is the limit on the length of a nested key with its parents, in bytes. Longer ones are cut.
	maxName = 1024
)

// jsonLines parses one object a line. The keys of nested objects are joined by dots.
type jsonLines struct {
	names []string
}

// beginJSON takes the columns from the keys in the first chunk.
func (f *fetch) beginJSON(text []byte) (parser, error) {
	j := &jsonLines{}
	known := map[string]bool{}
	learn := func(path []byte) {
		if !known[string(path)] && len(j.names) < MaxColumns {
			known[string(path)] = true
			j.names = append(j.names, string(path))
		}
	}
	if f.example != nil && f.example.Form == JSONLines {
		// Writers leave out null fields, so a part may lack a key altogether.
		for _, name := range f.example.Names {
			learn([]byte(name))
		}
	}
	for _, name := range f.Keys {
		learn([]byte(name))
	}
	var last shape
	walker := jsonWalker{visit: func(path []byte, token string) {
		learn(path)
		last.cut(token, -1)
	}}
	rows, sampleEnd := 0, 0
	for line := range strings.Lines(view(text)) {
		if !last.fill(line) {
			last.start(line)
			walker.walk(line)
		}
		if rows++; rows <= sampleRows {
			sampleEnd += len(line)
		}
	}
	if first, _, _ := strings.Cut(strings.TrimSpace(view(text)), "\n"); len(j.names) == 0 && tooDeep(first) {
		return nil, f.invalid("has a first row that %s", flawOf(first))
	}
	if len(j.names) == 0 {
		return nil, f.invalid("starts like JSON, but has no line that is an object with fields; write one object a line, as jq -c does")
	}
	f.head.Form, f.head.Names, f.head.Width = JSONLines, j.names, len(j.names)
	var b Batch
	b.reset(f.head, 1, len(j.names))
	j.parse(text[:sampleEnd], allColumns(len(j.names)), &b)
	f.head.Sample = b.strings()
	return j, nil
}

func allColumns(width int) []int {
	columns := make([]int, width)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// strings returns a copy of the batch, row by row.
func (b *Batch) strings() [][]string {
	rows := make([][]string, b.Rows)
	for i := range b.Columns {
		for row, cell := range b.Columns[i].Strings(b.Rows) {
			rows[row] = append(rows[row], cell)
		}
	}
	return rows
}

func (*jsonLines) whole(text []byte) int { return len(text) }

func (j *jsonLines) parse(text []byte, columns []int, b *Batch) {
	starts, slots := make([]int, len(columns)), make(map[string]int, len(j.names))
	for _, name := range j.names {
		slots[name] = 0
	}
	for i, column := range columns {
		b.Columns[i].reset(Text)
		slots[j.names[column]] = i + 1
	}
	var row shape
	walker := jsonWalker{visit: func(path []byte, token string) {
		slot, known := slots[string(path)]
		if !known {
			slots[string(path)] = 0
			b.Late = append(b.Late, LateKey{string(path), b.Rows})
		}
		row.cut(token, slot-1)
	}}
	distance := -1
	for line := range strings.Lines(view(text)) {
		distance++
		if !row.fill(line) {
			if row.start(line); !walker.walk(line) {
				if line = trimLine(line); line != "" {
					b.rejectLines(distance, 1, Quote(line)+" "+flawOf(line))
				}
				continue
			}
		}
		for _, h := range row.holes {
			if h.slot >= 0 && h.token != "null" {
				column := &b.Columns[h.slot]
				if len(column.Data) > starts[h.slot] {
					column.Data = append(column.Data, parse.ListSeparator...)
				}
				column.Data = appendToken(column.Data, h.token)
			}
		}
		for i := range columns {
			b.Columns[i].endCell(starts[i])
			starts[i] = len(b.Columns[i].Data)
		}
		b.lines = append(b.lines, int32(distance))
		b.Rows++
	}
	for i := range columns {
		b.Columns[i].Data = slices.Grow(b.Columns[i].Data, Slack)
	}
}

// view returns text as a string, for as long as it does not change.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// trimLine also drops the byte-order mark of a part that was joined to another.
func trimLine(line string) string { return strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark)) }

func appendToken(text []byte, token string) []byte {
	if token[0] != '"' {
		return append(text, token...)
	}
	if !strings.Contains(token, `\`) {
		return append(text, token[1:len(token)-1]...)
	}
	unquoted, err := jsonlite.AppendUnquote(text, token)
	if err != nil {
		return append(text, 0xff) // half a surrogate pair is no UTF-8, and is refused as such
	}
	return unquoted
}

// tooDeep reports whether a line is nested past MaxDepth. It must pass before anything recurses into the line.
func tooDeep(line string) bool {
	if strings.Count(line, "[")+strings.Count(line, "{") <= MaxDepth {
		return false
	}
	tokens := jsonlite.Tokenize(line)
	for depth := 0; depth <= MaxDepth; {
		switch token, more := tokens.Next(); {
		case !more:
			return false
		case token == "[" || token == "{":
			depth++
		case token == "]" || token == "}":
			depth--
		}
	}
	return true
}

// flawOf says why a line is no row.
func flawOf(line string) string {
	if tooDeep(line) {
		return fmt.Sprintf("is nested past the limit of %d levels", MaxDepth)
	}
	return "is not a JSON object"
}

// jsonWalker visits the scalars of objects.
type jsonWalker struct {
	visit  func(path []byte, token string)
	tokens jsonlite.Tokenizer
	path   []byte
}

// walk reports whether line is an object, and visits nothing otherwise.
func (w *jsonWalker) walk(line string) bool {
	text := trimLine(line)
	if tooDeep(text) || !jsonlite.Valid(text) {
		return false
	}
	w.tokens, w.path = *jsonlite.Tokenize(text), w.path[:0]
	token := w.next()
	if token == "{" {
		w.value(token)
	}
	return token == "{"
}

func (w *jsonWalker) next() string {
	for {
		if token, _ := w.tokens.Next(); token != "," && token != ":" {
			return token
		}
	}
}

func (w *jsonWalker) value(token string) {
	switch token {
	case "{":
		parent := len(w.path)
		for key := w.next(); key != "}"; key = w.next() {
			if parent > 0 {
				w.path = append(w.path, '.')
			}
			w.path = appendToken(w.path, key)
			w.path = w.path[:min(len(w.path), maxName)]
			w.value(w.next())
			w.path = w.path[:parent]
		}
	case "[":
		for element := w.next(); element != "]"; element = w.next() {
			w.value(element)
		}
	default:
		w.visit(w.path, token)
	}
}
