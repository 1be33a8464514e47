package controllers

import (
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/controllers/slots"
)

// +kubebuilder:rbac:groups=kindred.dev,resources=recommendermodels,verbs=get;list;watch
// +kubebuilder:rbac:groups=kindred.dev,resources=recommendermodels/status;recommendermodels/finalizers,verbs=update
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;update;patch
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=networking.k8s.io,resources=networkpolicies,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;update;patch
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch;delete
// +kubebuilder:rbac:groups="",resources=secrets,verbs=create
// +kubebuilder:rbac:groups="",resources=events,verbs=list
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=namespaces,resourceNames=kube-system,verbs=get

const workers = 8

// Concurrency limits how many models do each thing at once; 0 means any number.
type Concurrency struct {
	Builds, BuildsPerNamespace, Upgrades int
}

// Setup adds the controller and its metrics to a manager that was made with [ManagerOptions].
func Setup(ctx context.Context, mgr manager.Manager, config plan.Config, limits Concurrency) error {
	var queue workqueue.TypedRateLimitingInterface[reconcile.Request]
	notify := func(model types.NamespacedName) { queue.Add(reconcile.Request{NamespacedName: model}) }
	r := &reconciler{
		config:   config,
		client:   client.WithFieldOwner(mgr.GetClient(), v1alpha1.ManagedBy),
		live:     mgr.GetAPIReader(),
		events:   mgr.GetEventRecorder(v1alpha1.ManagedBy),
		builds:   slots.New(limits.Builds, limits.BuildsPerNamespace, notify),
		upgrades: slots.New(limits.Upgrades, 0, notify),
	}
	r.builds.TellPlaces(notify)
	// Sources start once this operator leads, and before any model is reconciled.
	takeOver := source.Func(func(ctx context.Context, q workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		queue = q
		return errors.Join(r.countHeldSlots(ctx), metrics.Registry.Register(collector{r.client, r.builds}))
	})
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &batchv1.Job{}, modelIndex, modelName),
		mgr.GetFieldIndexer().IndexField(ctx, &corev1.Pod{}, modelIndex, modelName),
		builder.ControllerManagedBy(mgr).
			For(&v1alpha1.RecommenderModel{}).
			Owns(&batchv1.Job{}).
			Owns(&appsv1.Deployment{}).
			Owns(&corev1.Service{}).
			Owns(&policyv1.PodDisruptionBudget{}).
			Owns(&networkingv1.NetworkPolicy{}).
			Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(modelOf)).
			WatchesRawSource(takeOver).
			WithOptions(controller.Options{
				MaxConcurrentReconciles: workers,
				RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, time.Minute),
			}).
			Complete(r),
	)
}

func (r *reconciler) countHeldSlots(ctx context.Context) error {
	var models v1alpha1.RecommenderModelList
	err := r.client.List(ctx, &models, client.UnsafeDisableDeepCopy)
	for i := range models.Items {
		model := &models.Items[i]
		if plan.HoldsSlot(&model.Status) {
			r.builds.Hold(client.ObjectKeyFromObject(model))
		}
		if model.Status.Upgrading {
			r.upgrades.Hold(client.ObjectKeyFromObject(model))
		}
	}
	return err
}

func modelName(object client.Object) []string {
	return []string{object.GetLabels()[v1alpha1.ModelLabel]}
}

func modelOf(_ context.Context, pod client.Object) []reconcile.Request {
	return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: pod.GetNamespace(), Name: modelName(pod)[0]}}}
}
