package export

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// rowSource calls write with each row, which is valid only during the call.
type rowSource func(write func(*row) error) error

func encode(w io.Writer, format Format, columns []column, each rowSource) error {
	encoders := map[Format]func(io.Writer, []column, rowSource) error{Parquet: encodeParquet, CSV: encodeCSV, JSONLines: encodeJSONLines}
	buffered := bufio.NewWriterSize(w, 1<<16)
	return cmp.Or(encoders[format](buffered, columns, each), buffered.Flush())
}

func encodeCSV(w io.Writer, columns []column, each rowSource) error {
	writer, cells := csv.NewWriter(w), make([]string, len(columns))
	for i, c := range columns {
		cells[i] = escapeFormula(c.name)
	}
	if err := writer.Write(cells); err != nil {
		return err
	}
	var list []string
	err := each(func(r *row) error {
		for i := range columns {
			switch c := &columns[i]; c.holds {
			case textCell:
				cells[i] = escapeFormula(c.text(r))
			case scoreCell:
				cells[i] = strconv.FormatFloat(float64(r.Score), 'g', -1, 32)
			case rankCell:
				cells[i] = strconv.Itoa(int(r.rank))
			case listCell:
				list = c.field.AppendValues(list[:0], r.Index)
				cells[i] = escapeFormula(strings.Join(list, "|"))
			}
		}
		return writer.Write(cells)
	})
	writer.Flush()
	return cmp.Or(err, writer.Error())
}

var negativeNumber = regexp.MustCompile(`^-\d*(\.\d+)?$`)

// escapeFormula puts an apostrophe before text that a spreadsheet would run as a
// formula. Negative numbers are harmless, and stay as they are.
func escapeFormula(text string) string {
	if text == "" || !strings.Contains("=+-@\t\r", text[:1]) || negativeNumber.MatchString(text) {
		return text
	}
	return "'" + text
}

func encodeJSONLines(w io.Writer, columns []column, each rowSource) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	put := func(value any, then byte) error {
		if err := encoder.Encode(value); err != nil {
			return err
		}
		line.Bytes()[line.Len()-1] = then // in place of the encoder's line end
		return nil
	}
	keys := make([]string, len(columns))
	for i, c := range columns {
		if err := put(c.name, ':'); err != nil {
			return err
		}
		keys[i] = line.String()
		line.Reset()
	}
	text, list := "", []string{}
	return each(func(r *row) (err error) {
		line.Reset()
		line.WriteByte('{')
		for i := 0; i < len(columns) && err == nil; i++ {
			line.WriteString(keys[i])
			switch c := &columns[i]; c.holds {
			case textCell:
				text = c.text(r)
				err = put(&text, ',')
			case scoreCell:
				err = put(&r.Score, ',')
			case rankCell:
				err = put(&r.rank, ',')
			case listCell:
				list = c.field.AppendValues(list[:0], r.Index)
				err = put(&list, ',')
			}
		}
		line.Truncate(line.Len() - 1)
		line.WriteString("}\n")
		_, writeErr := line.WriteTo(w)
		return cmp.Or(err, writeErr)
	})
}
