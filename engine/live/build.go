package live

import (
	"context"
	"fmt"
	"slices"
	"time"

	"kindred.dev/kindred/engine/events"
)

// Mark is what a build read of the log. The revision's manifest holds it.
type Mark struct {
	Events  Cursor `json:"events"`
	Changes Cursor `json:"changes"`
	// Digest changes with each event and erasure. Changes of items and compaction leave it alone.
	Digest string `json:"digest"`
	// NewestRow is the time of the data set's own newest row, in Unix microseconds, or 0.
	NewestRow int64 `json:"newestRow,omitempty"`
	// Exclude lists the items that the build left out, and that no change may bring back.
	Exclude []string `json:"exclude,omitempty"`
}

// BuiltIn says which of the log's records a revision has no need of.
type BuiltIn struct {
	// Mark has no cursors if the build did not read the log.
	Mark
	// Created is when the revision was built, and CatalogTime when its catalogue was written.
	Created, CatalogTime time.Time
}

func (b *BuiltIn) hasEvent(r record) bool {
	if b.Events != nil {
		return b.Events.covers(r.position())
	}
	return max(r.time(), r.received()) <= b.NewestRow && r.received() <= b.Created.UnixMicro()
}

// replacesItem reports whether the catalogue is later than a change.
func (b *BuiltIn) replacesItem(r record) bool { return r.received() < b.CatalogTime.UnixMicro() }

// Input is the log as it was at one moment, for a build.
type Input struct {
	Mark
	log     *Log
	changes *changes
}

// Input notes where the log ends, and reads its erasures.
func (l *Log) Input(ctx context.Context) (*Input, error) {
	listed, err := l.events.listTwice(ctx)
	if err != nil {
		return nil, err
	}
	in := &Input{Mark: Mark{Events: listed.reach}, log: l}
	if in.changes, in.Changes, err = l.readChanges(ctx, false); err != nil {
		return nil, err
	}
	in.Digest = in.digest()
	return in, nil
}

// LastEvent returns about when the last event was received, or the zero time.
func (in *Input) LastEvent() time.Time {
	if len(in.Events) == 0 {
		return time.Time{}
	}
	return time.UnixMicro(in.Events.newest()).UTC()
}

func (in *Input) digest() string {
	var lines []string
	since := in.Events.newest() - retireAfter
	for writer, stamp := range in.Events {
		if writer != retired && stamp > since {
			lines = append(lines, fmt.Sprint("events ", writer, stamp))
		}
	}
	var erasures digest
	for user, e := range in.changes.erasures {
		for i, b := range digestOf(fmt.Sprint(user, e.position)) {
			erasures[i] ^= b
		}
	}
	slices.Sort(lines)
	return fmt.Sprintf("%x", digestOf(fmt.Sprint(lines, erasures)))
}

// Erased returns what tells the time up to which a user's rows are erased, or nil if nobody's are.
func (in *Input) Erased() func(user string) (through int64, erased bool) {
	if len(in.changes.erasures) == 0 {
		return nil
	}
	return func(user string) (int64, bool) {
		e, erased := in.changes.erasureOf(user)
		return e.rowsThrough, erased
	}
}

// Read returns the events from shortly before a time on, in the order of their arrival and each with a time, but
// for duplicates and those of erased users. It then compacts the log.
// Duplicates stay there, since a revision may have been built with any one.
func (in *Input) Read(ctx context.Context, from int64) ([]events.Event, error) {
	var all slab
	listed, err := in.log.events.list(ctx)
	if err == nil {
		err = in.log.events.scan(ctx, listed, nil, in.Events, func(r record) error {
			if r.happened() > from-retryWindow {
				all.add(r)
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all.records, oldestFirst)
	read, ids := make([]events.Event, 0, len(all.records)), map[digest]bool{}
	for _, r := range all.records {
		event, id := r.event()
		if id != "" && ids[asDigest(id)] {
			continue
		}
		if ids[asDigest(id)] = true; !in.changes.erases(r) {
			event.Time = r.happened()
			read = append(read, event)
		}
	}
	keep := func(record) bool { return true }
	return read, in.log.compact(ctx, keep, keep)
}

// compact drops the changes that were replaced, the events that were erased, and all that the two functions refuse.
func (l *Log) compact(ctx context.Context, keepEvent, keepItem func(record) bool) error {
	c, _, err := l.readChanges(ctx, true)
	if err == nil {
		err = l.events.compact(ctx, func(r record) bool { return keepEvent(r) && !c.erases(r) })
	}
	if err != nil {
		return err
	}
	return l.changes.compact(ctx, func(r record) bool { return c.isCurrent(r) && (r.kind() == erasureRecord || keepItem(r)) })
}

// retryWindow is how much older than the newest row an event must be for builds to forget it. Until then its id tells a retry.
const retryWindow = int64(time.Hour / time.Microsecond)

// Clean removes what none of the kept revisions needs, and no later build: the events that all
// their data sets have passed, and the changes that all their catalogues have. Erasures stay.
func (l *Log) Clean(ctx context.Context, kept []BuiltIn) error {
	if len(kept) == 0 {
		return nil
	}
	return l.compact(ctx, func(r record) bool {
		return slices.ContainsFunc(kept, func(b BuiltIn) bool { return !b.hasEvent(r) || r.happened() > b.NewestRow-retryWindow })
	}, func(r record) bool {
		return slices.ContainsFunc(kept, func(b BuiltIn) bool { return !b.replacesItem(r) })
	})
}
