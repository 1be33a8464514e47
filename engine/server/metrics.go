package server

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/revision"
)

var durationBuckets = []float64{.00005, .0001, .00025, .0005, .001, .0025, .005, .01, .025, .1, .5, 2.5}

// metrics have no id and no path from a request among their labels.
type metrics struct {
	registry *prometheus.Registry
	handler  http.Handler
	created  *prometheus.GaugeVec
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	arms     armMetrics

	unknownUsers, unknownItems prometheus.Counter
	personal, mixed, fallback  prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	unknown := with.NewCounterVec(prometheus.CounterOpts{
		Name: "kindred_unknown_ids_total", Help: "Users and items that were asked about and are not in the model.",
	}, []string{"kind"})
	lists := with.NewCounterVec(prometheus.CounterOpts{
		Name: "kindred_recommendations_total", Help: "Lists of recommendations, by how much of them is the fallback to popular items.",
	}, []string{"fallback"})
	return &metrics{
		registry: registry,
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}),
		created: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "kindred_serving_revision_created_seconds", Help: "When the served revision was built, in Unix time.",
		}, []string{"revision"}),
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "kindred_http_requests_total", Help: "Requests, by route and status.",
		}, []string{"route", "code"}),
		seconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "kindred_http_request_duration_seconds", Help: "Time to answer, by route.",
			Buckets: durationBuckets,
		}, []string{"route"}),
		arms:         newArmMetrics(with),
		unknownUsers: unknown.WithLabelValues("user"),
		unknownItems: unknown.WithLabelValues("item"),
		personal:     lists.WithLabelValues("none"),
		mixed:        lists.WithLabelValues("some"),
		fallback:     lists.WithLabelValues("all"),
	}
}

func (m *metrics) setRevision(manifest *revision.Manifest) {
	m.created.Reset()
	m.created.WithLabelValues(manifest.Revision).Set(float64(manifest.Created.Unix()))
}

// observer returns what records a route's requests.
func (m *metrics) observer(route string) func(status int, took time.Duration) {
	succeeded, seconds := m.requests.WithLabelValues(route, "200"), m.seconds.WithLabelValues(route)
	return func(status int, took time.Duration) {
		seconds.Observe(took.Seconds())
		if status == http.StatusOK {
			succeeded.Inc()
		} else {
			m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		}
	}
}

func (m *metrics) countList(results []recommend.Result, arm *armSeries) {
	arm.lists.Inc()
	has := func(source recommend.Source) bool {
		return slices.ContainsFunc(results, func(r recommend.Result) bool { return r.Source == source })
	}
	switch {
	case !has(recommend.Popular):
		m.personal.Inc()
	case has(recommend.Neighbours):
		m.mixed.Inc()
	default:
		m.fallback.Inc()
		arm.fallbacks.Inc()
	}
}
