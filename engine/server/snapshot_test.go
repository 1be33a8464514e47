package server

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// mapped returns a snapshot whose only item is named as its revision. Freeing it
// really unmaps it, so a request that still used it would crash.
func mapped(t *testing.T, name string, freed *atomic.Int32) *Snapshot {
	folder, m := store.Folder(t.TempDir()), fixture.Train(t, fixture.Ratings("a: "+name+" / b: "+name), model.Settings{})
	if err := revision.Write(t.Context(), folder, m, &revision.Manifest{Summary: revision.Summary{Revision: name}}); err != nil {
		t.Fatal(err)
	}
	opened, err := revision.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	return NewSnapshot(opened.Model, opened.Manifest, func() error {
		freed.Add(1)
		return opened.Close()
	})
}

// A request can outlast the drain's time-out, after which the server is closed.
func TestRequestKeepsItsSnapshotMapped(t *testing.T) {
	var freed atomic.Int32
	s := New(mapped(t, "r1", &freed), Options{})
	body, rest := io.Pipe()
	replies := make(chan *httptest.ResponseRecorder)
	go func() { replies <- do(s, httptest.NewRequest(post, "/v1/popular", body)) }()
	fmt.Fprint(rest, "{") // returns once the handler has read it

	if s.Close(); freed.Load() > 0 {
		t.Fatal("the model was unmapped under a request")
	}
	if w := do(s, newRequest("/v1/popular")); w.Code != http.StatusServiceUnavailable {
		t.Errorf("a closed server answered %d", w.Code)
	}
	fmt.Fprint(rest, "}")
	rest.Close()
	if got := idsOf(t, <-replies); got != "r1" || freed.Load() != 1 {
		t.Errorf("the request got %q, and the model was freed %d times", got, freed.Load())
	}
}

func TestReplaceUnderLoad(t *testing.T) {
	const last = 30
	var freed atomic.Int32
	s := New(mapped(t, "r0", &freed), Options{})
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for name := ""; name != fmt.Sprint("r", last) && t.Context().Err() == nil; {
				w := do(s, newRequest("/v1/popular"))
				name = w.Header().Get("Kindred-Revision")
				if !strings.HasPrefix(w.Body.String(), fmt.Sprintf(`{"revision":%q,"items":[{"id":%[1]q`, name)) {
					t.Errorf("%s answered %s", name, w.Body)
					return
				}
			}
		})
	}
	for i := range last {
		s.Replace(mapped(t, fmt.Sprint("r", i+1), &freed))
	}
	if clients.Wait(); freed.Load() != last {
		t.Errorf("%d of %d replaced snapshots were freed", freed.Load(), last)
	}
	const gauge = "\nkindred_serving_revision_created_seconds{"
	if text := do(s, newRequest("/metrics")).Body.String(); strings.Count(text, gauge) != 1 || !strings.Contains(text, gauge+`revision="r30"}`) {
		t.Error("the metrics do not name the current revision alone")
	}
	s.Close()
}
