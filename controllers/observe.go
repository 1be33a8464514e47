package controllers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
)

// modelIndex finds Jobs and pods by their model's name.
const modelIndex = "model"

func (r *reconciler) observe(ctx context.Context, model *v1alpha1.RecommenderModel) (plan.Observed, error) {
	var (
		jobs batchv1.JobList
		pods corev1.PodList
	)
	ofModel := []client.ListOption{client.InNamespace(model.Namespace), client.MatchingFields{modelIndex: model.Name}}
	observed := plan.Observed{RefusedJobs: map[string]plan.ConditionDetail{}}
	err := errors.Join(
		r.client.List(ctx, &jobs, ofModel...),
		r.client.List(ctx, &pods, ofModel...),
		getOwned(ctx, r.client, model, &observed.Deployment),
		getOwned(ctx, r.client, model, &observed.Service),
		getOwned(ctx, r.client, model, &observed.Budget),
		getOwned(ctx, r.client, model, &observed.Policy),
	)
	if err != nil {
		return observed, err
	}
	observed.Jobs = slices.DeleteFunc(jobs.Items, func(job batchv1.Job) bool { return !metav1.IsControlledBy(&job, model) })
	// The cache's order varies, and the status must not vary with it.
	observed.Pods = slices.SortedFunc(slices.Values(pods.Items), func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })

	for i := range observed.Jobs {
		job := &observed.Jobs[i]
		if !plan.Ended(job) && plan.Idle(job, observed.Pods) && time.Since(job.CreationTimestamp.Time) >= plan.PodGrace {
			if err := r.observeRefusal(ctx, job, observed.RefusedJobs); err != nil {
				return observed, err
			}
		}
	}
	return observed, nil
}

// getOwned sets *child to the object that has the model's name, if the model owns one.
func getOwned[T appsv1.Deployment | corev1.Service | policyv1.PodDisruptionBudget | networkingv1.NetworkPolicy, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, model *v1alpha1.RecommenderModel, child *P) error {
	object := P(new(T))
	err := reader.Get(ctx, client.ObjectKeyFromObject(model), object)
	if err == nil && metav1.IsControlledBy(object, model) {
		*child = object
	}
	return client.IgnoreNotFound(err)
}

// observeRefusal finds out why a Job lacks a pod, which only its events tell.
func (r *reconciler) observeRefusal(ctx context.Context, job *batchv1.Job, refused map[string]plan.ConditionDetail) error {
	var events corev1.EventList
	err := r.live.List(ctx, &events, client.InNamespace(job.Namespace),
		client.MatchingFields{"involvedObject.uid": string(job.UID), "reason": "FailedCreate"})
	if n := len(events.Items); n > 0 {
		refused[job.Name] = plan.ConditionDetail{Reason: plan.ReasonPodRefused, Message: events.Items[n-1].Message}
	}
	return err
}
