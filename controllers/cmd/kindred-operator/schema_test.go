package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/gitops"
)

func TestRefusedAtApply(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	for fields, want := range map[string]string{
		"similarity: telepathy":        `"gravity"`,
		"k: 0":                         "spec.k",
		"dataset: null, live: {}":      "dataset.uri is required",
		"mode: both":                   `"item"`,
		"dataset: {uri: /etc/passwd}":  "write s3://bucket/key",
		"dataset: {uri: 's3://a:b@c'}": "write s3://bucket/key",
		"catalog: {uri: 'file:///x'}":  "write s3://bucket/key",
		"storage: {uri: /tmp}":         "write s3://bucket/key",
		"storage: {keep: 0}":           "spec.storage.keep",
		"s3: {}":                       "give either secretRef",
		"s3: {auth: anonymous, secretRef: {name: s3}}":               "give either secretRef",
		"s3: {auth: anonymous, endpoint: 'http://key:secret@minio'}": "no credentials",
		"s3: {auth: anonymous, endpoint: 'minio:9000'}":              "write http://host:port",
		"dataset: {uri: s3://a/b, scale: {min: 5, max: 1}}":          "min must be below max",
		"dataset: {uri: s3://a/b, window: 3 months}":                 "spec.dataset.window",
		"dataset: {uri: s3://a/b, window: 0d}":                       "above zero",
		"dataset: {uri: s3://a/b, halfLife: 0.0h0m}":                 "above zero",
		"refresh: {maxAge: 0s}":                                      "above zero",
		"weights: learned, mode: user":                               "needs mode: item",
		"weights: learned, k: 2001":                                  "up to 2000",
		"evaluation: {disabled: true}, gate: {minimum: {x: 1}}":      "needs evaluation",
		"gate: {maxDrop: {ndcg@10: 10}}":                             "write 0.1 for 10%",
		"exports: [{kind: neighbours}, {kind: neighbours}]":          "once",
		"refresh: {schedule: nightly}":                               "five cron fields",
		"refresh: {schedule: 'TZ=UTC 0 3 * *'}":                      "timeZone",
		"serving: {revision: ../other/r1}":                           "spec.serving.revision",
		"serving: {auth: {disabled: true, secretRef: {name: t}}}":    "not both",
		"build: {resources: {limits: {memory: 1GB}}}":                "spec.build.resources.limits.memory",
		"build: {pod: {hostNetwork: true}}":                          "unknown field",

		// One model that the operator could not decode would hide all others from it.
		"build: {resources: {limits: {memory: '1e1.5'}}}":                  "spec.build.resources.limits.memory",
		"build: {resources: {limits: {memory: '1e999999999'}}}":            "spec.build.resources.limits.memory",
		"serving: {replicas: 3000000000}":                                  "spec.serving.replicas",
		"dataset: {uri: s3://a/b, limits: {maxItemsPerUser: 3000000000}}":  "maxItemsPerUser",
		"dataset: {uri: s3://a/b, maxBadRows: 10000000000000000000000000}": "maxBadRows",
	} {
		err := kube.Create(t.Context(), manifest(t, namespace, "movies", fields), client.DryRunAll)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", fields, err, want)
		}
	}
	for kind, term := range map[string]string{
		"nodeAffinity": "preference: {}", "podAffinity": "podAffinityTerm: {topologyKey: a}", "podAntiAffinity": "podAffinityTerm: {topologyKey: a}",
	} {
		for weight, allowed := range map[int64]bool{100: true, 3_000_000_000: false, -3_000_000_000: false} {
			fields := fmt.Sprintf("build: {pod: {affinity: {%s: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: %d, %s}]}}}}", kind, weight, term)
			if err := kube.Create(t.Context(), manifest(t, namespace, "movies", fields), client.DryRunAll); (err == nil) != allowed {
				t.Errorf("%s: got %v", fields, err)
			}
		}
	}
	for _, name := range []string{strings.Repeat("a", 64), "top.movies", "1st"} {
		err := kube.Create(t.Context(), manifest(t, namespace, name, ""), client.DryRunAll)
		if err == nil || !strings.Contains(err.Error(), "also names a Service") {
			t.Errorf("the name %s: got %v", name, err)
		}
	}
}

func TestValuesMayBeWrittenAsPeopleDo(t *testing.T) {
	t.Parallel()
	m := create(t, newNamespace(t), "movies", `rebuild: 20270301, parameters: {alpha: 0.5, mass: ratings, centered: true, odd: [1]},
		dataset: {uri: s3://a/b, columns: {user: 1, item: sku}}, exports: [{kind: neighbours, length: 5}],
		build: {resources: {limits: {cpu: 2, memory: 8000000000}, requests: {cpu: 500m}}}`)
	got := fmt.Sprint(m.Spec.Rebuild, " ", m.Spec.Parameters, m.Spec.Dataset.Columns.User, " ", m.Spec.Exports[0].N, m.Spec.Build.Resources)
	const want = "20270301 map[alpha:0.5 centered:true mass:ratings odd:[1]]1 5 {map[cpu:500m] map[cpu:2 memory:8000000000]}"
	must(t, expect(got == want, "got  %s\nwant %s", got, want))
}

// A default in the schema would hide "unset" from tuning, and a new one would retrain every model.
func TestDefaults(t *testing.T) {
	t.Parallel()
	object := manifest(t, newNamespace(t), "movies", "")
	must(t, kube.Create(t.Context(), object))
	got, err := json.Marshal(object.Object["spec"])
	must(t, err)
	const want = `{"dataset":{"uri":"s3://data/ratings.csv"},"s3":{"secretRef":{"name":"s3"}},"serving":{"replicas":1}}`
	must(t, expect(string(got) == want, "the stored spec is %s", got))

	// No operator has seen it, and kstatus calls an object with no status healthy.
	m := model{t, &v1alpha1.RecommenderModel{}}
	must(t, kube.Get(t.Context(), client.ObjectKeyFromObject(object), m.RecommenderModel))
	must(t, expect(m.Status.ObservedGeneration == -1, "observedGeneration is %d", m.Status.ObservedGeneration))
	m.wantHealth(gitops.Progressing)
}
