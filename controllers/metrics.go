package controllers

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/slots"
	"kindred.dev/kindred/controllers/workload"
)

var (
	buildsMetric = prometheus.NewDesc("kindred_builds", "Models that are building, or waiting for a slot.", []string{"state"}, nil)

	conditionMetric     = modelMetric("condition", "1 for the current status of each condition, else 0.", "type", "status")
	replicasMetric      = modelMetric("ready_replicas", "Serving pods that answer.")
	desiredMetric       = modelMetric("desired_replicas", "Serving pods that the spec asks for.")
	refreshMetric       = modelMetric("last_refresh_timestamp_seconds", "When the data was last checked.")
	failuresMetric      = modelMetric("build_failures", "Attempts in a row to build, or to check for new data, that failed.")
	cleanupMetric       = modelMetric("cleanup_failures", "Attempts in a row to remove old revisions that failed.")
	durationMetric      = modelMetric("build_duration_seconds", "How long the latest revision took to build.")
	rejectedMetric      = modelMetric("rejected", "1 if the gate holds back the latest revision, else 0.")
	builtMetric         = modelMetric("served_revision_timestamp_seconds", "When the served revision was built.")
	interactionsMetric  = modelMetric("interactions", "Pairs of user and item in the served revision.")
	qualityMetric       = modelMetric("quality", "The served revision's quality on held-out data.", "metric")
	popularityMetric    = modelMetric("popularity_quality", "The quality of the most popular items on the same data.", "metric")
	canaryShareMetric   = modelMetric("canary_percent", "The share of users that the canary answers.")
	canaryQualityMetric = modelMetric("canary_quality", "The canary's quality on held-out data.", "metric")
)

func modelMetric(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("kindred_model_"+name, help, append([]string{"namespace", "model"}, labels...), nil)
}

// collector reads the cached models at each scrape, so a deleted one leaves no series behind.
type collector struct {
	models client.Reader
	slots  *slots.Pool
}

// Describe names no metric, which the registry allows of a collector whose series come and go.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	running, waiting := c.slots.Counts()
	out <- prometheus.MustNewConstMetric(buildsMetric, prometheus.GaugeValue, float64(running), "running")
	out <- prometheus.MustNewConstMetric(buildsMetric, prometheus.GaugeValue, float64(waiting), "waiting")

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var models v1alpha1.RecommenderModelList
	if err := c.models.List(ctx, &models, client.UnsafeDisableDeepCopy); err != nil {
		out <- prometheus.NewInvalidMetric(conditionMetric, err)
	}
	for i := range models.Items {
		collectModel(&models.Items[i], out)
	}
}

func collectModel(model *v1alpha1.RecommenderModel, out chan<- prometheus.Metric) {
	gauge := func(metric *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, append([]string{model.Namespace, model.Name}, labels...)...)
	}
	status := &model.Status
	for _, condition := range status.Conditions {
		for _, value := range []metav1.ConditionStatus{metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown} {
			gauge(conditionMetric, oneIf(condition.Status == value), condition.Type, string(value))
		}
	}
	gauge(replicasMetric, float64(status.ReadyReplicas))
	gauge(desiredMetric, float64(workload.Replicas(model)))
	if status.LastRefreshTime != nil {
		gauge(refreshMetric, float64(status.LastRefreshTime.Unix()))
	}
	if status.Build != nil {
		gauge(failuresMetric, float64(status.Build.Failures))
	}
	if status.Cleanup != nil {
		gauge(cleanupMetric, float64(status.Cleanup.Failures))
	}
	if latest := status.Entry(status.LatestRevision); latest != nil {
		gauge(durationMetric, latest.BuildSeconds)
		gauge(rejectedMetric, oneIf(latest.Verdict == v1alpha1.Rejected))
	}
	if canary := status.Canary; canary != nil {
		gauge(canaryShareMetric, float64(canary.Percent))
		if entry := status.Entry(canary.Revision); entry != nil {
			for name, value := range entry.Metrics {
				gauge(canaryQualityMetric, value, name)
			}
		}
	}
	if served := status.Entry(status.ServingRevision); served != nil {
		gauge(builtMetric, float64(served.Time.Unix()))
		gauge(interactionsMetric, float64(served.Interactions))
		for name, value := range served.Metrics {
			gauge(qualityMetric, value, name)
		}
		for name, value := range served.Popularity {
			gauge(popularityMetric, value, name)
		}
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
