package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"kindred.dev/kindred/engine/revision"
)

// timing is one run of a program.
type timing struct {
	wall    float64
	peakMiB int64
	// These come from the output of a build, Kindred's or the peer's.
	Peer    string           `json:"peer"`
	Seconds revision.Seconds `json:"seconds"`
}

func timeProgram(ctx context.Context, output io.Writer, program string, args ...string) (timing, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = output, &stderr, append(os.Environ(), "GOMAXPROCS=2")
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return timing{}, fmt.Errorf("%s: %w\n%s", cmd, cmp.Or(ctx.Err(), err), &stderr)
	}
	t := timing{wall: time.Since(start).Seconds()}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if t.peakMiB = usage.Maxrss >> 10; runtime.GOOS == "darwin" {
			t.peakMiB >>= 10
		}
	}
	return t, nil
}

// timeBuild returns the run with the median time for neighbours. It repeats a
// build for ten seconds, and at most five times.
func timeBuild(ctx context.Context, program string, args ...string) (timing, error) {
	var runs []timing
	for start := time.Now(); len(runs) < 5 && time.Since(start) < 10*time.Second; {
		// Replacing a file makes some file systems flush it, which would time the disk.
		if err := os.RemoveAll(scratchModel()); err != nil {
			return timing{}, err
		}
		var output bytes.Buffer
		t, err := timeProgram(ctx, &output, program, args...)
		if err = cmp.Or(err, json.Unmarshal(output.Bytes(), &t)); err != nil {
			return timing{}, err
		}
		runs = append(runs, t)
	}
	slices.SortFunc(runs, func(a, b timing) int { return cmp.Compare(a.Seconds.Neighbours, b.Seconds.Neighbours) })
	return runs[len(runs)/2], nil
}

func scratchModel() string { return filepath.Join(*folder, "model") }

func kindredBuild(ctx context.Context, path string, flags ...string) (timing, error) {
	args := []string{"build", path, "--out", scratchModel(), "--quiet", "-o", "json"}
	return timeBuild(ctx, *kindred, append(args, flags...)...)
}

// peerTimeout is how long the peer gets for one table.
const peerTimeout = 2 * time.Minute

type peerJob struct {
	path, mode string
	k          int
}

var peerTimings = map[peerJob]timing{}

// peerBuild times the peer's cosine table, once for all the rows that cite it.
func peerBuild(ctx context.Context, job peerJob) (timing, error) {
	if t, ok := peerTimings[job]; ok {
		return t, nil
	}
	ctx, cancel := context.WithTimeout(ctx, peerTimeout)
	defer cancel()
	t, err := timeBuild(ctx, cmp.Or(os.Getenv("PYTHON"), "python3"), "hack/bench/peer.py", job.path, job.mode, strconv.Itoa(job.k))
	if err == nil {
		peerTimings[job] = t
	}
	return t, err
}
