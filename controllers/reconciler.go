// Package controllers runs the operator: it observes a model's children, has
// package plan decide, applies the decision, and writes the status once.
package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/controllers/slots"
)

// maxEventBytes is what the API server allows an event's note.
const maxEventBytes = 1024

type reconciler struct {
	config plan.Config
	// client reads from the cache, and live from the API server.
	client           client.Client
	live             client.Reader
	events           events.EventRecorder
	builds, upgrades *slots.Pool
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var model v1alpha1.RecommenderModel
	err := r.client.Get(ctx, request.NamespacedName, &model)
	if apierrors.IsNotFound(err) || err == nil && model.DeletionTimestamp != nil {
		r.builds.Release(request.NamespacedName)
		r.upgrades.Release(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	wake, err := r.step(ctx, &model)
	switch {
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		// The cache is behind. Catching up brings another call; this is only a backstop.
		return reconcile.Result{RequeueAfter: time.Second}, nil
	case err != nil || wake.IsZero():
		return reconcile.Result{}, err
	default:
		return reconcile.Result{RequeueAfter: max(time.Until(wake), time.Millisecond)}, nil
	}
}

// step carries out one decision, and returns when the next is due.
func (r *reconciler) step(ctx context.Context, model *v1alpha1.RecommenderModel) (time.Time, error) {
	observed, err := r.observe(ctx, model)
	if err != nil {
		return time.Time{}, err
	}
	now := time.Now()
	next := plan.Decide(r.config, model, observed, now)
	key := client.ObjectKeyFromObject(model)
	observed.HasSlot = next.WantsSlot && r.acquireSlot(model, next.Urgent)
	observed.HasUpgradeSlot = next.WantsUpgradeSlot && r.upgrades.Acquire(key, false)
	observed.QueuePosition = r.builds.Place(key)
	if observed.HasSlot || observed.HasUpgradeSlot || observed.QueuePosition > 0 {
		next = plan.Decide(r.config, model, observed, now)
	}
	var unapplied error
	if next.Acts() {
		// Acting on an old status could point the pods back at an old revision.
		if current, err := r.isCurrent(ctx, model); !current {
			return now.Add(time.Second), err
		}
		var refused bool
		if refused, unapplied = r.apply(ctx, model, next, &observed); refused {
			next = plan.Decide(r.config, model, observed, now)
		}
	}
	// A status may be ahead of the cluster: the next decision asks again for what is missing.
	if err := r.record(ctx, model, next); err != nil {
		return time.Time{}, err
	}
	return next.Wake, errors.Join(unapplied,
		r.settleSlot(ctx, r.builds, model, plan.HoldsSlot(&next.Status), next.WantsSlot),
		r.settleSlot(ctx, r.upgrades, model, next.Status.Upgrading, next.WantsUpgradeSlot))
}

// settleSlot brings a pool in line with the status that was written.
func (r *reconciler) settleSlot(ctx context.Context, pool *slots.Pool, model *v1alpha1.RecommenderModel, holds, wants bool) error {
	key := client.ObjectKeyFromObject(model)
	if holds {
		pool.Hold(key)
	}
	if holds || wants {
		return nil
	}
	if pool.Holds(key) {
		// The cache may not yet have the status that took the slot. When it does, the model is reconciled again.
		if current, err := r.isCurrent(ctx, model); !current {
			return err
		}
	}
	pool.Release(key)
	return nil
}

// acquireSlot sends a model that starts another build to the back of the queue.
func (r *reconciler) acquireSlot(model *v1alpha1.RecommenderModel, urgent bool) bool {
	key := client.ObjectKeyFromObject(model)
	if plan.HoldsSlot(&model.Status) {
		r.builds.Release(key)
	}
	return r.builds.Acquire(key, urgent)
}

func (r *reconciler) isCurrent(ctx context.Context, model *v1alpha1.RecommenderModel) (bool, error) {
	var stored v1alpha1.RecommenderModel
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(model), &stored); err != nil {
		return false, err
	}
	return stored.ResourceVersion == model.ResourceVersion, nil
}

// record writes the status if it has changed, and then the events that tell of the change.
func (r *reconciler) record(ctx context.Context, model *v1alpha1.RecommenderModel, next plan.Plan) error {
	if equality.Semantic.DeepEqual(model.Status, next.Status) {
		return nil
	}
	model.Status = next.Status
	if err := r.client.Status().Update(ctx, model); err != nil {
		return fmt.Errorf("write the status: %w", err)
	}
	for _, event := range next.Events {
		r.events.Eventf(model, nil, event.Type, event.Reason, "Reconcile", "%s", plan.Clip(event.Message, maxEventBytes))
	}
	return nil
}
