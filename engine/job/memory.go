package job

import (
	"context"
	"sync"
	"sync/atomic"
	"syscall"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/sizing"
)

// estimatesPerRead is how often the estimate is renewed while the data is read.
const estimatesPerRead = 256

// memoryWatch keeps an estimate of the build's memory in the pod's termination message, where the operator finds
// it if the pod is killed. While the data is read, it extrapolates from the share that has been read so far.
type memoryWatch struct {
	revision string
	options  pipeline.Options
	// outer has the display that progress is passed on to.
	outer context.Context

	first   sync.Once
	mutex   sync.Mutex
	needed  int64
	settled bool
}

func (w *memoryWatch) Start(name string, total int64) progress.Step {
	// A pod may be killed before it has read anything. Rows take about half the bytes of their text.
	w.first.Do(func() { w.record(sizing.FromReading(total/2, w.options), false) })
	return &watchedStep{Step: progress.Start(w.outer, name, total), watch: w, total: total, before: peakMemory()}
}

// settle gives the estimate that the whole data allows. No later step changes it.
func (w *memoryWatch) settle(needed int64) { w.record(needed, true) }

func (w *memoryWatch) record(needed int64, final bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.settled {
		w.needed, w.settled = needed, final
		_ = task.Report{Revision: w.revision, MemoryNeeded: needed}.Write() // Without it, the operator doubles the limit.
	}
}

type watchedStep struct {
	progress.Step
	watch *memoryWatch
	total int64
	// before is the peak memory when the step began.
	before int64
	done   atomic.Int64
}

func (s *watchedStep) Add(units int64) {
	s.Step.Add(units)
	done, stride := s.done.Add(units), s.total/estimatesPerRead+1
	if done/stride > (done-units)/stride {
		whole := float64(peakMemory()-s.before) * max(float64(s.total)/float64(done), 1)
		s.watch.record(sizing.FromReading(int64(whole), s.watch.options), false)
	}
}

// peakMemory returns the most bytes that the process has held.
func peakMemory() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a wrong argument.
	return usage.Maxrss * 1024                         // Linux counts KiB.
}
