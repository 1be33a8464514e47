//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/gitops"
	"kindred.dev/kindred/hack/sample"
)

func TestTenRollouts(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	m, requests := team.serve("k: 10, serving: {replicas: 2}, storage: {keep: 2}")
	revisions := []string{m.ready()}

	// A build that never finished, and files that are not this model's to remove.
	abandoned := "r" + strings.Repeat("0", len(revisions[0])-1)
	strangers := map[string]string{}
	for key := range team.objects(m.prefix() + revisions[0] + "/") {
		content := team.read(m.prefix() + revisions[0] + "/" + key)
		if key != "manifest.json" {
			team.put(m.prefix()+abandoned+"/"+key, content)
		}
		for _, owner := range []string{"kindred/test/" + m.namespace + "/shop-2/", "kindred/staging/" + m.namespace + "/shop/"} {
			strangers[owner+revisions[0]+"/"+key] = string(content)
		}
	}
	strangers[m.prefix()+"notes.txt"] = "keep me"
	for key, content := range strangers {
		team.put(key, []byte(content))
	}

	for k := 11; k <= 20; k++ {
		m.edit("k: %d", k)
		revisions = append(revisions, requests.reaches(m.replaced(revisions[len(revisions)-1])))
	}
	requests.drained()

	kept := slices.Sorted(slices.Values(revisions[9:]))
	eventually(t, func() error { return expect(slices.Equal(m.stored(), kept), "stored %v, want %v", m.stored(), kept) })
	check(t, expect(len(m.status().History) == 2, "the history holds %v", m.status().History))
	for key, content := range strangers {
		check(t, expect(string(team.read(key)) == content, "%s was changed", key))
	}
}

func TestFromApplyToDelete(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	m, requests := team.serve("mode: user, similarity: gravity, k: 50")
	revision := m.ready()
	m.health(gitops.Healthy)

	for _, customer := range sample.Customers() {
		for _, item := range m.answers(revision, customer).Items {
			check(t, expect(sample.Suits(customer, item.ID) && item.Source == "neighbours", "%s was recommended %+v", customer, item))
		}
	}
	_, err := api{m.api().url, "wrong"}.recommend(newClient(false), "baker-1")
	check(t, mentions(fmt.Sprint(err), "401"))

	built := entry(m.status(), revision)
	check(t, expect(built.Metrics["ndcg@10"] > built.Popularity["ndcg@10"] && built.Popularity["ndcg@10"] > 0, "quality: %+v", built))
	check(t, mentions(m.kubectl("get", "rec"), revision, "NDCG@10", m.status().ServingQuality, "BUILT"))

	requests.stop()
	stored := m.objects(m.prefix())
	m.kubectl("delete", "rec", "shop")
	eventually(t, func() error {
		left := m.kubectl("get", "deployments,services,jobs,pods,pdb,secrets", "-o=name")
		return expect(left == "secret/s3\n", "left in the cluster:\n%s", left)
	})
	check(t, expect(maps.Equal(m.objects(m.prefix()), stored), "deleting the model changed its revisions"))

	// As after a restore from Git or a backup: the same spec, and no status.
	m = team.create("shop", "mode: user, similarity: gravity, k: 50")
	m.answers(m.ready(), "baker-1")
	check(t, expect(m.ready() == revision && maps.Equal(m.objects(m.prefix()), stored), "the restored model was built anew"))

	// Nor does it need its data.
	m.kubectl("delete", "rec", "shop", "--cascade=foreground")
	m.remove("ratings.csv")
	m = team.create("shop", "mode: user, similarity: gravity, k: 50")
	m.await("Available", func(s v1alpha1.Status) bool { return is(s, v1alpha1.Available) })
	m.answers(revision, "baker-1")

	m.kubectl("delete", "rec", "shop", "--cascade=foreground")
	run(t, "env", "AWS_ENDPOINT_URL="+s3Endpoint, "bin/linux-"+runtime.GOARCH+"/kindred", "purge", m.uri(m.prefix()))
	check(t, expect(len(m.objects("")) == 0, "after purge, the bucket holds %v", m.objects("")))
}

