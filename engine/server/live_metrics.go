package server

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/revision"
)

const (
	// maxNamedRevisions bounds the labels that events can make.
	maxNamedRevisions = 100
	otherRevisions    = "other"
)

// liveMetrics are those of a server with a live log.
type liveMetrics struct {
	events         prometheus.Counter
	lists, results *prometheus.CounterVec

	mutex sync.Mutex
	named map[string]bool
}

func newLiveMetrics(registry prometheus.Registerer, replica *live.Replica) *liveMetrics {
	with := promauto.With(registry)
	with.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "kindred_live_lag_seconds", Help: "Time since the pod last had all of the live log.",
	}, func() float64 { return replica.Status().Lag.Seconds() })
	with.NewCounterFunc(prometheus.CounterOpts{
		Name: "kindred_live_damaged_objects_total", Help: "Objects of the live log that were damaged or missing. The pod's log names them.",
	}, func() float64 { return float64(replica.Status().Damaged) })
	for kind, count := range map[string]func(live.Status) int{
		"event":   func(s live.Status) int { return s.Events },
		"item":    func(s live.Status) int { return s.Changes },
		"erasure": func(s live.Status) int { return s.Erasures },
	} {
		with.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "kindred_live_held_records", Help: "Records of the live log in the pod's memory, by kind.", ConstLabels: prometheus.Labels{"kind": kind},
		}, func() float64 { return float64(count(replica.Status())) })
	}
	return &liveMetrics{
		named: map[string]bool{},
		events: with.NewCounter(prometheus.CounterOpts{
			Name: "kindred_live_events_total", Help: "Events that this pod stored.",
		}),
		lists: with.NewCounterVec(prometheus.CounterOpts{
			Name: "kindred_live_lists_total", Help: "Lists of items to show, by the revision that made them.",
		}, []string{"revision"}),
		results: with.NewCounterVec(prometheus.CounterOpts{
			Name: "kindred_live_results_total", Help: "Events that this pod stored, by the revision whose list led to them.",
		}, []string{"revision"}),
	}
}

// listsOf returns the counter of a served revision's lists. Its results start at 0, so that a rate sees the first.
func (m *liveMetrics) listsOf(name string) prometheus.Counter {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.named[name] = true
	m.results.WithLabelValues(name)
	return m.lists.WithLabelValues(name)
}

func (m *liveMetrics) countResult(name string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if !m.named[name] && (len(m.named) >= maxNamedRevisions || !revision.IsName(name)) {
		name = otherRevisions
	}
	m.named[name] = true
	m.results.WithLabelValues(name).Inc()
}
