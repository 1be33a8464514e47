// Reproduce prints published figures beside Kindred's, and fails if one is out
// of tolerance. With -measures it prints a table of docs/quality.md instead.
// It reads the data sets from the folder that KINDRED_DATA names.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"text/tabwriter"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
)

func main() {
	figure := flag.String("figure", "dist/figure-7.html", "where to draw the paper's Figure 7")
	measures := flag.String("measures", "", "compare every measure's quality and cost instead, in this `mode`: item or user")
	flag.Parse()
	if err := run(context.Background(), *measures, *figure); err != nil {
		fmt.Fprintln(os.Stderr, "reproduce:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, measures, figure string) error {
	b := &bench{
		folder: os.Getenv("KINDRED_DATA"),
		read:   map[string]*model.Model{},
		out:    tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0),
	}
	if b.folder == "" {
		return errors.New("set KINDRED_DATA to the folder of data sets that docs/evaluation.md describes")
	}
	if measures != "" {
		return b.compareMeasures(ctx, matrix.Mode(measures))
	}
	steps := []func(context.Context) error{b.table4, b.articlePredictions, b.splits, func(ctx context.Context) error { return b.figure7(ctx, figure) }}
	for _, step := range steps {
		if err := errors.Join(step(ctx), b.out.Flush()); err != nil {
			return err
		}
	}
	if b.failed > 0 {
		return fmt.Errorf("%d of %d figures are out of tolerance", b.failed, b.checked)
	}
	fmt.Printf("\nAll %d figures are within tolerance.\n", b.checked)
	return nil
}

// bench reads data sets, prints figures, and counts those that are wrong.
type bench struct {
	folder          string
	read            map[string]*model.Model
	out             *tabwriter.Writer
	checked, failed int
}

func (b *bench) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(b.out, format, args...) // Flush reports the error
}

// check counts one comparison, and returns its mark.
func (b *bench) check(ok bool) string {
	b.checked++
	if ok {
		return ""
	}
	b.failed++
	return " FAIL"
}

// near prints got with four decimals, marked if it is too far from want.
func (b *bench) near(got, want, tolerance float64) string {
	return fmt.Sprintf("%.4f%s", got, b.check(math.Abs(got-want) <= tolerance))
}

func (b *bench) load(ctx context.Context, path string) (*model.Model, error) {
	if r, ok := b.read[path]; ok {
		return r, nil
	}
	content, err := os.ReadFile(filepath.Join(b.folder, path))
	if err != nil {
		return nil, err
	}
	r, summary, err := dataset.Read(ctx, []dataset.File{table.Bytes(path, content)}, dataset.Options{KeepEvents: true})
	if err != nil {
		return nil, err
	}
	b.read[path] = &model.Model{Interactions: r, Rules: *summary.Rules, Log: summary.Log}
	return b.read[path], nil
}

// split divides a data set by a test file or, if that is "", by the options.
func (b *bench) split(ctx context.Context, path, testPath string, o evaluate.Options) (*evaluate.Split, error) {
	r, err := b.load(ctx, path)
	if err != nil {
		return nil, err
	}
	if testPath == "" {
		o.Split = evaluate.Random // as the published results have it
		return evaluate.NewSplit(ctx, r, o)
	}
	test, err := b.load(ctx, testPath)
	if err != nil {
		return nil, err
	}
	return evaluate.Given(r, test, o)
}

func (b *bench) evaluate(ctx context.Context, path, testPath string, o evaluate.Options, grid ...model.Settings) ([]evaluate.Trial, error) {
	s, err := b.split(ctx, path, testPath, o)
	if err != nil {
		return nil, err
	}
	return s.Compare(ctx, grid, 0)
}
