//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kindred "kindred.dev/kindred/api/client"
	"kindred.dev/kindred/hack/sample"
)

const (
	requestInterval = 40 * time.Millisecond
	maxRequests     = int(20 * time.Minute / requestInterval)
)

// api is a model's Service, as a back end sees it.
type api struct{ url, token string }

func (a api) via(transport *http.Client) kindred.Client {
	return kindred.Client{URL: a.url, Token: a.token, HTTP: transport}
}

// recommend sends a POST, which a client never repeats, so no broken connection is hidden.
func (a api) recommend(via *http.Client, user string) (kindred.List, error) {
	list, err := a.via(via).Recommend(context.Background(), kindred.Request{User: user, N: 3})
	if err != nil {
		return list, err
	}
	return list, expect(len(list.Items) == 3, "not three items: %v", list)
}

func fetch(via *http.Client, request *http.Request) ([]byte, error) {
	response, err := via.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	return body, expect(response.StatusCode == http.StatusOK, "%s: %s", response.Status, body)
}

func newClient(keepAlive bool) *http.Client {
	return &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{DisableKeepAlives: !keepAlive}}
}

func (m *model) address(service client.ObjectKey) string {
	m.Helper()
	var found corev1.Service
	check(m.T, kube.Get(m.Context(), service, &found))
	return fmt.Sprintf("http://%s:%d", found.Spec.ClusterIP, found.Spec.Ports[0].Port)
}

func (m *model) api() api {
	m.Helper()
	var secret corev1.Secret
	check(m.T, kube.Get(m.Context(), client.ObjectKey{Namespace: m.namespace, Name: m.status().TokenSecret}, &secret))
	token := string(secret.Data["token"])
	m.secrets = append(m.secrets, token)
	return api{m.address(m.key()), token}
}

// answers waits until the Service answers a user from a revision. A node's routes follow Ready by a moment.
func (m *model) answers(revision, user string) kindred.List {
	m.Helper()
	var r kindred.List
	service := m.api()
	eventually(m.T, func() (err error) {
		if r, err = service.recommend(newClient(false), user); err != nil {
			return err
		}
		return expect(r.Revision == revision, "revision %s answers, not %s", r.Revision, revision)
	})
	return r
}

// load sends requests through a Service, on new and on kept connections by turns. It fails
// the test if one fails, if a revision changes its answer, or if an unexpected revision answers.
type load struct {
	model *model
	// stop ends the requests and judges them. It is called at the test's end, if not before.
	stop     func()
	expected []string

	// These belong to the sender until it has stopped.
	sent     int
	failures []string
	replies  map[string]kindred.List
}

func (m *model) startLoad(revision string) *load {
	m.Helper()
	m.answers(revision, sample.Customers()[0])
	l := &load{model: m, expected: []string{revision}, replies: map[string]kindred.List{}}
	ctx, cancel := context.WithCancel(context.Background())
	var sender sync.WaitGroup
	service := m.api()
	sender.Go(func() { l.send(ctx, service) })
	l.stop = sync.OnceFunc(func() {
		cancel()
		sender.Wait()
		l.judge()
	})
	m.Cleanup(l.stop)
	return l
}

func (l *load) send(ctx context.Context, service api) {
	clients := []*http.Client{newClient(true), newClient(false)}
	for ; l.sent < maxRequests && ctx.Err() == nil; l.sent++ {
		r, err := service.recommend(clients[l.sent%2], sample.Customers()[0])
		if before, seen := l.replies[r.Revision]; err == nil && seen {
			err = expect(reflect.DeepEqual(before.Items, r.Items), "the answer changed from %v to %v", before, r)
		}
		if err != nil {
			l.failures = append(l.failures, fmt.Sprint(time.Now().Format(time.StampMilli), " ", err))
		} else {
			l.replies[r.Revision] = r
		}
		time.Sleep(requestInterval)
	}
}

// reaches waits for a revision to answer, and so allows it to have answered the load.
func (l *load) reaches(revision string) string {
	l.model.Helper()
	l.expected = append(l.expected, revision)
	l.model.answers(revision, sample.Customers()[0])
	return revision
}

// drained waits until the pods of earlier revisions have gone, so that the load covers their end.
func (l *load) drained() {
	m := l.model
	m.Helper()
	eventually(m.T, func() error { return expect(len(m.podsOf("serve")) == len(m.servers()), "old pods remain") })
}

func (l *load) judge() {
	t := l.model.T
	t.Logf("%d requests, %d failed, answered by %d revisions", l.sent, len(l.failures), len(l.replies))
	if len(l.failures) > 0 {
		t.Errorf("requests failed:\n%s", strings.Join(l.failures[:min(10, len(l.failures))], "\n"))
	}
	for revision := range l.replies {
		if !slices.Contains(l.expected, revision) {
			t.Errorf("revision %s answered; only %v should have", revision, l.expected)
		}
	}
}

func get(url string) (string, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	body, err := fetch(newClient(false), request)
	return string(body), err
}
