//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/v1alpha1"
)

func TestLimitRange(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	valve := team.newValve()
	team.apply(`{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "team"}, "spec": {"limits": [{"type": "Container", "max": {"cpu": "1"}}]}}`)
	m := team.create("shop", "build: null")
	m.answers(m.ready(), "baker-1")

	// Beside the serving pod, half a CPU is enough for a check.
	m.kubectl("create", "quota", "team", "--hard=limits.cpu=1500m")
	held := valve.hold("look", anyRequest)
	m.checkNow()
	held.pod()
}

// OpenShift refuses a pod that names its own ids, and gives any other an id of the namespace's range, in group 0.
func TestAnyUserID(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.patchPods(`[
		{"op": "test", "path": "/spec/securityContext", "value": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}}},
		{"op": "add", "path": "/spec/securityContext/runAsUser", "value": 1000680000},
		{"op": "add", "path": "/spec/securityContext/runAsGroup", "value": 0}]`)
	m := team.create("shop", "")
	m.answers(m.ready(), "baker-1")
	check(t, expect(*m.podsOf("serve")[0].Spec.SecurityContext.RunAsUser == 1000680000, "the pod has the image's user"))
}

func TestClassicSidecar(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	// The sidecar is the command itself, which waits for input that never comes.
	team.patchPods(`[
		{"op": "copy", "from": "/spec/containers/0", "path": "/spec/containers/-"},
		{"op": "replace", "path": "/spec/containers/1/name", "value": "proxy"},
		{"op": "replace", "path": "/spec/containers/1/args", "value": ["inspect", "-"]},
		{"op": "add", "path": "/spec/containers/1/stdin", "value": true},
		{"op": "add", "path": "/spec/terminationGracePeriodSeconds", "value": 1}]`)
	m := team.create("shop", "dataset: {uri: %q}, serving: {replicas: 0}", team.uri("absent.csv"))
	m.says("NotFound", "absent.csv")
	running := func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }
	eventually(t, func() error {
		return expect(slices.ContainsFunc(m.podsOf("build"), running), "no sidecar outlives a build")
	})

	m.edit("dataset: {uri: %q}, build: {shards: 2}", team.uri("ratings.csv"))
	m.ready()
	m.says("ScaledToZero")
}

func TestAutoscalerWarning(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	const cpu = `, metrics: [{type: Resource, resource: {name: cpu, target: %s}}]`
	for _, c := range []struct {
		kind, metrics string
		warns         bool
	}{
		{v1alpha1.Kind, "", true}, // The default target is a percentage.
		{v1alpha1.Kind, fmt.Sprintf(cpu, "{type: Utilization, averageUtilization: 70}"), true},
		{v1alpha1.Kind, fmt.Sprintf(cpu, "{type: AverageValue, averageValue: 500m}"), false},
		{"Deployment", "", false},
	} {
		apply := exec.Command("kubectl", "apply", "--namespace", team.namespace, "--dry-run=server", "-f", "-")
		apply.Stdin = strings.NewReader(fmt.Sprintf(`apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec: {maxReplicas: 4, scaleTargetRef: {apiVersion: kindred.dev/v1alpha1, kind: %s, name: shop}%s}`, c.kind, c.metrics))
		output, err := apply.CombinedOutput()
		warned := bytes.Contains(output, []byte("Warning"))
		check(t, expect(err == nil && warned == c.warns && warned == bytes.Contains(output, []byte("only 20m")), "%v: %v: %s", c, err, output))
	}
}

func TestExistingTokenIsUsedButNotOwned(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.setSecret("shop-token", map[string]string{"token": "a-token-from-the-backup"})
	m := team.create("shop", "")
	m.answers(m.ready(), "baker-1")
	got := m.api().token + m.kubectl("get", "secret", "shop-token", "-o=jsonpath={.metadata.ownerReferences}")
	check(t, expect(got == "a-token-from-the-backup", "the Secret was changed: %s", got))
}
