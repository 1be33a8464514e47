package task

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/v1alpha1"
)

// maxReportBytes is what Kubernetes keeps of a termination message.
const maxReportBytes = 4096

// Report is what a pod tells the operator as it ends. It is shown in the
// model's status, so it must hold no credential.
type Report struct {
	// Reason is a failure's fault.Reason, if it has one.
	Reason string `json:"reason,omitempty"`
	// Message is set on failure, and only then.
	Message string `json:"message,omitempty"`

	// Revision is set by CheckData and Prepare.
	Revision string `json:"revision,omitempty"`
	// Stored says that the revision's files are all there. CheckData sets it.
	Stored bool `json:"stored,omitempty"`
	// Damage says which file of DamagedRevision, the served one, is missing or changed. CheckData sets both.
	DamagedRevision string `json:"damagedRevision,omitempty"`
	Damage          string `json:"damage,omitempty"`
	// DataTime is when the data set's newest file was written. All tasks that list the data set it.
	DataTime time.Time `json:"dataTime,omitzero"`
	// MemoryNeeded and DiskNeeded are an unfinished build's estimates, in bytes.
	MemoryNeeded int64 `json:"memoryNeeded,omitempty"`
	DiskNeeded   int64 `json:"diskNeeded,omitempty"`
	// Info describes a whole revision.
	Info *v1alpha1.RevisionInfo `json:"facts,omitempty"`
}

// Write leaves the report where the operator will find it. Outside a pod it does nothing.
func (r Report) Write() error {
	path := os.Getenv(ReportEnv)
	if path == "" {
		return nil
	}
	data, err := r.Marshal()
	if err != nil {
		return err
	}
	// The earlier report is overwritten and not first emptied, since the pod may be killed at any moment.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Close())
}

// Marshal returns the report as JSON that fits a termination message. It
// shortens texts first, and never the figures of the revision or of the served one.
func (r Report) Marshal() ([]byte, error) {
	r.Info = r.Info.DeepCopy()
	for {
		data, err := json.Marshal(r)
		if err != nil || len(data) <= maxReportBytes || !r.shorten() {
			return data, err
		}
	}
}

// shorten drops a little of what matters least, and reports whether there was any.
func (r *Report) shorten() bool {
	switch info := r.Info; {
	case len(r.Message) > 100:
		// The start names the cause and the end gives the advice.
		part := len(r.Message) * 2 / 5
		r.Message = strings.ToValidUTF8(r.Message[:part]+"…"+r.Message[len(r.Message)-part:], "")
	case info != nil && len(info.Warnings) > 0:
		info.Warnings = info.Warnings[:len(info.Warnings)-1]
	case info != nil && len(info.Popularity) > 1:
		info.Popularity = map[string]float64{gate.Headline: info.Popularity[gate.Headline]}
	case info != nil && info.Comparison != nil && info.Comparison.Control != nil && len(info.Comparison.Control.Metrics) > 1:
		dropMetric(info.Comparison)
	default:
		return false
	}
	return true
}

// ParseReport reads a termination message. It returns false for any other text.
func ParseReport(message string) (Report, bool) {
	var report Report
	if err := json.Unmarshal([]byte(message), &report); err != nil {
		return Report{}, false
	}
	return report, true
}

// dropMetric removes one of the control's metrics. A gate that names it then holds the revision back, and says why.
func dropMetric(c *v1alpha1.Comparison) {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(c.Control.Metrics)), func(name string) bool { return name == gate.Headline })
	name := slices.Max(names)
	delete(c.Control.Metrics, name)
	delete(c.Remeasured, name)
	if c.Baseline != nil {
		delete(c.Baseline.Metrics, name)
	}
}
