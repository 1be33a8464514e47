package live

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/store"
)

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
