package live

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/store"
)

const (
	pollInterval = time.Second
	tidyInterval = 2 * time.Second
	// listTimeout is short, so that a connection that an outage left hanging is soon replaced.
	listTimeout = 10 * time.Second
	readTimeout = 2 * time.Minute
	// lockedRecords is how many records are added while readers wait.
	lockedRecords = 256
)

// Replica is one pod's copy of the log, through which it also writes. It belongs
// to no one revision, and is safe for concurrent use.
type Replica struct {
	log                       *Log
	eventWriter, changeWriter *writer
	now                       func() time.Time

	// reading is held while catching up.
	reading    *semaphore.Weighted
	caughtUp   atomic.Pointer[time.Time]
	damaged    atomic.Int64
	logFailure rate.Sometimes

	mutex                     sync.RWMutex
	recent                    *recent
	changes                   *changes
	eventCursor, changeCursor Cursor
	// clock is the greatest stamp that was seen or given out.
	clock int64
	// itemsChanged is closed and replaced when items change.
	itemsChanged chan struct{}
}

// NewReplica reads the log in s. It has then seen every write that was acknowledged before the call.
func NewReplica(ctx context.Context, s store.Store) (*Replica, error) {
	p := &Replica{
		now: time.Now, logFailure: rate.Sometimes{Interval: 10 * time.Second}, reading: semaphore.NewWeighted(1), itemsChanged: make(chan struct{}),
		recent: newRecent(), changes: newChanges(), eventCursor: Cursor{}, changeCursor: Cursor{},
	}
	p.log = Open(s, func(problem string) {
		p.damaged.Add(1)
		slog.Error(problem)
	})
	p.eventWriter, p.changeWriter = newWriter(p.log.events, p.commitEvents), newWriter(p.log.changes, p.commitChanges)
	return p, p.catchUpFully(ctx)
}

// Follow reads what other pods write, and merges what this one has, until ctx ends.
func (p *Replica) Follow(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { repeat(ctx, pollInterval, "reading the live log", p.CatchUp) })
	group.Go(func() { repeat(ctx, tidyInterval, "merging the live log", p.tidy) })
	group.Wait()
}

// repeat logs when a task begins to fail, and when it recovers.
func repeat(ctx context.Context, interval time.Duration, name string, task func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		attempt, cancel := context.WithTimeout(ctx, readTimeout)
		err := fault.Ignore(task(attempt), fault.DataChanged) // a build has compacted the log meanwhile
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn(name+" fails", "cause", err)
		} else if err == nil && failing {
			slog.Info(name + " works again")
		}
		failing = err != nil
	}
}

func (p *Replica) tidy(ctx context.Context) error {
	return errors.Join(p.eventWriter.tidy(ctx), p.changeWriter.tidy(ctx))
}

// catchUpFully lists twice, for the reason that listTwice does.
func (p *Replica) catchUpFully(ctx context.Context) error {
	if err := p.CatchUp(ctx); err != nil {
		return err
	}
	return p.CatchUp(ctx)
}

// CatchUp reads what has been written since the last call.
func (p *Replica) CatchUp(ctx context.Context) error {
	if err := p.reading.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.reading.Release(1)
	start := time.Now()
	listing, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	objects, err := p.log.store.List(listing)
	if err == nil {
		err = p.readChanges(ctx, objects)
	}
	if err == nil {
		err = p.readEvents(ctx, objects)
	}
	if err == nil {
		p.caughtUp.Store(&start)
	}
	return err
}

// readNew visits the records of a stream that are beyond one of the replica's cursors, and returns how far they reach.
func (p *Replica) readNew(ctx context.Context, s *stream, objects []store.Object, cursor Cursor, visit func(record) error) (Cursor, error) {
	l, err := s.parse(ctx, objects)
	if err != nil {
		return nil, err
	}
	p.mutex.Lock()
	from := maps.Clone(cursor)
	p.clock = max(p.clock, l.reach.newest())
	p.mutex.Unlock()
	if floor := l.reach[retired]; from.newest() > floor+retireAfter/2 {
		from.join(Cursor{retired: floor}) // it read those writers days after they fell silent, and need not open the checkpoint
	}
	return l.reach, s.scan(ctx, l, from, l.reach, visit)
}

func (p *Replica) readChanges(ctx context.Context, objects []store.Object) error {
	version := p.changes.itemsVersion // only the holder of reading writes it
	reach, err := p.readNew(ctx, p.log.changes, objects, p.changeCursor, func(r record) error {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.changes.add(r)
		return nil
	})
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err == nil {
		p.changeCursor.join(reach)
	}
	if p.changes.itemsVersion != version {
		close(p.itemsChanged)
		p.itemsChanged = make(chan struct{})
	}
	return err
}

