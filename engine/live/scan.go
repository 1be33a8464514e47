package live

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"kindred.dev/kindred/engine/fault"
)

const (
	// readAhead bounds the bytes of the segments that are read at once.
	readAhead = 16 << 20
	// listAttempts is how many listings must lack a range before it counts as lost.
	listAttempts = 3
)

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
