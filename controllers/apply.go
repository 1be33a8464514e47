package controllers

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/controllers/workload"
)

// errNameTaken marks an object that is in the way, and that the operator will not adopt.
var errNameTaken = errors.New("exists and does not belong to this model; remove it, or give the model another name")

// apply makes as many of the plan's changes as it can. What the cluster refuses is no error: it is
// added to observed, for the status to tell.
func (r *reconciler) apply(ctx context.Context, model *v1alpha1.RecommenderModel, next plan.Plan, observed *plan.Observed) (refused bool, err error) {
	var errs []error
	for _, job := range next.Jobs {
		refusal, err := refusalIn(r.write(ctx, model, job))
		if errs = append(errs, err); refusal != nil {
			observed.RefusedJobs[job.Name], refused = *refusal, true
		}
	}
	for _, object := range next.Delete {
		errs = append(errs, client.IgnoreNotFound(r.client.Delete(ctx, object,
			client.PropagationPolicy(metav1.DeletePropagationBackground), client.Preconditions{UID: new(object.GetUID())})))
	}
	observed.RefusedServing, err = refusalIn(r.applyServing(ctx, model, next))
	return refused || observed.RefusedServing != nil, errors.Join(append(errs, err)...)
}

func (r *reconciler) applyServing(ctx context.Context, model *v1alpha1.RecommenderModel, next plan.Plan) error {
	if next.CreateToken {
		err := client.IgnoreAlreadyExists(r.client.Create(ctx, workload.NewToken(model)))
		// A full quota refuses even a Secret that exists, so the pods go ahead. If they lack it, it is asked for again.
		if goAhead := apierrors.IsForbidden(err) && len(next.Serving) > 0; err != nil && !goAhead {
			return err
		}
	}
	for _, object := range next.Serving {
		if err := r.write(ctx, model, object); err != nil {
			return err
		}
	}
	return nil
}

// write updates an object that was read from the cluster, and creates any other.
func (r *reconciler) write(ctx context.Context, model *v1alpha1.RecommenderModel, object client.Object) error {
	if object.GetResourceVersion() != "" {
		return r.client.Update(ctx, object)
	}
	kind, err := r.client.GroupVersionKindFor(object)
	if err != nil {
		return err
	}
	// The cache may be behind, and never holds foreign objects. Asking first spares a quota's
	// admission, which counts an object before it is found to exist.
	existing := &metav1.PartialObjectMetadata{}
	existing.SetGroupVersionKind(kind)
	switch err := r.live.Get(ctx, client.ObjectKeyFromObject(object), existing); {
	case apierrors.IsNotFound(err):
		return r.client.Create(ctx, object)
	case err != nil:
		return err
	case !metav1.IsControlledBy(existing, model):
		return fmt.Errorf("%s %s %w", kind.Kind, object.GetName(), errNameTaken)
	case labels.SelectorFromSet(object.GetLabels()).Matches(labels.Set(existing.Labels)):
		return nil
	default:
		// Its labels bring it back into the cache, where any other drift is seen.
		before := existing.DeepCopy()
		existing.Labels = labels.Merge(existing.Labels, object.GetLabels())
		return r.client.Patch(ctx, existing, client.MergeFrom(before))
	}
}

// refusalIn tells the errors that a model's owner should see from those that a retry fixes.
func refusalIn(err error) (*plan.ConditionDetail, error) {
	switch {
	case errors.Is(err, errNameTaken):
		return &plan.ConditionDetail{Reason: plan.ReasonNameConflict, Message: err.Error()}, nil
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsInternalError(err):
		return &plan.ConditionDetail{Reason: plan.ReasonRefused, Message: err.Error()}, nil
	default:
		return nil, err
	}
}
