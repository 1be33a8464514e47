package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const connections = 16

// script has wrk draw each request from a file of paths. It prints the number of
// requests, of microseconds and of failures.
const script = `
local requests = {}
function init(args)
  for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format(nil, path) end
end
function request() return requests[math.random(#requests)] end
function done(summary)
  local e = summary.errors
  print("result", summary.requests, summary.duration, e.connect + e.read + e.write + e.status + e.timeout)
end`

type throughput struct {
	// rate is in requests a second.
	rate float64
	// cpuEach is the CPU-seconds of the server and of wrk for one request.
	cpuEach float64
}

// saturate sends requests as fast as the server answers them.
func saturate(ctx context.Context, s *server, paths []string, folder string) (throughput, error) {
	scriptFile, pathsFile := filepath.Join(folder, "random.lua"), filepath.Join(folder, "paths")
	before, err := s.cpu()
	if err := errors.Join(err, os.WriteFile(scriptFile, []byte(script), 0o600), os.WriteFile(pathsFile, []byte(strings.Join(paths, "\n")), 0o600)); err != nil {
		return throughput{}, err
	}
	wrk := exec.CommandContext(ctx, "wrk", "-t1", fmt.Sprint("-c", connections), fmt.Sprint("-d", *seconds),
		"-H", "Authorization: Bearer "+token, "-s", scriptFile, "http://"+s.address, "--", pathsFile)
	out, err := wrk.CombinedOutput()
	if err != nil {
		return throughput{}, fmt.Errorf("%w\n%s", err, out)
	}
	var requests, microseconds, failures float64
	_, result, _ := strings.Cut(string(out), "\nresult")
	if _, err := fmt.Sscan(result, &requests, &microseconds, &failures); err != nil || requests == 0 || failures > 0 {
		return throughput{}, fmt.Errorf("not every request succeeded:\n%s", out)
	}
	after, err := s.cpu()
	spent := after - before + wrk.ProcessState.UserTime() + wrk.ProcessState.SystemTime()
	return throughput{requests / microseconds * 1e6, spent.Seconds() / requests}, err
}

// p99At sends requests at a fixed rate, which wrk cannot. Each is timed from the
// moment when it was due, so a stall counts against all the requests that it delays.
func p99At(s *server, paths []string, rate float64) (time.Duration, error) {
	latencies := make([]time.Duration, 1+int(rate)**seconds)
	begun := time.Now().Add(50 * time.Millisecond) // time to connect
	var sent atomic.Int64
	var group errgroup.Group
	for range connections {
		group.Go(func() error {
			connection, err := net.Dial("tcp", s.address)
			if err != nil {
				return err
			}
			defer connection.Close()
			replies := bufio.NewReader(connection)
			for i := sent.Add(1) - 1; i < int64(len(latencies)); i = sent.Add(1) - 1 {
				due := begun.Add(time.Duration(float64(i) / rate * float64(time.Second)))
				time.Sleep(time.Until(due))
				if err := roundTrip(connection, replies, paths[rand.IntN(len(paths))]); err != nil {
					return err
				}
				latencies[i] = time.Since(due)
			}
			return nil
		})
	}
	err := group.Wait()
	slices.Sort(latencies)
	return latencies[len(latencies)*99/100], err
}

// roundTrip avoids http.Client, whose goroutines would cost more than the server's work.
func roundTrip(connection net.Conn, replies *bufio.Reader, path string) error {
	if _, err := fmt.Fprintf(connection, "GET %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", path, token); err != nil {
		return err
	}
	response, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
