// Package chart tests what the Helm chart renders. The end-to-end tests install it.
package chart

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const monitoring = `monitoring: {labels: {release: watcher}, serviceMonitor: {enabled: true}, alerts: {enabled: true}, dashboard: {enabled: true}}`

type object struct {
	Kind     string
	Metadata struct {
		Name, Namespace     string
		Labels, Annotations map[string]string
	}
	Spec json.RawMessage
	Data map[string]string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, input, program string, args ...string) (string, error) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not on PATH; make test-unit installs it", program)
	}
	command := exec.Command(program, args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return string(output), err
}

func template(t *testing.T, values string) (string, error) {
	t.Helper()
	return run(t, values, "helm", "template", "kindred", "../../charts/kindred", "--namespace=system", "--values=-")
}

// render returns the chart's objects by "Kind namespace/name".
func render(t *testing.T, values string) map[string]object {
	t.Helper()
	text, err := template(t, values)
	check(t, err)
	objects := map[string]object{}
	for document := range strings.SplitSeq(text, "\n---\n") {
		var o object
		check(t, yaml.Unmarshal([]byte(document), &o))
		objects[fmt.Sprintf("%s %s/%s", o.Kind, o.Metadata.Namespace, o.Metadata.Name)] = o
	}
	return objects
}

func TestDefinitionOutlivesRelease(t *testing.T) {
	crd := render(t, "")["CustomResourceDefinition /recommendermodels.kindred.dev"]
	if crd.Metadata.Annotations["helm.sh/resource-policy"] != "keep" {
		t.Error("uninstalling the chart would delete every model")
	}
	// Client-side apply copies an object into an annotation of this size at most.
	if len(crd.Spec) > 250<<10 {
		t.Errorf("the definition has %d bytes", len(crd.Spec))
	}
}

func TestChosenNamespacesNeedNothingClusterWide(t *testing.T) {
	objects := render(t, `{namespaces: [a, b], clusterName: x, crd: {install: false}, rbac: {aggregate: false}}`)
	for key, o := range objects {
		if !slices.Contains([]string{"a", "b", "system"}, o.Metadata.Namespace) {
			t.Errorf("%s is outside the namespaces", key)
		}
	}
	for _, key := range []string{"Role a/kindred-operator", "RoleBinding b/kindred-operator"} {
		if _, ok := objects[key]; !ok {
			t.Errorf("%s is missing", key)
		}
	}
}

func TestWrongValuesAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		`namespace: [a]`:                       "namespace",
		`maxConcurrentBuilds: 0`:               "maxConcurrentBuilds",
		`build: {limits: {memory: 2GB}}`:       "memory",
		`build: {maxTimeout: 2d}`:              "maxTimeout",
		`clusterName: a/b`:                     "clusterName",
		`image: {tag: 1.10}`:                   "tag",
		`image: {tag: 20270101}`:               "tag",
		`monitoring: {alerts: {enable: true}}`: "enable",
	} {
		if _, err := template(t, values); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", values, err)
		}
	}
}

func TestMonitoringObjects(t *testing.T) {
	plain, objects := render(t, ""), render(t, monitoring)
	for _, key := range []string{
		"ServiceMonitor system/kindred-operator", "ServiceMonitor system/kindred-models",
		"PrometheusRule system/kindred-operator", "ConfigMap system/kindred-dashboard",
	} {
		if _, byDefault := plain[key]; byDefault || objects[key].Metadata.Labels["release"] != "watcher" {
			t.Errorf("%s: by default %v; when asked for, %+v", key, byDefault, objects[key].Metadata)
		}
	}
	if labels := objects["ConfigMap system/kindred-dashboard"].Metadata.Labels; labels["grafana_dashboard"] != "1" {
		t.Errorf("Grafana would not find the dashboard by %v", labels)
	}
}

func TestAlertsFire(t *testing.T) {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata")))
	check(t, os.WriteFile(filepath.Join(folder, "rules.json"), render(t, monitoring)["PrometheusRule system/kindred-operator"].Spec, 0o600))
	_, err := run(t, "", "promtool", "test", "rules", filepath.Join(folder, "alerts.yaml"))
	check(t, err)
}

func TestDashboardQueriesParse(t *testing.T) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	check(t, json.Unmarshal([]byte(render(t, monitoring)["ConfigMap system/kindred-dashboard"].Data["kindred.json"]), &dashboard))
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: panel, expr: %q}\n", strings.ReplaceAll(target.Expr, "$__rate_interval", "5m"))
		}
	}
	file := filepath.Join(t.TempDir(), "rules.yaml")
	check(t, os.WriteFile(file, []byte(rules), 0o600))
	output, err := run(t, "", "promtool", "check", "rules", file)
	check(t, err)
	if strings.Contains(output, " 0 rules") {
		t.Error("the dashboard has no query")
	}
}

// The examples for Flux and Argo CD give the chart only values that it accepts.
func TestExampleValues(t *testing.T) {
	for _, file := range []string{"flux/kindred.yaml", "argocd/applications.yaml"} {
		text, err := os.ReadFile("../../config/" + file)
		check(t, err)
		var rendered string
		for document := range strings.SplitSeq(string(text), "\n---\n") {
			var example struct {
				Spec struct {
					Values json.RawMessage
					Source struct {
						Helm struct{ ValuesObject json.RawMessage }
					}
				}
			}
			check(t, yaml.Unmarshal([]byte(document), &example))
			output, err := template(t, string(example.Spec.Values)+string(example.Spec.Source.Helm.ValuesObject))
			check(t, err)
			rendered += output
		}
		if !strings.Contains(rendered, "registry.example.com/kindred:") {
			t.Errorf("%s does not set the image", file)
		}
	}
}
