package server

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/recommend"
)

// liveView is one snapshot as the live log has changed it. Each snapshot has its own, over the one replica.
type liveView struct {
	replica *live.Replica
	builtIn live.BuiltIn
	// recommender has the changes of items.
	recommender atomic.Pointer[recommend.Recommender]
	lists       prometheus.Counter
	stop        context.CancelFunc

	mutex  sync.Mutex
	editor *recommend.Editor
	// stale is closed once recommender lacks a change.
	stale <-chan struct{}
}

// follow makes the snapshot follow a replica, unless that is nil, until it is freed. Call it before the snapshot is shared.
func (s *Snapshot) follow(replica *live.Replica, m *liveMetrics) {
	if replica == nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	v := &liveView{replica: replica, builtIn: s.manifest.BuiltIn(), stop: stop, lists: m.listsOf(s.manifest.Revision)}
	s.recommender.HideUsers(func(id string) bool { return replica.Erased(id, &v.builtIn) })
	s.live, v.editor = v, s.recommender.NewEditor()
	v.recommender.Store(s.recommender)
	stale := v.updateItems()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-stale:
			}
			if !s.retain() {
				return
			}
			stale = v.updateItems()
			s.release()
		}
	}()
}

// updateItems brings the recommender up to the replica, and returns the signal of the next change.
func (v *liveView) updateItems() <-chan struct{} {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.stale != nil {
		select {
		case <-v.stale:
		default:
			return v.stale
		}
	}
	v.stale = v.replica.ItemsChanged()
	if r, err := v.editor.With(context.Background(), v.replica.Items(&v.builtIn)); err != nil {
		slog.Error("the changes of items were not applied", "cause", err)
	} else {
		v.recommender.Store(r)
	}
	return v.stale
}

// currentRecommender returns what a request is answered from.
func (s *Snapshot) currentRecommender() *recommend.Recommender {
	if s.live == nil {
		return s.recommender
	}
	return s.live.recommender.Load()
}

// findUser returns the request's user with their logged events, and then those of the request.
// One who is absent, unknown or erased has no stored history.
func (c *call) findUser() (user recommend.User, known bool, err error) {
	user, known = c.recommender.FindUser(c.user)
	var logged []events.Event
	if c.live != nil && c.user != "" {
		var erased bool
		if logged, erased = c.live.replica.History(c.user, &c.live.builtIn); erased {
			user, known = recommend.Nobody(), false
		}
	}
	if known = known || len(logged) > 0; !known && c.user != "" {
		c.metrics.unknownUsers.Inc()
	}
	user, unknown, err := c.recommender.WithLogged(user, logged, c.history)
	if unknown > 0 {
		c.metrics.unknownItems.Add(float64(unknown))
	}
	return user, known, err
}
