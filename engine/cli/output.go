package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/sanitize"
)

const (
	tableOutput = "table"
	jsonOutput  = "json"
)

// printer writes results: a table for people, or one JSON object a line.
type printer[T any] struct {
	out     *bufio.Writer
	encoder *json.Encoder
	table   *tabwriter.Writer
	cells   func(T) []string
	rows    int
}

// newPrinter prints each row's JSON or, in a table under header, its cells.
func newPrinter[T any](a *app, cmd *cobra.Command, header []string, cells func(T) []string) *printer[T] {
	p := &printer[T]{out: bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10), cells: cells}
	if a.output == jsonOutput {
		p.encoder = json.NewEncoder(p.out)
		p.encoder.SetEscapeHTML(false)
		return p
	}
	p.table = tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	if len(header) > 0 {
		_ = p.line(header) // buffered, so flush reports any error
	}
	return p
}

// alignedRows is how many rows of a table are held back to be aligned together.
const alignedRows = 1000

func (p *printer[T]) print(row T) error {
	if p.encoder != nil {
		return p.encoder.Encode(row)
	}
	if err := p.line(p.cells(row)); err != nil {
		return err
	}
	if p.rows++; p.rows%alignedRows == 0 {
		return p.table.Flush()
	}
	return nil
}

func (p *printer[T]) line(cells []string) error {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		shown[i] = sanitize.Text(cell)
	}
	_, err := io.WriteString(p.table, strings.TrimRight(strings.Join(shown, "\t"), "\t")+"\n")
	return err
}

// flush must follow the last row.
func (p *printer[T]) flush() error {
	if p.table != nil {
		if err := p.table.Flush(); err != nil {
			return err
		}
	}
	return p.out.Flush()
}

// printAll prints a slice of rows.
func printAll[T any](a *app, cmd *cobra.Command, header []string, rows []T, cells func(T) []string) error {
	p := newPrinter(a, cmd, header, cells)
	for _, row := range rows {
		if err := p.print(row); err != nil {
			return err
		}
	}
	return p.flush()
}

// printOne prints one object as JSON or, for people, its labelled lines.
func (a *app) printOne(cmd *cobra.Command, object any, lines [][2]string) error {
	if a.output == jsonOutput {
		return printAll(a, cmd, nil, []any{object}, nil)
	}
	return printAll(a, cmd, nil, lines, func(line [2]string) []string { return line[:] })
}

// warn prints each warning to standard error.
func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", sanitize.Text(warning))
	}
}
