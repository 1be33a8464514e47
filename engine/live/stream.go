package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/store"
)

// Folder is the log's place within a model's location, as task.LiveFolder is for the operator.
const Folder = "live/"

const (
	// parallelRequests is how many objects are read or deleted at once.
	parallelRequests = 16
	// readAhead bounds the bytes of the segments that are read at once.
	readAhead = 16 << 20
	// listAttempts is how many listings must lack a range before it counts as lost.
	listAttempts = 3
)

// Log is a model's log in a store.
type Log struct {
	store           store.Store
	events, changes *stream
}

// Open returns the log in s, and touches nothing. Report is told once of each damaged object.
func Open(s store.Store, report func(problem string)) *Log {
	var reported sync.Map
	once := func(problem string) {
		if _, again := reported.LoadOrStore(problem, true); !again {
			report(problem)
		}
	}
	return &Log{s, &stream{store: s, folder: "events/", report: once}, &stream{store: s, folder: "changes/", report: once}}
}

// stream is one folder of the log.
type stream struct {
	store  store.Store
	folder string
	report func(problem string)
	// cursors holds the Cursor of each listed checkpoint, by its store.Object.
	cursors sync.Map
}

// segment holds one writer's records from after one stamp through another, newest first.
type segment struct {
	store.Object
	writer         uint64
	after, through int64
}

// checkpoint holds what is still needed of all the records that its cursor covers, roughly newest first.
type checkpoint struct {
	store.Object
	cursor Cursor
}

// listing is the objects of a stream. One that is replaced during a listing may be missed, and its replacement too.
type listing struct {
	segments    map[uint64][]segment
	checkpoints []checkpoint
	// reach covers all of them.
	reach Cursor
}

// These names have the form of a revision's objects, and so are never taken for a data set's files.
var objectName = regexp.MustCompile(`^(?:checkpoint|([0-9a-f]{16}))-([0-9a-f]{16})([0-9a-f]{16})\.kindred$`)

func (s *stream) segmentKey(writer uint64, after, through int64) string {
	return fmt.Sprintf("%s%016x-%016x%016x.kindred", s.folder, writer, after, through)
}

func (s *stream) list(ctx context.Context) (listing, error) {
	objects, err := s.store.List(ctx)
	if err != nil {
		return listing{}, err
	}
	return s.parse(ctx, objects)
}

// listTwice also reaches what one listing may miss. All that was acknowledged before it is within its reach.
func (s *stream) listTwice(ctx context.Context) (listing, error) {
	first, err := s.list(ctx)
	if err != nil {
		return first, err
	}
	second, err := s.list(ctx)
	if err == nil {
		second.reach.join(first.reach)
	}
	return second, err
}

// parse picks the stream's objects out of the log's.
func (s *stream) parse(ctx context.Context, objects []store.Object) (listing, error) {
	l := listing{segments: map[uint64][]segment{}, reach: Cursor{}}
	for _, object := range objects {
		name, inside := strings.CutPrefix(object.Key, s.folder)
		if !inside || strings.HasPrefix(name, ".") {
			continue
		}
		match := objectName.FindStringSubmatch(name)
		if match != nil && match[1] == "" {
			cursor, err := s.cursorOf(ctx, object)
			if fault.ReasonOf(err) == fault.DataChanged {
				return s.list(ctx)
			} else if err != nil {
				return l, err
			}
			l.checkpoints = append(l.checkpoints, checkpoint{object, cursor})
			l.reach.join(cursor)
		} else if seg, ok := segmentOf(object, match); ok {
			l.segments[seg.writer] = append(l.segments[seg.writer], seg)
			l.reach.advance(position{seg.writer, seg.through})
		} else {
			s.report(s.store.URI(object.Key) + " is no object of the live log, and is ignored")
		}
	}
	for key := range s.cursors.Range {
		if !slices.ContainsFunc(l.checkpoints, func(c checkpoint) bool { return c.Object == key }) {
			s.cursors.Delete(key)
		}
	}
	return l, nil
}

