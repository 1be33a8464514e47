package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RecommenderModel turns ratings or events in a bucket into a recommendation service.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=rec,categories=kindred
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.serving.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Fresh,type=string,JSONPath=`.status.conditions[?(@.type=="Fresh")].status`
// +kubebuilder:printcolumn:name=Serving,type=string,JSONPath=`.status.servingRevision`
// +kubebuilder:printcolumn:name=nDCG@10,type=string,JSONPath=`.status.servingQuality`
// +kubebuilder:printcolumn:name=Built,type=date,JSONPath=`.status.servingBuiltAt`
// +kubebuilder:printcolumn:name=Pods,type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Latest,type=string,priority=1,JSONPath=`.status.latestRevision`
// +kubebuilder:printcolumn:name=Canary,type=string,priority=1,JSONPath=`.status.canary.revision`
// +kubebuilder:printcolumn:name=URL,type=string,priority=1,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')",message="the name also names a Service: use at most 63 lower-case letters, digits and hyphens, starting with a letter"
type RecommenderModel struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to build, and how to serve it.
	// +required
	Spec Spec `json:"spec"`

	// What has been built, and what is served.
	// +kubebuilder:default={}
	// +optional
	Status Status `json:"status,omitzero"`
}

// RecommenderModelList is a list of models.
//
// +kubebuilder:object:root=true
type RecommenderModelList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []RecommenderModel `json:"items"`
}

// Spec says what to build and how to serve it.
//
// +kubebuilder:validation:XValidation:rule="!has(self.weights) || self.weights != 'learned' || !has(self.mode) || self.mode == 'item'",message="weights: learned needs mode: item"
// +kubebuilder:validation:XValidation:rule="!has(self.weights) || self.weights != 'learned' || !has(self.k) || self.k <= 2000",message="weights: learned takes k up to 2000"
// +kubebuilder:validation:XValidation:rule="!has(self.evaluation) || !has(self.evaluation.disabled) || !self.evaluation.disabled || !has(self.gate) || !(has(self.gate.minimum) || has(self.gate.maximum) || has(self.gate.maxDrop))",message="a gate on metrics needs evaluation: remove evaluation.disabled"
// +kubebuilder:validation:XValidation:rule="has(self.dataset) && has(self.dataset.uri) || has(self.live) && has(self.storage) && has(self.storage.uri)",message="dataset.uri is required; a model of live events alone needs live and storage.uri in its place"
type Spec struct {
	// The ratings or events to learn from. It is needed unless `live` and `storage.uri` are set.
	// +optional
	Dataset Dataset `json:"dataset,omitzero"`

	// Item titles and attributes, for filters and display.
	// +optional
	Catalog *Catalog `json:"catalog,omitempty"`

	// Takes events, item changes and erasures between builds, in a log beside the revisions. `live: {}` turns it on.
	// The serving pods' key must then be able to write there.
	// +optional
	Live *Live `json:"live,omitempty"`

	// How to reach the data set and the catalogue.
	// +required
	S3 S3 `json:"s3,omitzero"`

	// The service account of the model's pods, for workload identity. Any but
	// the default must be allowed by the operator's administrator.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// Where revisions go, and how many stay.
	// +optional
	Storage Storage `json:"storage,omitzero"`

	Algorithm `json:",inline"`

	// Searches, at each build, for the best of the settings that are left unset. `tuning: {}` turns it on.
	// +optional
	Tuning *Tuning `json:"tuning,omitempty"`

	// How each revision's quality is measured.
	// +optional
	Evaluation Evaluation `json:"evaluation,omitzero"`

	// What a revision must show before it is served.
	// +optional
	Gate Gate `json:"gate,omitzero"`

	// Files to write with each revision, for a warehouse to read.
	// +kubebuilder:validation:MaxItems=6
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.kind == b.kind && (has(a.format) ? a.format : 'parquet') == (has(b.format) ? b.format : 'parquet')))",message="give each pair of kind and format once"
	// +listType=atomic
	// +optional
	Exports []Export `json:"exports,omitempty"`

	// When to check for new data.
	// +optional
	Refresh Refresh `json:"refresh,omitzero"`

	// Any token. Changing it forces a new revision, even from the same data.
	// +optional
	Rebuild Scalar `json:"rebuild,omitempty"`

	// Starts no builds and no checks for new data. A running build finishes, and serving goes on.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// The pods that build.
	// +optional
	Build Build `json:"build,omitzero"`

	// The pods that serve. No field here causes a build.
	// +kubebuilder:default={}
	// +optional
	Serving Serving `json:"serving,omitzero"`
}

