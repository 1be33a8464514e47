//go:build e2e

package e2e

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/v1alpha1"
)

// valve stands between a tenant's pods and MinIO, and can hold a pod at one of its
// requests. A test can thus act at a chosen point of a build, however quick the build is.
type valve struct {
	tenant *tenant
	minio  http.Handler
	armed  atomic.Pointer[hold]
}

// hold stops the first pod of a component that makes a matching request.
type hold struct {
	component string
	matches   func(*http.Request) bool

	caught   atomic.Pointer[corev1.Pod]
	released chan struct{}
	release  func()
	tenant   *tenant
}

// newValve makes the tenant's new models reach MinIO through a valve.
func (t *tenant) newValve() *valve {
	t.Helper()
	v := &valve{tenant: t, minio: t.proxy()}
	server := newServer(t.T, v)
	server.Start()
	t.endpoint = server.URL
	return v
}

func (t *tenant) proxy() http.Handler {
	target, err := url.Parse(t.endpoint)
	check(t.T, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return proxy
}

// newServer returns a server that pods can reach, not yet started.
func newServer(t *testing.T, handler http.Handler) *httptest.Server {
	t.Helper()
	listener, err := net.Listen("tcp", nodeIP+":0")
	check(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}}
	t.Cleanup(server.Close)
	return server
}

// serveTLS returns a server's address, and the private CA that signed its certificate.
func serveTLS(t *testing.T, handler http.Handler) (address string, ca []byte) {
	t.Helper()
	chain, key, err := cert.GenerateSelfSignedCertKey(nodeIP, nil, nil)
	check(t, err)
	pair, err := tls.X509KeyPair(chain, key)
	check(t, err)
	server := newServer(t, handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	return server.URL, chain
}

func anyRequest(*http.Request) bool { return true }

func readsData(r *http.Request) bool {
	return r.Method == http.MethodGet && path.Base(r.URL.Path) == "ratings.csv"
}

func writes(r *http.Request) bool { return r.Method == http.MethodPut }

func (v *valve) hold(component string, matches func(*http.Request) bool) *hold {
	h := &hold{component: component, matches: matches, released: make(chan struct{}), tenant: v.tenant}
	h.release = sync.OnceFunc(func() { close(h.released) })
	v.tenant.Cleanup(h.release)
	v.armed.Store(h)
	return h
}

func (v *valve) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h := v.armed.Load(); h != nil && h.matches(r) && h.catches(r) {
		// Only once the body is read does the server notice that a client has gone.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		select {
		case <-h.released:
		case <-r.Context().Done():
			return
		}
	}
	v.minio.ServeHTTP(w, r)
}

func (h *hold) catches(r *http.Request) bool {
	ip, _, _ := net.SplitHostPort(r.RemoteAddr)
	// A pod may well speak before its address is in its status.
	for h.caught.Load() == nil && r.Context().Err() == nil {
		var pods corev1.PodList
		if kube.List(r.Context(), &pods, client.InNamespace(h.tenant.namespace), client.MatchingFields{"status.podIP": ip}) != nil || len(pods.Items) == 0 {
			time.Sleep(200 * time.Millisecond)
			continue
		}
		for _, pod := range pods.Items {
			if pod.Labels[v1alpha1.ComponentLabel] == h.component {
				h.caught.CompareAndSwap(nil, &pod)
			}
		}
		break
	}
	caught := h.caught.Load()
	return caught != nil && caught.Status.PodIP == ip
}

// pod waits until a pod is held, and returns it.
func (h *hold) pod() *corev1.Pod {
	h.tenant.Helper()
	eventually(h.tenant.T, func() error { return expect(h.caught.Load() != nil, "no %s pod made the request", h.component) })
	return h.caught.Load()
}

// kill ends a pod's process with no warning, as a crash would.
func kill(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	eventually(t, func() error {
		check(t, kube.Get(t.Context(), client.ObjectKeyFromObject(pod), pod))
		if pod.Status.Phase != corev1.PodRunning {
			return fmt.Errorf("%s is not running", pod.Name)
		}
		// The status may still name a container that has ended.
		return exec.CommandContext(t.Context(), "ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL", path.Base(pod.Status.ContainerStatuses[0].ContainerID)).Run()
	})
}
