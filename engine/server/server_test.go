package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/similarity"
)

// shop has, in item mode, x–y 0.5 and x–z 0.25.
func shop(t testing.TB, mode matrix.Mode, o Options) *Server {
	return shopOf(t, model.Settings{Mode: mode}, o)
}

func shopOf(t testing.TB, settings model.Settings, o Options) *Server {
	settings.Similarity = similarity.Config{Name: "jaccard"}
	m := fixture.Train(t, fixture.Ratings("a: x / b: x y / c: x y / d: x z / e: w"), settings)
	m.Interactions.Trend = []float32{2, 0, 1, 3}
	m.Catalog = fixture.Catalog(m.Interactions.Items, map[string]map[string][]string{
		"title": {"x": {"Kettle"}, "y": {`Café "<b>"`}},
		"brand": {"x": {"acme"}, "y": {"acme"}, "z": {"acme", "bolt"}},
	})
	return serverOf(m, o)
}

func serverOf(m *model.Model, o Options) *Server {
	return New(NewSnapshot(m, &revision.Manifest{Summary: revision.Summary{
		Revision:   "r1",
		Counts:     revision.Counts{Users: m.Interactions.Users.Len(), Items: m.Interactions.Items.Len(), Interactions: m.Interactions.ByUser.Entries()},
		Evaluation: &quality.Result{Users: 2, Metrics: quality.Metrics{"ndcg@10": 0.5}, Popularity: quality.Metrics{"ndcg@10": 0.25}},
	}}, nil), o)
}

