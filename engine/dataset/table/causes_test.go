package table

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"kindred.dev/kindred/engine/fault"
)

type pair struct {
	User string  `parquet:"user"`
	Note *string `parquet:"note,optional"`
}

func nested(depth int) []byte {
	return []byte(`{"user":"a","item":` + strings.Repeat(`{"a":`, depth-1) + "1" + strings.Repeat("}", depth) + "\n")
}

func TestRefusalsNameTheirCause(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := errors.Join(w.WriteHeader(&tar.Header{Name: "ratings.csv"}), w.Close()); err != nil {
		t.Fatal(err)
	}
	encrypted := func(footer bool) []byte {
		var file bytes.Buffer
		config := &parquet.EncryptionConfig{FooterKey: make([]byte, 16), EncryptedFooter: footer}
		if err := parquet.Write(&file, []pair{{User: "a"}}, parquet.WithEncryption(config)); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	// A frame with a window of 2^31 bytes, and one raw block.
	longWindow := binary.BigEndian.AppendUint32(nil, 0x28b52ffd)
	longWindow = append(longWindow, 0, (31-10)<<3, 4<<3|1, 0, 0, 'a', ',', 'b', '\n')
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{archive.Bytes(), "is a tar archive"},
		{encrypted(true), "is encrypted Parquet"},
		{encrypted(false), "is encrypted Parquet"},
		{longWindow, "zstd window past the limit of 128 MiB"},
		{nested(9000), "nested past the limit of 128 levels"},
		{append(nested(MaxDepth), nested(MaxDepth+1)...), "line 2"},
	} {
		if _, _, err := scanAll(t.Context(), c.content, Format{}); !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// lazySnappy writes nothing for a page with no data, as parquet-java does.
type lazySnappy struct{ compress.Codec }

func (c lazySnappy) Encode(to, data []byte) ([]byte, error) {
	if len(data) == 0 {
		return to[:0], nil
	}
	return c.Codec.Encode(to, data)
}

func TestParquetPagesOfOnlyNulls(t *testing.T) {
	var file bytes.Buffer
	w := parquet.NewGenericWriter[pair](&file, parquet.DataPageVersion(2), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain), parquet.Compression(lazySnappy{&parquet.Snappy}))
	for _, page := range [][]pair{{{"a", nil}, {"b", nil}}, {{"c", new("x")}}, {{"d", nil}}} {
		_, err := w.Write(page)
		if err := errors.Join(err, w.ColumnWriters()[1].Flush()); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	_, got, err := scanAll(t.Context(), file.Bytes(), Format{})
	if want := [][]string{{"a", ""}, {"b", ""}, {"c", "x"}, {"d", ""}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

// blankLines never ends, and cancels a context at its first read.
type blankLines struct{ cancel func() }

func (b blankLines) Read(p []byte) (int, error) {
	b.cancel()
	return copy(p, bytes.Repeat(lineFeed, len(p))), nil
}

func TestCancellationEndsAFileWithNoRows(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	open := func(context.Context, int64, int64) (io.ReadCloser, error) {
		return io.NopCloser(blankLines{cancel}), nil
	}
	s := Scanner{NewWorker: func() func(*Batch) error { return nil }}
	if _, err := s.Scan(ctx, []File{{Name: "endless", Size: 1 << 60, Open: open}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
