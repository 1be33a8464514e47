package server

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// benchModel opens the folder in $KINDRED_BENCH_MODEL, or else generates a model.
func benchModel(b *testing.B) *model.Model {
	folder := os.Getenv("KINDRED_BENCH_MODEL")
	if folder == "" {
		return fixture.Train(b, fixture.Random(1, 10_000, 4000, 1, 2, 3, 4, 5), model.Settings{})
	}
	opened, err := revision.Open(b.Context(), store.Folder(folder))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { opened.Close() })
	return opened.Model
}

var placeholder = regexp.MustCompile(`USER|ITEMS\d+|EVENTS\d+|ITEM`)

// fillIn replaces USER and ITEM with uniformly random ids. ITEMS9 and EVENTS9
// become lists of nine, drawn as often as people choose them.
func fillIn(line string, m *model.Model, random *rand.Rand) string {
	r := m.Interactions
	return placeholder.ReplaceAllStringFunc(line, func(name string) string {
		switch name {
		case "USER":
			return url.PathEscape(r.Users.At(random.Int32N(int32(r.Users.Len()))))
		case "ITEM":
			return url.PathEscape(r.Items.At(random.Int32N(int32(r.Items.Len()))))
		}
		kind, count, _ := strings.Cut(name, "S")
		n, _ := strconv.Atoi(count)
		list := make([]string, n)
		for i := range list {
			id, _ := json.Marshal(r.Items.At(r.ByUser.Index[random.IntN(r.ByUser.Entries())]))
			if list[i] = string(id); kind == "EVENT" {
				list[i] = `{"item":` + list[i] + `}`
			}
		}
		return "[" + strings.Join(list, ",") + "]"
	})
}

type discard struct {
	header http.Header
	status int
}

func (d *discard) Header() http.Header         { return d.header }
func (d *discard) Write(b []byte) (int, error) { return len(b), nil }
func (d *discard) WriteHeader(status int)      { d.status = status }

const personal = "/v1/users/USER/recommendations"

// workloads are a name and a request for fillIn.
var workloads = [][2]string{
	{"recommendations", personal},
	{"unknown-user", "/v1/users/nobody/recommendations"},
	{"n=100", personal + "?n=100"},
	{"n=1000", personal + "?n=1000"},
	{"last-page", personal + "?offset=10000"},
	{"exclude", personal + "?exclude=ITEM,ITEM,ITEM"},
	{"filter", personal + "?filter=brand:b1"},
	{"filter-rare", personal + "?filter=price<1&filter=tag:t1"},
	{"filter-none", personal + "?filter=brand:none"},
	{"filter-not", personal + "?filter=brand!=b1"},
	{"cap", personal + "?cap=brand:2"},
	{"cap-unfillable", personal + "?cap=brand:1"},
	{"boost", personal + "?boost=tag:t1^2"},
	{"new", personal + "?new=2"},
	{"repeats", personal + "?repeats=true"},
	{"fields", personal + "?fields=*"},
	{"explain", personal + "?explain=true"},
	{"basket-1", `/v1/recommendations {"history":EVENTS1}`},
	{"basket-10", `/v1/recommendations {"history":EVENTS10}`},
	{"basket-1000", `/v1/recommendations {"history":EVENTS1000}`},
	{"user-and-clicks", `/v1/recommendations {"user":"USER","history":EVENTS3}`},
	{"rank-50", `/v1/rank {"user":"USER","items":ITEMS50}`},
	{"rank-1000", `/v1/rank {"user":"USER","items":ITEMS1000}`},
	{"similar-items", "/v1/items/ITEM/similar"},
	{"similar-filter", "/v1/items/ITEM/similar?filter=price<10"},
	{"similar-users", "/v1/users/USER/similar"},
	{"audience", "/v1/items/ITEM/audience"},
	{"prediction", "/v1/users/USER/predictions/ITEM"},
	{"popular", "/v1/popular"},
	{"history", "/v1/users/USER/history"},
	{"search", "/v1/items?q=the+ITEM"},
	{"search-letter", "/v1/items?q=e"},
	{"model", "/v1/model"},
	{"metrics", "/metrics"},
}

// shopWorkloads need the times and the attributes of the large shop that hack/bench generates.
var shopWorkloads = [][2]string{
	{"filter-category", personal + "?filter=category:c1000"},
	{"filter-department", personal + "?filter=department:d100"},
	{"cap-category", personal + "?cap=category:2"},
	{"trending", "/v1/trending"},
}