// newRequest reads "/path" as a GET, "/path body" as a POST, and "DELETE /path".
func newRequest(line string) *http.Request {
	path, body, isPost := strings.Cut(line, " ")
	if path == http.MethodDelete {
		return httptest.NewRequest(path, "http://localhost"+body, nil)
	}
	if !isPost {
		return httptest.NewRequest(get, "http://localhost"+path, nil)
	}
	r := httptest.NewRequest(post, "http://localhost"+path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	return r
}

func do(s *Server, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

func idsOf(t *testing.T, w *httptest.ResponseRecorder) string {
	t.Helper()
	var reply struct{ Items []struct{ ID string } }
	if err := json.Unmarshal(w.Body.Bytes(), &reply); err != nil || w.Code != http.StatusOK {
		t.Fatalf("%d %s: %v", w.Code, w.Body, err)
	}
	var ids []string
	for _, item := range reply.Items {
		ids = append(ids, item.ID)
	}
	return strings.Join(ids, " ")
}

// lists are right in both modes.
var lists = map[string]string{
	"/v1/users/a/recommendations":                                                                              "y z w",
	"/v1/users/a/recommendations?n=1&offset=1":                                                                 "z",
	"/v1/users/a/recommendations?exclude=y,z":                                                                  "w",
	"/v1/users/a/recommendations?exclude=y&exclude=w":                                                          "z",
	"/v1/users/a/recommendations?only=w,z":                                                                     "z w",
	"/v1/users/a/recommendations?filter=brand:bolt":                                                            "z",
	"/v1/users/a/recommendations?cap=brand:1":                                                                  "y w",
	"/v1/users/a/recommendations?boost=brand:bolt%5E3":                                                         "z y w",
	"/v1/users/a/recommendations?fallback=false":                                                               "y z",
	"/v1/users/a/recommendations?repeats=true&only=x":                                                          "x",
	"/v1/users/a/recommendations?explain=true&fields=*":                                                        "y z w",
	"/v1/users/nobody/recommendations?n=2&exclude=x":                                                           "y w",
	`/v1/recommendations {}`:                                                                                   "x y w z",
	`/v1/recommendations {"history":[{"item":"z"}],"n":1.0}`:                                                   "x",
	`/v1/recommendations {"user":"a","history":[{"item":"y"}]}`:                                                "z w",
	"/v1/recommendations {\n \"n\" : 1 ,\r\n \"history\": [ { \"item\": \"\\u007a\", \"value\": 2.5e0 } ] }\n": "x",
	`/v1/recommendations {"user":"a","only":[]}`:                                                               "",
	`/v1/rank {"user":"a","items":["new","w","z","y","new"]}`:                                                  "y z w new",
	`/v1/rank {"user":"a","items":["new","w","y"],"offset":2}`:                                                 "new",
	`/v1/rank {"user":"a","items":["new","z"],"fallback":false}`:                                               "z",
	`/v1/rank {"user":"e","items":["w","x"]}`:                                                                  "w x",
	`/v1/rank {"user":"e","items":["w","x"],"repeats":false}`:                                                  "x",
	`/v1/rank {"items":["new","y","z"],"filter":["brand!=bolt"]}`:                                              "y",
	"/v1/items/x/similar":                                                                                      "y z",
	"/v1/items/y/similar?fallback=true":                                                                        "x w z",
	"/v1/users/b/similar?exclude=a,e":                                                                          "c d",
	"/v1/items/y/audience":                                                                                     "a d",
	"/v1/users/d/history":                                                                                      "x z",
	"/v1/popular?user=a":                                                                                       "y w z",
	"/v1/trending":                                                                                             "z w y",
	`/v1/users/a/recommendations {"exclude":["y"]}`:                                                            "z w",
	`/v1/items/x/similar {"only":["z"]}`:                                                                       "z",
	`/v1/users/b/similar {"exclude":["a","e"]}`:                                                                "c d",
	`/v1/items/y/audience {"offset":1}`:                                                                        "d",
	`/v1/users/d/history {}`:                                                                                   "x z",
	`/v1/popular?n=2 {"user":"a"}`:                                                                             "y w",
	`/v1/trending {"only":[]}`:                                                                                 "",
	`/v1/search {"q":"kettle"}`:                                                                                "x",
	"/v1/items?q=CAF%C3%89":                                                                                    "y",
}

func TestLists(t *testing.T) {
	for _, mode := range []matrix.Mode{matrix.ItemMode, matrix.UserMode} {
		s := shop(t, mode, Options{ListUsers: true})
		for line, want := range lists {
			if got := idsOf(t, do(s, newRequest(line))); got != want {
				t.Errorf("%s mode, %s: got %q, want %q", mode, line, got, want)
			}
		}
	}
}

func TestEveryListTakesTheMostIDsByPOST(t *testing.T) {
	s := shop(t, matrix.ItemMode, Options{ListUsers: true})
	body := ` {"exclude":[` + strings.Repeat(`"00000000-0000-0000-0000-000000000000",`, 9998) + `"z","d"]}`
	for _, route := range routes {
		if route.method != get || !slices.Contains(route.parameters, "n") {
			continue
		}
		fill := strings.NewReplacer("users/{id}", "users/b", "{id}", "x").Replace
		want := do(s, newRequest(fill(route.path)+"?exclude=z,d"))
		if got := do(s, newRequest(fill(cmp.Or(route.postPath, route.path))+body)); got.Code != http.StatusOK || got.Body.String() != want.Body.String() {
			t.Errorf("%s:\ngot  %swant %s", route.path, got.Body, want.Body)
		}
	}
	if w := do(s, httptest.NewRequest(http.MethodPut, "/v1/popular", nil)); w.Header().Get("Allow") != "GET, POST" {
		t.Errorf("a PUT got %d, and Allow: %s", w.Code, w.Header().Get("Allow"))
	}
}

// Requests share lazy indexes and pooled scratch space.
func TestConcurrentRepliesEqualLoneOnes(t *testing.T) {
	for _, mode := range []matrix.Mode{matrix.ItemMode, matrix.UserMode} {
		m := fixture.Train(t, fixture.Random(1, 300, 400, 1, 3, 5), model.Settings{Mode: mode, K: 30})
		m.Catalog = fixture.Shelves(m.Interactions.Items)
		random, want := rand.New(rand.NewPCG(1, 2)), map[string]string{}
		for _, c := range workloads {
			if line := fillIn(c[1], m, random); line != "/metrics" {
				want[line] = do(serverOf(m, Options{ListUsers: true}), newRequest(line)).Body.String()
			}
		}
		s := serverOf(m, Options{ListUsers: true})
		var clients sync.WaitGroup
		for range 4 {
			clients.Go(func() {
				for line, reply := range want {
					w := do(s, newRequest(line))
					for w.Code == http.StatusServiceUnavailable { // on a slow machine
						w = do(s, newRequest(line))
					}
					if w.Code != http.StatusOK || w.Body.String() != reply {
						t.Errorf("%s mode, %.80s:\ngot  %.200s\nwant %.200s", mode, line, w.Body, reply)
					}
				}
			})
		}
		clients.Wait()
	}
}

func TestReplies(t *testing.T) {
	s := shopOf(t, model.Settings{Ranking: model.SumRanking}, Options{})
	for line, want := range map[string]string{
		"/v1/users/b/recommendations": `{"revision":"r1","items":[{"id":"z","score":0.25,"source":"neighbours"},{"id":"w","score":1,"source":"popular"}]}`,
		"/v1/users/a/recommendations?n=1&explain=true&fields=title": `{"revision":"r1","items":[{"id":"y","score":0.5,"source":"neighbours","title":"Café \"\u003cb\u003e\"",` +
			`"explanation":{"because":[{"id":"x","value":1,"contribution":0.5,"title":"Kettle"}],"remainder":0}}]}`,
		"/v1/popular?only=w,z&fields=title,brand": `{"revision":"r1","items":[{"id":"w","score":1,"source":"popular","attributes":{"brand":[]}},` +
			`{"id":"z","score":1,"source":"popular","attributes":{"brand":["acme","bolt"]}}]}`,
		"/v1/users/a/predictions/y": `{"revision":"r1","user":"a","item":"y","rating":1,"raw":1,"support":1}`,
	} {
		if got := do(s, newRequest(line)).Body.String(); got != want+"\n" {
			t.Errorf("%s:\ngot  %swant %s", line, got, want)
		}
	}
}

var refusals = []struct {
	line      string
	status    int
	parameter string
}{
	{"/v1/popular?limit=3", 400, "limit"},
	{"/v1/popular?explain=true", 400, "explain"},
	{"/v1/model?n=1", 400, "n"},
	{"/v1/popular?n=0", 400, "n"},
	{"/v1/popular?n=1001", 400, "n"},
	{"/v1/popular?n=ten", 400, "n"},
	{"/v1/popular?n=1&n=2", 400, "n"},
	{"/v1/popular?offset=-1", 400, "offset"},
	{"/v1/popular?exclude=%zz", 400, "exclude"},
	{"/v1/popular?fields=colour", 400, "fields"},
	{"/v1/popular?filter=colour:red", 400, "filter"},
	{"/v1/users/a/recommendations?explain=perhaps", 400, "explain"},
	{"/v1/users/a/recommendations?minDeviation=0", 400, "minDeviation"},
	{`/v1/recommendations {"usr":"a"}`, 400, "usr"},
	{`/v1/recommendations {"` + strings.Repeat("u", 100_000) + `":1}`, 400, strings.Repeat("u", 100)},
	{`/v1/recommendations {"user":196}`, 400, "user"},
	{`/v1/recommendations {"n":1.5}`, 400, "n"},
	{`/v1/recommendations {"exclude":[1]}`, 400, "exclude"},
	{`/v1/recommendations {"history":["x"]}`, 400, "history"},
	{`/v1/recommendations {"history":[{"item":"x","rating":5}]}`, 400, "history"},
	{`/v1/recommendations {"history":[{"item":"x","value":1e99}]}`, 400, "history"},
	{`/v1/recommendations {"history":[` + strings.Repeat(`{"item":"x"},`, 10_000) + `{"item":"x"}]}`, 400, "history"},
	{`/v1/recommendations {"user":"a"} {}`, 400, ""},
	{`/v1/recommendations []`, 400, ""},
	{`/v1/recommendations {"user":"a",}`, 400, ""},
	{`/v1/recommendations {"only":` + strings.Repeat("[", maxBody/2), 400, ""},
	{`/v1/recommendations {"n":1,"n":2}`, 400, "n"},
	{`/v1/recommendations?n=1 {"n":2}`, 400, "n"},
	{`/v1/recommendations {"n":"1"}`, 400, "n"},
	{`/v1/recommendations {"explain":"true"}`, 400, "explain"},
	{`/v1/recommendations {"history":{"item":"x"}}`, 400, "history"},
	{`/v1/recommendations {"history":[{"item":50}]}`, 400, "history"},
	{`/v1/recommendations {"history":[{"item":"x","value":1e999}]}`, 400, "history"},
	{"/v1/items?q=" + strings.Repeat("a", 1001), 400, "q"},
	{`/v1/recommendations {"user":"` + strings.Repeat("a", maxBody) + `"}`, 413, ""},
	{`/v1/rank {"user":"a"}`, 400, "items"},
	{"/v1/items/gone/similar", 404, ""},
	{"/v1/users/a/predictions/gone", 404, ""},
	{"/v1/users/a/similar", 403, ""},
	{"/v1/users/a/history", 403, ""},
	{"/v1/items/x/audience", 403, ""},
	{"/v1/nothing", 404, ""},
	{"/v1/users//recommendations", 404, ""},
	{"/v1/users/a/b/recommendations", 404, ""},
	{"/v1/users/a/recommendations/", 404, ""},
	{"/v1/rank", 405, ""},
	{"/v1/model {}", 405, ""},
	{"/v1/users/a/history {}", 403, ""},
	{`/v1/popular {"explain":true}`, 400, "explain"},
}

func TestRefusals(t *testing.T) {
	s := shop(t, matrix.ItemMode, Options{})
	for _, c := range refusals {
		for _, chunked := range []bool{false, true} {
			r := newRequest(c.line)
			if chunked {
				r.ContentLength = -1
			}
			w := do(s, r)
			var p problemError
			err := json.Unmarshal(w.Body.Bytes(), &p)
			if err != nil || w.Code != c.status || p.Status != c.status || p.Parameter != c.parameter || p.Revision != "r1" ||
				!strings.HasPrefix(p.Detail, c.parameter) || w.Header().Get("Content-Type") != "application/problem+json" {
				t.Errorf("%.80s: got %d %s", c.line, w.Code, w.Body)
			}
		}
	}
	if !s.bodies.TryAcquire(memoryBudget) || len(s.costly.admitted) > 0 {
		t.Error("a refused request kept memory or its slot in the queue")
	}
}

func TestAwkwardIDs(t *testing.T) {
	for _, id := range []string{"a/b c%", "x,1", "<b>x</b>", "=1+1", `"\`, "日本", "a?b#c&d", "//", "/", ".", "..", "similar", "tab\t"} {
		ratings := matrix.NewInteractions([]matrix.Rating{
			{User: id, Item: "plain", Value: 1}, {User: "u", Item: id, Value: 1}, {User: "u", Item: "plain", Value: 1},
			{User: "v", Item: id, Value: 1}, {User: "v", Item: "plain", Value: 1},
		})
		s := serverOf(fixture.Train(t, ratings, model.Settings{}), Options{})
		for line, want := range map[string]string{
			"/v1/users/" + url.PathEscape(id) + "/recommendations?fallback=false":  id,
			"/v1/items/" + url.PathEscape(id) + "/similar":                         "plain",
			"/v1/users/-/recommendations?fallback=false&id=" + url.QueryEscape(id): id,
			"/v1/items/-/similar?id=" + url.QueryEscape(id):                        "plain",
			"/v1/popular?exclude=" + url.QueryEscape(id):                           "plain",
		} {
			if got := idsOf(t, do(s, newRequest(line))); got != want {
				t.Errorf("%s: got %q, want %q", line, got, want)
			}
		}
		for line, want := range map[string]int{
			"/v1/users/-/predictions/-?id=u&item=" + url.QueryEscape(id): http.StatusOK,
			"/v1/items/plain/similar?id=" + url.QueryEscape(id):          http.StatusBadRequest,
		} {
			if w := do(s, newRequest(line)); w.Code != want {
				t.Errorf("%s: %s", line, w.Body)
			}
		}
	}
}

func TestAnItemOfOneUserRevealsNoHistory(t *testing.T) {
	data := fixture.Ratings("ann: rare=5 p=1 q=4 r=2 / bob: x=3 y=4 / cat: x=5")
	for _, settings := range []model.Settings{{}, {Ranking: model.SumRanking}, {Mode: matrix.UserMode}, {Ranking: model.SumRanking, Mode: matrix.UserMode}} {
		s := serverOf(fixture.Train(t, data, settings), Options{})
		for _, line := range []string{
			"/v1/items/rare/similar",
			`/v1/recommendations {"history": [{"item": "rare"}], "fallback": false}`,
			`/v1/rank {"user": "bob", "history": [{"item": "rare"}], "items": ["p", "q", "r"], "fallback": false}`,
		} {
			if got := idsOf(t, do(s, newRequest(line))); got != "" {
				t.Errorf("%s, %s: got %q", settings.Describe(), line, got)
			}
		}
	}
}

func statusWith(s *Server, line, authorization string) int {
	r := newRequest(line)
	r.Header.Set("Authorization", authorization)
	return do(s, r).Code
}

func TestOnlyOpenRoutesNeedNoToken(t *testing.T) {
	tokens, _ := NewTokens("secret")
	s := shop(t, matrix.ItemMode, Options{Tokens: tokens, ListUsers: true})
	for _, route := range routes {
		line := strings.NewReplacer("users/{id}", "users/a", "{id}", "x", "{item}", "x").Replace(strings.Replace(route.path, otherPaths, "/other", 1))
		switch route.method {
		case post:
			line += " {}"
		case http.MethodDelete:
			line = "DELETE " + line
		}
		for header, valid := range map[string]bool{"": false, "Bearer ": false, "Bearer secre": false, "Basic secret": false, "bearer secret": true} {
			if refused := statusWith(s, line, header) == http.StatusUnauthorized; refused != (strings.HasPrefix(route.path, "/v1") && !valid) {
				t.Errorf("%s with %q: refused is %t", line, header, refused)
			}
		}
	}
}

func TestTokenRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "token")
		write := func(text string) {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, unusable := range []string{" \n", "\xff\xfeo\x00"} {
			write(unusable)
			if _, err := WatchTokens(t.Context(), path, time.Second); err == nil {
				t.Errorf("%q was accepted", unusable)
			}
		}
		write("old")
		tokens, err := WatchTokens(t.Context(), path, time.Second)
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range []struct {
			file     string
			old, new bool
		}{{"old\n", true, false}, {"\ufeffold\r\nnew\r\n", true, true}, {"new", false, true}, {"", false, true}} {
			write(step.file)
			time.Sleep(time.Second)
			synctest.Wait()
			if tokens.accept("Bearer old") != step.old || tokens.accept("Bearer new") != step.new || tokens.accept("Bearer ") {
				t.Errorf("wrong after the file became %q", step.file)
			}
		}
	})
}

func TestLocalServerRefusesForeignNames(t *testing.T) {
	s := shop(t, matrix.ItemMode, Options{LocalOnly: true})
	for host, want := range map[string]int{
		"localhost:8080": 200, "127.0.0.1:8080": 200, "[::1]:8080": 200, "[::1]": 200, "LOCALHOST": 200,
		"shop.example:8080": 403, "127.0.0.1.shop.example": 403, "localhost.shop.example": 403, "": 403,
	} {
		r := newRequest("/v1/popular")
		r.Host = host
		if got := do(s, r).Code; got != want {
			t.Errorf("host %q: got %d, want %d", host, got, want)
		}
	}
}

func TestMetrics(t *testing.T) {
	s := shop(t, matrix.ItemMode, Options{})
	for _, line := range []string{
		"/v1/users/a/recommendations?n=1", "/v1/users/a/recommendations", "/v1/users/private/recommendations",
		"/v1/items/private/similar", `/v1/recommendations {"history":[{"item":"private"}]}`, "/private",
	} {
		do(s, newRequest(line))
	}
	text := do(s, newRequest("/metrics")).Body.String()
	for _, want := range []string{
		`kindred_recommendations_total{fallback="none"} 1`, `kindred_recommendations_total{fallback="some"} 1`, `kindred_recommendations_total{fallback="all"} 2`,
		`kindred_unknown_ids_total{kind="user"} 1`, `kindred_unknown_ids_total{kind="item"} 2`,
		`kindred_http_requests_total{code="404",route="/v1/items/{id}/similar"} 1`,
		`kindred_http_request_duration_seconds_count{route="/v1/users/{id}/recommendations"} 3`,
	} {
		if !strings.Contains(text, want+"\n") {
			t.Errorf("no %s", want)
		}
	}
	if strings.Contains(text, "private") {
		t.Error("an id is a label")
	}
}

func FuzzRequest(f *testing.F) {
	f.Add("n=2&exclude=x,y&fields=*", `{"user":"a","history":[{"item":"x","value":-3}],"explain":true,"boost":["brand:acme^2"]}`)
	f.Add("", `{"items":["x","\u0000"],"offset":1,"cap":"brand:1"}`)
	servers := []*Server{shop(f, matrix.ItemMode, Options{}), shop(f, matrix.UserMode, Options{})}
	f.Fuzz(func(t *testing.T, query, body string) {
		for _, s := range servers {
			for _, path := range []string{"/v1/recommendations ", "/v1/rank "} {
				r := newRequest(path + body)
				r.URL.RawQuery = query
				if w := do(s, r); w.Code >= 500 || !json.Valid(w.Body.Bytes()) {
					t.Errorf("%d %s", w.Code, w.Body)
				}
			}
		}
	})
}

func ExampleServer() {
	ratings := fixture.Ratings("u1: tea milk / u2: tea milk")
	m, _ := model.Train(context.Background(), ratings, model.Settings{}, model.Options{})
	api := New(NewSnapshot(m, &revision.Manifest{Summary: revision.Summary{Revision: "r1"}}, nil), Options{})

	reply := httptest.NewRecorder()
	api.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/v1/items/tea/similar", nil))
	fmt.Print(reply.Body)
	// Output: {"revision":"r1","items":[{"id":"milk","score":1,"source":"neighbours"}]}
}