// readEvents reads no more than the replica can hold, so a long log makes no slow start.
func (p *Replica) readEvents(ctx context.Context, objects []store.Object) error {
	var fresh slab
	reach, err := p.readNew(ctx, p.log.events, objects, p.eventCursor, func(r record) error {
		if fresh.add(r); len(fresh.records) >= p.recent.maxEvents || fresh.bytes >= p.recent.maxBytes {
			return errStop
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.Reverse(fresh.records)
	slices.SortFunc(fresh.records, oldestFirst)
	p.addEvents(fresh.records)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.eventCursor.join(reach)
	return nil
}

// addEvents takes records that are oldest first. The pod's own may come twice: once written, and once listed.
func (p *Replica) addEvents(records []record) {
	for some := range slices.Chunk(records, lockedRecords) {
		p.mutex.Lock()
		for i, r := range some {
			if at := r.position(); !p.eventCursor.covers(at) {
				p.eventCursor[at.writer] = at.stamp
				p.recent.add(r)
			}
			some[i] = nil // so that a long reading is freed as it is copied
		}
		p.mutex.Unlock()
	}
}

// stamps reserves a run of stamps, and returns the first.
func (p *Replica) stamps(count int) int64 {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	first := max(p.clock+1, p.now().UnixMicro())
	p.clock = first + int64(count) - 1
	return first
}

func (p *Replica) commitEvents(ctx context.Context, records []record) error {
	err := p.eventWriter.put(ctx, records, p.stamps(len(records)), p.now().UnixMicro())
	if err == nil {
		p.addEvents(records)
	}
	return err
}

// commitChanges reads its own segment back, which gives the records the store's time.
func (p *Replica) commitChanges(ctx context.Context, records []record) error {
	err := p.catchUpFully(ctx)
	if err == nil {
		err = p.changeWriter.put(ctx, records, p.stamps(len(records)), 0)
	}
	for err == nil && !p.hasChange(records[0].position()) {
		err = p.CatchUp(ctx)
	}
	return err
}

func (p *Replica) hasChange(at position) bool {
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	return p.changeCursor.covers(at)
}

// Event is an event as a client sends it.
type Event struct {
	events.Event
	// ID, unless empty, tells a retry from a new event.
	ID string
}

// AddEvents stores events, all or none. It reports which were known to be retries, and so were left out.
func (p *Replica) AddEvents(sent []Event) (retries []bool, err error) {
	retries = make([]bool, len(sent))
	records, ids := make([]record, 0, len(sent)), map[string]bool{}
	for i, e := range sent {
		var id string
		if e.ID != "" {
			d := digestOf(e.ID)
			id = string(d[:])
			p.mutex.RLock()
			retries[i], ids[id] = ids[id] || p.recent.hasID(id), true
			p.mutex.RUnlock()
		}
		if !retries[i] {
			records = append(records, newRecord(eventRecord, e.Time, e.Value, id, e.User, e.Item, e.Kind))
		}
	}
	return retries, p.append(p.eventWriter, records)
}

// SetItems stores changes of items, all or none.
func (p *Replica) SetItems(all []catalog.Change) error { return p.appendChanges(itemRecords(all)) }

// Erase stores the erasure of a user. Their rows in a data set are erased up to now, or up to a later time, if one is given.
func (p *Replica) Erase(user string, through int64) error {
	d := digestOf(matrix.Undotted(user))
	p.mutex.RLock()
	last, _ := p.changes.erasureOf(user)
	p.mutex.RUnlock()
	return p.appendChanges([]record{newRecord(erasureRecord, max(through, last.rowsThrough), 0, string(d[:]))})
}

func (p *Replica) appendChanges(records []record) error {
	p.mutex.RLock()
	err := p.changes.admit(records)
	p.mutex.RUnlock()
	if err != nil {
		return err
	}
	return p.append(p.changeWriter, records)
}

// append marks each failure of the store as StorageUnavailable, since none is the client's fault.
func (p *Replica) append(w *writer, records []record) error {
	if len(records) == 0 {
		return nil
	}
	if slices.ContainsFunc(records, func(r record) bool { return len(r) > maxRecord }) {
		return fault.New(fault.TooLarge, "an event or an attribute has more than %d bytes", maxRecord)
	}
	if err := w.append(records); err != nil {
		p.logFailure.Do(func() { slog.Warn("writing the live log fails", "cause", err) })
		return fault.New(fault.StorageUnavailable, "%w", err)
	}
	return nil
}

// History returns a user's events that a revision lacks, oldest first, and whether what the revision has of them is erased.
func (p *Replica) History(user string, built *BuiltIn) (history []events.Event, erased bool) {
	var space [32]record
	p.mutex.RLock()
	records := p.recent.of(user, built, space[:0])
	e, erased := p.changes.erasureOf(user)
	p.mutex.RUnlock()
	history = make([]events.Event, 0, len(records))
	for _, r := range records {
		if !erased || e.compare(r.position()) < 0 {
			event, _ := r.event()
			history = append(history, event)
		}
	}
	return history, erased && !built.Changes.covers(e.position)
}

// Erased reports whether what a revision has of a user is erased.
func (p *Replica) Erased(user string, built *BuiltIn) bool {
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	e, erased := p.changes.erasureOf(user)
	return erased && !built.Changes.covers(e.position)
}

// ItemsChanged returns a channel that is closed at the next change of items.
func (p *Replica) ItemsChanged() <-chan struct{} {
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	return p.itemsChanged
}

// Items returns the changes that hold for a revision, in the order of their ids.
func (p *Replica) Items(built *BuiltIn) []catalog.Change {
	p.mutex.RLock()
	records := slices.Collect(maps.Values(p.changes.items))
	p.mutex.RUnlock()
	excluded := map[string]bool{}
	for _, id := range built.Exclude {
		excluded[matrix.Undotted(id)] = true
	}
	return itemChanges(slices.DeleteFunc(records, func(r record) bool { return built.replacesItem(r) || excluded[r.itemKey().item] }))
}

// Status is the state of a replica, for metrics.
type Status struct {
	// Lag is the age of the last listing whose objects were all read.
	Lag                       time.Duration
	Events, Changes, Erasures int
	Damaged                   int64
}

// Status returns the replica's state.
func (p *Replica) Status() Status {
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	return Status{time.Since(*p.caughtUp.Load()), p.recent.count, len(p.changes.items), len(p.changes.erasures), p.damaged.Load()}
}
