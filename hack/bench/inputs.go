package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// input is a real data set, or a generated one, or a real one that a generated one replaces if it is absent.
type input struct {
	// name is that of the generated file, and realName that of the real one.
	name, realName string
	// real is a path under KINDRED_DATA.
	real  string
	shape interface{ write(out *bufio.Writer) }
}

var (
	movieLens20M = shape{users: 138493, items: 26744, activity: movieLensUsers, popularity: movieLensItems}
	sparseShape  = shape{
		users: 52_000, items: 90_000,
		activity: curve{{0, 3}, {.5, 7}, {.9, 22}, {.99, 80}, {1, 2000}}, popularity: curve{{0, 1}, {.5, 4}, {.99, 50}, {1, 400}},
	}

	large = input{name: "synth-20M", shape: movieLens20M}
	small = input{name: "synth-1M", realName: "MovieLens 1M", real: "ml-1m/ratings.dat", shape: shape{
		users: 6040, items: 3706,
		activity: curve{{0, 20}, {.5, 96}, {.9, 400}, {.99, 900}, {1, 2300}}, popularity: curve{{0, 1}, {.25, 33}, {.5, 124}, {.9, 730}, {1, 3400}},
	}}
	sparse     = input{name: "synth-sparse", realName: "amazon-book", real: "amazon-book/pairs.tsv", shape: sparseShape}
	continuous = input{name: "synth-20M-continuous", shape: changed(movieLens20M, func(s *shape) { s.continuous = true })}
	huge       = input{name: "synth-200M", shape: changed(movieLens20M, func(s *shape) { s.copies = 10 })}
	withBot    = input{name: "one-bot", shape: changed(sparseShape, func(s *shape) { s.bot = true })}
	manyUsers  = input{name: "million-users", shape: shape{
		users: 1_000_000, items: 100_000, activity: constant(5), popularity: curve{{0, 2}, {.5, 15}, {.99, 500}, {1, 20_000}},
	}}
	longTail = input{name: "long-tail", shape: shape{
		users: 200_000, items: 60_000, counts: true,
		activity:   curve{{0, 2}, {.5, 14}, {.9, 65}, {.99, 300}, {.999, 1200}, {1, 5000}},
		popularity: curve{{0, 6}, {.5, 28}, {.9, 150}, {.99, 1200}, {.999, 8000}, {1, 60_000}},
	}}
	sessions         = input{name: "synth-sessions", realName: "Diginetica", real: "diginetica/train.csv.gz", shape: shop{events: 900_000, items: 43_000}}
	largeShop        = input{name: "large-shop", shape: shop{events: 50_000_000, items: 1_000_000}}
	largeShopCatalog = input{name: "large-shop-catalog", shape: catalog{items: 1_000_000}}
	fullyRated       = input{name: "fully-rated", shape: shape{users: 20_000, items: 100, activity: constant(100), popularity: constant(20_000)}}
)

func changed(s shape, change func(*shape)) shape {
	change(&s)
	return s
}

// file returns the input's name and path. Generated files are kept for the next run.
func (in input) file() (name, path string, err error) {
	if data := os.Getenv("KINDRED_DATA"); data != "" && in.real != "" {
		return in.realName, filepath.Join(data, in.real), nil
	}
	path = filepath.Join(*folder, in.name+".csv")
	if _, err := os.Stat(path); err == nil {
		return in.name, path, nil
	}
	fmt.Fprintln(os.Stderr, "Generating", path)
	file, err := os.Create(path + ".part")
	if err != nil {
		return "", "", err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	in.shape.write(out)
	return in.name, path, cmp.Or(out.Flush(), file.Close(), os.Rename(file.Name(), path))
}
