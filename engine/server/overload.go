package server

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"kindred.dev/kindred/engine/parallel"
)

// The limits of a request.
const (
	maxHeader = 32 << 10
	maxBody   = 1 << 20
	maxN      = 1000
	maxOffset = 10_000
)

// The limits of a server. Together they bound its memory under any load.
const (
	// maxConnections is the number past which the API sheds requests. As many
	// again are accepted, to be told so and to answer probes.
	maxConnections = 4096
	// memoryBudget is that of the large bodies being read, and again that of the large
	// replies being sent, so that waiting requests never cost a finished one its reply.
	memoryBudget = 16 << 20
	// largeMessage is the size from which a body or reply counts against memoryBudget.
	largeMessage = 16 << 10
	// longList is the depth from which a list is costly.
	longList = 200

	queuePerSlot = 64
	maxWait      = 2 * time.Second
)

var errOverloaded = &problemError{Status: http.StatusServiceUnavailable, Detail: "the server is overloaded; try again in a second, or add replicas"}

// connLimiter counts the open connections against a limit.
type connLimiter struct {
	count atomic.Int64
	limit int64
	// exceeded is signalled when a connection takes the count past the limit.
	exceeded chan struct{}
}

func (c *connLimiter) track(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if c.count.Add(1) > c.limit {
			select {
			case c.exceeded <- struct{}{}:
			default:
			}
		}
	case http.StateClosed, http.StateHijacked:
		c.count.Add(-1)
	default:
	}
}

func (c *connLimiter) overLimit() bool { return c.count.Load() > c.limit }

// workQueue lets costly requests run on all threads but one, which stays free for
// cheap requests and probes. A bounded number wait for a slot.
type workQueue struct {
	running, admitted chan struct{}
}

func newWorkQueue() *workQueue {
	slots := max(1, parallel.Threads()-1)
	return &workQueue{make(chan struct{}, slots), make(chan struct{}, slots*(1+queuePerSlot))}
}

func (q *workQueue) enter(ctx context.Context) bool {
	select {
	case q.admitted <- struct{}{}:
	default:
		return false
	}
	select {
	case q.running <- struct{}{}:
		return true
	case <-time.After(maxWait):
	case <-ctx.Done():
	}
	<-q.admitted
	return false
}

func (q *workQueue) leave() {
	<-q.running
	<-q.admitted
}

// queueIf takes a slot of the work queue for a costly call, which holds it until its reply is made.
func (c *call) queueIf(costly bool) error {
	if costly && !c.holdsSlot {
		if c.holdsSlot = c.costly.enter(c.r.Context()); !c.holdsSlot {
			return errOverloaded
		}
	}
	return nil
}

func (c *call) releaseSlot() {
	if c.holdsSlot {
		c.holdsSlot = false
		c.costly.leave()
	}
}

// reservation is a call's share of a memory budget.
type reservation struct {
	budget *semaphore.Weighted
	size   int64
}

// reserve charges a message to a budget, if it is large.
func reserve(budget *semaphore.Weighted, size int64) (reservation, error) {
	if size = min(size, memoryBudget/2); size < largeMessage {
		return reservation{}, nil
	}
	if !budget.TryAcquire(size) {
		return reservation{}, errOverloaded
	}
	return reservation{budget, size}, nil
}

func (r reservation) release() {
	if r.size > 0 {
		r.budget.Release(r.size)
	}
}
