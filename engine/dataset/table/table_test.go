package table

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"

	"kindred.dev/kindred/engine/parse"
)

// scanAll returns every cell of a file, row by row.
func scanAll(ctx context.Context, content []byte, format Format) (names []string, rows [][]string, err error) {
	var mutex sync.Mutex
	batches := map[Order][][]string{}
	s := Scanner{
		Format: format,
		Weigh:  func(string) int { return 0 },
		Choose: func(head *Head) ([]int, error) {
			names = head.Names
			return allColumns(head.Width), nil
		},
		NewWorker: func() func(*Batch) error {
			return func(b *Batch) error {
				mutex.Lock()
				defer mutex.Unlock()
				batches[b.Order] = b.strings()
				return nil
			}
		},
	}
	_, err = s.Scan(ctx, []File{Bytes("file", content)})
	for _, order := range slices.Sorted(maps.Keys(batches)) {
		rows = append(rows, batches[order]...)
	}
	return names, rows, err
}

func isEmpty(row []string) bool { return strings.TrimSpace(strings.Join(row, "")) == "" }

// FuzzAgainstEncodingCSV holds the parser to the standard library's, on all that
// the latter accepts and at any cut between chunks. It leaves out where they differ
// by design: a lone CR ends a line here, and a quote may follow spaces.
func FuzzAgainstEncodingCSV(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2\n", "a,\"b\"\r\n\"1\"\"\",\"2,\r\n\"\r\n", ",\n\n a , b\n", "\"a\\\",\"\\\"\"\"\n\"\",x", strings.Repeat("\"1\",22,333\n", 20)} {
		f.Add(seed, uint8(5))
	}
	f.Fuzz(agreesWithCSV)
}

func agreesWithCSV(t *testing.T, input string, cut uint8) {
	input += "\n"
	want, err := csv.NewReader(strings.NewReader(input)).ReadAll()
	d := newDelimited(Format{KeepSpaces: true}, ",")
	if d.width = 2; len(want) > 0 {
		d.width = len(want[0])
	}
	text := append(make([]byte, 0, len(input)+Slack), input...)
	first := d.whole(text[:1+bytes.LastIndexByte(text[:min(int(cut), len(text))], '\n')])
	var got [][]string
	var bad int64
	for _, chunk := range [][]byte{text[:first], text[first:]} {
		var b Batch
		b.reset(&Head{}, 1, d.width)
		d.parse(chunk, allColumns(d.width), &b)
		got, bad = append(got, b.strings()...), bad+b.bad.Count
	}
	if err != nil || strings.Count(input, "\r") != strings.Count(input, "\r\n") {
		return
	}
	got, want = slices.DeleteFunc(got, isEmpty), slices.DeleteFunc(want, isEmpty)
	if bad > 0 || !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("%q gave %q and %d bad rows, want %q", input, got, bad, want)
	}
}

// FuzzRegularAgainstGeneral holds the shortcut to the parser that it stands in for.
func FuzzRegularAgainstGeneral(f *testing.F) {
	for _, seed := range []string{"a,b,c\n", " \"a\", b ,\"c\"\r\n", "a::b::c\n1::2::3\n", "a b c\r\n", "a\t \tc\n"} {
		f.Add(seed, false)
	}
	f.Fuzz(agreesWithGeneral)
}

func agreesWithGeneral(t *testing.T, input string, keepSpaces bool) {
	for _, separator := range separators {
		d := newDelimited(Format{KeepSpaces: keepSpaces}, separator)
		d.width = 3
		text := append(make([]byte, 0, len(input)+1+Slack), input+"\n"...)
		normalizeLineEnds(text)
		text = text[:len(text)-min(1, strings.Count(input[max(0, len(input)-1):], "\n"))]
		var short, long Batch
		short.reset(&Head{}, 1, 2)
		long.reset(&Head{}, 1, 2)
		if !d.parseRegular(text, []int{2, 0}, &short) {
			continue
		}
		got := short.strings()
		if d.parseGeneral(text, []int{2, 0}, false, &long); long.bad.Count > 0 || !reflect.DeepEqual(got, long.strings()) {
			t.Fatalf("%q split by %q gave %q, want %q and %q", input, separator, got, long.strings(), long.bad.First)
		}
	}
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	f.Add(`{"a":"x\u00e9\n","b":{"a":[1,null,{}]}}`)
	for _, scalar := range []string{"-1.5e3", "01", "1.", "nul", "true", `"\""`, `"\x"`, "\"\t\"", `"`, ""} {
		f.Add(`{"a":` + scalar + "}")
	}
	f.Fuzz(agreesWithJSON)
}

func agreesWithJSON(t *testing.T, line string) {
	if strings.ContainsAny(line, "\n\uFEFF\uFFFD") || !utf8.ValidString(line) || tooDeep(line) {
		return
	}
	var b Batch
	b.reset(&Head{}, 1, 1)
	(&jsonLines{names: []string{"a"}}).parse([]byte(`{"a":0}`+"\n"+line+"\n"), []int{0}, &b) // the first row lends its shape
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(strings.TrimSpace(line)), &object); (err == nil && object != nil) != (b.Rows == 2) {
		t.Fatalf("%q gave %d rows, where encoding/json says %v", line, b.Rows-1, err)
	}
	var want string
	if json.Unmarshal(object["a"], &want) == nil && strings.Count(line, ":") == len(object) && !strings.ContainsRune(want, utf8.RuneError) && b.strings()[1][0] != want {
		t.Fatalf("got %q, want %q", b.strings(), want)
	}
}

