package plan

import (
	"cmp"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// killedExitCode is that of a process that got SIGKILL.
const killedExitCode = 137

// containerOf returns the status of Kindred's container, beside which a mesh may have put others.
func containerOf(pod *corev1.Pod) corev1.ContainerStatus {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == workload.ContainerName {
			return status
		}
	}
	return corev1.ContainerStatus{}
}

// lastExit returns how a container last ended, or nil.
func lastExit(container corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	return cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
}

// outlivedBySidecar reports whether Kindred's container has ended in a pod that another keeps running.
func outlivedBySidecar(pod *corev1.Pod) bool {
	return podUnfinished(pod) && pod.DeletionTimestamp == nil && len(pod.Status.ContainerStatuses) > 1 && containerOf(pod).State.Terminated != nil
}

// sectionsOf names the parts of the spec that hold a pod's resources and its placement.
func sectionsOf(pod *corev1.Pod) (resources, placement string) {
	switch kind := task.Kind(pod.Labels[v1alpha1.ComponentLabel]); {
	case workload.Builds(kind):
		return "build.resources", "build.pod"
	case kind == workload.ServeComponent, kind == task.Verify:
		return "serving.resources", "serving.pod"
	default:
		return "serving.resources", "build.pod"
	}
}

// obstacleOf returns what keeps a pod from starting, if anything does.
func obstacleOf(pod *corev1.Pod) *ConditionDetail {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable {
			resources, placement := sectionsOf(pod)
			return failure(ReasonUnschedulable, "no node takes the pod; check %s and %s: %s", placement, resources, c.Message)
		}
	}
	waiting := containerOf(pod).State.Waiting
	if waiting == nil {
		return nil
	}
	switch waiting.Reason {
	case "CreateContainerConfigError":
		if strings.HasSuffix(waiting.Message, "not found") || strings.HasPrefix(waiting.Message, "couldn't find key") {
			return failure(ReasonMissingSecret, "%s; create it in namespace %s", waiting.Message, pod.Namespace)
		}
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerError":
	default:
		return nil
	}
	return failure(ReasonCannotStart, "the pod cannot start: %s", waiting.Message)
}

// reasonWord is what a condition accepts as its reason.
var reasonWord = regexp.MustCompile(`^[A-Z][A-Za-z]{0,63}$`)

// crashOf explains why a pod's container ended as exit says, or returns nil if it did not end badly.
func crashOf(pod *corev1.Pod, exit *corev1.ContainerStateTerminated) *ConditionDetail {
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Message != "" {
		return failure(ReasonInterrupted, "the node stopped pod %s: %s", pod.Name, pod.Status.Message)
	}
	if exit == nil || exit.ExitCode == 0 {
		return nil
	}
	report, _ := task.ParseReport(exit.Message)
	switch {
	case exit.Reason == "OOMKilled":
		return failure(ReasonOutOfMemory, "the pod ran out of memory; %s", memoryAdvice(pod))
	case reasonWord.MatchString(report.Reason):
		return &ConditionDetail{report.Reason, report.Message}
	case pod.DeletionTimestamp != nil:
		return failure(ReasonInterrupted, "pod %s was deleted", pod.Name)
	case exit.ExitCode == killedExitCode:
		return failure(ReasonInterrupted, "pod %s was killed; if it ran out of memory, %s", pod.Name, memoryAdvice(pod))
	case report.Message != "":
		return &ConditionDetail{ReasonPodFailed, report.Message}
	default:
		return failure(ReasonPodFailed, "the pod exited with status %d; see kubectl logs -n %s %s", exit.ExitCode, pod.Namespace, pod.Name)
	}
}

func memoryAdvice(pod *corev1.Pod) string {
	resources, _ := sectionsOf(pod)
	advice := "raise " + resources + ".limits.memory"
	for _, c := range pod.Spec.Containers {
		if c.Name == workload.ContainerName {
			advice += " above " + c.Resources.Limits.Memory().String()
		}
	}
	return advice
}
