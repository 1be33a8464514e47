//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/gitops"
	"kindred.dev/kindred/hack/sample"
)

// The tests in this file install operators of their own, and so stop the one that watches all namespaces.
func stopSharedOperator(t *testing.T) (image string) {
	t.Helper()
	kubectl := func(args ...string) string { return run(t, "kubectl", append(args, "--namespace=kindred-system")...) }
	kubectl("scale", "deployment/kindred-operator", "--replicas=0")
	t.Cleanup(func() {
		kubectl("scale", "deployment/kindred-operator", "--replicas=1")
		kubectl("rollout", "status", "deployment/kindred-operator")
	})
	eventually(t, func() error { return expect(kubectl("get", "pods", "-o=name") == "", "the operator is still running") })
	return kubectl("get", "deployment/kindred-operator", "-o=jsonpath={.spec.template.spec.containers[0].image}")
}

// release is an operator for chosen namespaces, from the packaged chart. It has the name of its own namespace.
type release struct{ *tenant }

func install(t *testing.T, teams []*tenant, flags ...string) release {
	t.Helper()
	r := release{newTenant(t)}
	var namespaces []string
	for _, team := range teams {
		namespaces = append(namespaces, team.namespace)
	}
	r.helm("install", releaseFolder+"kindred-"+releaseVersion+".tgz", append(flags, "--values=hack/e2e/values.yaml",
		"--set=crd.install=false,rbac.aggregate=false", "--set=namespaces={"+strings.Join(namespaces, ",")+"}")...)
	return r
}

func (r release) helm(verb, chart string, flags ...string) {
	r.Helper()
	run(r.T, "helm", append([]string{verb, r.namespace, chart, "--namespace", r.namespace, "--wait", "--timeout=4m"}, flags...)...)
}

// crash kills the operator, which thus keeps its lease until that expires.
func (r release) crash() {
	r.Helper()
	var pod corev1.Pod
	eventually(r.T, func() error {
		pods := r.pods(nil)
		if len(pods) == 1 {
			pod = pods[0]
		}
		return expect(len(pods) == 1, "the operator has %d pods", len(pods))
	})
	kill(r.T, &pod)
	// A new pod starts at once, where the kubelet would wait longer after each crash.
	check(r.T, kube.Delete(context.Background(), &pod, client.GracePeriodSeconds(0)))
}

