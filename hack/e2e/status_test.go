//go:build e2e

package e2e

import (
	"testing"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/gitops"
	"kindred.dev/kindred/hack/sample"
)

func TestReadyNeedsEveryPod(t *testing.T) {
	t.Parallel()
	m := newTenant(t).create("shop", "serving: {replicas: 2}")
	m.ready()
	m.kubectl("create", "quota", "full", "--hard=pods=1")
	eventually(t, func() error {
		return mentions(m.kubectl("get", "quota", "full", "-o=jsonpath={.status.used.pods}"), "2")
	})
	m.kubectl("delete", "pod", m.servers()[0], "--wait=false")
	check(t, expect(is(m.shows(v1alpha1.Ready, "False", "PodRefused"), v1alpha1.Available), "the other pod does not answer"))
	m.kubectl("delete", "quota", "full")
	m.ready()
}

func TestChecksForNewData(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	valve := team.newValve()
	m := team.create("shop", "")
	first := m.ready()

	jobs := m.status().JobCount
	m.checkNow()
	status := m.await("checked", func(s v1alpha1.Status) bool { return s.JobCount > jobs && s.Build.State == v1alpha1.Succeeded })
	check(t, mentions(m.kubectl("logs", "job/"+status.Build.Job), "ndcg@10"))

	m.edit("refresh: {maxAge: 1s}")
	m.shows(v1alpha1.Fresh, "False", "DataTooOld")
	m.health(gitops.Stale)
	m.edit("refresh: {maxAge: 1h}")

	held := valve.hold("build", anyRequest)
	m.put("ratings.csv", sample.Ratings(2, customers))
	m.checkNow()
	held.pod()
	m.shows(v1alpha1.Fresh, "Unknown", "Building")
	held.release()
	m.replaced(first)

	m.edit("build: {pod: {nodeSelector: {pool: absent}}}")
	m.checkNow()
	m.says("Unschedulable", "build.pod")
}
