package main

import (
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// dataSet says how to read a file. Columns count from 1, and 0 is none.
type dataSet struct {
	path, test, catalog string
	// flags are those without which the command refuses the file.
	flags                   string
	separator               string
	header                  bool
	user, item, value, time int
	// An event is liked if its value is above likedAbove.
	likedAbove float64
	// madeUpTimes says that only the order of a user's events is real.
	madeUpTimes bool
}

var (
	beauty = dataSet{path: "amazon-beauty/train.csv.gz", test: "amazon-beauty/test.csv.gz", catalog: "amazon-beauty/catalog.csv.gz",
		separator: ",", header: true, user: 1, item: 2, time: 3, madeUpTimes: true}
	diginetica = dataSet{path: "diginetica/train.csv.gz", test: "diginetica/test.csv.gz", separator: ",", header: true, user: 1, item: 2, time: 3, madeUpTimes: true}
	yoochoose  = dataSet{path: "yoochoose/train.tsv.gz", test: "yoochoose/test.tsv.gz", separator: "\t", header: true, user: 1, item: 2, time: 3}
	retail     = dataSet{path: "online-retail/online-retail.csv.gz", separator: ",", header: true, user: 7, item: 2, value: 4, time: 5}
	topN       = dataSet{path: "ml-1m-topn/train.tsv", test: "ml-1m-topn/test.tsv", separator: "\t", user: 1, item: 2}
	ml100K     = dataSet{path: "ml-100k/u.data", separator: "\t", user: 1, item: 2, value: 3, time: 4, likedAbove: 2.5}
	ml1M       = dataSet{path: "ml-1m/ratings.dat", separator: "::", user: 1, item: 2, value: 3, likedAbove: 2.5}
	mlSmall    = dataSet{path: "ml-latest-small/ratings.csv", catalog: "ml-latest-small/movies.csv",
		separator: ",", header: true, user: 1, item: 2, value: 3, time: 4, likedAbove: 2.5}
	lastFM = dataSet{path: "lastfm/user_artists.dat", separator: "\t", header: true, user: 1, item: 2, value: 3}

	dataSets = []dataSet{
		beauty,
		{path: "amazon-book/pairs.tsv", separator: "\t", user: 1, item: 2},
		{path: "book-crossing/quoted-piece.csv", flags: "--encoding latin1", separator: ";", user: 1, item: 2, value: 3, likedAbove: -1}, // 0 is read, but not rated
		{path: "complete-journey/transactions.csv.gz", catalog: "complete-journey/products.csv.gz", separator: ",", header: true, user: 1, item: 4, value: 5, time: 11},
		diginetica,
		{path: "filmtrust/ratings.txt", separator: " ", user: 1, item: 2, value: 3, likedAbove: 2},
		{path: "jester/jester5k.csv", separator: ",", header: true, user: 1, item: 2, value: 3},
		lastFM, ml100K, ml1M, topN, mlSmall, retail, yoochoose,
	}
)

func (d dataSet) name() string  { return filepath.Dir(d.path) }
func (d dataSet) skipped() bool { return !chosen.MatchString(d.path) }

// event is a line of a file. Its exported fields are those of a request's history.
type event struct {
	Item  string   `json:"item"`
	Value *float64 `json:"value,omitempty"`
	Time  float64  `json:"time,omitempty"`

	user, line string
	liked      bool
}

// file is a data file's events. Parts of it are written with their lines unchanged, so that
// the command reads them as it does the whole.
type file struct {
	header string
	events []event
}

func (d dataSet) read(path string) (f file, err error) {
	text, err := readText(filepath.Join(data, path))
	if err != nil {
		return f, err
	}
	for line := range strings.Lines(text) {
		if d.header && f.header == "" {
			f.header = line
			continue
		}
		e, err := d.parse(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return f, fmt.Errorf("%s: %q: %w", path, line, err)
		}
		f.events = append(f.events, e)
	}
	return f, nil
}

func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var r io.Reader = f
	if strings.HasSuffix(path, ".gz") {
		if r, err = gzip.NewReader(f); err != nil {
			return "", err
		}
	}
	text, err := io.ReadAll(r)
	return string(text), err
}

func (d dataSet) parse(line string) (e event, err error) {
	fields := strings.Split(strings.TrimSpace(line), d.separator)
	if strings.Contains(line, `"`) {
		r := csv.NewReader(strings.NewReader(strings.ReplaceAll(strings.TrimSpace(line), `\"`, `""`)))
		r.Comma, r.LazyQuotes = rune(d.separator[0]), true
		if fields, err = r.Read(); err != nil {
			return e, err
		}
	}
	if len(fields) < max(d.user, d.item, d.value, d.time) {
		return e, io.ErrUnexpectedEOF
	}
	e = event{user: fields[d.user-1], Item: strings.ToValidUTF8(fields[d.item-1], "?"), line: line, liked: true}
	if d.value > 0 {
		value, err := strconv.ParseFloat(fields[d.value-1], 64)
		if err != nil {
			return e, err
		}
		e.Value, e.liked = &value, value > d.likedAbove
	}
	if d.time > 0 {
		if at, notDate := time.Parse(time.DateTime, fields[d.time-1]); notDate == nil {
			e.Time = float64(at.Unix())
		} else {
			e.Time, err = strconv.ParseFloat(fields[d.time-1], 64)
		}
	}
	return e, err
}

func (f file) where(keep func(event) bool) file {
	return file{f.header, slices.DeleteFunc(slices.Clone(f.events), func(e event) bool { return !keep(e) })}
}

func (f file) write(name string) (path string, err error) {
	text := []byte(f.header)
	for _, e := range f.events {
		text = append(append(text, e.line...), '\n')
	}
	path = filepath.Join(scratch, name)
	return path, os.WriteFile(path, text, 0o600)
}

// histories returns each user's events by time. The users, and the events of one time, are in a
// seeded random order, since a file's own is often that of the ids. Lines with no user are left out.
func (f file) histories() (all [][]event) {
	events, places := slices.Clone(f.events), map[string]int{}
	shuffle(events, 0)
	for _, e := range events {
		if _, met := places[e.user]; !met && e.user != "" {
			places[e.user], all = len(all), append(all, nil)
		}
		if e.user != "" {
			all[places[e.user]] = append(all[places[e.user]], e)
		}
	}
	for _, h := range all {
		slices.SortStableFunc(h, func(a, b event) int { return cmp.Compare(a.Time, b.Time) })
	}
	shuffle(all, 0)
	return all
}

func shuffle[T any](list []T, seed int) {
	rand.New(rand.NewPCG(1, uint64(seed))).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

// byUser returns the same as histories, by the users' ids.
func (f file) byUser() map[string][]event {
	users := map[string][]event{}
	for _, h := range f.histories() {
		users[h[0].user] = h
	}
	return users
}

// popularity counts the users who liked each item.
func (f file) popularity() weights {
	users, counted := weights{}, map[[2]string]bool{}
	for _, e := range f.events {
		if pair := [2]string{e.user, e.Item}; e.liked && e.user != "" && !counted[pair] {
			counted[pair] = true
			users[e.Item]++
		}
	}
	return users
}

// trend counts each item's liked events, with a half-life of a week before now.
func (f file) trend(now float64) weights {
	trend := weights{}
	for _, e := range f.events {
		if e.liked && e.user != "" {
			trend[e.Item] += math.Exp2((e.Time - now) / (7 * day))
		}
	}
	return trend
}

const day = 24 * 60 * 60
