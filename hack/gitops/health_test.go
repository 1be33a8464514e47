package gitops

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/v1alpha1"
)

func TestJudge(t *testing.T) {
	for name, c := range map[string]struct {
		observed           int64
		reason, conditions string
		want               Health
	}{
		"not yet seen":      {-1, "", "", Progressing},
		"edited":            {1, "Serving", "Ready=True Fresh=True", Progressing},
		"edited after fall": {1, "NotFound", "Ready=False Stalled=True", Progressing},
		"building":          {2, "Building", "Ready=False Reconciling=True Stalled=False", Progressing},
		"served":            {2, "Serving", "Ready=True Reconciling=False Stalled=False Fresh=True", Healthy},
		"refreshing":        {2, "Serving", "Ready=True Fresh=Unknown", Healthy},
		"refresh rejected":  {2, "Rejected", "Ready=True Stalled=False Fresh=False", Stale},
		"stalled":           {2, "NotFound", "Ready=False Available=True Stalled=True", Failed},
		"suspended":         {2, "Suspended", "Ready=False Reconciling=False Stalled=False", Suspended},
	} {
		model := &v1alpha1.RecommenderModel{}
		model.Generation, model.Status.ObservedGeneration = 2, c.observed
		for condition := range strings.FieldsSeq(c.conditions) {
			kind, status, _ := strings.Cut(condition, "=")
			model.Status.Conditions = append(model.Status.Conditions,
				metav1.Condition{Type: kind, Status: metav1.ConditionStatus(status), Reason: c.reason, Message: name})
		}
		if got, err := Check(model, "../../config/argocd/health.yaml"); err != nil || got != c.want {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
}