// BenchmarkRoutes times every route and option, from parsed request to reply.
func BenchmarkRoutes(b *testing.B) {
	m := benchModel(b)
	shelves, all := fixture.Shelves(m.Interactions.Items), workloads
	if department, category := m.Catalog.Field("department"), m.Catalog.Field("category"); department != nil && category != nil {
		shelves.Fields, all = append(shelves.Fields, *department, *category), slices.Concat(all, shopWorkloads)
	}
	m.Catalog = shelves
	s := serverOf(m, Options{ListUsers: true})
	for _, c := range all {
		b.Run(c[0], func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			timeRequests(b, s, min(8192, 1<<20/len(fillIn(c[1], m, random))), func() string { return fillIn(c[1], m, random) })
		})
	}
}

// timeRequests serves a number of different requests in turn.
func timeRequests(b *testing.B, s *Server, count int, next func() string) {
	requests, bodies := make([]*http.Request, count), map[*http.Request]string{}
	for i := range requests {
		line := next()
		requests[i] = newRequest(line)
		_, bodies[requests[i]], _ = strings.Cut(line, " ")
	}
	w, body := &discard{header: http.Header{}}, &strings.Reader{}
	closer := io.NopCloser(body)
	serve := func(r *http.Request) {
		body.Reset(bodies[r])
		r.Body, w.status = closer, http.StatusOK // a handler need not set it
		if s.ServeHTTP(w, r); w.status != http.StatusOK {
			b.Fatalf("%s: status %d", r.URL, w.status)
		}
	}
	cold := fixture.CPUTime(b)
	serve(requests[0]) // makes the lazy indexes
	b.ReportAllocs()
	before := fixture.CPUTime(b)
	for i := 1; b.Loop(); i++ {
		serve(requests[i%len(requests)])
	}
	b.ReportMetric(float64((fixture.CPUTime(b)-before).Microseconds())/float64(b.N), "cpu-µs/op")
	b.ReportMetric(float64((before - cold).Milliseconds()), "first-cpu-ms")
}

// BenchmarkLive times a user's list with no log, and with a million events held, of which none or ten are that user's.
// The last case sends the ten with the request, and so shows what a longer history costs by itself.
func BenchmarkLive(b *testing.B) {
	m, random := benchModel(b), rand.New(rand.NewPCG(1, 2))
	users, items, held := m.Interactions.Users, m.Interactions.Items, replica(b, b.TempDir())
	sent := map[string][]string{}
	for batch := range 100 {
		all := make([]live.Event, 10_000)
		for i := range all {
			user, item := int32((batch*len(all)+i)%100_000), items.At(random.Int32N(int32(items.Len())))
			if all[i].Event = (events.Event{User: "visitor-" + strconv.Itoa(int(user)), Item: item, Value: events.NoValue}); int(user) < users.Len() && user%2 == 1 {
				all[i].User = users.At(user)
				sent[all[i].User] = append(sent[all[i].User], `{"item":`+strconv.Quote(item)+`}`)
			}
		}
		if _, err := held.AddEvents(all); err != nil {
			b.Fatal(err)
		}
	}
	plain, withLog := serverOf(m, Options{}), serverOf(m, Options{Live: held})
	for _, c := range []struct {
		name    string
		s       *Server
		odd     int
		history map[string][]string
	}{{"no-log", plain, 0, nil}, {"others-events", withLog, 0, nil}, {"ten-logged", withLog, 1, nil}, {"ten-sent", plain, 1, sent}} {
		b.Run(c.name, func(b *testing.B) {
			timeRequests(b, c.s, 4096, func() string {
				user := users.At(int32(2*random.IntN(min(users.Len(), 100_000)/2) + c.odd))
				return `/v1/recommendations {"user":` + strconv.Quote(user) + `,"history":[` + strings.Join(c.history[user], ",") + `]}`
			})
		})
	}
}

// BenchmarkItemChanges times each kind of change, with the log in a folder. A change is applied before its reply.
func BenchmarkItemChanges(b *testing.B) {
	m, random := benchModel(b), rand.New(rand.NewPCG(1, 2))
	if m.Catalog == nil {
		m.Catalog = fixture.Shelves(m.Interactions.Items)
	}
	for _, c := range [][2]string{
		{"flag", `/v1/items {"items":[{"id":"ITEM","available":false}]}`},
		{"price", `/v1/items {"items":[{"id":"ITEM","attributes":{"price":9.5}}]}`},
		{"added-item", `/v1/items {"items":[{"id":"new-ITEM","title":"brand2 kind0 style1","attributes":{"brand":"b2","price":5}}]}`},
	} {
		b.Run(c[0], func(b *testing.B) {
			s := serverOf(m, Options{Live: replica(b, b.TempDir())})
			defer s.Close()
			timeRequests(b, s, 4096, func() string { return fillIn(c[1], m, random) })
		})
	}
}
