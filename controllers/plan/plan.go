// Package plan holds the operator's policies. [Decide] is a pure function from
// a model, what was observed of its children and the time, to a new status and
// the changes to make.
//
// A model has four tasks, each recorded in its status and each running at most
// one Job: building (with the checks for new data), recovering, verifying, and cleaning up.
// All that must outlive the operator is in the status, and a Job is deleted only
// once the stored status no longer names it.
package plan

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// Config holds the administrator's choices.
type Config struct {
	Pods workload.Config
	// Cluster sets this cluster's revisions apart from those of others that share a bucket.
	Cluster string
	// AllowedServiceAccounts holds patterns of NAME or NAMESPACE/NAME.
	AllowedServiceAccounts []string
	// MaxRetryDelay caps the back-off.
	MaxRetryDelay time.Duration

	// A model that asks for more than a maximum, or less than a minimum, gets that and a warning.
	BuildTimeout, MaxBuildTimeout time.Duration
	Shards, MaxShards             int32
	MinRefreshInterval            time.Duration
}

// DefaultConfig returns the choices that hold unless the administrator makes others.
func DefaultConfig() Config {
	return Config{
		Pods: workload.DefaultConfig(), MaxRetryDelay: 5 * time.Minute,
		BuildTimeout: 6 * time.Hour, MaxBuildTimeout: 48 * time.Hour, Shards: 1, MaxShards: 32, MinRefreshInterval: time.Minute,
	}
}

// Observed is what the cluster holds of one model.
type Observed struct {
	// The objects that the model owns. Absent ones are nil.
	Jobs       []batchv1.Job
	Deployment *appsv1.Deployment
	Service    *corev1.Service
	Budget     *policyv1.PodDisruptionBudget
	Policy     *networkingv1.NetworkPolicy

	// Pods are those with the model's label.
	Pods []corev1.Pod

	// RefusedJobs says, by a Job's name, why it or its pods could not be created.
	RefusedJobs map[string]ConditionDetail
	// RefusedServing says why a serving object could not be written.
	RefusedServing *ConditionDetail

	// HasSlot is set if the model may start a build.
	HasSlot bool
	// QueuePosition is its place among those that wait for one, or 0 if that is not known.
	QueuePosition int
	// HasUpgradeSlot is set if its pods may be replaced for a change to the operator.
	HasUpgradeSlot bool
}

// Plan is what should happen next.
type Plan struct {
	Status v1alpha1.Status

	// CreateToken asks for the token's Secret, unless it exists.
	CreateToken bool
	// Serving holds objects to create or, if they have a resource version, to update.
	Serving []client.Object
	// Jobs are to be created.
	Jobs []*batchv1.Job
	// Delete holds objects that are no longer needed.
	Delete []client.Object

	// WantsSlot is set if a build waits only for Observed.HasSlot.
	WantsSlot bool
	// Urgent is set if that build would repair a model that is down.
	Urgent bool
	// WantsUpgradeSlot is set if a rollout waits only for Observed.HasUpgradeSlot.
	WantsUpgradeSlot bool
	// Events tell of the changes in Status.
	Events []Event
	// Wake is when to decide again even if nothing changes. Zero means never.
	Wake time.Time
}

// Acts reports whether the plan changes anything but the status.
func (p *Plan) Acts() bool {
	return p.CreateToken || len(p.Serving)+len(p.Jobs)+len(p.Delete) > 0
}

// Event is something for "kubectl describe" to show.
type Event struct {
	Type, Reason, Message string
}

// planner holds one decision in the making.
type planner struct {
	Plan
	config Config
	// model is never changed, so its status is the stored one.
	model    *v1alpha1.RecommenderModel
	settings settings
	observed Observed
	now      time.Time

	// proved is what a Job was found, in this decision, to have succeeded with.
	proved *v1alpha1.Target
	// blocked says why a running Job's pod has not started yet.
	blocked map[*v1alpha1.TaskStatus]ConditionDetail
	rollout rollout
}

// Decide returns the next step for a model. It changes none of its arguments.
func Decide(config Config, model *v1alpha1.RecommenderModel, observed Observed, now time.Time) Plan {
	p := &planner{
		Plan:   Plan{Status: *model.Status.DeepCopy()},
		config: config, model: model, settings: readSettings(config, model), observed: observed, now: now,
		blocked: map[*v1alpha1.TaskStatus]ConditionDetail{},
	}
	// Take in what has happened.
	p.noteServingRevision()
	p.followDamagedPods()
	p.followCleanup()
	p.followBuild()
	p.followRecovery()
	p.judgeHistory()
	p.chooseTarget()
	p.followCanary()
	p.followRollout()
	p.trimHistory()

	// Start what is due, the most urgent first.
	p.startVerification()
	p.startRecovery()
	if p.settings.invalid == nil {
		p.startBuild()
		p.startCleanup()
		p.startRefresh()
	}
	if p.Status.QueuePosition = 0; p.WantsSlot {
		p.Status.QueuePosition = int32(observed.QueuePosition)
	}
	p.syncJobs()
	p.setWarnings()
	p.setConditions()
	return p.Plan
}

// stamp returns the time as the API server will store it.
func (p *planner) stamp() metav1.Time {
	return metav1.NewTime(p.now.Truncate(time.Second))
}

// reached reports whether t has come. If not, it arranges to be woken then.
func (p *planner) reached(t time.Time) bool {
	if !p.now.Before(t) {
		return true
	}
	if p.Wake.IsZero() || t.Before(p.Wake) {
		p.Wake = t
	}
	return false
}

func (p *planner) event(eventType, reason, format string, args ...any) {
	p.Events = append(p.Events, Event{eventType, reason, fmt.Sprintf(format, args...)})
}
