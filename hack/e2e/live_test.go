//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	kindred "kindred.dev/kindred/api/client"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/sample"
)

func (a api) send(method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, a.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	return fetch(newClient(false), request)
}

// counts returns the score of each item of a list.
func (a api) counts(path string) (map[string]float64, error) {
	body, err := a.send(http.MethodGet, path, "")
	var r kindred.List
	if err == nil {
		err = json.Unmarshal(body, &r)
	}
	counts := map[string]float64{}
	for _, item := range r.Items {
		counts[item.ID] = item.Score
	}
	return counts, err
}

// eachPod returns the API of each ready pod.
func (m *model) eachPod() (all []api) {
	for _, pod := range m.podsOf("serve") {
		if pod.DeletionTimestamp == nil {
			all = append(all, api{"http://" + pod.Status.PodIP + ":8080", m.api().token})
		}
	}
	return all
}

// eventStream sends batches through a Service, each until it is acknowledged, and some again after that.
type eventStream struct {
	// Mutex is held during a batch, and guards the rest.
	sync.Mutex
	acknowledged    map[string]map[string]float64
	events, refused int
}

func (s *eventStream) run(ctx context.Context, service api) {
	items := []string{"tent", "whisk", "capo", "easel", "rake"}
	for batch := 0; ctx.Err() == nil; batch++ {
		s.Lock()
		var texts []string
		for range 3 {
			user, item := fmt.Sprint("visitor-", s.events%7), items[s.events%len(items)]
			if s.acknowledged[user] == nil {
				s.acknowledged[user] = map[string]float64{}
			}
			s.acknowledged[user][item]++
			s.events++
			texts = append(texts, fmt.Sprintf(`{"user": %q, "item": %q, "id": "event-%d"}`, user, item, s.events))
		}
		for again := batch%5 == 0; ctx.Err() == nil; time.Sleep(requestInterval) {
			if _, err := service.send(http.MethodPost, "/v1/events", `{"events": [`+strings.Join(texts, ",")+`]}`); err != nil {
				s.refused++
			} else if !again {
				break
			} else {
				again = false
			}
		}
		s.Unlock()
		time.Sleep(requestInterval)
	}
}

// verify pauses the stream, and waits until every pod counts each acknowledged event once.
func (s *eventStream) verify(m *model, after string) {
	m.Helper()
	s.Lock()
	defer s.Unlock()
	began := time.Now()
	eventually(m.T, func() error {
		pods := m.eachPod()
		for _, pod := range pods {
			for user, want := range s.acknowledged {
				if got, err := pod.counts("/v1/users/" + user + "/history"); err != nil || !maps.Equal(got, want) {
					return fmt.Errorf("after %s, %s has %v for %s, and not %v: %w", after, pod.url, got, user, want, err)
				}
			}
		}
		return expect(len(pods) == 3, "%d pods", len(pods))
	})
	m.Logf("after %s: %d events, %d failed requests; three pods agreed in %.1f s", after, s.events, s.refused, time.Since(began).Seconds())
}

// The states of the way to MinIO.
const (
	storeUp = iota
	// storeMute carries a request out, and loses the reply.
	storeMute
	storeDown
)

func (t *tenant) newOutage() *atomic.Int32 {
	var state atomic.Int32
	minio := t.proxy()
	server := newServer(t.T, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch state.Load() {
		case storeUp:
			minio.ServeHTTP(w, r)
			return
		case storeMute:
			minio.ServeHTTP(httptest.NewRecorder(), r)
		}
		panic(http.ErrAbortHandler)
	}))
	server.Start()
	t.endpoint = server.URL
	return &state
}

