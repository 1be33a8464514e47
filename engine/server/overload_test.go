package server

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"kindred.dev/kindred/engine/matrix"
)

func expectShed(t *testing.T, s *Server, line string) {
	t.Helper()
	if w := do(s, newRequest(line)); w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") == "" {
		t.Errorf("%.60s: got %d, want it shed", line, w.Code)
	}
}

func expectOK(t *testing.T, s *Server, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if w := do(s, newRequest(line)); w.Code != http.StatusOK {
			t.Errorf("%.60s: got %d %s", line, w.Code, w.Body)
		}
	}
}

func TestCostlyRequestsStarveNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := shop(t, matrix.UserMode, Options{})
		const costly = "/v1/items/x/similar"
		for range cap(s.costly.running) {
			s.costly.enter(t.Context())
		}
		var waiting sync.WaitGroup
		for range cap(s.costly.admitted) - cap(s.costly.running) {
			waiting.Go(func() { expectShed(t, s, costly) })
		}
		synctest.Wait()
		start := time.Now()
		expectShed(t, s, `/v1/recommendations {"history":[{"item":"x"}]}`)
		expectOK(t, s, "/v1/users/a/recommendations", "/readyz", "/metrics")
		if waited := time.Since(start); waited > 0 {
			t.Errorf("a full queue made others wait %s", waited)
		}
		waiting.Wait()
		s.costly.leave()
		expectOK(t, s, costly)
	})
}

func TestMemoryAndConnectionsAreBounded(t *testing.T) {
	s := shop(t, matrix.ItemMode, Options{})
	large := `/v1/recommendations {"user":"` + strings.Repeat("a", 2*largeMessage) + `"}`
	s.bodies.TryAcquire(memoryBudget)
	expectShed(t, s, large)
	expectOK(t, s, `/v1/recommendations {"user":"a"}`, "/healthz")
	longReply := `/v1/rank {"items":["` + strings.Repeat("<", largeMessage/2) + `"]}`
	expectOK(t, s, longReply)
	s.bodies.Release(memoryBudget)
	s.replies.TryAcquire(memoryBudget)
	expectOK(t, s, large)
	expectShed(t, s, longReply)

	for range maxConnections + 1 {
		s.connections.track(nil, http.StateNew)
	}
	expectShed(t, s, "/v1/popular")
	expectOK(t, s, "/readyz")
	s.connections.track(nil, http.StateClosed)
	expectOK(t, s, "/v1/popular")
}

// listen serves until ctx ends, and then sends Serve's error.
func listen(ctx context.Context, t *testing.T, s *Server) (base string, served <-chan error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	result := make(chan error, 1)
	go func() { result <- s.Serve(ctx, listener) }()
	return "http://" + listener.Addr().String(), result
}

// fetchAnew asks on a connection of its own, which it leaves open.
func fetchAnew(t *testing.T, url string) (status int, closing bool) {
	client := http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
	t.Cleanup(client.CloseIdleConnections)
	response, err := client.Get(url)
	if err != nil {
		return 0, true
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode, response.Close
}

func TestForgottenConnectionsShutNoOneOut(t *testing.T) {
	s := shop(t, matrix.ItemMode, Options{})
	s.connections.limit = 5
	base, _ := listen(t.Context(), t, s)
	for answered, deadline := 0, time.Now().Add(time.Minute); answered < 30; time.Sleep(time.Millisecond) {
		if status, _ := fetchAnew(t, base+"/v1/popular"); status == http.StatusOK {
			answered++
		} else if time.Now().After(deadline) {
			t.Fatalf("status %d after %d answers", status, answered)
		}
	}
}

func TestDrain(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	s := shop(t, matrix.ItemMode, Options{DrainDelay: 2 * time.Second})
	base, served := listen(ctx, t, s)
	fetch := func(path string) (status int, closing bool) { return fetchAnew(t, base+path) }

	body, rest := io.Pipe()
	slow := make(chan string)
	go func() {
		response, err := http.Post(base+"/v1/recommendations", "application/json", body)
		if err != nil {
			slow <- err.Error()
			return
		}
		defer response.Body.Close()
		slow <- response.Status
	}()
	fmt.Fprint(rest, `{"user":`)
	stop()
	for status := http.StatusOK; status == http.StatusOK; time.Sleep(time.Millisecond) {
		status, _ = fetch("/readyz")
	}
	if status, closing := fetch("/v1/popular"); status != http.StatusOK || !closing {
		t.Errorf("during the delay: status %d, connection closed: %t", status, closing)
	}
	for status := http.StatusOK; status != 0; time.Sleep(20 * time.Millisecond) {
		status, _ = fetch("/healthz")
	}
	fmt.Fprint(rest, `"a"}`)
	rest.Close()
	if status := <-slow; status != "200 OK" {
		t.Errorf("the request under way got %s", status)
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
}
