package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/recommend"
)

// call is one request being answered.
type call struct {
	*Server
	*Snapshot
	// recommender is the snapshot's, with the changes of items as they were when the call began.
	recommender *recommend.Recommender
	request
	w                       http.ResponseWriter
	r                       *http.Request
	reply                   reply
	contentType             []string
	holdsSlot               bool
	bodyMemory, replyMemory reservation
}

var (
	calls       = sync.Pool{New: func() any { return new(call) }}
	sameOrigin  = http.NewCrossOriginProtection()
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
)

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	if s.draining.Load() {
		// Closing after a reply is the only way to move a client on without losing a request.
		w.Header().Set("Connection", "close")
	}
	snapshot := acquire(&s.current)
	if snapshot == nil {
		http.Error(w, "the server has stopped", http.StatusServiceUnavailable)
		return
	}
	e, ids := s.endpointOf(r)
	c := calls.Get().(*call)
	c.Server, c.w, c.r, c.ids, c.contentType = s, w, r, ids, jsonType
	c.use(snapshot)
	defer c.finish()
	err := c.answer(&e.route)
	c.releaseSlot()
	if err == nil && !e.open {
		c.replyMemory, err = reserve(s.replies, int64(len(c.reply.Buf)))
	}
	if err == nil && e.shown && c.live != nil {
		c.live.lists.Inc()
	}
	status := c.send(err)
	took := time.Since(start)
	if e.observe(status, took); !e.open {
		c.series.observe(status, took)
	}
}

// use answers the call from a snapshot, which finish releases.
func (c *call) use(snapshot *Snapshot) {
	c.Snapshot, c.recommender = snapshot, snapshot.currentRecommender()
	c.w.Header()["Kindred-Revision"] = snapshot.revisionHeader
}

func (c *call) finish() {
	c.releaseSlot()
	c.bodyMemory.release()
	c.replyMemory.release()
	c.release()
	buffer := c.reply.Buf
	if *c = (call{}); cap(buffer) <= 4*largeMessage {
		c.reply.Buf = buffer[:0]
	}
	calls.Put(c)
}

func (c *call) answer(route *route) error {
	if err := c.admit(route); err != nil {
		return err
	}
	if !route.open {
		if err := c.parse(route); err != nil {
			return err
		}
	}
	return route.answer(c)
}

// admit refuses the calls that a route does not take, whatever their parameters.
func (c *call) admit(route *route) error {
	header := c.w.Header()
	switch {
	case c.LocalOnly && !IsLoopback(c.r.Host):
		return refuse(http.StatusForbidden, "without a token this server answers only as localhost; to reach it by another name, start it with --token-file or --no-auth")
	case !route.takes(c.r.Method):
		methods := methodsOf(route.path)
		header.Set("Allow", strings.Join(methods, ", "))
		return refuse(http.StatusMethodNotAllowed, "%s takes %s", route.path, strings.Join(methods, " or "))
	case route.open:
		return nil
	case c.connections.overLimit():
		header.Set("Connection", "close")
		return errOverloaded
	case c.Tokens != nil && !c.Tokens.accept(c.r.Header.Get("Authorization")):
		header.Set("WWW-Authenticate", "Bearer")
		return refuse(http.StatusUnauthorized, "send the model's token in the header Authorization: Bearer TOKEN")
	case route.optIn && !c.ListUsers:
		return refuse(http.StatusForbidden, "routes that list users or their histories are off; set serving.listUsers, or start the server with --list-users")
	case route.writes && c.live == nil:
		return refuse(http.StatusForbidden, "routes that write are off; set live: {} in the model, or start the server with --live")
	case route.writes && c.Tokens == nil && sameOrigin.Check(c.r) != nil:
		return refuse(http.StatusForbidden, "without a token this server takes no writes from another site's page")
	}
	return nil
}

// send writes the reply, or err in its place, and returns the status.
func (c *call) send(err error) int {
	status, header := http.StatusOK, c.w.Header()
	if err != nil {
		p := problemOf(err)
		p.Type, p.Title, p.Revision = "about:blank", http.StatusText(p.Status), c.manifest.Revision
		p.Detail, p.Parameter = fmt.Sprintf("%.1000s", p.Detail), fmt.Sprintf("%.100s", p.Parameter) // they may quote the request
		status, c.contentType, c.reply.Buf = p.Status, problemType, c.reply.Buf[:0]
		_ = c.encode(p) // it holds only text and a number
		if status == http.StatusServiceUnavailable {
			header.Set("Retry-After", "1")
		}
	}
	if len(c.reply.Buf) == 0 {
		return status // the route has written the reply itself
	}
	header["Content-Type"] = c.contentType
	// net/http measures only the replies that fit its buffer, and sends others in chunks.
	if len(c.reply.Buf) >= 2048 {
		header.Set("Content-Length", strconv.Itoa(len(c.reply.Buf)))
	}
	c.w.WriteHeader(status)
	_, _ = c.w.Write(c.reply.Buf) // a client that has gone needs no answer
	return status
}

func (c *call) encode(value any) error {
	text, err := json.Marshal(value)
	c.reply.Buf = append(append(c.reply.Buf, text...), '\n')
	return err
}

// problemError is an RFC 9457 document.
type problemError struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Parameter names what is wrong in a request.
	Parameter string `json:"parameter,omitempty"`
	Revision  string `json:"revision"`
}

func (p *problemError) Error() string { return p.Detail }

func refuse(status int, format string, args ...any) error {
	return &problemError{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func badParameter(name, format string, args ...any) error {
	return &recommend.OptionError{Name: name, Problem: fmt.Sprintf(format, args...)}
}

func problemOf(err error) problemError {
	if p, ok := errors.AsType[*problemError](err); ok {
		return *p
	}
	if option, ok := errors.AsType[*recommend.OptionError](err); ok {
		return problemError{Status: http.StatusBadRequest, Detail: option.Error(), Parameter: option.Name}
	}
	switch {
	case fault.ReasonOf(err) == fault.NotFound:
		return problemError{Status: http.StatusNotFound, Detail: err.Error()}
	case fault.IsInput(err):
		return problemError{Status: http.StatusUnprocessableEntity, Detail: err.Error()}
	case errors.Is(err, context.Canceled):
		return problemError{Status: http.StatusRequestTimeout, Detail: "the client went away"}
	}
	slog.Error("a request failed", "cause", err)
	return problemError{Status: http.StatusInternalServerError, Detail: "the server's log has the cause"}
}
