package plan_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/workload"
	"kindred.dev/kindred/engine/fault"
)

// unpullable is an image that no registry has.
const unpullable = "kindred:absent"

func isServing(pod corev1.Pod) bool {
	return pod.Labels[v1alpha1.ComponentLabel] == workload.ServeComponent
}

func answers(pod corev1.Pod) bool {
	return isServing(pod) && len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready
}

func (w *world) answering() (n int32) {
	for _, pod := range w.Pods {
		if answers(pod) {
			n++
		}
	}
	return n
}

// rollOut replaces every serving pod.
func (w *world) rollOut() {
	w.Helper()
	w.killPods(math.MaxInt)
}

// killPods deletes up to n serving pods, and lets the Deployment replace them.
func (w *world) killPods(n int) {
	w.Helper()
	w.Pods = slices.DeleteFunc(w.Pods, func(pod corev1.Pod) bool {
		if isServing(pod) {
			n--
		}
		return isServing(pod) && n >= 0
	})
	w.runPods()
}

// hangPod makes one pod fail its readiness probe, with no crash to say why.
func (w *world) hangPod() {
	w.Helper()
	if i := slices.IndexFunc(w.Pods, answers); i >= 0 {
		w.Pods[i].Status = fake.Container(corev1.PodRunning, corev1.ContainerStatus{})
		w.runPods()
	}
}

// runPods does what a Deployment and the kubelets would, and reports whether that changed anything.
// An old pod goes only once a new one answers. A pod that has crashed stays down, as in a long back-off.
func (w *world) runPods() bool {
	w.Helper()
	d := w.Deployment
	if d == nil {
		return false
	}
	before, want := slices.Clone(w.Pods), int(*d.Spec.Replicas)
	var current, old []corev1.Pod
	w.Pods = slices.DeleteFunc(w.Pods, isServing)
	for _, pod := range before {
		if pod.Labels[workload.TemplateLabel] == d.Spec.Template.Labels[workload.TemplateLabel] {
			if pod.Status.Phase != corev1.PodPending || w.noNodes {
				current = append(current, pod)
			}
		} else if answers(pod) {
			old = append(old, pod)
		}
	}
	for len(current) < want {
		current = append(current, w.startPod())
	}
	w.Pods = append(w.Pods, current[:want]...)
	old = old[:min(len(old), want-int(w.answering()))]
	w.Pods = append(w.Pods, old...)

	status := appsv1.DeploymentStatus{
		ObservedGeneration: d.Generation, Replicas: int32(want + len(old)), UpdatedReplicas: int32(want),
		ReadyReplicas: w.answering(), AvailableReplicas: w.answering(),
	}
	started := slices.ContainsFunc(w.Pods, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodPending && !slices.ContainsFunc(before, func(other corev1.Pod) bool { return other.Name == pod.Name })
	})
	changed := started || !reflect.DeepEqual(d.Status, status)
	d.Status = status
	w.settle()
	return changed
}

func (w *world) startPod() corev1.Pod {
	status := fake.Answering()
	switch {
	case w.noNodes:
		status = unschedulable
	case w.Deployment.Spec.Template.Spec.Containers[0].Image == unpullable:
		status = noImage
	case !w.intact(w.deployed()):
		w.now = w.now.Add(time.Second)
		crash := reports(fault.DamagedRevision, "its table is missing")
		crash.StartedAt = metav1.NewTime(w.now)
		status = crashing(crash, 1)
	case w.deployedCanary() != "" && !w.intact(w.deployedCanary()):
		crash := reports(fault.CanaryFailed, "its table is missing")
		status.ContainerStatuses[0].LastTerminationState.Terminated = &crash
	}
	w.podCount++
	pod := fake.ServingPod(w.Deployment, status)
	pod.Name, pod.CreationTimestamp = fmt.Sprint(pod.Name, "-", w.podCount), metav1.NewTime(w.now)
	pod.UID = types.UID(pod.Name)
	return *pod
}