func TestOwnOperators(t *testing.T) {
	image := stopSharedOperator(t)
	for name, test := range map[string]func(*testing.T){
		"killed while building":     killedIn("serving: {s3SecretRef: {name: reader}},", "build", "verify"),
		"killed in a sharded build": killedIn("build: {shards: 2},", "prepare", "shard", "publish"),
		"killed while rolling out":  killedIn("storage: {keep: 1},", "serve", "clean"),
		"killed while refreshing":   killedWhileRefreshing,
		"helm upgrade":              func(t *testing.T) { helmUpgrade(t, image) },
		"builds take turns":         buildsTakeTurns,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// killedIn kills the operator while each of these components runs, which then ends with nobody watching.
func killedIn(spec string, components ...string) func(*testing.T) {
	return func(t *testing.T) {
		team := newTenant(t)
		operator := install(t, []*tenant{team})
		team.setKeys("reader", team.temporaryKeys("s3:GetObject"))
		valve := team.newValve()
		m, requests := team.serve("")
		first := m.ready()

		held := valve.hold(components[0], anyRequest)
		m.edit("%s k: 20", spec)
		for _, next := range append(components[1:], "none") {
			held.pod()
			operator.crash()
			release := held.release
			held = valve.hold(next, anyRequest)
			release()
		}
		requests.reaches(m.replaced(first))
		requests.drained()
		status := m.await("done", func(s v1alpha1.Status) bool { return s.Cleanup == nil && len(m.stored()) == len(s.History) })
		check(t, expect(status.Build.Failures == 0, "the build failed: %+v", status.Build))
	}
}

func killedWhileRefreshing(t *testing.T) {
	team := newTenant(t)
	operator := install(t, []*tenant{team})
	valve := team.newValve()
	m, requests := team.serve("")
	first := m.ready()

	// Before it can see the request, and then during the check.
	held := valve.hold("look", anyRequest)
	team.put("ratings.csv", sample.Ratings(2, customers))
	operator.crash()
	m.checkNow()
	held.pod()
	operator.crash()
	held.release()
	requests.reaches(m.replaced(first))
}

// helmUpgrade goes from the release to the checkout, whose image is next.
func helmUpgrade(t *testing.T, next string) {
	team, outsider := newTenant(t), newTenant(t)
	operator := install(t, []*tenant{team})
	ignored := outsider.create("shop", "")
	m, requests := team.serve("serving: {replicas: 2}")
	before := m.status()

	_, tag, _ := strings.Cut(next, ":")
	operator.helm("upgrade", "charts/kindred", "--reset-then-reuse-values", "--set-string=image.tag="+tag)
	eventually(t, func() error { return expect(m.runs(next), "pods of the old image remain") })
	check(t, expect(m.ready() == before.ServingRevision && m.status().JobCount == before.JobCount, "the upgrade ran a Job"))

	// The API needs no operator.
	run(t, "helm", "uninstall", operator.namespace, "--namespace", operator.namespace, "--wait")
	m.answers(before.ServingRevision, "baker-1")
	requests.stop()

	check(t, expect(ignored.status().ObservedGeneration == -1, "a model outside the chosen namespaces was touched"))
	ignored.health(gitops.Progressing)
}

func buildsTakeTurns(t *testing.T) {
	busy, quiet := newTenant(t), newTenant(t)
	operator := install(t, []*tenant{busy, quiet}, "--set=maxConcurrentBuilds=1")
	account := fmt.Sprintf("system:serviceaccount:%[1]s:%[1]s-operator", operator.namespace)
	check(t, busy.can(account, "create jobs", "yes"))
	check(t, operator.can(account, "create jobs", "no"))
	waiting := func(m *model) *model {
		m.await("waiting", func(s v1alpha1.Status) bool { return s.Build != nil && s.Build.State == v1alpha1.Waiting })
		return m
	}

	held := busy.newValve().hold("build", anyRequest)
	busy.create("first", "")
	held.pod()
	queue := []*model{waiting(busy.create("second", "")), waiting(busy.create("third", ""))}
	heldQuiet := quiet.newValve().hold("build", anyRequest)
	latecomer := waiting(quiet.create("late", ""))
	latecomer.says("Queued", "waiting for a build slot")

	held.release()
	heldQuiet.pod()
	for _, m := range queue {
		check(t, expect(m.status().Build.State == v1alpha1.Waiting, "%s went before the other namespace's only model", m.name))
	}
	heldQuiet.release()
	for _, m := range append(queue, latecomer) {
		m.ready()
	}
}

// The release's one manifest, under an overlay that keeps its objects apart from the chart's.
func TestInstallManifest(t *testing.T) {
	stopSharedOperator(t)
	overlay, namespace := t.TempDir(), newNamespace(t)
	run(t, "cp", releaseFolder+"install.yaml", overlay)
	check(t, os.WriteFile(filepath.Join(overlay, "kustomization.yaml"), fmt.Appendf(nil, `
resources: [install.yaml]
namespace: %s
namePrefix: other-
patches:
  - patch: '{$patch: delete, apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: recommendermodels.kindred.dev}}'
`, namespace), 0o600))
	run(t, "kubectl", "apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", releaseFolder+"install.yaml")
	run(t, "kubectl", "apply", "--server-side", "-k", overlay)
	t.Cleanup(func() { run(t, "kubectl", "delete", "--wait=false", "-k", overlay) })

	m := newTenant(t).create("shop", "")
	m.answers(m.ready(), "baker-1")
	check(t, expect(m.runs(releaseImage), "the pods do not run %s", releaseImage))

	// With no clusterName, revisions go under the UID of kube-system.
	uid := run(t, "kubectl", "get", "namespace/kube-system", "-o=jsonpath={.metadata.uid}")
	check(t, expect(len(m.objects("kindred/"+uid+"/")) > 0, "the bucket holds %v", m.objects("")))
}

func (m *model) runs(image string) bool {
	return !slices.ContainsFunc(m.podsOf("serve"), func(p corev1.Pod) bool { return p.Spec.Containers[0].Image != image })
}
