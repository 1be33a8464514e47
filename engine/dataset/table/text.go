package table

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"

	"kindred.dev/kindred/engine/fault"
)

const (
	// chunkSize lets a chunk and its columns stay in a core's own cache.
	chunkSize = 256 << 10
	// MaxLine is the limit on the length of one row of text, in bytes.
	MaxLine = 4 << 20
	// sampleRows is the most that a Head's Sample holds.
	sampleRows = 200
)

// parser is the part of reading text that depends on its form.
type parser interface {
	// whole returns the length of the whole rows in text, which ends in a line feed.
	whole(text []byte) int
	// parse fills a batch with the chosen columns of whole rows, and may change text.
	parse(text []byte, columns []int, b *Batch)
}

// chunker holds text that has been read but not yet handed on.
type chunker struct {
	*fetch
	source io.Reader
	text   []byte
	ended  bool
	// unterminated says that the last line lacked its line feed.
	unterminated bool
	// line is the number of text's first line.
	line int64
}

var (
	jsonObject = regexp.MustCompile(`^\s*((#|//|\x60).*\s+)*\{\s*["}]`)
	jsonArray  = regexp.MustCompile(`^\s*\[\s*[{\[\]]`)
	lineFeed   = []byte{'\n'}
)

func (f *fetch) readText(ctx context.Context, source io.Reader) error {
	c := &chunker{fetch: f, source: source, text: f.buffer(), line: 1}
	parser, err := c.begin(ctx)
	if parser == nil {
		f.recycle(c.text)
		return err
	}
	columns, err := f.choose(f.head)
	for err == nil {
		length := len(c.text)
		if !c.ended {
			length = parser.whole(c.lines())
		}
		if length > 0 {
			err = f.submit(ctx, c.take(length, parser, columns))
		}
		if err != nil || c.ended {
			break
		}
		err = c.fill(ctx)
	}
	return err
}

// begin reads the head, and drops what precedes the data. It returns no parser
// for a file that is blank.
func (c *chunker) begin(ctx context.Context) (parser, error) {
	for len(bytes.TrimSpace(c.lines())) == 0 {
		if c.ended {
			return nil, nil
		}
		c.drop(len(c.lines()))
		if err := c.fill(ctx); err != nil {
			return nil, err
		}
		if jsonArray.Match(c.text) {
			return nil, c.invalid("is one JSON array; write one object a line, as jq -c '.[]' does")
		}
	}
	text := c.lines()
	if bytes.Count(text, []byte{0}) > len(text)/16 {
		return nil, c.invalid("is not text; if it is UTF-16 with no byte-order mark, set %s.encoding to utf-16le or utf-16be", c.Section)
	}
	if jsonObject.Match(text) {
		return c.beginJSON(text)
	}
	parser, start, err := c.beginDelimited(text)
	if parser == nil {
		return nil, err
	}
	c.drop(start)
	return parser, nil
}

// lines returns the text up to its last line feed.
func (c *chunker) lines() []byte { return c.text[:bytes.LastIndexByte(c.text, '\n')+1] }

func (c *chunker) drop(length int) {
	c.line += int64(bytes.Count(c.text[:length], lineFeed))
	c.text = append(c.text[:0], c.text[length:]...)
}

// take makes a task of the start of the text.
func (c *chunker) take(length int, parser parser, columns []int) task {
	chunk, first, unterminated := c.text[:length], c.line, c.unterminated
	c.line += int64(bytes.Count(chunk, lineFeed))
	if !c.ended {
		c.text = append(c.buffer(), c.text[length:]...)
	}
	return task{orderOf(c.head.Index, first), func(b *Batch, visit func() error) error {
		defer c.recycle(chunk)
		b.reset(c.head, first, len(columns))
		b.Unterminated = unterminated
		parser.parse(chunk, columns, b)
		return visit()
	}}
}

// fill reads more. The last line always gets its line feed.
func (c *chunker) fill(ctx context.Context) error {
	// A few compressed bytes may hold gigabytes, so the storage may go long without seeing the context.
	if ctx.Err() != nil {
		return errStopped
	}
	if len(c.text) > MaxLine {
		return fault.New(fault.TooLarge, "%s, line %d: the row is longer than %d MiB; look for a quote that is never closed, or set %s.quotes to none",
			c.file.Name, c.line, MaxLine>>20, c.Section)
	}
	start, size := len(c.text), min(max(chunkSize, 2*len(c.text)), MaxLine+1)
	c.text = slices.Grow(c.text, size+1+Slack-start)
	for len(c.text) < size && !c.ended {
		n, err := c.source.Read(c.text[len(c.text):size])
		c.text = c.text[:len(c.text)+n]
		if c.ended = errors.Is(err, io.EOF); err != nil && !c.ended {
			return err
		}
	}
	if c.ended {
		// DOS tools end a file with Ctrl-Z.
		if c.text = bytes.TrimSuffix(c.text, []byte{0x1a}); !bytes.HasSuffix(c.text, lineFeed) {
			c.text, c.unterminated = append(c.text, '\n'), true
		}
	}
	normalizeLineEnds(c.text[min(max(0, start-1), len(c.text)):])
	return nil
}

// normalizeLineEnds turns each carriage return that ends a line alone into a line feed.
func normalizeLineEnds(text []byte) {
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 || at+1 == len(text) {
			return
		}
		if text[at+1] != '\n' {
			text[at] = '\n'
		}
		text = text[at+1:]
	}
}

func (s *scan) buffer() []byte {
	select {
	case buffer := <-s.buffers:
		return buffer
	default:
		return make([]byte, 0, chunkSize+1+Slack)
	}
}

func (s *scan) recycle(buffer []byte) {
	select {
	case s.buffers <- buffer[:0]:
	default:
	}
}
