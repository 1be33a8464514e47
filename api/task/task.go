// Package task is the contract between the operator and the pods that it starts.
//
// A Job's pod runs "/kindred task KIND", finds its [Request] with [FromEnv], and
// ends by writing a [Report], on failure too. It exits with 0, with 2 if the
// input or settings are wrong, or else with 1. Any task may be killed at any
// moment, or run twice at once.
//
// A serving pod runs /kindred with [Serve.Args], reaches the store as
// [StorageFromEnv] says, and writes a failure's [Report] if it cannot start.
//
// In both, only [ScratchDir] is writable.
package task

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"kindred.dev/kindred/api/v1alpha1"
)

// Kind names a task.
type Kind string

// The tasks. All that list the data fail with DataNotReady if the spec's
// readyMarker is absent, or if Request.Served had a _SUCCESS file that is gone
// and its ReadingDigest is still the spec's.
const (
	// CheckData lists the data set and catalogue, reads neither, and reports the
	// Revision that they would make, whether that is Stored, and any Damage to
	// Request.Served. It has little memory.
	CheckData Kind = "look"

	// Build makes the revision in one pod and reports its RevisionInfo. If the revision
	// is stored and its checksums hold, it is not made again. Either way it is
	// compared with Request.Served. As the need for memory becomes known, the pod
	// writes it in a Report, which outlives a kill.
	Build Kind = "build"

	// Prepare starts a sharded build. It reports RevisionInfo if it finds the revision
	// whole. Otherwise it stores what the shards need, unless that is there from
	// an earlier attempt, and reports only the Revision.
	Prepare Kind = "prepare"

	// Shard computes part Request.Shard of Request.Revision, unless that part is stored.
	Shard Kind = "shard"

	// Publish merges the parts of Request.Revision, evaluates and exports, writes
	// the manifest, removes the intermediate objects, and reports the RevisionInfo.
	Publish Kind = "publish"

	// Find reports the RevisionInfo of the newest revision at Request.Location that was built
	// with the spec's settings and that the gate accepts, or nothing if there is none.
	// Given Request.Keep, it reports the first of those that is whole or else, whatever its settings,
	// the newest that the gate accepts and Request.Rejected does not name. It is given no Data.
	Find Kind = "find"

	// Verify reads all that a serving pod would of Request.Revision, checks it,
	// and reports its RevisionInfo. It writes nothing, has little memory, and is given no Spec.
	Verify Kind = "verify"

	// Clean removes from Request.Location every revision, finished or not, except
	// those in Request.Keep and the newest Request.Spare others that the gate
	// accepts. It removes a manifest before its data, and nothing that Kindred did
	// not write. No other task of the model runs meanwhile. Of the Spec it is given only the Gate,
	// and Live, with which it also removes from the log what none of the kept revisions needs.
	Clean Kind = "clean"
)

// What the operator and the image provide.
const (
	// Program is the command's path in the image.
	Program = "/kindred"
	// Subcommand is the command's first argument in a Job. The second is the Kind.
	Subcommand = "task"
	// ScratchDir is an empty, writable folder on disk.
	ScratchDir = "/tmp"
	// LiveFolder holds the live log, within a model's location.
	LiveFolder = "live/"
	// RequestEnv holds a Job's Request, as JSON.
	RequestEnv = "KINDRED_TASK"
	// StorageEnv holds a serving pod's Access, as JSON.
	StorageEnv = "KINDRED_STORAGE"
	// CacheEnv names the folder in which a serving pod keeps its copy of the revision.
	CacheEnv = "KINDRED_REVISION_COPY"
	// ReportEnv holds the path of the file that becomes the termination message.
	ReportEnv = "KINDRED_REPORT"

	shardEnv = "JOB_COMPLETION_INDEX"
)

