package server

import (
	"log/slog"
	"sync/atomic"

	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/revision"
)

// Snapshot is a revision with its indexes. A request is answered from one
// snapshot throughout, and holds a reference that keeps its memory mapped.
type Snapshot struct {
	recommender *recommend.Recommender
	model       *model.Model
	manifest    *revision.Manifest
	// live is nil without a live log.
	live *liveView
	// revisionHeader is the value of the header that names the revision.
	revisionHeader []string
	series         armSeries

	// references counts the requests under way, and one for the server that offers it.
	references atomic.Int64
	free       func() error
}

// NewSnapshot builds the indexes of m, which manifest describes, for one server.
// Once the server and its last request are done with m, free is called, unless it is nil.
func NewSnapshot(m *model.Model, manifest *revision.Manifest, free func() error) *Snapshot {
	s := &Snapshot{recommender: recommend.New(m), model: m, manifest: manifest, revisionHeader: []string{manifest.Revision}, free: free}
	s.recommender.Prepare()
	s.references.Store(1)
	return s
}

// Revision returns the revision's name.
func (s *Snapshot) Revision() string { return s.manifest.Revision }

// retain takes a reference, unless the last one has already been released.
func (s *Snapshot) retain() bool {
	for {
		count := s.references.Load()
		if count == 0 || s.references.CompareAndSwap(count, count+1) {
			return count > 0
		}
	}
}

func (s *Snapshot) release() {
	if s.references.Add(-1) > 0 {
		return
	}
	if s.live != nil {
		s.live.stop()
	}
	if s.free == nil {
		return
	}
	if err := s.free(); err != nil {
		slog.Warn("a revision was not freed", "revision", s.manifest.Revision, "cause", err)
	}
}

// Replace answers new requests from next. Those under way finish on the snapshot that they have.
func (s *Server) Replace(next *Snapshot) { s.replace(&s.current, pinnedArm, next) }

func (s *Server) replace(offered *atomic.Pointer[Snapshot], arm string, next *Snapshot) {
	s.replacing.Lock()
	defer s.replacing.Unlock()
	s.metrics.arms.remove(arm)
	if next != nil {
		next.follow(s.Live, s.liveMetrics)
		next.series = s.metrics.arms.add(arm, next.manifest.Revision)
		if arm == pinnedArm {
			s.metrics.setRevision(next.manifest)
		}
	}
	if last := offered.Swap(next); last != nil {
		last.release()
	}
}

// Close gives up the snapshots, which outlive this for as long as a request uses them.
func (s *Server) Close() {
	s.Replace(nil)
	s.SetCanary(nil)
}

// acquire returns the snapshot on offer, which the caller must release, or nil if there is none.
func acquire(offered *atomic.Pointer[Snapshot]) *Snapshot {
	for {
		if snapshot := offered.Load(); snapshot == nil || snapshot.retain() {
			return snapshot
		}
	}
}
