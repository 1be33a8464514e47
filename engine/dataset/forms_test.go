package dataset_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/store/storetest"
)

// withRepeats gives some pairs a second row, at another time.
func withRepeats(events []event) []event {
	for _, e := range shuffled(events)[:len(events)/10] {
		events = append(events, event{e.User, e.Item, 5.5 - e.Rating, e.Time + 1 - 2*(e.Item%2)})
	}
	return events
}

func same(a, b *matrix.Interactions) bool {
	parts := func(r *matrix.Interactions) []any {
		return []any{r.Users, r.Items, r.ByUser, r.Scale, r.Seen, r.Trend}
	}
	return reflect.DeepEqual(parts(a), parts(b))
}

func convert[T any](events []event, to func(event) T) (rows []T) {
	for _, e := range events {
		rows = append(rows, to(e))
	}
	return rows
}

// frameRow is what a data frame writes once a column has had a null.
type frameRow struct {
	Rating *float32  `parquet:"Rating,optional"`
	When   time.Time `parquet:"created_at,timestamp(millisecond)"`
	User   *float64  `parquet:"customer_id,optional"`
	Item   string    `parquet:"sku,dict"`
}

func TestEveryFormGivesTheSameMatrix(t *testing.T) {
	events := withRepeats(starRatings(70_000))
	text := asText(events, header, numberIDs)
	o := options{KeepEvents: true}
	want, _ := read(t, parts(text), o)

	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	if err != nil {
		t.Fatal(err)
	}
	var mixed [][]byte
	for part := range slices.Chunk(shuffled(events), 40) {
		switch len(mixed) % 4 {
		case 0:
			mixed = append(mixed, asText(part, header, numberIDs))
		case 1:
			mixed = append(mixed, asText(part, "Time;Rating;Item;User\r\n", pattern("%[4]d;%[3]g;%[2]d;%[1]d\r\n")))
		case 2:
			mixed = append(mixed, asText(part, "", jsonLine))
		default:
			mixed = append(mixed, asText(part, "user\titem\trating\tts\n", pattern("%d\t%d\t%g\t%d000\n")), nil, []byte(header), []byte("\n"), nil)
		}
	}
	frame := convert(events, func(e event) frameRow {
		return frameRow{new(float32(e.Rating)), time.Unix(e.Time, 0), new(float64(e.User)), strconv.FormatInt(e.Item, 10)}
	})
	half := len(events) / 2
	for name, contents := range map[string][][]byte{
		"shuffled":         {asText(shuffled(events), header, numberIDs)},
		"tabs":             {asText(events, "", pattern("%d\t%d\t%g\t%d\n"))},
		"colons":           {asText(events, "", pattern("%d::%d::%g::%d\n"))},
		"spaces":           {asText(events, "", pattern("%d %d %g %d\r\n"))},
		"aligned":          {asText(events, "", pattern("%6d %6d %4g %d\n"))},
		"padded":           {asText(events, header, pattern("%d, %d, %g, %d\r"))},
		"quoted":           {asText(events, header, quoted)},
		"decimal commas":   {bytes.ReplaceAll(bytes.ReplaceAll(text, []byte(","), []byte(";")), []byte("."), []byte(","))},
		"long notes":       {asText(events, "user,item,rating,time,note\n", pattern("%d,%d,%g,%d,\"a,\n\"\"b\"\"\n1,2,3,4,\"\n"))},
		"frame's ids":      {asText(events, header, pattern("%d.0,%d.0,%g,%d.0\n"))},
		"ISO dates":        {asText(events, header, withDates(time.RFC3339))},
		"day first":        {asText(events, header, withDates("02/01/2006 15:04:05"))},
		"compact dates":    {asText(events, header, withDates("20060102150405"))},
		"UTF-16":           {utf16},
		"gzip members":     {append(gzipped(t, text[:1000]), gzipped(t, text[1000:])...)},
		"JSON Lines, zstd": {zstandard(t, asText(events, "", jsonLine))},
		"Parquet":          {asParquet(t, events, 25_000)},
		"frame's Parquet":  {asParquet(t, append(frame, frameRow{Item: "1"}), 1<<20)},
		"Parquet and text": {asParquet(t, events[:half], 1<<20), asText(events[half:], header, numberIDs)},
		"thousands":        mixed,
	} {
		t.Run(name, func(t *testing.T) {
			if got, s := read(t, parts(contents...), o); !same(got, want) {
				t.Errorf("the matrix differs: %+v", *s)
			}
		})
	}
	t.Run("threads", func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
		for _, threads := range []int{1, 7} {
			runtime.GOMAXPROCS(threads)
			if got, _ := read(t, parts(text), o); !same(got, want) {
				t.Errorf("the matrix differs on %d threads", threads)
			}
		}
	})
	t.Run("MinIO", func(t *testing.T) {
		s, err := store.At("s3://"+storetest.Bucket, storetest.MinIO(t))
		if err != nil {
			t.Fatal(err)
		}
		for i, content := range [][]byte{asParquet(t, events, 25_000, uncompressed), gzipped(t, text)} {
			if got, _ := read(t, stored(t, s, content), o); !same(got, want) {
				t.Errorf("the matrix of form %d differs", i)
			}
		}
	})
}

func TestCutFilesAlwaysFail(t *testing.T) {
	events := starRatings(300)
	text := asText(events, header, numberIDs)
	for name, content := range map[string][]byte{"gzip": gzipped(t, text), "zstd": zstandard(t, text), "Parquet": asParquet(t, events, 100)} {
		for length := len(content) - 1; length >= 4; length -= 1 + (len(content)-length)/20 {
			_, _, err := dataset.Read(t.Context(), parts(text, content[:length]), options{MaxBadRows: 1 << 30})
			if fault.ReasonOf(err) != fault.InvalidData || !strings.Contains(err.Error(), "part-1 is cut short") {
				t.Fatalf("%s cut to %d of %d bytes gave %v", name, length, len(content), err)
			}
		}
	}
}

func TestStorageErrorsKeepTheirReason(t *testing.T) {
	events := starRatings(100_000)
	text := asText(events, header, numberIDs)
	down := fault.New(fault.StorageUnavailable, "the store is down")
	for _, content := range [][]byte{text, gzipped(t, text), asParquet(t, events, 1<<20, uncompressed)} {
		for _, end := range []error{down, io.EOF} {
			file := table.Bytes("data", content)
			file.Open = func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
				return io.NopCloser(io.MultiReader(bytes.NewReader(content[offset:offset+min(length, 100_000)]), iotest.ErrReader(end))), nil
			}
			if _, _, err := dataset.Read(t.Context(), []dataset.File{file}, options{}); !fault.ReasonOf(err).Transient() {
				t.Errorf("a read that ends in %q gave %v", end, err)
			}
		}
	}
}

func TestTheFirstErrorIsReported(t *testing.T) {
	good := strings.Repeat("user,\"it\nem\",4\n", 30_000)
	for range 5 {
		_, _, err := dataset.Read(t.Context(), parts(good, good+"a,b,bad\n"+good+"a,b,worse\n", "a,b,worst\n"), options{Dialect: table.Dialect{Header: new(false)}})
		if want := `part-1, line 60001, column 3: "bad"`; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Fatalf("got %v, want %s", err, want)
		}
	}
}

// endless counts what is read of a row that never ends.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	e.read += len(p)
	return len(p), nil
}

func TestEndlessRowIsRefusedEarly(t *testing.T) {
	for _, start := range []string{"", "user,item\na,", "user,item\na,\"x\n", `{"user":"`} {
		var rest endless
		open := func(context.Context, int64, int64) (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(start), &rest)), nil
		}
		_, _, err := dataset.Read(t.Context(), []dataset.File{{Name: "data", Size: 1 << 40, Open: open}}, options{})
		if fault.ReasonOf(err) != fault.TooLarge || rest.read > 2*table.MaxLine {
			t.Errorf("after %q, %d bytes were read, and gave %v", start, rest.read, err)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := dataset.Read(ctx, parts("a,x\n"), options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func ExampleRead() {
	file := table.Bytes("orders.csv", []byte("Customer ID;SKU;Quantity\nann;tea;3\nann;tea;-1\nann;mug;1\n;tea;1\nbo;tea;2\n"))
	ratings, summary, err := dataset.Read(context.Background(), []dataset.File{file}, dataset.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(summary.Form)
	fmt.Println(ratings.Users.Len(), "users,", ratings.Items.Len(), "items,", summary.Values, summary.Kind)
	fmt.Println(summary.Warnings[0])
	// Output:
	// semicolon-separated text with a header
	// 2 users, 2 items, binary counts
	// skipped 1 row with no user
}
