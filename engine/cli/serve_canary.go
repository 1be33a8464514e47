package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/sanitize"
	"kindred.dev/kindred/engine/server"
)

// canaryPatience bounds how long a canary may keep the pinned revision from being served.
const canaryPatience = 5 * time.Minute

// What a pod's marker file says of its canary.
const (
	canaryLoading = "loading"
	canaryFailed  = "failed"
)

// loadCanary returns the canary, or nil if the pinned revision must answer alone.
//
// A pod can tell the operator only by ending. So it ends once over a canary that it cannot load, and
// its next start leaves the canary out. A file marks the attempt, since a kill for memory leaves no time to.
func (a *app) loadCanary(ctx context.Context, location string, log io.Writer) (*server.Snapshot, error) {
	alone := func(cause error) error {
		fmt.Fprintf(log, "warning: the pinned revision answers everyone, because the canary cannot be loaded: %s\n", sanitize.Lines(cause.Error()))
		return ctx.Err()
	}
	cache := os.Getenv(task.CacheEnv)
	if cache == "" {
		canary, err := a.openCanary(ctx, location, "")
		if err != nil {
			return nil, alone(err)
		}
		return canary, nil
	}
	marker := cache + "-canary.state"
	giveUp := func(cause error) error {
		if os.WriteFile(marker, []byte(canaryFailed), 0o600) != nil {
			return alone(cause) // Unmarked, it would end at every start.
		}
		return fault.New(fault.CanaryFailed, "a serving pod could not load it: %w", cause)
	}
	switch state, err := os.ReadFile(marker); {
	case string(state) == canaryLoading:
		return nil, giveUp(errors.New("the pod was killed meanwhile, perhaps for want of memory"))
	case !errors.Is(err, fs.ErrNotExist):
		return nil, alone(errors.New("it failed before this restart"))
	}
	if err := os.WriteFile(marker, []byte(canaryLoading), 0o600); err != nil {
		return nil, giveUp(err)
	}
	canary, err := a.openCanary(ctx, location, cache+"-canary")
	if err != nil && ctx.Err() == nil {
		return nil, giveUp(errors.Join(err, os.RemoveAll(cache+"-canary")))
	}
	return canary, errors.Join(err, os.Remove(marker))
}

func (a *app) openCanary(ctx context.Context, location, cache string) (*server.Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, canaryPatience)
	defer cancel()
	opened, err := a.openCached(ctx, location, cache)
	if err != nil {
		return nil, err
	}
	return server.NewSnapshot(opened.Model, opened.Manifest, opened.Close), nil
}
