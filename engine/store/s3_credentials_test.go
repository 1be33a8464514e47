package store_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/store/storetest"
)

func TestWorkloadIdentity(t *testing.T) {
	tokens := storetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch token := r.FormValue("WebIdentityToken") + r.Header.Get("Authorization"); {
		case token != "trusted-token":
			http.Error(w, "refused "+token, http.StatusForbidden)
		case r.Method == http.MethodGet:
			fmt.Fprint(w, `{"AccessKeyId":"ROLE","SecretAccessKey":"s","Token":"t","Expiration":"2100-01-01T00:00:00Z"}`)
		default:
			fmt.Fprint(w, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials>
				<AccessKeyId>ROLE</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>
				</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`)
		}
	}))
	config := intercepted(t, http.MethodGet, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if !strings.Contains(r.Header.Get("Authorization"), "Credential=ROLE/") {
			t.Error("a request was not signed with the role's key")
		}
		s3.ServeHTTP(w, r)
	})
	config.Auth = store.WorkloadIdentity
	for _, variable := range []string{"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"} {
		withoutIdentity(t)
		t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", tokens.Endpoint)
		t.Setenv("AWS_ENDPOINT_URL_STS", tokens.Endpoint)
		t.Setenv(variable, tempFile(t, []byte("trusted-token")))
		keys(t, bucket(t, config))

		t.Setenv(variable, tempFile(t, []byte("other-token")))
		_, err := bucket(t, config).List(t.Context())
		if faulttest.Want(t, err, fault.AccessDenied, "service account"); strings.Contains(err.Error(), "other-token") {
			t.Errorf("%v shows the token", err)
		}
	}
}

func withoutIdentity(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
}

func TestThrottledTokenServiceIsTransient(t *testing.T) {
	const stsError = `<ErrorResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><Error><Code>%s</Code><Message>the-token</Message></Error></ErrorResponse>`
	for name, test := range map[string]struct {
		variable, body string
		status, tries  int
	}{
		"STS throttles":       {"AWS_WEB_IDENTITY_TOKEN_FILE", fmt.Sprintf(stsError, "Throttling"), http.StatusBadRequest, 10},
		"the issuer is down":  {"AWS_WEB_IDENTITY_TOKEN_FILE", fmt.Sprintf(stsError, "IDPCommunicationError"), http.StatusBadRequest, 5},
		"a proxy fails":       {"AWS_WEB_IDENTITY_TOKEN_FILE", "the-token", http.StatusBadGateway, 5},
		"the agent throttles": {"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "the-token", http.StatusTooManyRequests, 10},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			tokens := storetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				http.Error(w, test.body, test.status)
			}))
			withoutIdentity(t)
			t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", tokens.Endpoint)
			t.Setenv("AWS_ENDPOINT_URL_STS", tokens.Endpoint)
			t.Setenv(test.variable, tempFile(t, []byte("the-token")))
			config := storetest.Serve(t, storetest.Handler(t))
			config.Auth = store.WorkloadIdentity
			_, err := bucket(t, config).List(t.Context())
			faulttest.Want(t, err, fault.StorageUnavailable, "token service")
			if strings.Contains(err.Error(), "the-token") || int(requests.Load()) != test.tries {
				t.Errorf("after %d requests: %v", requests.Load(), err)
			}
		})
	}
}

func TestProfiles(t *testing.T) {
	var signature atomic.Value
	endpoint := mock(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		signature.Store(r.Header.Get("Authorization"))
		s3.ServeHTTP(w, r)
	}).Endpoint
	withoutIdentity(t)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", tempFile(t, []byte("[work]\naws_access_key_id = WORK\naws_secret_access_key = hunter2\n")))
	t.Setenv("AWS_CONFIG_FILE", tempFile(t, []byte(`
[profile work]
region = eu-north-1
[profile process]
credential_process = cat `+tempFile(t, []byte(`{"Version": 1, "AccessKeyId": "PROCESS", "SecretAccessKey": "s"}`))+`
[profile empty]
region = eu-north-1
[profile role]
role_arn = arn:aws:iam::1:role/r
source_profile = work
`)))
	for want, config := range map[string]store.S3Config{
		"=WORK/":       {Profile: "work"},
		"/eu-north-1/": {Profile: "work"},
		"=PROCESS/":    {Profile: "process"},
		"=GIVEN/":      {Profile: "work", AccessKeyID: "GIVEN", SecretAccessKey: "s"},
	} {
		config.Endpoint = endpoint
		if keys(t, bucket(t, config)); !strings.Contains(signature.Load().(string), want) {
			t.Errorf("signed as %s, want %s", signature.Load(), want)
		}
	}

	refused := func(profile, text string) {
		signature.Store("none")
		_, err := bucket(t, store.S3Config{Endpoint: endpoint, Profile: profile}).List(t.Context())
		if faulttest.Want(t, err, fault.AccessDenied, text); signature.Load() != "none" || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: sent %q, and said %v", profile, signature.Load(), err)
		}
	}
	refused("absent", `profile "absent"`)
	refused("empty", `profile "empty"`)
	refused("role", "assumes a role")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", tempFile(t, []byte("[work]\nhunter2\n")))
	refused("work", `profile "work"`)
}

func TestProfileGivesTheEndpoint(t *testing.T) {
	withoutIdentity(t)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", tempFile(t, nil))
	t.Setenv("AWS_CONFIG_FILE", tempFile(t, []byte("[default]\nendpoint_url = 127.0.0.1:1\n")))
	// The value is one that is refused, so that no request is made if it were ignored.
	_, err := store.At("s3://data", store.S3Config{Profile: "default"})
	faulttest.Want(t, err, fault.InvalidSettings, "http://host:port")
}
