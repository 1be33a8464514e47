package table

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
)

const (
	// MaxColumns is the limit on the width of a file. Later keys of JSON objects are not read.
	MaxColumns = 4096
	// fetchers is the number of small files that are open at once, to hide the wait
	// for each. A file counts once more for each fetcherBytes, since a large one has a
	// decompressor's window to hold.
	fetchers, fetcherBytes = 32, 1 << 20
	// maxWorkers bounds the memory that workers keep for themselves.
	maxWorkers = 16
)

// Scanner reads files as one table.
type Scanner struct {
	Format
	// MaxBadRows is the number of malformed rows that may be skipped.
	MaxBadRows int64
	// Advice ends the message about a malformed row.
	Advice string
	// Keys are columns of JSON Lines even if a file's first rows lack them.
	Keys []string
	// OneColumn allows delimited text with a single column, if that has a known name.
	OneColumn bool
	// Weigh says how surely a cell is a column's name: 2 if it is, 1 if it might
	// as well be data, and otherwise 0.
	Weigh func(cell string) int
	// Choose picks the columns to read from a file. The call for the first file
	// that is not empty ends before any other begins; those may be concurrent.
	Choose func(*Head) ([]int, error)
	// NewWorker is called for each goroutine that visits batches, before any starts.
	NewWorker func() func(*Batch) error
}

// task fills a worker's batch, once or more, and has it visited each time.
type task struct {
	order Order
	run   func(b *Batch, visit func() error) error
}

// scan is the state of one call of Scan.
type scan struct {
	*Scanner
	step    progress.Step
	tasks   chan task
	buffers chan []byte
	// first is the first file's head, without its constants.
	first *Head

	// failedAt is the order of the earliest failure. Work before it goes on, so
	// that the error reported does not depend on timing.
	failedAt atomic.Uint64
	mutex    sync.Mutex
	err      error
	bad      Bad
}

// errStopped ends work that lies behind a failure.
var errStopped = errors.New("stopped by an earlier error")

// Scan passes every row of files to the workers, in no set order, and tells of
// the malformed rows that it skipped.
func (s *Scanner) Scan(ctx context.Context, files []File) (Bad, error) {
	if err := s.Validate(); err != nil {
		return Bad{}, err
	}
	var size int64
	for _, file := range files {
		size += file.Size
	}
	workers := min(parallel.Threads(), maxWorkers)
	run := &scan{
		Scanner: s,
		step:    progress.Start(ctx, "read "+s.Section, size),
		tasks:   make(chan task, workers),
		buffers: make(chan []byte, fetchers+2*workers),
	}
	defer run.step.Done()
	run.failedAt.Store(math.MaxUint64)

	var working sync.WaitGroup
	for range workers {
		visit := s.NewWorker()
		working.Go(func() { run.work(ctx, visit) })
	}
	run.fetchAll(ctx, files)
	close(run.tasks)
	working.Wait()
	if ctx.Err() != nil {
		return Bad{}, ctx.Err()
	}
	return run.bad, run.err
}

// fetchAll takes files one by one until the first head is known, for the others
// are read by its example.
func (s *scan) fetchAll(ctx context.Context, files []File) {
	var fetching sync.WaitGroup
	slots := semaphore.NewWeighted(fetchers)
	for index, file := range files {
		if file.Size == 0 || s.stopped(ctx, orderOf(index, 0)) {
			continue
		}
		weight := min(1+file.Size/fetcherBytes, fetchers/int64(cap(s.tasks)+2))
		if slots.Acquire(ctx, weight) != nil {
			break
		}
		leading, headed := s.first == nil, make(chan struct{})
		release := sync.OnceFunc(func() { close(headed) })
		choose := func(head *Head) ([]int, error) {
			if leading {
				s.first = new(*head)
				head.addConstants(file.Constants, constantValues(files))
			} else {
				head.addConstants(file.Constants, nil)
			}
			if head.Width > MaxColumns {
				return nil, fault.New(fault.TooLarge, "%s has %d columns, and the limit is %d; a table with a column for each item must be turned into a row for each user and item",
					head.Where(), head.Width, MaxColumns)
			}
			columns, err := s.Choose(head)
			if head.chosen = columns; err == nil {
				release()
			}
			return head.storedColumns(), err
		}
		job := &fetch{scan: s, file: file, head: &Head{Index: index, File: file.Name}, example: s.first, choose: choose}
		fetching.Go(func() {
			s.fail(orderOf(index, lastPlace), job.run(ctx))
			release()
			slots.Release(weight)
		})
		if leading {
			<-headed
		}
	}
	fetching.Wait()
}

func (s *scan) work(ctx context.Context, visit func(*Batch) error) {
	var batch Batch
	var withConstants []Column
	for task := range s.tasks {
		if s.stopped(ctx, task.order) {
			continue
		}
		s.fail(task.order, task.run(&batch, func() error {
			if s.stopped(ctx, batch.Order) {
				return errStopped
			}
			if batch.err != nil {
				return batch.err
			}
			if stored := batch.Columns; len(batch.Head.constants) > 0 {
				withConstants = batch.withConstants(withConstants)
				batch.Columns = withConstants
				defer func() { batch.Columns = stored }()
			}
			if err := visit(&batch); err != nil {
				return err
			}
			return s.tolerate(batch.bad)
		}))
	}
}

func (s *scan) tolerate(bad Bad) error {
	if bad.Count == 0 {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.bad.add(bad)
	switch {
	case s.bad.Count <= s.MaxBadRows:
		return nil
	case s.MaxBadRows == 0:
		return fault.New(fault.InvalidData, "%s%s", bad.First, s.Advice)
	}
	return fault.New(fault.InvalidData, "more rows are malformed than %s.maxBadRows (%d) allows, such as %s", s.Section, s.MaxBadRows, s.bad.First)
}

func (s *scan) stopped(ctx context.Context, order Order) bool {
	return uint64(order) > s.failedAt.Load() || ctx.Err() != nil
}

func (s *scan) fail(order Order, err error) {
	if err == nil || errors.Is(err, errStopped) {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if uint64(order) < s.failedAt.Load() {
		s.failedAt.Store(uint64(order))
		s.err = err
	}
}

// submit hands a task to the workers.
func (s *scan) submit(ctx context.Context, t task) error {
	if s.stopped(ctx, t.order) {
		return errStopped
	}
	s.tasks <- t
	return nil
}
