//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var operatorService = client.ObjectKey{Namespace: "kindred-system", Name: "kindred-operator"}

// metricsOf reads the port of a Service that the chart's ServiceMonitors name.
func metricsOf(t *testing.T, key client.ObjectKey) (metrics string) {
	t.Helper()
	var service corev1.Service
	check(t, kube.Get(t.Context(), key, &service))
	for _, port := range service.Spec.Ports {
		if port.Name == "metrics" {
			text, err := get(fmt.Sprintf("http://%s:%d/metrics", service.Spec.ClusterIP, port.Port))
			check(t, err)
			metrics += text
		}
	}
	return metrics
}

// This cluster's network enforces no policy, so the test sees only that the API server takes it, and that it is kept.
func TestExposure(t *testing.T) {
	t.Parallel()
	m, _ := newTenant(t).serve("serving: {service: {annotations: {example.com/own: first}}, networkPolicy: {}}")
	_, err := get(m.api().url + "/metrics")
	check(t, mentions(fmt.Sprint(err), "404"))
	check(t, mentions(metricsOf(t, m.key()), "kindred_http_requests_total"))

	rules := func() string { return m.kubectl("get", "networkpolicy", "-o=jsonpath={.items[*].spec.ingress}") }
	wanted := rules()
	check(t, mentions(wanted, `{"from":[{"podSelector":{}}],"ports":[{"port":8080`, `{"from":[{"namespaceSelector":{}}],"ports":[{"port":9090`))
	m.kubectl("patch", "networkpolicy", m.name, "--type=merge", `--patch={"spec": {"ingress": [{}]}}`)
	eventually(t, func() error { return expect(rules() == wanted, "the policy admits %s", rules()) })

	annotations := func() string { return m.kubectl("get", "service", m.name, "-o=jsonpath={.metadata.annotations}") }
	check(t, mentions(annotations(), `"example.com/own":"first"`))
	m.kubectl("annotate", "service", m.name, "example.com/foreign=kept")
	m.edit("serving: {service: null, networkPolicy: null}")
	eventually(t, func() error {
		return expect(annotations() == `{"example.com/foreign":"kept"}` && rules() == "", "%s and %s remain", annotations(), rules())
	})
}

// The API server checks the samples against its own schemas, and against the Gateway API's, which run.sh provides.
func TestExposureSamples(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	run(t, "kubectl", "apply", "--server-side", "-f", "bin/e2e/gateway-api")
	run(t, "kubectl", "wait", "--for=condition=Established", "-f", "bin/e2e/gateway-api")
	eventually(t, func() error {
		_, err := try("", "kubectl", "create", "--namespace", team.namespace, "--dry-run=server", "--validate=strict", "-f", "config/samples/exposure")
		return err
	})
	sample, err := os.ReadFile("config/samples/exposure/gateway.yaml")
	check(t, err)
	err = team.tryApply(strings.Replace(string(sample), "mode: Terminate", "mode: Passthrough", 1), "--dry-run=server")
	check(t, mentions(fmt.Sprint(err), "Terminate"))
}