func TestScalingBuildsNothing(t *testing.T) {
	t.Parallel()
	m, requests := newTenant(t).serve("")
	before := m.status()
	replicas := func(n int32) {
		t.Helper()
		m.await(fmt.Sprint("at ", n, " replicas"), func(s v1alpha1.Status) bool {
			return is(s, v1alpha1.Ready) && s.Replicas == n && s.ReadyReplicas == n
		})
	}

	m.edit("serving: {replicas: 2}")
	replicas(2)
	check(t, mentions(m.kubectl("get", "pdb", "-o=name"), "/shop"))
	check(t, expect(len(m.podsOf("serve")[0].Spec.TopologySpreadConstraints) > 0, "the pods are not spread"))
	selected := strings.Fields(m.kubectl("get", "pods", "-l", m.status().Selector, "-o=jsonpath={.items[*].metadata.name}"))
	check(t, expect(slices.Equal(selected, m.servers()), "the scale selector gives %v, not %v", selected, m.servers()))

	m.kubectl("scale", "rec", "shop", "--replicas=1")
	replicas(1)
	eventually(t, func() error {
		return expect(m.kubectl("get", "pdb", "-o=name") == "", "one pod has a disruption budget")
	})

	// An autoscaler enforces its minimum through the scale subresource, with or without metrics.
	m.apply(`{"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "shop"}, "spec": {"minReplicas": 3,
		"maxReplicas": 4, "scaleTargetRef": {"apiVersion": "kindred.dev/v1alpha1", "kind": "RecommenderModel", "name": "shop"}}}`)
	replicas(3)
	requests.drained()

	after := m.status()
	check(t, expect(after.JobCount == before.JobCount && after.ServingRevision == before.ServingRevision, "scaling ran a Job"))
}

func TestDriftIsRepaired(t *testing.T) {
	t.Parallel()
	m, requests := newTenant(t).serve("")
	revision := m.ready()
	deployment := func() appsv1.DeploymentSpec {
		var d appsv1.Deployment
		check(t, kube.Get(t.Context(), m.key(), &d))
		return d.Spec
	}
	image := deployment().Template.Spec.Containers[0].Image

	m.kubectl("set", "image", "deployment/shop", "*=localhost/absent:1")
	m.kubectl("scale", "deployment/shop", "--replicas=3")
	eventually(t, func() error {
		d := deployment()
		return expect(d.Template.Spec.Containers[0].Image == image && *d.Replicas == 1, "the Deployment was not repaired")
	})

	// A restart is no drift.
	m.kubectl("rollout", "status", "deployment/shop")
	before := m.servers()
	m.kubectl("rollout", "restart", "deployment/shop")
	m.kubectl("rollout", "status", "deployment/shop")
	check(t, expect(!slices.Contains(m.servers(), before[0]), "the restart was undone"))
	requests.drained()
	requests.stop()

	m.kubectl("delete", "service/shop", "deployment/shop")
	eventually(t, func() error {
		_, err := try("", "kubectl", "get", "--namespace", m.namespace, "service/shop", "deployment/shop")
		return err
	})
	m.answers(revision, "baker-1")
}

func TestRefusedAtApply(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	check(t, team.tryApply(team.manifest(strings.Repeat("n", 63), ""), "--dry-run=server"))
	for _, c := range []struct{ name, spec, want string }{
		{"shop", "similarity: cosinus", `"cosine"`},
		{"shop", "k: 0", "spec.k"},
		{"shop", "dataset: {uri: /etc/passwd}", "s3://"},
		{strings.Repeat("n", 64), "", "63"},
	} {
		check(t, mentions(fmt.Sprint(team.tryApply(team.manifest(c.name, c.spec))), "invalid", c.want))
	}
}

func TestLongestName(t *testing.T) {
	t.Parallel()
	m := newTenant(t).create(strings.Repeat("n", 63), "build: {shards: 2}")
	m.answers(m.ready(), "baker-1")
}
