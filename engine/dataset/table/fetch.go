package table

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kindred.dev/kindred/engine/fault"
)

// fetch reads one file, and cuts it into tasks.
type fetch struct {
	*scan
	file File
	head *Head
	// example is the head of the first file; nil if this is it.
	example *Head
	choose  func(*Head) ([]int, error)
}

const (
	parquetMagic = "PAR1"
	// encryptedParquet starts a file whose footer is encrypted.
	encryptedParquet = "PARE"
	// tarMagic lies at tarMagicAt.
	tarMagic, tarMagicAt = "ustar", 257
	byteOrderMark        = "\uFEFF"
	maxZstdWindow        = 1 << 27
	// peekSize is small, so that larger reads go past the buffer.
	peekSize = 512
)

var bzip2Magic = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

// foreign lists files that are often mistaken for readable ones.
var foreign = []struct{ magic, what string }{
	{"PK\x03\x04", "a zip archive or an Excel workbook"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook"},
	{"\xfd7zXZ\x00", "compressed with xz"},
	{"\x04\x22\x4d\x18", "compressed with LZ4"},
	{"\xff\x06\x00\x00sNaPpY", "compressed with Snappy"},
	{"7z\xbc\xaf\x27\x1c", "a 7-Zip archive"},
	{"Rar!\x1a\x07", "a RAR archive"},
	{"\x1f\x8b", "compressed twice"},
	{"\x28\xb5\x2f\xfd", "compressed twice"},
	{"-----BEGIN PGP", "encrypted with PGP"},
	{"age-encryption.org/", "encrypted with age"},
	{"%PDF-", "a PDF document"},
	{"Obj\x01", "an Avro file"},
	{"ARROW1\x00", "an Arrow file"},
	{"SQLite format 3\x00", "an SQLite database"},
	{"version https://git-lfs", "a Git LFS pointer, not the data"},
	{"<!DOCTYPE", "a web page"},
	{"<!doctype", "a web page"},
	{"<html", "a web page"},
	{"<?xml", "an XML document"},
}

func (f *fetch) run(ctx context.Context) error {
	source := &stream{ctx: ctx, file: f.file, end: f.file.Size, onRead: f.step.Add}
	defer source.close()
	raw := bufio.NewReaderSize(source, peekSize)
	if hasMagic(peek(raw), encryptedParquet) {
		return f.encrypted()
	}
	if hasMagic(peek(raw), parquetMagic) {
		return f.readParquet(ctx, source, raw)
	}
	plain, err := f.decompress(raw)
	if err != nil {
		return f.damaged(source, err)
	}
	defer plain.Close()
	text, err := f.decode(bufio.NewReaderSize(plain, peekSize))
	if err == nil {
		err = f.readText(ctx, text)
	}
	return f.damaged(source, err)
}

// hasMagic tells Parquet's magic number from text that starts with the same letters.
// A page header, a footer or the length of an encrypted module follows it, and has a control byte in its first four.
func hasMagic(start []byte, magic string) bool {
	rest, found := bytes.CutPrefix(start, []byte(magic))
	return found && (len(rest) == 0 || rest[0] < ' ' && rest[0] != '\t' || len(rest) > 3 && rest[3] == 0)
}

// peek returns the first bytes. An error is met again by the reads that follow.
func peek(r *bufio.Reader) []byte {
	start, _ := r.Peek(32)
	return start
}

// damaged blames the content for an error that came from neither storage nor settings.
func (f *fetch) damaged(source *stream, err error) error {
	switch {
	case err == nil || errors.Is(err, errStopped) || fault.ReasonOf(err) != "":
		return err
	case source.err != nil:
		return source.err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fault.New(fault.TooLarge, "%s needs a zstd window past the limit of %d MiB; compress it again with --long=27 or less", f.file.Name, maxZstdWindow>>20)
	}
	return fault.New(fault.InvalidData, "%s is cut short or damaged (%v); export or upload it again", f.file.Name, err)
}

func (f *fetch) decompress(raw *bufio.Reader) (io.ReadCloser, error) {
	switch start := peek(raw); {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		f.head.Compression = "gzip"
		return gzip.NewReader(bufio.NewReaderSize(raw, int(min(f.file.Size, 64<<10))))
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(start, []byte("\x50\x2a\x4d\x18")):
		f.head.Compression = "zstd"
		return openZstd(raw)
	case bzip2Magic.Match(start):
		f.head.Compression = "bzip2"
		return io.NopCloser(bzip2.NewReader(bufio.NewReader(raw))), nil
	}
	return io.NopCloser(raw), nil
}

// zstdDecoders spares thousands of small parts a window each.
var zstdDecoders sync.Pool

type zstdReader struct{ *zstd.Decoder }

func openZstd(raw io.Reader) (io.ReadCloser, error) {
	if decoder, found := zstdDecoders.Get().(*zstd.Decoder); found {
		return zstdReader{decoder}, decoder.Reset(raw)
	}
	decoder, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	return zstdReader{decoder}, err
}

func (z zstdReader) Close() error {
	defer zstdDecoders.Put(z.Decoder)
	return z.Reset(nil)
}

// decode returns the content as UTF-8. A byte-order mark overrules the setting.
func (f *fetch) decode(plain *bufio.Reader) (io.Reader, error) {
	start, err := plain.Peek(peekSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if hasMagic(start, parquetMagic) {
		return nil, f.invalid("is Parquet inside %s; decompress it, since Parquet has compression of its own", f.head.Compression)
	}
	if len(start) > tarMagicAt && start[tarMagicAt-1] == 0 && bytes.HasPrefix(start[tarMagicAt:], []byte(tarMagic)) {
		return nil, f.invalid("is a tar archive; unpack it, and give the file or the folder inside")
	}
	for _, kind := range foreign {
		if bytes.HasPrefix(start, []byte(kind.magic)) {
			return nil, f.invalid("is %s; give delimited text such as CSV, or JSON Lines (either may be in gzip, zstd or bzip2), or Parquet", kind.what)
		}
	}
	encoding, _ := f.encoding() // Validate has passed it
	switch {
	case bytes.HasPrefix(start, []byte(byteOrderMark)):
		_, err := plain.Discard(len(byteOrderMark))
		return plain, err
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		encoding, f.head.Encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "utf-16"
	case encoding == unicode.UTF8:
		return plain, nil
	default:
		f.head.Encoding, _ = htmlindex.Name(encoding)
	}
	return transform.NewReader(plain, encoding.NewDecoder()), nil
}

func (f *fetch) encrypted() error {
	return f.invalid("is encrypted Parquet, and Kindred takes no keys for that; export it without Parquet's own encryption")
}

func (f *fetch) invalid(format string, args ...any) error {
	return fault.New(fault.InvalidData, "%s %s", f.file.Name, fmt.Sprintf(format, args...))
}

// stream reads a file up to end, with one request for as long as reads follow
// each other. It keeps the storage's error, which decoders tend to rewrite.
type stream struct {
	ctx     context.Context
	file    File
	at, end int64
	onRead  func(int64)
	body    io.ReadCloser
	err     error
}

func (s *stream) Read(p []byte) (int, error) {
	if s.err == nil && s.at >= s.end {
		return 0, io.EOF
	}
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err == nil && s.body == nil {
		body, err := s.file.Open(s.ctx, s.at, s.end-s.at)
		if s.err = err; err == nil {
			s.body = body
		}
	}
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.body.Read(p[:min(int64(len(p)), s.end-s.at)])
	s.at += int64(n)
	if s.onRead != nil {
		s.onRead(int64(n))
	}
	switch {
	case err == nil || s.at == s.end:
	case fault.ReasonOf(err) == "" && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
		s.err = fault.New(fault.DataChanged, "%s ended after %d of its %d bytes; it may have changed while it was read", s.file.Name, s.at, s.file.Size)
	default:
		s.err = err
	}
	return n, s.err
}

// ReadAt is not safe for concurrent use.
func (s *stream) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, io.ErrUnexpectedEOF
	}
	if offset != s.at {
		s.close()
		s.at = offset
	}
	return io.ReadFull(s, p)
}

func (s *stream) close() {
	if s.body != nil {
		_ = s.body.Close() // nothing was written
		s.body = nil
	}
}
