//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/sample"
)

func TestAdministratorsValues(t *testing.T) {
	stopSharedOperator(t)
	for name, test := range map[string]func(*testing.T){
		"revert passes the queue": revertPassesTheQueue,
		"upgrades take turns":     upgradesTakeTurns,
		"sizing and limits":       sizingAndLimits,
		"proxy":                   proxied,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func revertPassesTheQueue(t *testing.T) {
	busy, quiet := newTenant(t), newTenant(t)
	install(t, []*tenant{busy, quiet}, "--set=maxConcurrentBuilds=2")
	held := busy.newValve().hold("build", anyRequest)
	busy.create("slow", "")
	held.pod()
	busy.create("second", "").says("Queued")

	// The other team gets the slot that is left, and needs none once its own slow build has taken that too.
	m := quiet.create("shop", "k: 10")
	first := m.ready()
	m.edit("k: 20")
	second := m.replaced(first)
	held = quiet.newValve().hold("build", anyRequest)
	quiet.create("slow", "")
	held.pod()
	m.edit("k: 10")
	check(t, expect(m.replaced(second) == first, "the revert gave another revision"))
	m.edit("k: 30")
	m.says("Queued", "number 2 in the queue")
	check(t, mentions(m.plugin("status"), "number 2 in the queue"))
	busy.kubectl("delete", "rec", "second")
	m.says("number 1 in the queue")
}

func upgradesTakeTurns(t *testing.T) {
	team := newTenant(t)
	operator := install(t, []*tenant{team}, "--set=maxConcurrentUpgrades=1")
	upgrade := func(value string) {
		operator.helm("upgrade", releaseFolder+"kindred-"+releaseVersion+".tgz", "--reuse-values", "--set="+value)
	}
	models := []*model{team.create("a", ""), team.create("b", ""), team.create("c", "")}
	for _, m := range models {
		m.ready()
	}

	upgrade("serving.requests.cpu=21m")
	eventually(t, func() error {
		pods := team.pods(client.MatchingLabels{v1alpha1.ComponentLabel: "serve"})
		pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded })
		check(t, expect(len(pods) <= len(models)+1, "%d models have %d pods", len(models), len(pods)))
		old := func(pod corev1.Pod) bool { return pod.Spec.Containers[0].Resources.Requests.Cpu().String() != "21m" }
		return expect(!slices.ContainsFunc(pods, old), "old pods remain")
	})

	// An image that cannot be pulled gets no further than one model, which says so and goes on answering.
	upgrade("extraArgs={--image=localhost/absent:1,--image-pull-policy=Never}")
	var unready []*model
	eventually(t, func() error {
		unready = slices.DeleteFunc(slices.Clone(models), func(m *model) bool { return is(m.status(), v1alpha1.Ready) })
		return expect(len(unready) == 1, "%d models are not ready", len(unready))
	})
	unready[0].answers(unready[0].shows(v1alpha1.Ready, "False", "CannotStart").ServingRevision, "baker-1")
}

func sizingAndLimits(t *testing.T) {
	team := newTenant(t)
	install(t, []*tenant{team}, "--set=build.requests.memory=16Mi,build.limits.memory=80Mi,build.maxResources.memory=1Gi,build.maxShards=1")
	team.put("ratings.csv", sample.Ratings(1, 12_000))
	m := team.create("shop", "mode: user, k: 1000, build: {resources: null, timeout: 3650d, shards: 256}")
	m.ready()
	status := m.status()
	t.Logf("the build was given %s", status.BuildMemory)
	check(t, expect(status.BuildMemory != "" && status.Build.Task == "build", "the status is %+v", status))

	m.edit("serving: {replicas: 0, resources: {limits: {memory: 32Mi}}}")
	warnings := m.await("warning", func(s v1alpha1.Status) bool { return len(s.Warnings) == 3 }).Warnings
	check(t, mentions(strings.Join(warnings, "\n"), "3650d", "256", "is 32Mi, below"))
}

func proxied(t *testing.T) {
	team := newTenant(t)
	proxy := team.newValve()
	install(t, []*tenant{team}, "--set=proxy.http="+team.endpoint)
	team.endpoint = s3Endpoint
	held := proxy.hold("build", anyRequest)
	m := team.create("shop", "")
	held.pod()
	next := proxy.hold("serve", anyRequest)
	held.release()
	next.pod()
	next.release()
	m.answers(m.ready(), "baker-1")
}