// Live has no settings.
type Live struct{}

// Algorithm is the part of the spec that says how neighbours are found and used.
type Algorithm struct {
	// Whether items or users are compared with each other. Default: item.
	// +kubebuilder:validation:Enum=item;user
	// +optional
	Mode string `json:"mode,omitempty"`

	// The similarity measure. Default: cosine, which in a blend of items needs two shared users.
	// +kubebuilder:validation:Enum=adjusted-cosine;asymmetric-cosine;bhattacharyya;bm25;centered-cosine;cjmsd;constrained-pearson;cosine;cosine-corated;gravity;jaccard;jmsd;log-likelihood;msd;nhsm;pearson;pearson-baseline;pearson-corated;pip;pss;rp3beta;significance;singularity;tfidf;tversky
	// +optional
	Similarity string `json:"similarity,omitempty"`

	// How many neighbours each item or user keeps. Default: 100.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	K int32 `json:"k,omitempty"`

	// The measure's parameters, such as `{minOverlap: 2, shrinkage: 10}`, and
	// those of learned weights: `lambda`, `dropout` and `damping`.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Parameters map[string]Scalar `json:"parameters,omitempty"`

	// Whether neighbours count by their similarity, or by weights learned for each item. Default: similarity.
	// +kubebuilder:validation:Enum=similarity;learned
	// +optional
	Weights string `json:"weights,omitempty"`

	// Whether items are ordered by a blend of signals that is fitted to the data, by the sum over
	// neighbours, or by predicted rating. Default: blend.
	// +kubebuilder:validation:Enum=blend;sum;prediction
	// +optional
	Ranking string `json:"ranking,omitempty"`

	// How ratings are predicted.
	// +optional
	Predictor Predictor `json:"predictor,omitzero"`
}

// Predictor says how ratings are predicted.
type Predictor struct {
	// The formula. Default: baseline.
	// +kubebuilder:validation:Enum=baseline;centered;mean
	// +optional
	Method string `json:"method,omitempty"`

	// How many neighbours a prediction draws on. Default: 40.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	K int32 `json:"k,omitempty"`
}

// Tuning bounds the search for the best settings.
type Tuning struct {
	// The metric to improve. Default: ndcg@10.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Metric string `json:"metric,omitempty"`

	// The most settings to try. Default: 40, or 10 for a blend of large data.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	// +optional
	Trials int32 `json:"trials,omitempty"`
}

// Evaluation says how a revision's quality is measured.
type Evaluation struct {
	// Measures nothing, which makes builds quicker and leaves the gate only the data's size to judge.
	// +optional
	Disabled bool `json:"disabled,omitempty"`

	// The share that is held out: of each user's entries, 0.2 by default, or with a split by date, of all events.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:ExclusiveMinimum=true
	// +kubebuilder:validation:Maximum=1
	// +kubebuilder:validation:ExclusiveMaximum=true
	// +optional
	Fraction float64 `json:"fraction,omitempty"`

	// What is held out: everything from one date on, entries chosen by a seeded hash, or each user's latest.
	// Default: date where the data has times, and otherwise random.
	// +kubebuilder:validation:Enum=date;random;time
	// +optional
	Split string `json:"split,omitempty"`

	// The cut-off of a split by date, such as "2024-11-01" or "2024-11-01T12:00:00Z". Default: chosen from the data at each build.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?$`
	// +optional
	From string `json:"from,omitempty"`

	// Scores the lists that may hold what the user has already seen, as for reorders.
	// +optional
	Repeats bool `json:"repeats,omitempty"`

	// The seed of the hash.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Seed int64 `json:"seed,omitempty"`

	// The list lengths at which to measure. 10 is always among them.
	// +kubebuilder:validation:MaxItems=3
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=1000
	// +listType=set
	// +optional
	At []int32 `json:"at,omitempty"`

	// The most users to measure, chosen by a fixed hash. Default: 2000.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Users int32 `json:"users,omitempty"`

	// The metrics to measure. Default: all but rmse and mae, which cost several builds' time.
	// +kubebuilder:validation:MaxItems=9
	// +kubebuilder:validation:items:Enum=ndcg;precision;recall;map;mrr;hitrate;coverage;rmse;mae
	// +listType=set
	// +optional
	Metrics []string `json:"metrics,omitempty"`

	// Counts a held-out entry as a hit only from this value up. Default: any that is not disliked or rated low.
	// +optional
	RelevantFrom *float64 `json:"relevantFrom,omitempty"`
}

