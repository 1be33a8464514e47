package server

import (
	"fmt"
	"math"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"kindred.dev/kindred/engine/matrix"
)

func TestShareOfTenThousandUsers(t *testing.T) {
	const users = 10_000
	for _, format := range []string{"%d", "user-%d", "u%06d", "17%07d", "%d.0"} {
		for salt := range 20 {
			var counts [100]int
			for user := range users {
				counts[bucketOf(fmt.Sprint("r", salt), fmt.Sprintf(format, user+salt*777))]++
			}
			below := 0
			for bucket, count := range counts {
				if below += count; math.Abs(100*float64(below)/users-float64(bucket+1)) > 0.25 {
					t.Fatalf("ids like %s: a canary of %d%% has %d users", format, bucket+1, below)
				}
			}
		}
	}
}

// Pods of two releases serve side by side during an upgrade, so a user's bucket must never change.
func TestBucketsAreStable(t *testing.T) {
	var got []int
	for _, id := range []string{"196", "196.0", "197", "alice", "8c1f-77a0-1234567"} {
		got = append(got, bucketOf("r1", id))
	}
	if fmt.Sprint(got) != "[96 96 57 56 1]" {
		t.Errorf("the buckets are %v", got)
	}
}

func withCanary(t *testing.T, percent int, freed *atomic.Int32) *Server {
	s := New(mapped(t, "old", freed), Options{CanaryPercent: percent})
	s.SetCanary(mapped(t, "new", freed))
	return s
}

func answeredBy(t *testing.T, s *Server, line string) string {
	t.Helper()
	w := do(s, newRequest(line))
	name := w.Header().Get("Kindred-Revision")
	if w.Code != http.StatusOK || !strings.Contains(w.Body.String(), `"revision":"`+name+`"`) {
		t.Errorf("%s: %s answered %d %s", line, name, w.Code, w.Body)
	}
	return name
}

func TestUserStaysInOneArm(t *testing.T) {
	var freed atomic.Int32
	tenth, half := withCanary(t, 10, &freed), withCanary(t, 50, &freed)
	moved := map[*Server]int{}
	for user := range 200 {
		arms := map[*Server]string{}
		for _, s := range []*Server{tenth, half} {
			arms[s] = answeredBy(t, s, fmt.Sprintf("/v1/users/%d/recommendations", user))
			for _, form := range []string{
				"/v1/users/-/recommendations?id=%d", `/v1/users/%d/recommendations {"key":"other"}`, `/v1/recommendations {"n":1,"user":"%d"}`,
				`/v1/rank {"items":["old"],"user":"%d"}`, "/v1/popular?user=%d", "/v1/model?key=%d", `/v1/recommendations {"history":[],"key":"%d"}`,
			} {
				if got := answeredBy(t, s, fmt.Sprintf(form, user)); got != arms[s] {
					t.Fatalf("user %d is in %s, but %s went to %s", user, arms[s], form, got)
				}
			}
			if arms[s] == "new" {
				moved[s]++
			}
		}
		if arms[tenth] == "new" && arms[half] == "old" {
			t.Errorf("raising the share moved user %d back", user)
		}
	}
	if moved[tenth] < 18 || moved[tenth] > 22 || moved[half] < 98 || moved[half] > 102 {
		t.Errorf("of 200 users, 10%% are %d and 50%% are %d", moved[tenth], moved[half])
	}
	tenth.Close()
	if half.Close(); freed.Load() != 4 {
		t.Errorf("%d of 4 snapshots were freed", freed.Load())
	}
}

func TestAskingForAnArm(t *testing.T) {
	none, all := withCanary(t, 0, new(atomic.Int32)), withCanary(t, 100, new(atomic.Int32))
	for _, c := range []struct {
		server     *Server
		line, want string
	}{
		{none, "/v1/popular?user=a", "old"},
		{none, "/v1/popular?user=a&arm=canary", "new"},
		{none, `/v1/items/new/similar {"arm":"canary"}`, "new"}, // Only the canary has this item.
		{all, "/v1/popular?user=a", "new"},
		{all, `/v1/recommendations {"user":"a","arm":"pinned"}`, "old"},
		{all, "/v1/popular", "old"},
		{all, "/v1/items/old/similar", "old"}, // An item is no user.
		{shop(t, matrix.ItemMode, Options{}), "/v1/popular?arm=canary", "r1"},
	} {
		if got := answeredBy(t, c.server, c.line); got != c.want {
			t.Errorf("%s went to %s", c.line, got)
		}
	}
	for _, line := range []string{"/v1/popular?arm=both", `/v1/popular {"arm":1}`, "/v1/popular?arm=canary&n=0", `/v1/popular {"arm":"canary"`} {
		if w := do(all, newRequest(line)); w.Code != http.StatusBadRequest {
			t.Errorf("%s: %d", line, w.Code)
		}
	}
	for line, wants := range map[string][]string{
		"/v1/model": {`"canary":{"revision":"new","percent":100}`},
		"/metrics":  {`kindred_arm_recommendations_total{arm="pinned",revision="old"} 1`, `kindred_arm_request_duration_seconds_count{arm="canary",revision="new"} 2`},
	} {
		for _, want := range wants {
			if got := do(all, newRequest(line)).Body.String(); !strings.Contains(got, want) {
				t.Errorf("%s lacks %s", line, want)
			}
		}
	}
}

func TestCanaryComesAndGoesUnderLoad(t *testing.T) {
	var freed atomic.Int32
	var done atomic.Bool
	s := withCanary(t, 100, &freed)
	var clients sync.WaitGroup
	for range 2 {
		clients.Go(func() {
			for !done.Load() && !t.Failed() {
				answeredBy(t, s, "/v1/popular?key=session")
			}
		})
	}
	for range 5 {
		s.SetCanary(mapped(t, "new", &freed))
		s.SetCanary(nil)
	}
	done.Store(true)
	if clients.Wait(); freed.Load() != 6 || strings.Contains(do(s, newRequest("/metrics")).Body.String(), `arm="canary"`) {
		t.Errorf("%d of 6 canaries were freed, or the last one's metrics remain", freed.Load())
	}
}

func TestWritesReachBothArms(t *testing.T) {
	s := shop(t, matrix.ItemMode, Options{Live: replica(t, t.TempDir())})
	s.SetCanary(shop(t, matrix.ItemMode, Options{}).current.Load())
	expectOK(t, s, `/v1/items {"items":[{"id":"z","available":false}]}`, `/v1/events {"events":[{"user":"new","item":"x"}]}`)
	for _, arm := range []string{pinnedArm, canaryArm} {
		if got := idsOf(t, do(s, newRequest("/v1/users/new/recommendations?fallback=false&arm="+arm))); got != "y" {
			t.Errorf("the %s arm lists %q", arm, got)
		}
	}
}

func TestMetricsOnTheirOwnPort(t *testing.T) {
	s := shop(t, matrix.ItemMode, Options{SeparateMetrics: true})
	if w := do(s, newRequest("/metrics")); w.Code != http.StatusNotFound {
		t.Errorf("the API's port answers /metrics with %d", w.Code)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go s.ServeMetrics(listener)
	for path, want := range map[string]int{"/metrics": http.StatusOK, "/v1/popular": http.StatusNotFound} {
		response, err := http.Get("http://" + listener.Addr().String() + path)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("the metrics' port answers %s with %d", path, response.StatusCode)
		}
	}
}