func segmentOf(object store.Object, match []string) (seg segment, ok bool) {
	if match == nil {
		return seg, false
	}
	writer, _ := strconv.ParseUint(match[1], 16, 64) // it has 16 digits
	after, afterErr := strconv.ParseInt(match[2], 16, 62)
	through, throughErr := strconv.ParseInt(match[3], 16, 62)
	return segment{object, writer, after, through}, afterErr == nil && throughErr == nil && writer != retired && after < through
}

// cursorOf reads the start of a checkpoint. If that is damaged, the records themselves tell what it covers.
func (s *stream) cursorOf(ctx context.Context, object store.Object) (Cursor, error) {
	if cached, ok := s.cursors.Load(object); ok {
		return cached.(Cursor), nil
	}
	cursor := Cursor{}
	read := func(toEnd bool) (whole bool, err error) {
		return s.read(ctx, object, func(r record) error {
			if r.kind() != cursorRecord && !toEnd {
				return errStop
			}
			cursor.advance(r.position())
			return nil
		})
	}
	whole, err := read(false)
	if errors.Is(err, errStop) {
		if err = nil; !whole {
			_, err = read(true)
		}
	}
	if err == nil {
		s.cursors.Store(object, cursor)
	}
	return cursor, err
}

// read visits an object's intact records, and reports any damage.
func (s *stream) read(ctx context.Context, object store.Object, visit func(record) error) (whole bool, err error) {
	body, err := s.store.Open(ctx, object, 0, object.Size)
	if err != nil {
		return false, err
	}
	defer body.Close()
	whole, err = readRecords(body, object.Size, func(r record) error {
		if r.received() == 0 { // a change is dated by the store's clock, as a catalogue is
			r.seal(r.position(), object.Modified.UnixMicro())
		}
		return visit(r)
	})
	if !whole && (err == nil || errors.Is(err, errStop)) {
		s.report(s.store.URI(object.Key) + " is damaged; its intact records are used, and the others are lost")
	}
	return whole, err
}

// chain returns the fewest segments that lead back from one stamp of a writer towards
// another, newest first. It ends where there is a gap.
func (l listing) chain(writer uint64, after, through int64) (chain []segment) {
	for through > after {
		var best *segment
		for i, seg := range l.segments[writer] {
			if seg.after < through && through <= seg.through &&
				(best == nil || cmp.Or(cmp.Compare(max(after, seg.after), max(after, best.after)), cmp.Compare(seg.Size, best.Size)) < 0) {
				best = &l.segments[writer][i]
			}
		}
		if best == nil {
			break
		}
		chain, through = append(chain, *best), best.after
	}
	return chain
}

// readSegments fetches several segments at once, and visits them in the order given.
func (s *stream) readSegments(ctx context.Context, segments []segment, visit func(segment, []record) error) error {
	for len(segments) > 0 {
		count, size := 0, int64(0)
		for ; count < min(len(segments), parallelRequests) && size < readAhead; count++ {
			size += segments[count].Size
		}
		slabs := make([]slab, count)
		group, ctx := errgroup.WithContext(ctx)
		for i := range slabs {
			group.Go(func() error {
				_, err := s.read(ctx, segments[i].Object, func(r record) error { slabs[i].add(r); return nil })
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for i := range slabs {
			if err := visit(segments[i], slabs[i].records); err != nil {
				return err
			}
		}
		segments = segments[count:]
	}
	return nil
}

// scan visits once each record that upTo covers and from does not, roughly newest first,
// until visit returns errStop. It starts from a listing, and lists again where objects have been replaced.
func (s *stream) scan(ctx context.Context, l listing, from, upTo Cursor, visit func(record) error) (err error) {
	sc := scanner{stream: s, from: from, rest: maps.Clone(upTo), visit: visit}
	for failures := 0; ; {
		before := maps.Clone(sc.rest)
		if err = sc.segments(ctx, l); err == nil {
			err = sc.checkpoints(ctx, l)
		}
		switch {
		case errors.Is(err, errStop), err == nil && sc.done():
			return nil
		case err != nil && (fault.ReasonOf(err) != fault.DataChanged || sc.torn || failures > 10*listAttempts):
			return err
		case !maps.Equal(before, sc.rest):
			failures = 0
		}
		if failures++; err == nil && failures > listAttempts {
			sc.skipGaps(l)
		} else if l, err = s.list(ctx); err != nil {
			return err
		}
	}
}

// scanner is a scan under way.
type scanner struct {
	*stream
	// rest covers the records that are yet to be visited, and those of from.
	from, rest Cursor
	visit      func(record) error
	// torn says that only a part of a checkpoint was visited.
	torn bool
}

func (sc *scanner) needs(writer uint64) bool { return sc.rest.at(writer) > sc.from.at(writer) }

func (sc *scanner) done() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(sc.rest)), sc.needs)
}

