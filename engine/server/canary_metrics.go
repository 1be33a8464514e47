package server

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// armMetrics set a canary beside the pinned revision. Each has the labels arm and revision.
type armMetrics struct {
	failures, lists, fallbacks *prometheus.CounterVec
	seconds                    *prometheus.HistogramVec
}

// armSeries are one snapshot's series of armMetrics.
type armSeries struct {
	failures, lists, fallbacks prometheus.Counter
	seconds                    prometheus.Observer
}

func newArmMetrics(with promauto.Factory) armMetrics {
	labels := []string{"arm", "revision"}
	counter := func(name, help string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return armMetrics{
		failures:  counter("kindred_arm_failures_total", "Requests to the API that got a status of 500 or more, by arm."),
		lists:     counter("kindred_arm_recommendations_total", "Lists of recommendations, by arm."),
		fallbacks: counter("kindred_arm_fallbacks_total", "Lists of recommendations that hold only popular items, by arm."),
		seconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "kindred_arm_request_duration_seconds", Help: "Time to answer a request to the API, by arm.", Buckets: durationBuckets,
		}, labels),
	}
}

func (m armMetrics) remove(arm string) {
	for _, vector := range []*prometheus.MetricVec{m.failures.MetricVec, m.lists.MetricVec, m.fallbacks.MetricVec, m.seconds.MetricVec} {
		vector.DeletePartialMatch(prometheus.Labels{"arm": arm})
	}
}

func (m armMetrics) add(arm, revision string) armSeries {
	labels := prometheus.Labels{"arm": arm, "revision": revision}
	return armSeries{m.failures.With(labels), m.lists.With(labels), m.fallbacks.With(labels), m.seconds.With(labels)}
}

func (s *armSeries) observe(status int, took time.Duration) {
	s.seconds.Observe(took.Seconds())
	if status >= http.StatusInternalServerError {
		s.failures.Inc()
	}
}
