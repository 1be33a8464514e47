package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/sanitize"
)

// display shows the oldest step that is running: as a bar on a terminal, and as
// log lines elsewhere. A step that ends within the interval is never shown.
type display struct {
	out      io.Writer
	terminal bool
	interval time.Duration

	mutex   sync.Mutex
	running []*step
}

// Log lines grow rarer as a step goes on, so that one of hours stays readable.
const maxLogInterval = time.Minute

func newDisplay() *display {
	if term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" {
		return &display{out: os.Stderr, terminal: true, interval: 200 * time.Millisecond}
	}
	return &display{out: os.Stderr, interval: 5 * time.Second}
}

type step struct {
	display *display
	name    string
	total   int64
	done    atomic.Int64
	start   time.Time
	timer   *time.Timer
	bar     *progressbar.ProgressBar
	logged  bool
}

func (d *display) Start(name string, total int64) progress.Step {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	s := &step{display: d, name: sanitize.Text(name), total: total, start: time.Now()}
	s.timer = time.AfterFunc(d.interval, s.tick)
	d.running = append(d.running, s)
	return s
}

func (s *step) Add(units int64) { s.done.Add(units) }

func (s *step) tick() {
	d := s.display
	d.mutex.Lock()
	defer d.mutex.Unlock()
	switch place := slices.Index(d.running, s); {
	case place < 0:
		return
	case place > 0:
	case d.terminal:
		s.draw()
	case s.total > 0:
		s.log(progress.Line{Percent: min(100, int(100*float64(s.done.Load())/float64(s.total)))})
	default:
		s.log(progress.Line{Percent: progress.Unknown})
	}
	next := d.interval
	if !d.terminal {
		next = max(next, min(time.Since(s.start)/4, maxLogInterval))
	}
	s.timer.Reset(next)
}

func (s *step) log(line progress.Line) {
	s.logged, line.Step, line.Elapsed = true, s.name, time.Since(s.start)
	fmt.Fprintln(s.display.out, line)
}

func (s *step) draw() {
	if s.bar == nil {
		total := s.total
		if total == 0 {
			total = -1 // a spinner
		}
		s.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(s.display.out), progressbar.OptionSetDescription(s.name),
			progressbar.OptionSetWidth(30), progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
	}
	_ = s.bar.Set64(max(0, min(s.done.Load(), s.total-1))) // a failure to draw is no reason to stop
}

func (s *step) Done() {
	d := s.display
	d.mutex.Lock()
	defer d.mutex.Unlock()
	s.timer.Stop()
	d.running = slices.DeleteFunc(d.running, func(other *step) bool { return other == s })
	if s.bar != nil {
		_ = s.bar.Clear() // as in draw
	} else if s.logged {
		s.log(progress.Line{Ended: true})
	}
}
