// Command demo is the body of `make demo`. It runs on the local cluster's node or, with -local, anywhere.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"kindred.dev/kindred/hack/sample"
)

// setting is one that the resource and the command name alike.
type setting struct{ name, value string }

type demo struct {
	dataset, catalog string
	encoding         string
	settings         []setting
	users            []string
	// tour holds further requests that suit the data.
	tour          []string
	kindred, work string
}

func main() {
	var d demo
	flag.StringVar(&d.dataset, "dataset", "", "a file or folder of ratings or events (default: a generated sample)")
	flag.StringVar(&d.catalog, "catalog", "", "a file of item titles")
	flag.StringVar(&d.encoding, "encoding", "", "the files' encoding, if it is not UTF-8")
	for _, name := range []string{"mode", "similarity", "k"} {
		flag.Func(name, "the model's "+name+", if not the default", func(value string) error {
			if value != "" {
				d.settings = append(d.settings, setting{name, value})
			}
			return nil
		})
	}
	flag.StringVar(&d.kindred, "kindred", "kindred", "the kindred program, for -local")
	flag.StringVar(&d.work, "work", ".", "a folder for the sample and the manifest")
	user := flag.String("for", "", "the user to ask about (default: the file's first, and two who have the most popular item)")
	local := flag.Bool("local", false, "use `kindred run`, not a cluster")
	flag.Parse()
	if *user != "" {
		d.users = []string{*user}
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := d.run(ctx, *local)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func (d *demo) run(ctx context.Context, local bool) error {
	if d.dataset == "" {
		if err := d.writeSample(); err != nil {
			return err
		}
	}
	if local {
		return d.withoutCluster(ctx)
	}
	return d.onCluster(ctx)
}

func (d *demo) writeSample() error {
	fmt.Println("The sample is a hobby shop's purchases. Each customer's id names their hobby.")
	// The manifests in config/samples read the demo's data by this name.
	d.dataset, d.catalog = filepath.Join(d.work, "ratings.csv"), filepath.Join(d.work, "catalog.csv")
	if d.users == nil {
		d.users = sample.Customers()[:3]
	}
	d.tour = []string{"/v1/items/tent/similar?by=next&n=3", "/v1/trending?n=3", "/v1/users/camper-1/recommendations?n=3&new=1"}
	if err := os.WriteFile(d.dataset, sample.Events(1, 3000, time.Now().Truncate(24*time.Hour)), 0o644); err != nil {
		return err
	}
	return os.WriteFile(d.catalog, sample.ShopCatalog(), 0o644)
}