// TestParsersOnRandomPieces gets further in a second than the fuzzers do, by using
// only the bytes that matter.
func TestParsersOnRandomPieces(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	some := func(most int, pieces ...string) (text string) {
		for range random.IntN(most + 1) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 30_000 {
		separator := separators[random.IntN(len(separators))]
		var valid, rough string
		for range 1 + random.IntN(3) {
			for _, end := range []string{",", ",", some(1, "\r") + "\n"} {
				if random.IntN(2) == 0 {
					valid += `"` + some(3, "a", ",", `""`, `\`, " ", "\n", "\r\n") + `"` + end
				} else {
					valid += some(3, "a", " ", `\`) + end
				}
				rough += some(2, "a", "b", `"c"`, `""`, `"`, " ", "\t", ":") + strings.Replace(end, ",", separator, 1)
			}
		}
		agreesWithCSV(t, valid, uint8(random.IntN(len(valid))))
		agreesWithGeneral(t, rough, random.IntN(2) == 0)
		agreesWithJSON(t, `{"a":`+some(4, `"`, `"`, "0", "1", "-", ".", "e", "+", `\`, "n", "null", " ", "[", "]", ",", "\t")+"}")
	}
}

func TestMarksAgreeWithAPlainLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		text, density := make([]byte, random.IntN(400)), 1+random.IntN(30)
		var want []uint32
		for i := range text {
			if text[i] = byte(random.IntN(256)); random.IntN(density) == 0 {
				text[i] = ",\n"[random.IntN(2)]
			}
			if text[i] == ',' || text[i] == '\n' {
				want = append(want, uint32(i+1))
			}
		}
		room := make([]uint32, len(want)+marksSlack+1)
		if got := room[:findMarks(text, ',', room)]; !slices.Equal(got, want) || room[len(room)-1] != 0 {
			t.Fatalf("got %v, want %v", room, want)
		}
		if got := room[:portableMarks(text, 0, ',', room)]; !slices.Equal(got, want) {
			t.Fatalf("the portable twin gives %v, want %v", got, want)
		}
	}
}

func TestParquetTypes(t *testing.T) {
	type nested struct {
		ID uint64 `parquet:"id"`
	}
	type row struct {
		User    nested    `parquet:"user"`
		UUID    uuid.UUID `parquet:"uuid,uuid"`
		Decimal int64     `parquet:"decimal,decimal(2:10)"`
		Day     int32     `parquet:"day,date"`
		At      time.Time `parquet:"at,timestamp(nanosecond)"`
		Real    *float32  `parquet:"real,optional"`
		Liked   bool      `parquet:"liked"`
		Tags    []string  `parquet:"tags,list"`
		Note    *string   `parquet:"note,optional,dict"`
	}
	at := time.Date(2024, 1, 31, 12, 0, 0, 250_000_000, time.UTC)
	rows := []row{
		{nested{1 << 63}, uuid.UUID{15: 1}, -5, 1, at, new(float32(2)), true, []string{"a", "b"}, new("x")},
		{nested{2}, uuid.UUID{}, 1200, 19753, at, nil, false, nil, nil},
	}
	want := [][]string{
		{"9223372036854775808", "00000000-0000-0000-0000-000000000001", "-0.05", "1970-01-02 00:00:00", "2024-01-31 12:00:00.25", "2.0", "true", "a" + parse.ListSeparator + "b", "x"},
		{"2", "00000000-0000-0000-0000-000000000000", "12", "2024-01-31 00:00:00", "2024-01-31 12:00:00.25", "", "false", "", ""},
	}
	const copies = 10_000 // several pages and batches
	for _, version := range []int{1, 2} {
		var file bytes.Buffer
		if err := parquet.Write(&file, slices.Repeat(rows, copies), parquet.PageBufferSize(20_000), parquet.DataPageVersion(version)); err != nil {
			t.Fatal(err)
		}
		names, got, err := scanAll(t.Context(), file.Bytes(), Format{})
		if err != nil || strings.Join(names, " ") != "user.id uuid decimal day at real liked tags note" || !reflect.DeepEqual(got, slices.Repeat(want, copies)) {
			t.Errorf("version %d: got %v, %q, and %d rows that start with %q", version, err, names, len(got), got[:min(2, len(got))])
		}
	}
}

func ExampleScanner() {
	s := Scanner{
		Weigh:  func(string) int { return 0 },
		Choose: func(head *Head) ([]int, error) { return []int{slices.Index(head.Names, "price")}, nil },
		NewWorker: func() func(*Batch) error {
			return func(b *Batch) error {
				fmt.Println(b.Head, b.Columns[0].Strings(b.Rows))
				return nil
			}
		},
	}
	if _, err := s.Scan(context.Background(), []File{Bytes("prices", []byte("name;price\ntea;3\nmug;8\n"))}); err != nil {
		fmt.Println(err)
	}
	// Output: semicolon-separated text with a header [3 8]
}
