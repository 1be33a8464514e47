// Quality prints the tables of docs/tuning.md, and fails if a figure misses its
// target. It runs from the root of the checkout, through make bench SUITES=quality,
// and reads the data sets from the folder that KINDRED_DATA names. Arguments name
// the tables that are wanted.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/quality"
)

var (
	program = flag.String("kindred", "bin/kindred", "the `program` to measure")
	data    = os.Getenv("KINDRED_DATA")
	// missed holds the figures that fell short.
	missed []string
)

func main() {
	flag.Parse()
	if err := run(context.Background(), flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "quality:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string) error {
	if data == "" {
		return errors.New("set KINDRED_DATA to the folder of data sets that docs/evaluation.md describes")
	}
	all := []string{"movielens", "others", "ratings", "paper", "newcomers"}
	tables := []func(context.Context) error{movieLens, others, ratings, paper, newcomers}
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		i := slices.Index(all, name)
		if i < 0 {
			return fmt.Errorf("unknown table %q; use %s", name, strings.Join(all, ", "))
		}
		fmt.Printf("\n### %s\n\n", name)
		if err := tables[i](ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if len(missed) > 0 {
		return fmt.Errorf("missed: %s", strings.Join(missed, "; "))
	}
	return nil
}

func require(met bool, target string) {
	if !met {
		missed = append(missed, target)
	}
}

// header prints a Markdown table's titles, which are given with | between them.
func header(titles string) {
	fmt.Printf("| %s |\n%s|\n", titles, strings.Repeat("|---", strings.Count(titles, "|")+1))
}

// decode runs a program that prints one JSON object, and returns its CPU-seconds.
func decode[T any](ctx context.Context, name string, args ...string) (object T, seconds float64, err error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return object, 0, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	err = json.Unmarshal(output, &object)
	return object, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), err
}

// result is what evaluate and tune print.
type result struct {
	quality.Result
	Spec    json.RawMessage `json:"spec"`
	seconds float64
}

// kindred runs a command line on a data set and, unless that is "", a test set.
func kindred(ctx context.Context, line, train, test string) (result, error) {
	args := append(strings.Fields(line), filepath.Join(data, train), "--quiet", "-o", "json")
	if test != "" {
		args = append(args, "--test", filepath.Join(data, test))
	}
	r, seconds, err := decode[result](ctx, *program, args...)
	r.seconds = seconds
	return r, err
}

type easeResult struct {
	NDCG   float64 `json:"ndcg"`
	Values string  `json:"values"`
	Lambda float64 `json:"lambda"`
}

func ease(ctx context.Context, args ...string) (easeResult, error) {
	r, _, err := decode[easeResult](ctx, cmp.Or(os.Getenv("PYTHON"), "python3"), append([]string{"hack/bench/quality/ease.py"}, args...)...)
	return r, err
}

// holdOut returns a data set with raw values, and the training side of the split that evaluate and tune make of it.
func holdOut(ctx context.Context, path string) (all, train *matrix.Interactions, err error) {
	all, _, err = pipeline.Read(ctx, pipeline.Options{Data: pipeline.Data{URI: filepath.Join(data, path), Reading: dataset.Options{KeepRaw: true}}})
	if err != nil {
		return nil, nil, err
	}
	split, err := evaluate.NewSplit(ctx, model.DataOf(all), evaluate.Options{})
	if err != nil {
		return nil, nil, err
	}
	return all, split.Train.Interactions, nil
}

// has reports whether r has an entry for a user and an item.
func has(r *matrix.Interactions, user, item string) bool {
	u, knownUser := r.Users.Find(user)
	i, knownItem := r.Items.Find(item)
	if !knownUser || !knownItem {
		return false
	}
	_, found := r.ByUser.Row(u).Find(i)
	return found
}
