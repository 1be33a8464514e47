package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The types of a model's conditions.
const (
	// Ready is true when this generation is built and served.
	Ready = "Ready"
	// Available is true when some revision answers.
	Available = "Available"
	// Reconciling is true while the operator works towards Ready.
	Reconciling = "Reconciling"
	// Stalled is true when Ready will not come until something is fixed.
	Stalled = "Stalled"
	// Fresh is true when the last look for new data ended well.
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

	// The revision that was last rolled out to every pod.
	// +optional
	ServingRevision string `json:"servingRevision,omitempty"`

	// The served revision's nDCG@10, and that of recommending the most popular items.
	// +optional
	ServingQuality string `json:"servingQuality,omitempty"`

	// When the served revision was built.
	// +optional
	ServingBuiltAt *metav1.Time `json:"servingBuiltAt,omitempty"`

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

	// A digest of the spec's build settings when a build last succeeded.
	// +optional
	BuiltSpec string `json:"builtSpec,omitempty"`

	// When the data was last looked at.
	// +optional
	LastRefreshTime *metav1.Time `json:"lastRefreshTime,omitempty"`

	// The value of the annotation kindred.dev/refresh that was last acted on.
	// +optional
	LastRefreshRequest string `json:"lastRefreshRequest,omitempty"`

	// The current or last build, or look for new data.
	// +optional
	Build *TaskStatus `json:"build,omitempty"`

	// The check of a pinned revision or of new credentials, until it succeeds. It has the fields of `build`.
	// +optional
	Verification *TaskStatus `json:"verification,omitempty"`

	// The search for a stored revision to serve while the first build is under way, as after a restore. It has the fields of `build`.
	// +optional
	Recovery *TaskStatus `json:"recovery,omitempty"`

	// The removal of old revisions, until it succeeds. It has the fields of `build`.
	// +optional
	Cleanup *TaskStatus `json:"cleanup,omitempty"`

	// How many Jobs have been started. It makes their names unique.
	// +optional
	JobCount int64 `json:"jobCount,omitempty"`
}

// Summary is what the gate needs to know of a revision.
type Summary struct {
	// The revision's name.
	// +required
	Revision string `json:"revision"`

	// How many users it knows.
	// +optional
	Users int64 `json:"users,omitempty"`

	// How many items it knows.
	// +optional
	Items int64 `json:"items,omitempty"`

	// How many pairs of user and item it holds.
	// +optional
	Interactions int64 `json:"interactions,omitempty"`

	// Its quality on held-out data.
	// +optional
	Metrics map[string]float64 `json:"metrics,omitempty"`

	// How many users the metrics rest on.
	// +optional
	EvaluatedUsers int64 `json:"evaluatedUsers,omitempty"`

	// How the metrics were measured. Only those of equal protocols are compared.
	// +optional
	Protocol string `json:"protocol,omitempty"`

	// A digest of `dataset`: its address and how it is read.
	// +optional
	ReadingDigest string `json:"readingDigest,omitempty"`

	// A digest of all that names the revision, except the data itself and `rebuild`.
	// +optional
	SettingsDigest string `json:"settingsDigest,omitempty"`

	// Whether the data had a `_SUCCESS` file beside it.
	// +optional
	SuccessMarker bool `json:"successMarker,omitempty"`
}

// RevisionInfo are what a revision's manifest says of it.
type RevisionInfo struct {
	Summary `json:",inline"`

	// When it was built.
	// +optional
	Time metav1.Time `json:"time,omitzero"`

	// How long the build took.
	// +optional
	BuildSeconds float64 `json:"buildSeconds,omitempty"`

	// The size of what a serving pod loads.
	// +optional
	Bytes int64 `json:"bytes,omitempty"`

	// The metrics of recommending the most popular items to everyone.
	// +optional
	Popularity map[string]float64 `json:"popularity,omitempty"`

	// The settings that tuning chose, named as in the spec. `values` is `dataset.values`.
	// +optional
	Tuned *Tuned `json:"tuned,omitempty"`

	// The names of the exported files in the revision's folder.
	// +listType=atomic
	// +optional
	Exports []string `json:"exports,omitempty"`

	// What the build skipped or doubted.
	// +listType=atomic
	// +optional
	Warnings []string `json:"warnings,omitempty"`

	// The name, counts and metrics of the revision that was served when this one was built.
	// +optional
	Previous *Summary `json:"previous,omitempty"`
}

// Tuned holds the settings that tuning chose, as they would be written in the spec.
type Tuned struct {
	Algorithm `json:",inline"`

	// The choice for dataset.values.
	// +optional
	Values string `json:"values,omitempty"`
}

// Verdict is what the gate says of a revision.
type Verdict string

// The verdicts.
const (
	Accepted Verdict = "Accepted"
	Rejected Verdict = "Rejected"
	// Overridden marks a revision that fails the gate now, but was served or accepted before.
	Overridden Verdict = "Overridden"
)

// HistoryEntry is a kept revision.
type HistoryEntry struct {
	RevisionInfo `json:",inline"`

	// The prefix that holds the revision's folder.
	// +required
	Location string `json:"location"`

	// Accepted or Rejected by the gate; Overridden if it fails the gate now, but was served or accepted before.
	// +required
	Verdict Verdict `json:"verdict"`

	// Why it fails the gate, or that it does no better than popularity.
	// +optional
	Message string `json:"message,omitempty"`
}

// Target is a revision, and the means by which serving pods reach it.
type Target struct {
	// The revision's name.
	// +required
	Revision string `json:"revision"`

	// The prefix that holds the revision's folder.
	// +required
	Location string `json:"location"`

	// How the store is reached, with the fields of `spec.s3`.
	// +required
	S3 S3 `json:"s3"`

	// The pods' service account.
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
}

// TaskState is how far a piece of work has come.
type TaskState string

// The states of work.
const (
	Waiting   TaskState = "Waiting"
	Running   TaskState = "Running"
	Failed    TaskState = "Failed"
	Succeeded TaskState = "Succeeded"
)

// TaskStatus is something that is done by Jobs, and retried until it succeeds.
type TaskStatus struct {
	// The step: look, build, prepare, shard, publish, find, verify or clean.
	// +required
	Task string `json:"task"`

	// Waiting, Running, Failed or Succeeded.
	// +required
	State TaskState `json:"state"`

	// When the state began.
	// +required
	Since metav1.Time `json:"since"`

	// A digest of what was asked for. Work is abandoned when this no longer matches the spec.
	// +optional
	SpecHash string `json:"goal,omitempty"`

	// The Job, whose pods have the logs.
	// +optional
	Job string `json:"job,omitempty"`

	// The revision that is being verified, or made by a sharded build.
	// +optional
	Revision string `json:"revision,omitempty"`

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