func TestLiveEventsCountOnce(t *testing.T) {
	t.Parallel()
	needMinIO(t)
	team := newTenant(t)
	outage := team.newOutage()
	team.put("ratings.csv", sample.Events(1, customers, time.Now().Add(-24*time.Hour)))
	m := team.create("shop", `live: {}, dataset: {duplicates: sum, values: raw}, evaluation: {disabled: true},
		serving: {replicas: 3, listUsers: true, resources: {requests: {memory: 16Mi}}}`)
	first := m.ready()
	m.answers(first, "nobody")
	service, stream := m.api(), &eventStream{acknowledged: map[string]map[string]float64{}}
	ctx, stop := context.WithCancel(t.Context())
	var sender sync.WaitGroup
	sender.Go(func() { stream.run(ctx, service) })
	t.Cleanup(func() { stop(); sender.Wait() })

	erased := sample.Customers()[1]
	_, err := service.send(http.MethodGet, "/v1/users/"+erased+"/history", "")
	check(t, err)
	for range 2 {
		time.Sleep(2 * time.Second)
		kill(t, &m.podsOf("serve")[0])
	}
	m.kubectl("delete", "pod", m.servers()[1], "--grace-period=1")
	stream.verify(m, "killed pods")

	m.kubectl("rollout", "restart", "deployment/shop")
	m.kubectl("rollout", "status", "deployment/shop")
	stream.verify(m, "a rollout")

	_, err = service.send(http.MethodDelete, "/v1/users/"+erased, "")
	check(t, err)
	_, err = service.send(http.MethodPost, "/v1/items", `{"items": [{"id": "tuner", "available": false}]}`)
	check(t, err)
	changesHold := func() {
		t.Helper()
		for _, pod := range m.eachPod() {
			_, err := pod.counts("/v1/users/" + erased + "/history")
			check(t, mentions(fmt.Sprint(err), "404"))
			found, err := pod.counts("/v1/popular?only=tuner,capo")
			check(t, expect(err == nil && len(found) == 1 && found["capo"] > 0, "found %v: %v", found, err))
		}
	}
	m.checkNow()
	second := m.replaced(first)
	stream.verify(m, "a rebuild")
	changesHold()
	before, after := entry(m.status(), first), entry(m.status(), second)
	check(t, expect(after.Users == before.Users+int64(len(stream.acknowledged))-1, "%d users, and then %d", before.Users, after.Users))

	m.edit("serving: {revision: %s}", first)
	m.replaced(second)
	stream.verify(m, "a rollback")
	changesHold()

	outage.Store(storeMute)
	time.Sleep(4 * time.Second)
	outage.Store(storeDown)
	for _, pod := range m.eachPod() {
		_, err := pod.send(http.MethodPost, "/v1/events", `{"events": [{"user": "visitor-0", "item": "tent"}]}`)
		check(t, mentions(fmt.Sprint(err), "503"))
		_, err = pod.recommend(newClient(false), "visitor-0")
		check(t, err)
		eventually(t, func() error {
			metrics, err := get(strings.Replace(pod.url, ":8080", ":9090", 1) + "/metrics")
			return expect(regexp.MustCompile(`(?m)^kindred_live_lag_seconds \d\d`).MatchString(metrics), "no lag of ten seconds is shown: %v", err)
		})
	}
	outage.Store(storeUp)
	stream.verify(m, "an outage")

	m.edit("serving: {revision: null}, storage: {keep: 1}, rebuild: again")
	third := m.await("rebuilt", func(s v1alpha1.Status) bool {
		return is(s, v1alpha1.Ready) && s.ServingRevision != first && s.ServingRevision != second
	}).ServingRevision
	eventually(t, func() error {
		return expect(slices.Equal(m.stored(), []string{"live", third}) && m.status().Cleanup == nil, "stored: %v", m.stored())
	})
	m.kubectl("delete", "pod", m.servers()[0])
	stream.verify(m, "a clean-up")
	changesHold()
}

func TestLiveFromNothing(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	m := team.create("shop", "live: {}, dataset: null, storage: {uri: %q}, serving: {resources: {requests: {memory: 16Mi}}}", team.uri("kindred/"))
	empty := m.ready()
	var events []string
	for line := range strings.Lines(strings.SplitN(string(sample.Ratings(1, customers)), "\n", 2)[1]) {
		cells := strings.Split(line, ",")
		events = append(events, fmt.Sprintf(`{"user": %q, "item": %q, "id": %q}`, cells[0], cells[1], line))
	}
	eventually(t, func() error {
		_, err := m.api().send(http.MethodPost, "/v1/events", `{"events": [`+strings.Join(events, ",")+`]}`)
		return err
	})
	m.checkNow()
	learnt := m.replaced(empty)
	check(t, expect(entry(m.status(), learnt).Interactions == int64(len(events)), "built: %+v", entry(m.status(), learnt)))
	check(t, expect(m.answers(learnt, sample.Customers()[0]).Items[0].Source == "neighbours", "a customer got the fallback"))
}
