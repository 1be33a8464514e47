package plugin

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/engine/fault"
)

// operatorPatience is how long a new model may lack a status before that is a fault.
const operatorPatience = 30 * time.Second

// problem is a fault, and what to do about it beyond what its message says.
type problem struct {
	Reason  string   `json:"reason"`
	Message string   `json:"message"`
	Advice  []string `json:"advice,omitempty"`
}

// problemsOf returns each fault of a model once, the worst first.
func problemsOf(m *model) (problems []problem) {
	if len(m.Status.Conditions) == 0 && time.Since(m.CreationTimestamp.Time) > operatorPatience {
		return []problem{{"NoOperator", "no operator has seen this model", []string{"check that the operator runs, and that it watches this namespace"}}}
	}
	add := func(reason, message string) {
		if !slices.ContainsFunc(problems, func(p problem) bool { return p.Reason == reason }) {
			problems = append(problems, problem{reason, message, adviceOn(m, reason)})
		}
	}
	if c := condition(m, v1alpha1.Stalled); c.Status == metav1.ConditionTrue {
		add(c.Reason, c.Message)
	}
	if c := condition(m, v1alpha1.Fresh); c.Status == metav1.ConditionFalse {
		add(c.Reason, c.Message)
	}
	if c := condition(m, v1alpha1.Reconciling); c.Status == metav1.ConditionTrue && !isProgress(c.Reason) {
		add(c.Reason, c.Message)
	}
	for _, work := range []*v1alpha1.TaskStatus{m.Status.Build, m.Status.Verification, m.Status.Recovery, m.Status.Cleanup} {
		if work != nil && work.Failures > 0 {
			add(work.Reason, work.Task+": "+work.Message)
		}
	}
	return problems
}

func isProgress(reason string) bool {
	return slices.Contains([]string{plan.ReasonQueued, plan.ReasonBuilding, plan.ReasonVerifying, plan.ReasonRollingOut}, reason)
}

func adviceOn(m *model, reason string) (advice []string) {
	switch reason {
	case plan.ReasonRejected:
		return []string{"compare the revisions: " + commandFor("history", m), "fix the data, or serve it all the same: " + commandFor("approve", m)}
	case plan.ReasonDataTooOld:
		return []string{"once the export has run: " + commandFor("refresh", m)}
	case string(fault.DamagedRevision):
		advice = []string{"to serve an earlier revision: " + commandFor("rollback", m)}
	case string(fault.CanaryFailed):
		return []string{"the pinned revision answers everyone; fix the cause, or end the canary: " + commandFor("rollback", m)}
	}
	build := m.Status.Build
	if build == nil || build.Failures == 0 || build.Reason != reason {
		return append(advice, "see the pods and their events: kubectl describe pods -n "+m.Namespace+" -l "+v1alpha1.ModelLabel+"="+m.Name)
	}
	retry := "fix the cause, and try again: "
	if build.RetryAt != nil && time.Until(build.RetryAt.Time) > 0 {
		retry = "fix the cause; the next attempt is in " + duration.HumanDuration(time.Until(build.RetryAt.Time)) + ", or now with: "
	}
	return append(advice, "read the build's log: "+commandFor("logs", m), retry+commandFor("refresh", m))
}
