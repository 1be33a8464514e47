package plugin

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/progress"
)

// The verbs are tested on a cluster, in hack/e2e. These tests cover the choices that they make.

// modelOf reads a history, latest first, such as "c:Rejected b:Accepted a:Damaged".
func modelOf(history, served, pin, canary string) *model {
	m := &model{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "shop"}}
	for field := range strings.FieldsSeq(history) {
		name, verdict, _ := strings.Cut(field, ":")
		entry := v1alpha1.HistoryEntry{Verdict: v1alpha1.Verdict(verdict)}
		if entry.Revision = name; verdict == "Damaged" {
			entry.Verdict, entry.Damage = v1alpha1.Accepted, "a file is missing"
		}
		m.Status.History, m.Status.LatestRevision = append(m.Status.History, entry), cmp.Or(m.Status.LatestRevision, name)
	}
	m.Status.ServingRevision, m.Status.Target, m.Spec.Serving.Revision = served, &v1alpha1.Target{Revision: served}, pin
	if canary != "" {
		m.Spec.Serving.Canary, m.Status.Canary = &v1alpha1.Canary{Percent: 10}, &v1alpha1.CanaryStatus{Revision: canary, Percent: 10}
	}
	return m
}

func TestChoices(t *testing.T) {
	for _, c := range []struct {
		model             *model
		rollback, approve edit
	}{
		{modelOf("", "", "", ""), edit{}, edit{}},
		{modelOf("a:Accepted", "a", "", ""), edit{}, edit{"a", ""}},
		{modelOf("c:Rejected b:Accepted a:Accepted", "b", "", ""), edit{"a", "a"}, edit{"c", "c"}},
		{modelOf("e:Accepted d:Rejected c:Damaged b:Overridden a:Accepted", "e", "", ""), edit{"a", "a"}, edit{"e", ""}},
		{modelOf("c:Accepted b:Accepted a:Accepted", "b", "b", ""), edit{"a", "a"}, edit{"c", ""}},
		{modelOf("b:Overridden a:Accepted", "b", "b", ""), edit{"a", "a"}, edit{"b", ""}},
		{modelOf("d:Rejected c:Accepted b:Accepted a:Accepted", "a", "a", "c"), edit{"a", "a"}, edit{"c", ""}},
		// Without the pin, the later revision would stay.
		{modelOf("b:Overridden a:Accepted", "b", "b", "a"), edit{"b", "b"}, edit{"a", "a"}},
	} {
		back, backErr := rollback(c.model, nil)
		on, onErr := approve(c.model, nil)
		if back != c.rollback || on != c.approve || (backErr != nil) != (back == edit{}) || (onErr != nil) != (on == edit{}) {
			t.Errorf("%+v: rollback gives %v, %v; approve gives %v, %v", c.model.Status, back, backErr, on, onErr)
		}
	}
}

func TestDiffOfAPromotion(t *testing.T) {
	const want = " spec:\n   serving:\n-    revision: a\n-    canary:\n-      percent: 10\n"
	if got := (edit{Revision: "b"}).diff(modelOf("b:Accepted a:Accepted", "a", "a", "b")); got != want {
		t.Errorf("the diff is\n%s", got)
	}
}

func TestUndoneEditEndsTheWait(t *testing.T) {
	m := modelOf("b:Accepted a:Accepted", "b", "", "")
	m.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": "models:kindred.dev/RecommenderModel:team/shop"}
	if _, err := (edit{"a", "a"}).served(m); !strings.Contains(fmt.Sprint(err), "Argo CD (Application models) has undone") {
		t.Error(err)
	}
}

func TestGitOpsTool(t *testing.T) {
	const flux = "kustomize.toolkit.fluxcd.io/"
	for _, c := range []struct {
		metadata metav1.ObjectMeta
		want     string
	}{
		{metav1.ObjectMeta{Labels: map[string]string{"app.kubernetes.io/instance": "shop"}}, ""},
		{metav1.ObjectMeta{Labels: map[string]string{"helm.toolkit.fluxcd.io/name": "shop"}}, "Flux (HelmRelease shop)"},
		{metav1.ObjectMeta{Labels: map[string]string{flux + "name": "models"}, Annotations: map[string]string{flux + "reconcile": "disabled"}}, ""},
		{metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "argocd-controller"}}}, "Argo CD"},
	} {
		if got := gitOpsTool(&model{ObjectMeta: c.metadata}); got != c.want {
			t.Errorf("%+v is managed by %q", c.metadata, got)
		}
	}
}

func TestProgressOfShards(t *testing.T) {
	for want, lines := range map[string][]progress.Line{
		"neighbours 50": {{Step: "neighbours", Percent: 50}, {Ended: true}, {}},
		"tuning -1":     {{Step: "tuning", Percent: progress.Unknown}},
		" -1":           {{Step: "reading", Ended: true}},
	} {
		if step, percent := combine(lines); fmt.Sprint(step, " ", ptr.Deref(percent, -1)) != want {
			t.Errorf("%v gives %q, %v", lines, step, percent)
		}
	}
}

func TestBarOnATerminal(t *testing.T) {
	var out bytes.Buffer
	(&bar{out: &out, terminal: true}).show(&activity{Text: "building", Step: "reading", Percent: new(40)})
	if !strings.Contains(out.String(), "building: reading  40% |") {
		t.Errorf("the bar is %q", &out)
	}
}

// A message may quote a row of the data.
func TestStatusCannotSteerATerminal(t *testing.T) {
	m := modelOf("", "", "", "")
	m.Status.Conditions = []metav1.Condition{{Type: v1alpha1.Stalled, Status: metav1.ConditionTrue, Reason: "InvalidData", Message: "line 3: \x1b[2J\ta"}}
	var out bytes.Buffer
	(&app{out: &out}).printSummary(m, summarize(m))
	if !strings.Contains(out.String(), `InvalidData: line 3: \x1b[2J\ta`) {
		t.Errorf("the status is %q", &out)
	}
}