// Gate says what a revision must show before it is served. One that fails is kept, and can be pinned.
type Gate struct {
	// The least value of each named metric, such as `{ndcg@10: 0.2}`.
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	Minimum map[string]float64 `json:"minimum,omitempty"`

	// The greatest value of each named error, such as `{rmse: 0.95}`.
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	Maximum map[string]float64 `json:"maximum,omitempty"`

	// The largest share by which each named metric may be worse than the served
	// revision's, such as `{ndcg@10: 0.1}`. Default: 0.5 for ndcg@10, of the fall
	// that new data causes, when enough users were measured to tell.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule="self.all(m, self[m] >= 0.0 && self[m] <= 1.0)",message="a drop is a share from 0 to 1: write 0.1 for 10%"
	// +optional
	MaxDrop map[string]float64 `json:"maxDrop,omitempty"`

	// The largest share of the served revision's interactions, or of its catalogue's values, that may be gone; 1 allows any.
	// Default: 0.5, of the loss that new data causes.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1
	// +optional
	MaxShrink *float64 `json:"maxShrink,omitempty"`
}

// Export is a file that is written into each revision's folder.
type Export struct {
	// Whether the file holds the neighbour table, or every user's recommendations.
	// +kubebuilder:validation:Enum=neighbours;recommendations
	// +required
	Kind string `json:"kind"`

	// The file's format. Default: parquet.
	// +kubebuilder:validation:Enum=parquet;csv;jsonl
	// +optional
	Format string `json:"format,omitempty"`

	// The most rows for each user or item. Default: 10 recommendations, or all neighbours.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	// +optional
	N int32 `json:"length,omitempty"`

	// The catalogue's fields to add as columns, or `"*"` for all.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=1024
	// +listType=atomic
	// +optional
	Fields []string `json:"fields,omitempty"`

	// Conditions that each listed item must meet, as in the API, such as `price<20`.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=1024
	// +listType=atomic
	// +optional
	Filter []string `json:"filter,omitempty"`

	// Limits on the items of a list that share a value, such as `brand:2`.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=1024
	// +listType=atomic
	// +optional
	Cap []string `json:"cap,omitempty"`

	// Conditions with a factor for the score, such as `genre:Comedy^1.5`.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=1024
	// +listType=atomic
	// +optional
	Boost []string `json:"boost,omitempty"`

	// Whether recommendations may hold what the user already has.
	// +optional
	Repeats bool `json:"repeats,omitempty"`

	// How many places of each user's recommendations are kept for items with few or no users.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	// +optional
	New int32 `json:"new,omitempty"`
}

// Refresh says when to check for new data. Unchanged data builds nothing.
type Refresh struct {
	// A cron schedule, such as "0 3 * * *", "@daily" or "@every 6h". Default: never.
	// To check now, change the annotation kindred.dev/refresh.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="self.matches('^(@(yearly|annually|monthly|weekly|daily|midnight|hourly|every [0-9.hms]+)|[^ =]+( +[^ =]+){4})$')",message="write five cron fields such as '0 3 * * *', or @daily, or '@every 6h'; a time zone goes in timeZone"
	// +optional
	Schedule string `json:"schedule,omitempty"`

	// The schedule's time zone, such as Europe/Berlin. Default: UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// The model is not Fresh once the data set's newest file, as of the last check, is older than this. Default: no limit.
	// +kubebuilder:validation:XValidation:rule="self.matches('[1-9]')",message="write a time above zero, or leave the field out"
	// +optional
	MaxAge Duration `json:"maxAge,omitempty"`
}
