package live

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"kindred.dev/kindred/engine/store"
)

const (
	// fullSegment is the size from which a segment is merged no further.
	fullSegment = 4 << 20
	// mergeWidth is the fewest segments that are worth a merge, unless they make a full one.
	mergeWidth = 8
)

// merge is size-tiered compaction of one writer's segments. It keeps their number near the
// logarithm of their bytes, so that listings stay short and a pod starts with few requests.
func (s *stream) merge(ctx context.Context, l listing, writer uint64) error {
	chain := l.chain(writer, 0, l.reach.at(writer))
	for {
		start, end := mergeRun(chain)
		if start == end {
			return nil
		}
		run := chain[start:end]
		var merged []byte
		var keys []string
		through := run[0].through
		err := s.readSegments(ctx, run, func(seg segment, records []record) error {
			for _, r := range records {
				if r.position().stamp <= through {
					merged = append(merged, r...)
				}
			}
			through, keys = seg.after, append(keys, seg.Key)
			return nil
		})
		if err == nil {
			err = s.putSegment(ctx, s.segmentKey(writer, through, run[0].through), merged)
		}
		if err == nil {
			err = deleteAll(ctx, s.store, keys)
		}
		if err != nil {
			return err
		}
		chain = chain[:start]
	}
}

// mergeRun chooses a part of a chain, which is newest first. Its oldest segment is the oldest
// that is no larger than all newer ones together, so a record is rewritten only when its segment doubles.
func mergeRun(chain []segment) (start, end int) {
	var newer int64
	for i, seg := range chain {
		if seg.Size <= newer && seg.Size < fullSegment {
			end = i + 1
		}
		newer += seg.Size
	}
	var size int64
	for start = end; start > 0 && size < fullSegment; start-- {
		size += chain[start-1].Size
	}
	if end-start < mergeWidth && size < fullSegment {
		return 0, 0
	}
	return start, end
}

func (s *stream) putSegment(ctx context.Context, key string, records []byte) error {
	return s.store.Put(ctx, key, bytes.NewReader(append(records, end...)))
}

// compact replaces all of a stream's objects by a checkpoint of the records that keep accepts.
// Any number may run at once: each deletes only what it has read, so the last checkpoints remain.
func (s *stream) compact(ctx context.Context, keep func(record) bool) error {
	l, err := s.listTwice(ctx)
	replaced, written := l.keys()
	if err != nil || len(replaced) == 0 {
		return err
	}
	// Both the stamps and the store's clock must say that a writer is long silent.
	cursor := maps.Clone(l.reach)
	cursor.join(Cursor{retired: min(cursor.newest(), written) - retireAfter})
	write := func(w io.Writer) error {
		out := bufio.NewWriter(w) // Flush reports the first error of a write
		for _, writer := range slices.Sorted(maps.Keys(cursor)) {
			_, _ = out.Write(newRecord(cursorRecord, 0, 0).seal(position{writer, cursor[writer]}, 0))
		}
		err := s.scan(ctx, l, nil, l.reach, func(r record) error {
			if keep(r) {
				_, _ = out.Write(r)
			}
			return nil
		})
		_, _ = out.Write(end)
		return errors.Join(err, out.Flush())
	}
	return store.Spool(write, func(content store.Content) error {
		key := fmt.Sprintf("%scheckpoint-%016x%016x.kindred", s.folder, rand.Uint64(), rand.Uint64()) //nolint:gosec // It need only be unique.
		if err := s.store.Put(ctx, key, content); err != nil {
			return err
		}
		return deleteAll(ctx, s.store, replaced)
	})
}

// keys also returns when the newest object was written, by the store's clock.
func (l listing) keys() (keys []string, written int64) {
	for _, c := range l.checkpoints {
		keys, written = append(keys, c.Key), max(written, c.Modified.UnixMicro())
	}
	for _, segments := range l.segments {
		for _, seg := range segments {
			keys, written = append(keys, seg.Key), max(written, seg.Modified.UnixMicro())
		}
	}
	return keys, written
}
