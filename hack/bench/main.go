// Command bench times Kindred beside its peers, and prints Markdown tables.
// It runs from the root of the checkout, through make bench:
//
//	make bench                          the suites neighbours, steps and serving
//	make bench SUITES="shapes scale"    the suites named
//
// Where KINDRED_DATA names a folder of the real data sets, they take the place
// of the generated ones of the same shape.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/neighbours/kernel"
)

var (
	kindred = flag.String("kindred", "bin/kindred", "the `program` to time")
	folder  = flag.String("folder", "dist/bench", "the `folder` for generated inputs and models")
)

var suites = map[string]func(context.Context) error{
	"neighbours": neighbours,
	"steps":      func(ctx context.Context) error { return steps(ctx, small, large) },
	"serving":    func(ctx context.Context) error { return serving(ctx, []string{"blend", "sum"}) },
	"live":       func(ctx context.Context) error { return serving(ctx, []string{"blend"}, "-live") },
	"measures":   measures,
	"shapes":     shapes,
	"shops":      shops,
	"scale":      func(ctx context.Context) error { return steps(ctx, large, huge) },
	"commands":   commands,
	"learned":    learned,
	"quality": func(ctx context.Context) error {
		return goCommand(ctx, "run", "./hack/bench/quality", "-kindred", *kindred).Run()
	},
	"routes":       routes,
	"shop-serving": shopServing,
	"shards":       shards,
	"spill":        spill,
	"reading":      reading,
	"fleet":        fleet,
}

func main() {
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"neighbours", "steps", "serving"}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, names)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string) (err error) {
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("unknown suite %q; use %s", name, strings.Join(slices.Sorted(maps.Keys(suites)), ", "))
		}
	}
	if *folder, err = filepath.Abs(*folder); err != nil {
		return err
	}
	if err := os.MkdirAll(*folder, 0o755); err != nil {
		return err
	}
	fmt.Printf("Two threads, %s loops.\n", kernel.Best())
	for _, name := range names {
		fmt.Printf("\n## %s\n\n", name)
		if err := suites[name](ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func header(titles ...string) {
	row(titles...)
	row(slices.Repeat([]string{"---"}, len(titles))...)
}

func row(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func figure(value float64) string { return fmt.Sprintf("%.3g", value) }

// ratio says how many times faster ours is.
func ratio(theirs, ours float64) string { return fmt.Sprintf("%.1f×", theirs/ours) }
