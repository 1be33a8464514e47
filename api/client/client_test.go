package client_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"kindred.dev/kindred/api/client"
)

// The client's calls are tested against the real server, in its package.

func TestReplyOfAProxy(t *testing.T) {
	var paths []string
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paths = append(paths, r.URL.Path)
		w.Header().Set("Retry-After", "2")
		http.Error(w, "no healthy upstream", http.StatusServiceUnavailable)
	}))
	defer gateway.Close()
	_, err := client.Client{URL: gateway.URL + "/shop/"}.Popular(t.Context(), client.Request{})
	want := client.Error{Status: http.StatusServiceUnavailable, Detail: "no healthy upstream", RetryAfter: 2 * time.Second}
	if got, ok := errors.AsType[*client.Error](err); !ok || *got != want || !slices.Equal(paths, []string{"/shop/v1/popular"}) {
		t.Errorf("%v gave %v", paths, err)
	}
}
