// Command serving times kindred serve beside a bare net/http handler. It needs Linux and wrk.
//
//	go run ./hack/bench/serving MODEL...
//
// Both servers get the same requests, for uniformly random ids, in alternating
// rounds of wrk -t1 -c16. Each figure is the median of the rounds. With -live, it
// times a server that has a live log beside one that has none.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

var (
	program = flag.String("kindred", "", "the `program` to time (default: built from this source)")
	seconds = flag.Int("seconds", 2, "length of a round")
	rounds  = flag.Int("rounds", 3, "rounds for each figure")
	isBare  = flag.Bool("bare", false, "be the bare server")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "serving:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, models []string) error {
	if *isBare {
		return serveBare(ctx)
	}
	if len(models) == 0 || *rounds < 1 || *seconds < 1 {
		return errors.New("usage: go run ./hack/bench/serving [-kindred PROGRAM] [-seconds 2] [-rounds 3] MODEL [MODEL ...]")
	}
	folder, err := os.MkdirTemp("", "kindred-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if *program == "" {
		*program = filepath.Join(folder, "kindred")
		if out, err := exec.CommandContext(ctx, "go", "build", "-o", *program, "kindred.dev/kindred/engine/cmd/kindred").CombinedOutput(); err != nil {
			return fmt.Errorf("build kindred: %w\n%s", err, out)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bare, err := start(ctx, self, "-bare")
	if err != nil {
		return err
	}
	defer bare.stop()
	for _, model := range models {
		if *timesLive {
			err = timeLive(ctx, model, folder)
		} else {
			err = timeModel(ctx, model, bare, folder)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", model, err)
		}
	}
	return nil
}

type route struct {
	name  string
	paths []string
}

// maxPaths bounds the ids that wrk draws from. With millions, it would be slower than the server.
const maxPaths = 200_000

// describe returns the routes to time, and the size of the model's files.
func describe(ctx context.Context, model string) (routes []route, size int64, err error) {
	opened, err := revision.Open(ctx, store.Folder(model))
	if err != nil {
		return nil, 0, err
	}
	defer opened.Close()
	for _, object := range opened.Manifest.Objects {
		size += object.Size
	}
	paths := func(format string, ids matrix.IDs) (all []string) {
		for i := 0; i < ids.Len(); i += 1 + ids.Len()/maxPaths {
			all = append(all, fmt.Sprintf(format, url.PathEscape(ids.At(int32(i)))))
		}
		return all
	}
	return []route{
		{"recommendations", paths("/v1/users/%s/recommendations", opened.Model.Interactions.Users)},
		{"similar items", paths("/v1/items/%s/similar", opened.Model.Interactions.Items)},
	}, size, nil
}

func timeModel(ctx context.Context, model string, bare *server, folder string) error {
	routes, size, err := describe(ctx, model)
	if err != nil {
		return err
	}
	kindred, err := start(ctx, *program, "serve", model, "--listen", anyPort)
	if err != nil {
		return err
	}
	defer kindred.stop()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\trequests/s\tbare\tshare\tshare by CPU\tp99 at half load\tbare\n", filepath.Base(model))
	for _, route := range routes {
		row, err := timeRoute(ctx, route.paths, kindred, bare, folder)
		if err != nil {
			return fmt.Errorf("%s: %w", route.name, err)
		}
		fmt.Fprintf(table, "%s\t%s\n", route.name, row)
	}
	peak, err := kindred.peakMemory()
	if err != nil {
		return err
	}
	fmt.Fprintf(table, "ready in %.2f s (%.2f CPU-seconds); peak memory %d MiB, of which the model's files are %d MiB\n\n",
		kindred.ready.Seconds(), kindred.readyCPU.Seconds(), peak>>20, size>>20)
	return table.Flush()
}

// timeRoute returns the cells of one row. The share by CPU compares the time that
// wrk and a server together spend on a request, which other work disturbs less than their rates.
func timeRoute(ctx context.Context, paths []string, kindred, bare *server, folder string) (string, error) {
	var rates, bareRates, shares, cpuShares, tails, bareTails []float64
	for range *rounds {
		own, ownErr := saturate(ctx, kindred, paths, folder)
		base, baseErr := saturate(ctx, bare, paths, folder)
		if err := errors.Join(ownErr, baseErr); err != nil {
			return "", err
		}
		tail, ownErr := p99At(kindred, paths, own.rate/2)
		bareTail, baseErr := p99At(bare, paths, own.rate/2)
		if err := errors.Join(ownErr, baseErr); err != nil {
			return "", err
		}
		rates, bareRates = append(rates, own.rate), append(bareRates, base.rate)
		shares, cpuShares = append(shares, own.rate/base.rate), append(cpuShares, base.cpuEach/own.cpuEach)
		tails, bareTails = append(tails, milliseconds(tail)), append(bareTails, milliseconds(bareTail))
	}
	return fmt.Sprintf("%.0f\t%.0f\t%.0f%%\t%.0f%%\t%.1f ms\t%.1f ms",
		median(rates), median(bareRates), 100*median(shares), 100*median(cpuShares), median(tails), median(bareTails)), nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }
