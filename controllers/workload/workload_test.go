package workload_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

type amounts = map[corev1.ResourceName]v1alpha1.Quantity

var config = workload.DefaultConfig()

func newModel() *v1alpha1.RecommenderModel {
	return &v1alpha1.RecommenderModel{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "movies"}}
}

func ExampleConfig_Deployment() {
	target := v1alpha1.Target{Location: "s3://data/kindred/prod/shop/movies/", Revision: "r1"}
	fmt.Println(config.Deployment(newModel(), target, nil, 0).Spec.Template.Spec.Containers[0].Args)
	// Output: [serve s3://data/kindred/prod/shop/movies/r1/ --listen=:8080 --metrics-listen=:9090 --drain-delay=5s --token-file=/var/run/kindred/token/token]
}

func describe(r corev1.ResourceRequirements) string {
	return fmt.Sprint(r.Requests.Cpu(), r.Requests.Memory(), " up to ", r.Limits.Cpu(), r.Limits.Memory())
}

func TestBuildResources(t *testing.T) {
	for want, c := range map[string]struct {
		given  v1alpha1.Resources
		needed v1alpha1.Quantity
	}{
		"250m 512Mi up to 1 2Gi":    {},
		"250m 512Mi up to 1 16Gi":   {v1alpha1.Resources{Limits: amounts{"memory": "16Gi"}}, "32Gi"},
		"100m 64Mi up to 100m 64Mi": {given: v1alpha1.Resources{Limits: amounts{"cpu": "0.1", "memory": "64Mi"}}},
		"8 4Gi up to 8 4Gi":         {given: v1alpha1.Resources{Requests: amounts{"cpu": "8", "memory": "4Gi"}}},
		"32 64Gi up to 32 64Gi":     {given: v1alpha1.Resources{Requests: amounts{"cpu": "99", "memory": "1Ti"}}},
		"250m 5Gi up to 1 5Gi":      {needed: "5Gi"},
		"250m 64Gi up to 1 64Gi":    {needed: "1Ti"},
	} {
		model := newModel()
		model.Spec.Build.Resources = c.given
		if got := describe(config.BuildResources(model, c.needed, "")); got != want {
			t.Errorf("%v gives %s, want %s", c, got, want)
		}
	}
}

func TestSmallJobsTakeLittleCPU(t *testing.T) {
	model := newModel()
	model.Spec.Serving.Resources.Requests = amounts{"cpu": "4"}
	got := describe(config.SmallJobResources(newModel(), 0)) + "; " + describe(config.SmallJobResources(model, 0))
	if want := "20m 64Mi up to 500m 512Mi; 500m 64Mi up to 500m 512Mi"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPodsRequestTheStorageThatTheirFilesTake(t *testing.T) {
	model, limited := newModel(), newModel()
	limited.Spec.Build.Resources.Limits = amounts{"ephemeral-storage": "1Gi"}
	var got []string
	for _, r := range []corev1.ResourceRequirements{
		config.ServingResources(model, 100<<20), config.ServingResources(model, 1000<<20), config.SmallJobResources(model, 1000<<20),
		config.SmallJobResources(model, 0), config.BuildResources(model, "", "10Gi"), config.BuildResources(limited, "", "10Gi"),
	} {
		got = append(got, r.Requests.StorageEphemeral().String())
	}
	if want := "[0 1064Mi 1064Mi 0 10304Mi 1Gi]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestServingPodsMayBeEvictedUnlessTheModelObjects(t *testing.T) {
	const key = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	for want, annotations := range map[string]map[string]string{"true": nil, "false": {key: "false"}} {
		model := newModel()
		model.Spec.Serving.Pod.Annotations = annotations
		if got := config.Deployment(model, v1alpha1.Target{}, nil, 0).Spec.Template.Annotations[key]; got != want {
			t.Errorf("with %v, the annotation is %q", annotations, got)
		}
	}
}

func TestJobNamesFitAndDiffer(t *testing.T) {
	seen := map[string]bool{}
	for i, name := range []string{strings.Repeat("a", 63), strings.Repeat("a", 62), strings.Repeat("a-", 31) + "a"} {
		model := newModel()
		model.Name, model.UID = name, types.UID(fmt.Sprint(i))
		for count := range int64(2) {
			job := workload.JobName(model, task.Publish, "hash", count)
			if faults := validation.IsDNS1123Label(job + "-255-abcde"); len(faults) > 0 || seen[job] {
				t.Errorf("%s: %v, seen before: %v", job, faults, seen[job])
			}
			seen[job] = true
		}
	}
}

func TestJobEndsOnBadInputAndOutlivesDisruption(t *testing.T) {
	job := config.Job(newModel(), workload.JobOptions{Request: task.Request{Kind: task.Shard}, Timeout: 1500 * time.Millisecond}).Spec
	rules := job.PodFailurePolicy.Rules
	got := fmt.Sprintln(job.Template.Spec.RestartPolicy, *job.ActiveDeadlineSeconds, job.TTLSecondsAfterFinished,
		rules[0].Action, rules[0].OnPodConditions[0].Type, rules[1].Action, rules[1].OnExitCodes.Values)
	if want := "Never 2 <nil> Ignore DisruptionTarget FailJob [2]\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestModelCannotOverrideTheOperatorsLabels(t *testing.T) {
	model := newModel()
	model.Spec.Build.Pod.Labels = map[string]string{v1alpha1.ComponentLabel: workload.ServeComponent, v1alpha1.ModelLabel: "other", "team": "a"}
	labels := config.Job(model, workload.JobOptions{Request: task.Request{Kind: task.Build}}).Spec.Template.Labels
	if labels[v1alpha1.ComponentLabel] != "build" || labels[v1alpha1.ModelLabel] != "movies" || labels["team"] != "a" {
		t.Errorf("labels: %v", labels)
	}
}

func TestSpreadingNeedsNoZoneLabel(t *testing.T) {
	model := newModel()
	model.Spec.Serving.Pod.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}}
	pod := config.Deployment(model, v1alpha1.Target{}, nil, 0).Spec.Template.Spec
	if c := pod.TopologySpreadConstraints; len(c) != 1 || c[0].TopologyKey != corev1.LabelHostname {
		t.Errorf("constraints: %v", c)
	}
	if pod.Affinity.NodeAffinity == nil || pod.Affinity.PodAntiAffinity == nil || model.Spec.Serving.Pod.Affinity.PodAntiAffinity != nil {
		t.Errorf("the pod has %v, and the model now %v", pod.Affinity, model.Spec.Serving.Pod.Affinity)
	}
}