func (sc *scanner) offer(r record) error {
	if p := r.position(); r.kind() != cursorRecord && sc.rest.covers(p) && !sc.from.covers(p) {
		return sc.visit(r)
	}
	return nil
}

func (sc *scanner) segments(ctx context.Context, l listing) error {
	var all []segment
	for writer, through := range sc.rest {
		all = append(all, l.chain(writer, sc.from.at(writer), through)...)
	}
	slices.SortStableFunc(all, func(a, b segment) int { return cmp.Compare(b.through, a.through) })
	return sc.readSegments(ctx, all, func(seg segment, records []record) error {
		for _, r := range records {
			if err := sc.offer(r); err != nil {
				return err
			}
		}
		sc.rest[seg.writer] = seg.after
		return nil
	})
}

// checkpoints takes the rest of each writer's records from the first checkpoint that has them all.
func (sc *scanner) checkpoints(ctx context.Context, l listing) error {
	for _, c := range l.checkpoints {
		taken := map[uint64]bool{}
		for writer, stamp := range sc.rest {
			if sc.needs(writer) && c.cursor.covers(position{writer, stamp}) {
				taken[writer] = true
			}
		}
		if len(taken) == 0 {
			continue
		}
		_, err := sc.read(ctx, c.Object, func(r record) error {
			if sc.torn = true; taken[sc.rest.entryOf(r.position().writer)] {
				return sc.offer(r)
			}
			return nil
		})
		if err != nil {
			return err
		}
		sc.torn = false
		for writer := range taken {
			sc.rest[writer] = 0
		}
	}
	return nil
}

// skipGaps gives up on the records that no object holds, as after one was deleted by hand.
func (sc *scanner) skipGaps(l listing) {
	for writer, stamp := range sc.rest {
		if !sc.needs(writer) {
			continue
		}
		ends := []int64{0}
		for _, seg := range l.segments[writer] {
			ends = append(ends, seg.through)
		}
		for _, c := range l.checkpoints {
			ends = append(ends, c.cursor.at(writer))
		}
		sc.rest[writer] = slices.Max(slices.DeleteFunc(ends, func(end int64) bool { return end >= stamp }))
		sc.report(sc.store.URI(sc.segmentKey(writer, sc.rest[writer], stamp)) + " is missing, and its records are lost")
	}
}

func deleteAll(ctx context.Context, s store.Store, keys []string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for _, key := range keys {
		group.Go(func() error { return s.Delete(ctx, key) })
	}
	return group.Wait()
}

// IsObject reports whether a key is that of an object of some log.
func IsObject(key string) bool {
	folder, name := path.Split(key)
	return (path.Base(folder) == "events" || path.Base(folder) == "changes") && objectName.MatchString(name)
}

// Purge removes the log in s, or with dryRun nothing, and reports whether there was any.
func Purge(ctx context.Context, s store.Store, dryRun bool) (found bool, err error) {
	objects, err := s.List(ctx)
	var keys []string
	for _, object := range objects {
		if IsObject(object.Key) && strings.Count(object.Key, "/") == 1 {
			keys = append(keys, object.Key)
		}
	}
	if err == nil && !dryRun {
		err = deleteAll(ctx, s, keys)
	}
	return len(keys) > 0, err
}