// Request is all that a Job is told.
type Request struct {
	Kind Kind `json:"kind"`

	// Spec holds the fields that bear on a revision, the gate, and build.shards and
	// build.maxWork. Its s3 and storage are unset: the fields below replace them.
	Spec v1alpha1.Spec `json:"spec,omitzero"`

	// Data reaches the data set and the catalogue.
	Data Access `json:"data,omitzero"`
	// Storage reaches Location.
	Storage Access `json:"storage"`

	// Location is the model's own prefix, ending in "/". A revision is at Location + name + "/".
	Location string `json:"location"`

	// Served is what a new revision is compared with. After a lost status it is nil, or only a
	// name; if that names nothing, the newest revision at Location that the gate accepts takes its place.
	Served *v1alpha1.Summary `json:"served,omitempty"`
	// ServedLocation holds Served, if Location does not.
	ServedLocation string `json:"servedLocation,omitempty"`

	// ResizeAbove is the pod's memory limit in bytes, if the operator would raise that. A build
	// that needs more stops at once, and reports only its Revision, MemoryNeeded and DiskNeeded.
	ResizeAbove int64 `json:"resizeAbove,omitempty"`
	// ResizeAboveDisk is the same for the bytes that the pod may keep in ScratchDir.
	ResizeAboveDisk int64 `json:"resizeAboveDisk,omitempty"`

	// Revision is set for Shard, Publish and Verify.
	Revision string `json:"revision,omitempty"`
	// Shard counts from 0 to Spec.Build.Shards-1.
	Shard int `json:"-"`

	// Keep and Spare are set for Clean, and Keep may be for Find.
	Keep  []string `json:"keep,omitempty"`
	Spare int      `json:"spare,omitempty"`
	// Rejected names the revisions that the gate holds back, whatever their manifests say.
	Rejected []string `json:"rejected,omitempty"`
}

// Access says how a pod reaches a store.
type Access struct {
	Endpoint  string `json:"endpoint,omitempty"`
	Region    string `json:"region,omitempty"`
	PathStyle *bool  `json:"pathStyle,omitempty"`
	// Auth is one of v1alpha1's AuthSecret, AuthWorkloadIdentity and AuthAnonymous.
	Auth string `json:"auth"`
	// EnvPrefix comes before the names of the variables that Keys reads.
	EnvPrefix string `json:"envPrefix,omitempty"`
	// CAFile holds further certificates to trust. It is absent if what caRef
	// names is, which the pod reports as InvalidSettings.
	CAFile string `json:"caFile,omitempty"`
}

// The keys of a Secret with credentials, and the names of the variables that hold them.
const (
	AccessKeyID     = "AWS_ACCESS_KEY_ID"
	SecretAccessKey = "AWS_SECRET_ACCESS_KEY" //nolint:gosec // A name, not a credential.
	SessionToken    = "AWS_SESSION_TOKEN"     //nolint:gosec // A name, not a credential.
)

// Keys returns the credentials for AuthSecret, without the line end that a Secret made from a file has.
func (a Access) Keys() (id, secret, sessionToken string) {
	get := func(name string) string { return strings.TrimSpace(os.Getenv(a.EnvPrefix + name)) }
	return get(AccessKeyID), get(SecretAccessKey), get(SessionToken)
}

// Encode returns the value of RequestEnv or StorageEnv. It holds no dollar
// sign, so Kubernetes' expansion of $(VAR) leaves it alone.
func Encode[T Request | Access](value T) string {
	// Marshal fails only on numbers that JSON, where these values came from, cannot hold.
	data, _ := json.Marshal(value)
	return strings.ReplaceAll(string(data), "$", `\u0024`)
}

// FromEnv returns the request of the Job that this process runs in.
func FromEnv() (Request, error) {
	var request Request
	if err := json.Unmarshal([]byte(os.Getenv(RequestEnv)), &request); err != nil {
		return Request{}, fmt.Errorf("read %s, which the operator sets: %w", RequestEnv, err)
	}
	if request.Kind == Shard {
		var err error
		if request.Shard, err = strconv.Atoi(os.Getenv(shardEnv)); err != nil {
			return Request{}, fmt.Errorf("read %s, which an Indexed Job sets: %w", shardEnv, err)
		}
	}
	return request, nil
}
