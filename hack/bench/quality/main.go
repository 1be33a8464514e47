// Quality prints the tables of docs/quality.md, and fails if a figure misses its target.
// It builds with the command, fetches lists from the server, and scores them itself, so it
// shares no code with the engine. It runs from the root of the checkout, and reads the data
// sets from the folder that KINDRED_DATA names. Arguments name the tables that are wanted.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
)

var (
	program = flag.String("kindred", "bin/kindred", "the `program` to measure")
	extra   = flag.String("flags", "", "more `flags` for each build and evaluation, such as --ranking sum")
	sets    = flag.String("sets", "", "use only the data sets whose path matches this regular `expression`")
	data    = os.Getenv("KINDRED_DATA")
	chosen  *regexp.Regexp
	// scratch is the folder for splits and models.
	scratch string
	// missed holds the figures that fell short.
	missed []string
)

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "quality:", err)
		os.Exit(1)
	}
}

func run(names []string) (err error) {
	if data == "" {
		return errors.New("set KINDRED_DATA to the folder of data sets that docs/quality.md describes")
	}
	if chosen, err = regexp.Compile(*sets); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if scratch, err = os.MkdirTemp("", "kindred-quality"); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	all := []string{"next", "visitors", "tuning", "gravity"}
	tables := []func(context.Context) error{next, visitors, tuning, gravity}
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		i := slices.Index(all, name)
		if i < 0 {
			return fmt.Errorf("unknown table %q; use %s", name, strings.Join(all, ", "))
		}
		fmt.Printf("\n### %s\n", name)
		if err := tables[i](ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if len(missed) > 0 {
		return fmt.Errorf("missed:\n%s", strings.Join(missed, "\n"))
	}
	return nil
}

func require(met bool, format string, args ...any) {
	if !met {
		missed = append(missed, fmt.Sprintf(format, args...))
	}
}

// header prints a Markdown table's titles, which are given with | between them.
func header(titles string) {
	fmt.Printf("\n| %s |\n%s|\n", titles, strings.Repeat("|---", strings.Count(titles, "|")+1))
}
