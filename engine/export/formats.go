package export

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// Neighbour is a row of an export of neighbours. Rank counts from 1.
type Neighbour struct {
	ID         string  `json:"id" parquet:"id,dict"`
	Neighbour  string  `json:"neighbour" parquet:"neighbour,dict"`
	Similarity float32 `json:"similarity" parquet:"similarity"`
	Rank       int32   `json:"rank" parquet:"rank"`
}

// Recommendation is a row of an export of recommendations. Rank counts from 1.
type Recommendation struct {
	User   string  `json:"user" parquet:"user,dict"`
	Item   string  `json:"item" parquet:"item,dict"`
	Score  float32 `json:"score" parquet:"score"`
	Source string  `json:"source" parquet:"source,dict"`
	Rank   int32   `json:"rank" parquet:"rank"`
}

type record interface {
	appendCells(cells []string) []string
}

func (n Neighbour) appendCells(cells []string) []string {
	return append(cells, escapeFormula(n.ID), escapeFormula(n.Neighbour), decimal(n.Similarity), strconv.Itoa(int(n.Rank)))
}

func (r Recommendation) appendCells(cells []string) []string {
	return append(cells, escapeFormula(r.User), escapeFormula(r.Item), decimal(r.Score), r.Source, strconv.Itoa(int(r.Rank)))
}

func decimal(number float32) string { return strconv.FormatFloat(float64(number), 'g', -1, 32) }

// escapeFormula puts an apostrophe before an id that a spreadsheet would run as a
// formula. Negative integers are harmless, and stay as they are.
func escapeFormula(id string) string {
	if id == "" || !strings.Contains("=+-@\t\r", id[:1]) || id[0] == '-' && strings.Trim(id[1:], "0123456789") == "" {
		return id
	}
	return "'" + id
}

// rowGroup bounds the memory of a Parquet writer, which holds one group at a time.
const rowGroup = 1 << 20

// encode writes the rows that each produces.
func encode[R record](w io.Writer, format Format, each func(write func(R) error) error) error {
	buffered := bufio.NewWriterSize(w, 1<<16)
	var err error
	switch format {
	case Parquet:
		err = encodeParquet(buffered, each)
	case CSV:
		err = encodeCSV(buffered, each)
	case JSONLines:
		encoder := json.NewEncoder(buffered)
		encoder.SetEscapeHTML(false)
		err = each(func(row R) error { return encoder.Encode(row) })
	}
	return cmp.Or(err, buffered.Flush())
}

func encodeParquet[R record](w io.Writer, each func(write func(R) error) error) error {
	writer := parquet.NewGenericWriter[R](w, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowGroup))
	batch := make([]R, 0, 1024)
	flush := func() error {
		_, err := writer.Write(batch)
		batch = batch[:0]
		return err
	}
	err := each(func(row R) error {
		if batch = append(batch, row); len(batch) == cap(batch) {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return cmp.Or(flush(), writer.Close())
}

func encodeCSV[R record](w io.Writer, each func(write func(R) error) error) error {
	writer := csv.NewWriter(w)
	var cells []string
	for _, field := range parquet.SchemaOf(new(R)).Fields() {
		cells = append(cells, field.Name())
	}
	if err := writer.Write(cells); err != nil {
		return err
	}
	err := each(func(row R) error { return writer.Write(row.appendCells(cells[:0])) })
	writer.Flush()
	return cmp.Or(err, writer.Error())
}
