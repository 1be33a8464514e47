//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/gitops"
)

// model is a tenant's RecommenderModel.
type model struct {
	*tenant
	name string
}

// manifest returns a model of ratings.csv, with the fields of spec, which is YAML, laid over it.
func (t *tenant) manifest(name, spec string) string {
	t.Helper()
	// The small request lets many tests build at once on a small node.
	base := fmt.Sprintf(`{dataset: {uri: %q}, s3: {endpoint: %q, secretRef: {name: s3}}, build: {resources: {requests: {cpu: 10m, memory: 16Mi}}}}`,
		t.uri("ratings.csv"), t.endpoint)
	return fmt.Sprintf(`{"apiVersion": "kindred.dev/v1alpha1", "kind": "RecommenderModel", "metadata": {"name": %q}, "spec": %s}`,
		name, t.merge(base, "{"+spec+"}"))
}

func (t *tenant) merge(base, patch string) []byte {
	t.Helper()
	merged, err := jsonpatch.MergePatch(t.toJSON(base), t.toJSON(patch))
	check(t.T, err)
	return merged
}

func (t *tenant) toJSON(text string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	check(t.T, err)
	return data
}

func (t *tenant) create(name, spec string, args ...any) *model {
	t.Helper()
	check(t.T, t.tryApply(t.manifest(name, fmt.Sprintf(spec, args...))))
	return &model{t, name}
}

// serve creates the model "shop", waits for it, and sends it requests until the test ends.
func (t *tenant) serve(spec string, args ...any) (*model, *load) {
	t.Helper()
	m := t.create("shop", spec, args...)
	first := m.ready()
	return m, m.startLoad(first)
}

func (m *model) key() client.ObjectKey { return client.ObjectKey{Namespace: m.namespace, Name: m.name} }

func (m *model) get() *v1alpha1.RecommenderModel {
	m.Helper()
	var resource v1alpha1.RecommenderModel
	check(m.T, kube.Get(m.Context(), m.key(), &resource))
	return &resource
}

func (m *model) status() v1alpha1.Status { return m.get().Status }

func (m *model) patch(patch string) {
	m.Helper()
	check(m.T, kube.Patch(m.Context(), m.get(), client.RawPatch(types.MergePatchType, m.toJSON(patch))))
}

// edit changes the spec by fields in YAML.
func (m *model) edit(spec string, args ...any) {
	m.Helper()
	m.patch("spec: {" + fmt.Sprintf(spec, args...) + "}")
}

// checkNow asks for a check for new data.
func (m *model) checkNow() string {
	m.Helper()
	request := strconv.FormatInt(time.Now().UnixNano(), 36)
	m.patch(fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.RefreshAnnotation, request))
	return request
}

// await waits for a status that speaks of the current spec and satisfies holds.
func (m *model) await(what string, holds func(v1alpha1.Status) bool) v1alpha1.Status {
	m.Helper()
	var resource *v1alpha1.RecommenderModel
	eventually(m.T, func() error {
		resource = m.get()
		return expect(resource.Status.ObservedGeneration == resource.Generation && holds(resource.Status), "%s is not %s", m.name, what)
	})
	return resource.Status
}

func is(status v1alpha1.Status, condition string) bool {
	return meta.IsStatusConditionTrue(status.Conditions, condition)
}

// ready waits for Ready, and returns the served revision.
func (m *model) ready() string {
	m.Helper()
	return m.await("Ready", func(s v1alpha1.Status) bool { return is(s, v1alpha1.Ready) }).ServingRevision
}

// replaced waits until another revision than the given one is served, and returns it.
func (m *model) replaced(revision string) string {
	m.Helper()
	return m.await("past "+revision, func(s v1alpha1.Status) bool {
		return is(s, v1alpha1.Ready) && s.ServingRevision != revision
	}).ServingRevision
}

// says waits until a condition's reason and message hold all of the phrases.
func (m *model) says(phrases ...string) {
	m.Helper()
	m.await(fmt.Sprintf("saying %q", phrases), func(s v1alpha1.Status) bool {
		return slices.ContainsFunc(s.Conditions, func(c metav1.Condition) bool { return mentions(c.Reason+": "+c.Message, phrases...) == nil })
	})
	check(m.T, mentions(m.kubectl("describe", "rec", m.name), phrases...))
}

// health waits until Flux and Argo CD would judge the model so.
func (m *model) health(want gitops.Health) {
	m.Helper()
	eventually(m.T, func() error {
		got, err := gitops.Check(m.get(), "config/argocd/health.yaml")
		check(m.T, err)
		return expect(got == want, "the health is %v, not %v", got, want)
	})
}

func (m *model) podsOf(component string) []corev1.Pod {
	m.Helper()
	return m.pods(client.MatchingLabels{v1alpha1.ModelLabel: m.name, v1alpha1.ComponentLabel: component})
}

// servers returns the sorted names of the serving pods that are not on their way out.
func (m *model) servers() []string {
	m.Helper()
	var names []string
	for _, pod := range m.podsOf("serve") {
		if pod.DeletionTimestamp == nil {
			names = append(names, pod.Name)
		}
	}
	slices.Sort(names)
	return names
}

// prefix is where the model's revisions are by default.
func (m *model) prefix() string { return path.Join("kindred/test", m.namespace, m.name) + "/" }

// stored returns the sorted names of the folders under the model's prefix.
func (m *model) stored() []string {
	m.Helper()
	folders := map[string]bool{}
	for key := range m.objects(m.prefix()) {
		if folder, _, ok := strings.Cut(key, "/"); ok {
			folders[folder] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

func entry(status v1alpha1.Status, revision string) v1alpha1.HistoryEntry {
	for _, e := range status.History {
		if e.Revision == revision {
			return e
		}
	}
	return v1alpha1.HistoryEntry{}
}

// shows waits until a condition has the status, and its reason and message hold all of the phrases.
func (m *model) shows(condition string, status metav1.ConditionStatus, phrases ...string) v1alpha1.Status {
	m.Helper()
	return m.await(fmt.Sprintf("%s=%s, saying %q", condition, status, phrases), func(s v1alpha1.Status) bool {
		c := meta.FindStatusCondition(s.Conditions, condition)
		return c != nil && c.Status == status && mentions(c.Reason+": "+c.Message, phrases...) == nil
	})
}

// retrain replaces ratings.csv, and returns the revision that is built from it.
func (m *model) retrain(content []byte) string {
	m.Helper()
	before := m.status().LatestRevision
	m.put("ratings.csv", content)
	m.checkNow()
	return m.await("retrained", func(s v1alpha1.Status) bool { return s.LatestRevision != before }).LatestRevision
}
