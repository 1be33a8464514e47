//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"kindred.dev/kindred/api/v1alpha1"
)

// temporaryKeys asks MinIO for credentials with a session token, which allow these actions.
func (t *tenant) temporaryKeys(actions ...string) credentials.Value {
	t.Helper()
	needMinIO(t.T)
	list, err := json.Marshal(actions)
	check(t.T, err)
	source, err := credentials.NewSTSAssumeRole(s3Endpoint, credentials.STSAssumeRoleOptions{
		AccessKey: accessKey, SecretKey: secretKey,
		Policy: fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": %s, "Resource": ["arn:aws:s3:::%s*"]}]}`, list, t.namespace),
	})
	check(t.T, err)
	keys, err := source.GetWithContext(nil)
	check(t.T, err)
	t.secrets = append(t.secrets, keys.SecretAccessKey, keys.SessionToken)
	return keys
}

func TestPrivateCAAndSessionTokens(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	var ca []byte
	team.endpoint, ca = serveTLS(t, team.proxy())
	team.setKeys("s3", team.temporaryKeys("s3:GetObject", "s3:ListBucket", "s3:PutObject", "s3:DeleteObject"))
	team.setKeys("reader", team.temporaryKeys("s3:GetObject"))
	team.kubectl("create", "configmap", "ca", "--from-literal=ca.crt="+string(ca))

	m := team.create("shop", "serving: {s3SecretRef: {name: reader}}")
	m.says("not trusted", "caRef")
	m.edit("s3: {caRef: {name: ca}}")
	m.answers(m.ready(), "baker-1")
}

// The cloud's part is played here: a webhook gives pods a token of their service account, as
// EKS Pod Identity does, and an agent exchanges it for temporary keys.
func TestWorkloadIdentity(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	keys := team.temporaryKeys("s3:*")
	agent := newServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: r.Header.Get("Authorization"), Audiences: []string{"cloud"}}}
		if kube.Create(r.Context(), review) != nil || review.Status.User.Username != "system:serviceaccount:"+team.namespace+":allowed" {
			http.Error(w, "unknown identity", http.StatusForbidden)
			return
		}
		fmt.Fprintf(w, `{"AccessKeyId": %q, "SecretAccessKey": %q, "Token": %q, "Expiration": %q}`,
			keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, keys.Expiration.Format(time.RFC3339))
	}))
	agent.Start()
	team.patchPods(fmt.Sprintf(`[
		{"op": "add", "path": "/spec/volumes/-", "value": {"name": "cloud", "projected": {"sources": [{"serviceAccountToken": {"audience": "cloud", "path": "token"}}]}}},
		{"op": "add", "path": "/spec/containers/0/volumeMounts/-", "value": {"name": "cloud", "mountPath": "/var/run/cloud"}},
		{"op": "add", "path": "/spec/containers/0/env/-", "value": {"name": "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "value": "/var/run/cloud/token"}},
		{"op": "add", "path": "/spec/containers/0/env/-", "value": {"name": "AWS_CONTAINER_CREDENTIALS_FULL_URI", "value": %q}}]`, agent.URL))
	team.kubectl("create", "serviceaccount", "allowed")
	team.kubectl("create", "serviceaccount", "other")

	m := team.create("shop", "serviceAccountName: other, s3: {auth: workloadIdentity, secretRef: null}")
	m.says(`"other"`, "allow")
	check(t, expect(len(team.pods(nil)) == 0, "a pod runs as a service account that is not allowed"))
	m.edit("serviceAccountName: allowed")
	m.answers(m.ready(), "baker-1")
}

