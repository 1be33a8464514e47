package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

var (
	timesLive = flag.Bool("live", false, "time the live log: writes, reads with a million events held, and a start")
	logPrefix = flag.String("log", "", "an s3:// `prefix` for the logs of -live, reached as kindred would (default: a temporary folder)")
	dayEvents = flag.Int("day", 8_640_000, "`events` in a day's log")
)

const (
	heldEvents = 1_000_000
	batchSize  = 100
	// activeUsers share the events. Every second one of the model's own users is among them.
	activeUsers = 100_000
)

// timeLive compares a server that holds a million live events with one that has no log.
func timeLive(ctx context.Context, model, folder string) error {
	opened, err := revision.Open(ctx, store.Folder(model))
	if err != nil {
		return err
	}
	defer opened.Close()
	data := opened.Model.Interactions
	routes := []route{{name: "users with no live events"}, {name: "users with ten live events"}}
	for user := range min(data.Users.Len(), activeUsers) {
		routes[user%2].paths = append(routes[user%2].paths, "/v1/users/"+url.PathEscape(data.Users.At(int32(user)))+"/recommendations")
	}
	event := func(to []byte, n int) []byte {
		user := "visitor-" + strconv.Itoa(n%activeUsers)
		if n%activeUsers < data.Users.Len() && n%2 == 1 {
			user = data.Users.At(int32(n % activeUsers))
		}
		return fmt.Appendf(to, `{"user":%q,"item":%q,"id":"%d"},`, user, data.Items.At(rand.Int32N(int32(data.Items.Len()))), n)
	}
	log := filepath.Join(folder, "log-"+filepath.Base(model))
	if *logPrefix != "" {
		log = fmt.Sprintf("%s%d/live/", *logPrefix, time.Now().UnixNano())
	}
	serve := []string{"serve", model, "--listen", anyPort}
	plain, err := start(ctx, *program, serve...)
	if err != nil {
		return err
	}
	defer plain.stop()
	live, err := start(ctx, *program, append(serve, "--live", log)...)
	if err != nil {
		return err
	}
	defer live.stop()

	fmt.Printf("%s, with the log in %s\n", filepath.Base(model), log)
	began := time.Now()
	if err := postEvents(ctx, live, 0, heldEvents, event); err != nil {
		return err
	}
	cpu, err := live.cpu()
	if err != nil {
		return err
	}
	fmt.Printf("writes in batches of %d: %.0f events/s, and %.0f for each CPU-second of the server\n",
		batchSize, heldEvents/time.Since(began).Seconds(), heldEvents/(cpu-live.readyCPU).Seconds())
	for _, route := range routes {
		var shares, cpuShares []float64
		for range *rounds {
			own, ownErr := saturate(ctx, live, route.paths, folder)
			base, baseErr := saturate(ctx, plain, route.paths, folder)
			if err := errors.Join(ownErr, baseErr); err != nil {
				return err
			}
			shares, cpuShares = append(shares, own.rate/base.rate), append(cpuShares, base.cpuEach/own.cpuEach)
		}
		fmt.Printf("a million events held, lists for %s: %.0f%% of the rate without a log, and %.0f%% by CPU\n", route.name, 100*median(shares), 100*median(cpuShares))
	}

	if err := postEvents(ctx, live, heldEvents, *dayEvents, event); err != nil {
		return err
	}
	next, err := start(ctx, *program, append(serve, "--live", log)...)
	if err != nil {
		return err
	}
	defer next.stop()
	running, runningErr := live.peakMemory()
	starting, startingErr := next.peakMemory()
	fmt.Printf("a start on %d events: %.2f s (%.2f CPU-seconds), against %.2f s (%.2f) without a log\n",
		max(heldEvents, *dayEvents), next.ready.Seconds(), next.readyCPU.Seconds(), plain.ready.Seconds(), plain.readyCPU.Seconds())
	fmt.Printf("peak memory: %d MiB for the server that took them, and %d MiB for the one that started\n\n", running>>20, starting>>20)
	return errors.Join(runningErr, startingErr)
}

// postEvents sends a range of events as fast as the server acknowledges them.
func postEvents(ctx context.Context, s *server, from, to int, event func([]byte, int) []byte) error {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	var sent atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range connections {
		group.Go(func() error {
			for {
				first := from + batchSize*int(sent.Add(1)-1)
				if first >= to {
					return nil
				}
				body := []byte(`{"events":[`)
				for n := range batchSize {
					body = event(body, first+n)
				}
				if err := post(ctx, client, "http://"+s.address+"/v1/events", append(body[:len(body)-1], "]}"...)); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}

// post tries again after a 503, as a client should.
func post(ctx context.Context, client *http.Client, address string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	reply, err := io.ReadAll(response.Body)
	switch response.Body.Close(); response.StatusCode {
	case http.StatusOK:
		return err
	case http.StatusServiceUnavailable:
		fmt.Fprintf(os.Stderr, "%s", reply)
		time.Sleep(time.Second)
		return post(ctx, client, address, body)
	}
	return fmt.Errorf("%s: %s", response.Status, reply)
}
