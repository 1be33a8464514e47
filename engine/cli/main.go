// Package cli holds the commands of kindred, their flags and their output.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/sanitize"
)

// The exit statuses.
const (
	exitFailure  = 1
	exitBadInput = 2
)

// heapShare is the share of the container's memory, or else the machine's, that is the collector's limit.
const heapShare = 0.9

// Main runs the command line, and returns the exit status.
func Main(version string) int {
	_, _ = memlimit.Set(memlimit.WithProvider(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)), memlimit.WithRatio(heapShare)) // it fails only where neither can be read
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal then ends the process at once
	if err := execute(ctx, version); err != nil {
		return fail(err)
	}
	return 0
}

// fail prints an error, writes it to a pod's termination message, and returns the exit status.
func fail(err error) int {
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "kindred:", sanitize.Lines(err.Error()))
	if err := (task.Report{Reason: string(fault.ReasonOf(err)), Message: sanitize.Lines(err.Error())}).Write(); err != nil {
		fmt.Fprintln(os.Stderr, "kindred:", err)
	}
	if fault.IsInput(err) {
		return exitBadInput
	}
	return exitFailure
}