// patchPods has the API server apply a JSON patch to each new pod of the tenant's models.
func (t *tenant) patchPods(patch string) {
	t.Helper()
	url, ca := serveTLS(t.T, &admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{
			Allowed: true, Patch: []byte(patch), PatchType: new(admissionv1.PatchTypeJSONPatch),
		}}
	})})
	bundle, err := json.Marshal(ca)
	check(t.T, err)
	t.apply(`
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - name: identity.kindred.test
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
    clientConfig: {url: %[2]q, caBundle: %[3]s}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]`, t.namespace, url, bundle)
	t.Cleanup(func() { t.kubectl("delete", "mutatingwebhookconfiguration", t.namespace) })
	time.Sleep(2 * time.Second) // The API server takes up the webhook with no sign that it has.
}

func TestTokenRotation(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.setSecret("mine", map[string]string{"token": "the-first-token-of-this-team"})
	m := team.create("shop", "serving: {auth: {secretRef: {name: mine}}}")
	revision := m.ready()
	m.answers(revision, "baker-1")
	old, servers := m.api(), m.servers()

	team.setSecret("mine", map[string]string{"token": "the-second-token-of-this-team"})
	// Any change to a pod makes the kubelet refresh its Secrets now, not within a minute or two.
	m.kubectl("annotate", "pod", servers[0], "example.com/touched=true")
	m.answers(revision, "baker-1")
	eventually(t, func() error {
		_, err := old.recommend(newClient(false), "baker-1")
		return mentions(fmt.Sprint(err), "401")
	})
	check(t, expect(m.servers()[0] == servers[0], "the pod was replaced"))

	// The operator's own token is made again if it is lost.
	m.edit("serving: {auth: null}")
	m.answers(m.ready(), "baker-1")
	m.kubectl("delete", "secret", "shop-token")
	m.kubectl("rollout", "restart", "deployment/shop")
	m.kubectl("rollout", "status", "deployment/shop", "--timeout=4m")
	m.answers(revision, "baker-1")
}

func TestResourceQuota(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	quota := func(memory string) {
		team.apply(`{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "team"},
			"spec": {"hard": {"requests.cpu": "1", "requests.memory": "1Gi", "limits.cpu": "8", "limits.memory": %q}}}`, memory)
	}
	quota("100Mi")
	m := team.create("shop", "build: null")
	m.says("exceeded quota")
	quota("4Gi")
	m.answers(m.ready(), "baker-1")
}

func TestNameTaken(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.kubectl("create", "service", "clusterip", "shop", "--tcp=5432")
	m := team.create("shop", "")
	m.says("Service")
	check(t, mentions(team.kubectl("get", "service", "shop", "-o=jsonpath={.spec.ports[*].port}:{.metadata.ownerReferences}:"), "5432::"))
	check(t, expect(!is(m.status(), v1alpha1.Ready), "the model is Ready without its Service"))
	team.kubectl("delete", "service", "shop")
	m.answers(m.ready(), "baker-1")
}

func TestRoles(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	for _, role := range []string{"view", "edit", "admin"} {
		team.kubectl("create", "rolebinding", role, "--clusterrole="+role, "--user="+role)
	}
	const operator = "system:serviceaccount:kindred-system:kindred-operator"
	for _, c := range []struct{ user, request, want string }{
		{"view", "list rec", "yes"},
		{"view", "create rec", "no"},
		{"edit", "get rec", "yes"},
		{"edit", "create rec", "yes"},
		{"edit", "patch rec --subresource=scale", "yes"},
		{"edit", "patch rec --subresource=status", "no"},
		{"admin", "delete rec", "yes"},
		{operator, "create jobs", "yes"},
		{operator, "get secrets", "no"},
		{operator, "list secrets", "no"},
		{operator, "watch secrets", "no"},
		{operator, "patch secrets", "no"},
	} {
		check(t, team.can(c.user, c.request, c.want))
	}
}

func (t *tenant) can(user, request, want string) error {
	// kubectl fails when the answer is no.
	answer, _ := try("", "kubectl", append([]string{"auth", "can-i", "--namespace", t.namespace, "--as", user}, strings.Fields(request)...)...)
	return expect(strings.HasPrefix(answer, want), "may %s %s? %q", user, request, answer)
}
