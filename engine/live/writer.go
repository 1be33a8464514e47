package live

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// writeTimeout bounds a write with all its retries, so that a client soon hears of an outage.
	writeTimeout = 3 * time.Second
	// maxPending bounds the bytes that wait for the write under way.
	maxPending = 8 << 20

	// Each write costs money. After a burst, one of fewer than fullBatch records
	// waits for others, so that a pod makes at most smallWritesPerSecond such writes.
	fullBatch            = 100
	smallWritesPerSecond = 5
	smallWritesBurst     = 2000
)

// ErrBusy says that writes arrive faster than the store takes them.
var ErrBusy = errors.New("too many writes are waiting for the store")

// batch is the records of one segment.
type batch struct {
	records []record
	bytes   int
	// full is closed at fullBatch records, and done once err is set.
	full, done chan struct{}
	err        error
}

// writer appends to a stream by group commit: what arrives during one write makes the next.
type writer struct {
	*stream
	// commit seals a batch's records and calls put.
	commit func(ctx context.Context, records []record) error
	pace   *rate.Limiter

	// writing is held throughout a commit, and guards last.
	writing sync.Mutex
	last    position

	mutex   sync.Mutex
	pending *batch
	// names holds the names under which it has written since the last merge, and written counts those segments.
	names   map[uint64]bool
	written int
}

func newWriter(s *stream, commit func(context.Context, []record) error) *writer {
	return &writer{stream: s, commit: commit, pace: rate.NewLimiter(smallWritesPerSecond, smallWritesBurst), names: map[uint64]bool{}}
}

// append returns once the records are stored. After an error, all of them may be or none.
func (w *writer) append(records []record) error {
	w.mutex.Lock()
	b, leads := w.pending, w.pending == nil
	if leads {
		b = &batch{full: make(chan struct{}), done: make(chan struct{})}
		w.pending = b
	} else if b.bytes > maxPending {
		w.mutex.Unlock()
		return ErrBusy
	}
	if len(b.records) < fullBatch && len(b.records)+len(records) >= fullBatch {
		close(b.full)
	}
	b.records = append(b.records, records...)
	for _, r := range records {
		b.bytes += len(r)
	}
	w.mutex.Unlock()
	if leads {
		w.flush(b)
	}
	<-b.done
	return b.err
}

// flush takes no request's context, since the batch holds the records of others.
func (w *writer) flush(b *batch) {
	w.writing.Lock()
	defer w.writing.Unlock()
	defer close(b.done)
	turn := w.pace.Reserve()
	select {
	case <-b.full:
		turn.Cancel()
	case <-time.After(min(turn.Delay(), time.Second/smallWritesPerSecond)):
	}
	w.mutex.Lock()
	w.pending = nil
	w.mutex.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	b.err = w.commit(ctx, b.records)
}

// put stores records as the next segment. They get the stamps from first on and, unless
// received is 0, times from that on.
func (w *writer) put(ctx context.Context, records []record, first, received int64) error {
	for w.last.writer == retired {
		w.last = position{writer: rand.Uint64()} //nolint:gosec // It need only be unique.
	}
	var data []byte
	for i, r := range slices.Backward(records) {
		data = append(data, r.seal(position{w.last.writer, first + int64(i)}, min(received, 1)*(received+int64(i)))...)
	}
	through := first + int64(len(records)) - 1
	if err := w.putSegment(ctx, w.segmentKey(w.last.writer, w.last.stamp, through), data); err != nil {
		w.last = position{}
		return err
	}
	w.last.stamp = through
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.names[w.last.writer] = true
	w.written++
	return nil
}

// tidy merges the writer's own segments, once it has written enough to repay a listing.
func (w *writer) tidy(ctx context.Context) error {
	w.mutex.Lock()
	names, due := w.names, w.written >= 2*mergeWidth
	if due {
		w.names, w.written = map[uint64]bool{}, 0
	}
	w.mutex.Unlock()
	if !due {
		return nil
	}
	l, err := w.list(ctx)
	for name := range names {
		if err == nil {
			err = w.merge(ctx, l, name)
		}
	}
	return err
}
