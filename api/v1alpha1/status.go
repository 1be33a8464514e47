package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The types of a model's conditions.
const (
	// Ready is true when this generation is built, and every pod that it asks for answers.
	Ready = "Ready"
	// Available is true when some revision answers.
	Available = "Available"
	// Reconciling is true while the operator works towards Ready.
	Reconciling = "Reconciling"
	// Stalled is true when Ready will not come until something is fixed.
	Stalled = "Stalled"
	// Fresh is true when the newest data is built and served, and is within refresh.maxAge.
	Fresh = "Fresh"
)

// Status says what has been built and what is served.
type Status struct {
	// The generation that the conditions speak of.
	// +kubebuilder:default=-1
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// `Ready`, `Available`, `Reconciling`, `Stalled` and `Fresh`.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// What is not a failure but needs attention, such as a setting above the administrator's limit.
	// +listType=atomic
	// +optional
	Warnings []string `json:"warnings,omitempty"`

	// The revision that was last rolled out to every pod.
	// +optional
	ServingRevision string `json:"servingRevision,omitempty"`

	// The served revision's nDCG@10, and that of recommending the most popular items.
	// +optional
	ServingQuality string `json:"servingQuality,omitempty"`

	// When the served revision was built.
	// +optional
	ServingBuiltAt *metav1.Time `json:"servingBuiltAt,omitempty"`

	// The revision that answers a share of the users beside the pinned one. Absent with no `serving.canary`, once the pods have dropped it.
	// +optional
	Canary *CanaryStatus `json:"canary,omitempty"`

	// The revision that the last successful build gave, served or not.
	// +optional
	LatestRevision string `json:"latestRevision,omitempty"`

	// The kept revisions, latest first.
	// +listType=atomic
	// +optional
	History []HistoryEntry `json:"history,omitempty"`

	// The API's address within the cluster.
	// +optional
	URL string `json:"url,omitempty"`

	// The Secret whose key `token` holds the API's bearer token.
	// +optional
	TokenSecret string `json:"tokenSecret,omitempty"`

	// How many serving pods there are.
	// +optional
	Replicas int32 `json:"replicas"`

	// How many serving pods answer.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// Selects the serving pods, for autoscalers.
	// +optional
	Selector string `json:"selector,omitempty"`

	// What the serving pods are told to load. It changes only after a Job has succeeded with it.
	// +optional
	Target *Target `json:"target,omitempty"`

	// Whether the serving pods are being replaced because the operator or its settings changed.
	// +optional
	Upgrading bool `json:"upgrading,omitempty"`

	// A digest of the spec's build settings when a build last succeeded.
	// +optional
	BuiltSpec string `json:"builtSpec,omitempty"`

	// The memory that the data was found to need, where that is above the default. Builds get it unless `build.resources` sets a limit.
	// +optional
	BuildMemory Quantity `json:"buildMemory,omitempty"`

	// The ephemeral storage that builds request, where the data needs much and `build.resources` names none.
	// +optional
	BuildStorage Quantity `json:"buildStorage,omitempty"`

	// The Job of the last build, which is kept for its logs.
	// +optional
	LastBuildJob string `json:"lastBuildJob,omitempty"`

	// When the data set's newest file was written, as of the last check.
	// +optional
	DataTime *metav1.Time `json:"dataTime,omitempty"`

	// When the last check for new data began.
	// +optional
	LastRefreshTime *metav1.Time `json:"lastRefreshTime,omitempty"`

	// The value of the annotation kindred.dev/refresh that was last acted on.
	// +optional
	LastRefreshRequest string `json:"lastRefreshRequest,omitempty"`

	// The current or last build, or check for new data.
	// +optional
	Build *TaskStatus `json:"build,omitempty"`

	// A waiting build's place in the queue for a slot, from 1. Absent beyond the 20th.
	// +optional
	QueuePosition int32 `json:"queuePosition,omitempty"`

	// The check of a pinned revision or of new credentials, until it succeeds. It has the fields of `build`.
	// +optional
	Verification *TaskStatus `json:"verification,omitempty"`

	// The search for a stored revision to serve, after a restore or in place of a damaged one. It has the fields of `build`.
	// +optional
	Recovery *TaskStatus `json:"recovery,omitempty"`

	// The removal of old revisions, until it succeeds. It has the fields of `build`.
	// +optional
	Cleanup *TaskStatus `json:"cleanup,omitempty"`

	// How many Jobs have been started. It makes their names unique.
	// +optional
	JobCount int64 `json:"jobCount,omitempty"`
}

// Target is a revision, and the means by which serving pods reach it.
type Target struct {
	// The revision's name.
	// +required
	Revision string `json:"revision"`

	// The prefix that holds the revision's folder.
	// +required
	Location string `json:"location"`

	// The prefix that holds the live log, if there is one.
	// +optional
	Live string `json:"live,omitempty"`

	// How the store is reached, with the fields of `spec.s3`.
	// +required
	S3 S3 `json:"s3"`

	// The pods' service account.
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
}

// TaskState is how far a task has come.
type TaskState string

// The states of a task.
const (
	Waiting   TaskState = "Waiting"
	Running   TaskState = "Running"
	Failed    TaskState = "Failed"
	Succeeded TaskState = "Succeeded"
)

// TaskStatus is something that is done by Jobs, and retried until it succeeds.
type TaskStatus struct {
	// The step: look (a check for new data), build, prepare, shard, publish, find, verify or clean.
	// +required
	Task string `json:"task"`

	// Waiting, Running, Failed or Succeeded.
	// +required
	State TaskState `json:"state"`

	// When the state began.
	// +required
	Since metav1.Time `json:"since"`

	// A digest of what was asked for. The task is abandoned when this no longer matches the spec.
	// +optional
	SpecHash string `json:"goal,omitempty"`

	// The Job, whose pods have the logs. After a check that found no new data, that of the last build.
	// +optional
	Job string `json:"job,omitempty"`

	// The revision that is being verified, or built.
	// +optional
	Revision string `json:"revision,omitempty"`

	// Whether that revision is stored already, so that its build needs no slot.
	// +optional
	Stored bool `json:"stored,omitempty"`

	// A digest of the revision, resources and image with which a build ran out of memory. It is not tried again with those.
	// +optional
	FailedInputs string `json:"failedInputs,omitempty"`

	// How many attempts in a row have failed.
	// +optional
	Failures int32 `json:"failures,omitempty"`

	// The cause of the last failure, in one word.
	// +optional
	Reason string `json:"reason,omitempty"`

	// The cause of the last failure, and what to do about it.
	// +optional
	Message string `json:"message,omitempty"`

	// When the next attempt starts.
	// +optional
	RetryAt *metav1.Time `json:"retryAt,omitempty"`
}
