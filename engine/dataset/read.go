// Package dataset turns exported ratings, counts or events into a matrix.
//
// Workers parse batches of rows into packed blocks, with a code for each id. Once
// all ids are known and sorted, the rows move to buckets of neighbouring users.
// Package events then sorts and merges each bucket in place, as a part of the matrix.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"unicode/utf8"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
)

// File is one object or local file.
type File = table.File

// Pair is a user and an item, spelled as in their file.
type Pair struct{ User, Item string }

// Read reads files, in the order given, as one data set.
func Read(ctx context.Context, files []File, o Options) (*matrix.Interactions, *Summary, error) {
	return read(ctx, files, o, nil)
}

// ReadTest reads held-out rows as the training rows were read, but with no window,
// decay or limits. The result has its own indices, but ids that the training set
// knows are spelled as they are there.
func ReadTest(ctx context.Context, files []File, o Options, train *matrix.Interactions) (*matrix.Interactions, *Summary, error) {
	o.Window, o.HalfLife, o.Limits = "", "", Limits{}
	return read(ctx, files, o, train)
}

func read(ctx context.Context, files []File, o Options, train *matrix.Interactions) (*matrix.Interactions, *Summary, error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	l, err := load(ctx, files, o)
	if err != nil {
		return nil, nil, err
	}
	var known [2]matrix.IDs
	if train != nil {
		known, l.options.Values = [2]matrix.IDs{train.Users, train.Items}, cmp.Or(o.Values, train.Transform)
	} else if l.layout != nil {
		// Held-out rows may well lack a kind of event, or be one for each user.
		if err := cmp.Or(l.checkEvents(), l.layout.checkUsers(int64(l.ids[userRole].size()), l.kept(), len(files))); err != nil {
			return nil, nil, err
		}
	}
	s := &Summary{}
	if s.describeFiles(files, l); len(l.blocks) == 0 && !l.startsEmpty(s) {
		return nil, nil, s.describeSkips(files, l)
	}
	var ids [2]ranked
	var errs [2]error
	parallel.Run(len(ids), func(role int) { ids[role], errs[role] = l.ids[role].rank(known[role], l.dotted[role]) })
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, nil, err
	}
	empty := l.startsEmpty(s)
	if o.Live != nil {
		if err := l.joinLive(&ids, s); err != nil {
			return nil, nil, err
		}
	}
	r, err := assemble(ctx, l, ids[userRole], ids[itemRole], s)
	if err != nil {
		return nil, nil, err
	}
	if err := s.describeSkips(files, l); err != nil && !empty {
		return nil, nil, err
	}
	if err := s.describeWarnings(l, r); err != nil {
		return nil, nil, err
	}
	return r, s, nil
}

var errNoID = errors.New("is empty, where an id is expected")

// ReadPairs returns the user and item of each row, in file order. No row is
// skipped, so that answers line up with the file.
func ReadPairs(ctx context.Context, files []File, o Options) ([]Pair, error) {
	o.Columns.Value, o.Columns.Time, o.Columns.Event, o.MaxBadRows = None, None, None, 0
	var mutex sync.Mutex
	batches := map[table.Order][]Pair{}
	visit := func(b *table.Batch) error {
		users, items := b.Columns[userRole].Strings(b.Rows), b.Columns[itemRole].Strings(b.Rows)
		pairs := make([]Pair, b.Rows)
		for row := range pairs {
			pairs[row] = Pair{users[row], items[row]}
			if role := slices.Index([]string{users[row], items[row]}, ""); role >= 0 {
				b.Reject(row, role, errNoID)
			}
			if role := slices.Index([]bool{utf8.ValidString(users[row]), utf8.ValidString(items[row])}, false); role >= 0 {
				return b.NotUTF8(row, role, section)
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		batches[b.Order] = pairs
		return nil
	}
	l := &loader{options: Options{Columns: o.Columns, Dialect: o.Dialect, IDs: o.IDs}}
	scanner := newScanner(o, l.choose, func() func(*table.Batch) error { return visit })
	scanner.Advice = ""
	if _, err := scanner.Scan(ctx, files); err != nil {
		return nil, err
	}
	var pairs []Pair
	for _, order := range slices.Sorted(maps.Keys(batches)) {
		pairs = append(pairs, batches[order]...)
	}
	return pairs, nil
}
