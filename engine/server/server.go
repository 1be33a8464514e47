// Package server answers the HTTP API of a model, and serves its explorer.
// docs/api.md and openapi.yaml describe the API.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/semaphore"

	"kindred.dev/kindred/engine/live"
)

// The time-outs of a connection.
const (
	readTimeout  = 10 * time.Second
	writeTimeout = 30 * time.Second
	// idleTimeout outlasts that of common proxies, so that they close first and lose no request.
	idleTimeout  = 10 * time.Minute
	drainTimeout = 20 * time.Second
)

// maxScrapers bounds the connections to the metrics' own port.
const maxScrapers = 256

// Options configure access to the API, and shutdown.
type Options struct {
	// Tokens, unless nil, holds the bearer tokens of which the API needs one.
	Tokens *Tokens
	// LocalOnly refuses requests for any host name but the loopback's. Without
	// it, a web page could point its own name at a server that has no token.
	LocalOnly bool
	// ListUsers turns on the routes that list users or their histories.
	ListUsers bool
	// Live, unless nil, turns on the routes that write, and adds its records to every snapshot.
	Live *live.Replica
	// CanaryPercent is the share of users that a canary answers, once one is set.
	CanaryPercent int
	// SeparateMetrics takes /metrics off the API, for ServeMetrics to answer.
	SeparateMetrics bool
	// DrainDelay is how long Serve goes on accepting connections once it is told to stop.
	DrainDelay time.Duration
}

// Server answers the API from its current snapshot.
type Server struct {
	Options
	current   atomic.Pointer[Snapshot]
	canary    atomic.Pointer[Snapshot]
	replacing sync.Mutex
	endpoints []endpoint
	metrics   *metrics
	// liveMetrics is nil without Live.
	liveMetrics *liveMetrics

	connections     connLimiter
	bodies, replies *semaphore.Weighted
	costly          *workQueue
	draining        atomic.Bool
}

// New returns a server that is ready to answer from a snapshot, which it then owns.
func New(snapshot *Snapshot, o Options) *Server {
	s := &Server{
		Options:     o,
		metrics:     newMetrics(),
		bodies:      semaphore.NewWeighted(memoryBudget),
		replies:     semaphore.NewWeighted(memoryBudget),
		connections: connLimiter{limit: maxConnections, exceeded: make(chan struct{}, 1)},
		costly:      newWorkQueue(),
	}
	if o.Live != nil {
		s.liveMetrics = newLiveMetrics(s.metrics.registry, o.Live)
	}
	for _, route := range routes {
		s.endpoints = append(s.endpoints, endpoint{route, wildcard.Split(route.path, -1), s.metrics.observer(route.path)})
	}
	s.Replace(snapshot)
	return s
}

// Serve answers on listener until ctx ends. It then goes on for DrainDelay,
// since a pod is told to stop before all its clients know, and finishes the
// requests that have begun.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:        s,
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeader,
		ConnState:      s.connections.track,
		ErrorLog:       slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(listener, 2*int(s.connections.limit))) }()
	for ctx.Err() == nil {
		select {
		case err := <-failed:
			return err
		case <-s.connections.exceeded:
			// This closes the idle connections, with which one careless client could shut all others out.
			server.SetKeepAlivesEnabled(false)
			server.SetKeepAlivesEnabled(true)
			time.Sleep(10 * time.Millisecond)
		case <-ctx.Done():
		}
	}
	s.draining.Store(true)
	time.Sleep(s.DrainDelay)
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(deadline); err != nil {
		return errors.Join(fmt.Errorf("some requests were unfinished after %s: %w", drainTimeout, err), server.Close())
	}
	return nil
}

// ServeMetrics answers /metrics, and nothing else, until listener is closed. Its failure does not stop the API.
func (s *Server) ServeMetrics(listener net.Listener) {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.metrics.handler)
	server := &http.Server{Handler: mux, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeader}
	defer server.Close()
	if err := server.Serve(netutil.LimitListener(listener, maxScrapers)); !errors.Is(err, net.ErrClosed) {
		slog.Error("the metrics are no longer served", "cause", err)
	}
}

// IsLoopback reports whether an address, with or without a port, can only mean this machine.
func IsLoopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	if strings.EqualFold(host, "localhost") {
		return true
	}
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback()
}
