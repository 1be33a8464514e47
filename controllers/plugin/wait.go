package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"kindred.dev/kindred/engine/sanitize"
)

const pollInterval = 500 * time.Millisecond

// waiting holds the flags of a command that waits for the operator.
type waiting struct {
	wait    bool
	timeout time.Duration
}

func addWaitFlags(cmd *cobra.Command) *waiting {
	w := &waiting{}
	cmd.Flags().BoolVar(&w.wait, "wait", true, "wait for the outcome")
	cmd.Flags().DurationVar(&w.timeout, "timeout", 0, "longest `time` to wait, such as 10m (default: no limit)")
	return w
}

// await shows what is happening to a model until finished says so or fails. It returns the model as it then is.
func (a *app) await(ctx context.Context, m *model, w *waiting, finished func(*model) (bool, error)) (*model, error) {
	bar := &bar{out: a.errOut, terminal: isTerminal(a.errOut)}
	defer bar.clear()
	for start := time.Now(); w.wait; {
		if done, err := finished(m); done || err != nil {
			return m, err
		}
		if w.timeout > 0 && time.Since(start) > w.timeout {
			return m, fmt.Errorf("not finished after %v, but the operator goes on; see %s", w.timeout, commandFor("status", m))
		}
		if doing := activityOf(m); doing != nil {
			a.addProgress(ctx, m, doing)
			bar.show(doing)
		}
		var err error
		if m, err = a.poll(ctx, m); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// poll reads a model again, after a pause.
func (c *cluster) poll(ctx context.Context, m *model) (*model, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(pollInterval):
		return c.get(ctx, m.Name)
	}
}

// failure returns a fault as an error that says what to do.
func failure(m *model, reason, message string) error {
	return errors.New(strings.Join(append([]string{reason + ": " + message}, adviceOn(m, reason)...), "\n  "))
}

// bar shows an activity: as a progress bar on a terminal, and elsewhere as a line at each change.
type bar struct {
	out      io.Writer
	terminal bool
	shown    string
	drawn    *progressbar.ProgressBar
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// A failure to draw is no reason to stop, so the bar's errors are dropped.
func (b *bar) show(doing *activity) {
	if !b.terminal {
		if text := sanitize.Text(doing.String()); text != b.shown {
			b.shown = text
			fmt.Fprintln(b.out, text)
		}
		return
	}
	if label := sanitize.Text(doing.label()); label != b.shown {
		b.clear()
		total := -1 // a spinner
		if doing.Percent != nil {
			total = 100
		}
		b.shown, b.drawn = label, progressbar.NewOptions(total,
			progressbar.OptionSetWriter(b.out), progressbar.OptionSetDescription(label), progressbar.OptionSetWidth(30),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetPredictTime(false), progressbar.OptionSetRenderBlankState(true))
	}
	if doing.Percent == nil {
		_ = b.drawn.Add(1)
	} else {
		_ = b.drawn.Set(min(*doing.Percent, 99))
	}
}

func (b *bar) clear() {
	if b.drawn != nil {
		_ = b.drawn.Clear()
	}
}
