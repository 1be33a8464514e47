package dataset_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/store"
)

// This file writes data sets in many forms, and reads them back.

type event struct {
	User   int64   `parquet:"userId,dict"`
	Item   int64   `parquet:"movieId,dict"`
	Rating float64 `parquet:"rating,dict"`
	Time   int64   `parquet:"timestamp"`
}

// starRatings is shaped like MovieLens: sorted by user, with a few items far above the rest.
func starRatings(rows int) []event {
	random := rand.New(rand.NewPCG(1, 2))
	const items = 27_000
	popular, names := rand.NewZipf(random, 1.5, 300, items-1), random.Perm(items)
	events := make([]event, 0, rows)
	for user := int64(1); len(events) < rows; user++ {
		var own []int
		for range 20 + int(130*random.ExpFloat64()) {
			own = append(own, names[popular.Uint64()])
		}
		slices.Sort(own)
		for _, item := range slices.Compact(own) {
			events = append(events, event{user, int64(item), float64(1+random.IntN(10)) / 2, 850_000_000 + random.Int64N(500_000_000)})
		}
	}
	return events[:rows]
}

const header = "userId,movieId,rating,timestamp\n"

// rowWriter appends one line.
type rowWriter func(text []byte, e event) []byte

func asText(events []event, header string, write rowWriter) []byte {
	text := []byte(header)
	for _, e := range events {
		text = write(text, e)
	}
	return text
}

func numberIDs(text []byte, e event) []byte {
	text = append(strconv.AppendInt(text, e.User, 10), ',')
	text = append(strconv.AppendInt(text, e.Item, 10), ',')
	text = append(strconv.AppendInt(text, int64(e.Rating), 10), '.', '0'+byte(int(e.Rating*10)%10), ',')
	return append(strconv.AppendInt(text, e.Time, 10), '\n')
}

// pattern is given the user, the item, the rating and the time.
func pattern(format string) rowWriter {
	return func(text []byte, e event) []byte { return fmt.Appendf(text, format, e.User, e.Item, e.Rating, e.Time) }
}

var (
	quoted   = pattern(`"%d","%d","%g","%d"` + "\n")
	jsonLine = pattern(`{"userId":%d,"movieId":"%d","rating":%g,"timestamp":%d}` + "\n")
)

func withDates(layout string) rowWriter {
	return func(text []byte, e event) []byte {
		date := time.Unix(e.Time, 0).UTC().Format(layout)
		if strings.Contains(date, ",") {
			date = `"` + date + `"`
		}
		return fmt.Appendf(text, "%d,%d,%g,%s\n", e.User, e.Item, e.Rating, date)
	}
}

func shuffled[T any](rows []T) []T {
	rows = slices.Clone(rows)
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows
}

var uncompressed = parquet.Compression(&parquet.Uncompressed)

func asParquet[T any](t testing.TB, rows []T, groupRows int64, options ...parquet.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	options = append([]parquet.WriterOption{parquet.MaxRowsPerRowGroup(groupRows), parquet.Compression(&parquet.Snappy)}, options...)
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func gzipped(t testing.TB, content []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, err := w.Write(content)
	if err := cmp.Or(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func zstandard(t testing.TB, content []byte) []byte {
	t.Helper()
	w, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return w.EncodeAll(content, nil)
}

// parts names its files part-0, part-1 and so on.
func parts[T string | []byte](contents ...T) (files []dataset.File) {
	for i, content := range contents {
		files = append(files, table.Bytes(fmt.Sprint("part-", i), []byte(content)))
	}
	return files
}

// stored makes content the only object of a store.
func stored(t testing.TB, s store.Store, content []byte) (files []dataset.File) {
	t.Helper()
	putErr := s.Put(t.Context(), "data", bytes.NewReader(content))
	objects, err := s.List(t.Context())
	if err := cmp.Or(putErr, err); err != nil {
		t.Fatal(err)
	}
	for _, object := range objects {
		open := func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
			return s.Open(ctx, object, offset, length)
		}
		files = append(files, dataset.File{Name: object.Key, Size: object.Size, Open: open})
	}
	return files
}

// read also holds the summary to its promise that every row is accounted for.
func read(t testing.TB, files []dataset.File, o dataset.Options) (*matrix.Interactions, *dataset.Summary) {
	t.Helper()
	r, s, err := dataset.Read(t.Context(), files, o)
	if err != nil {
		t.Fatal(err)
	}
	checkAccounts(t, s)
	return r, s
}

func checkAccounts(t testing.TB, s *dataset.Summary) {
	t.Helper()
	rows := s.Interactions + s.DuplicateRows
	for _, skip := range s.Skipped {
		rows += skip.Count
	}
	if rows != s.Rows {
		t.Errorf("%d rows are accounted for in %+v", rows, *s)
	}
}

// entries writes a matrix as in "a: x=5 y=1 / b: x=2".
func entries(r *matrix.Interactions) string {
	var rows []string
	for user := range int32(r.Users.Len()) {
		var text strings.Builder
		row := r.ByUser.Row(user)
		if row.Len() == 0 {
			continue
		}
		for i, item := range row.Index {
			fmt.Fprintf(&text, " %s=%.6g", r.Items.At(item), row.Values[i])
		}
		rows = append(rows, r.Users.At(user)+":"+text.String())
	}
	return strings.Join(rows, " / ")
}
