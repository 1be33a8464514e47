package server

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/store"
)

func replica(t testing.TB, folder string) *live.Replica {
	t.Helper()
	r, err := live.NewReplica(t.Context(), store.Folder(folder))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// everyRanking has the settings that score in different ways.
var everyRanking = []model.Settings{
	{Ranking: model.BlendRanking}, {Ranking: model.BlendRanking, Mode: matrix.UserMode}, {Ranking: model.BlendRanking, Weights: model.LearnedWeights},
	{Ranking: model.SumRanking}, {Ranking: model.SumRanking, Mode: matrix.UserMode},
	{Ranking: model.PredictionRanking}, {Ranking: model.PredictionRanking, Mode: matrix.UserMode},
}

func liveShop(t testing.TB, settings model.Settings, folder string) *Server {
	m := fixture.Train(t, fixture.Ratings("a: x / b: x y / c: x y / d: x z / e: w"), settings)
	m.Catalog = fixture.Catalog(m.Interactions.Items, map[string]map[string][]string{
		"title": {"x": {"Kettle"}, "y": {"Cup"}, "w": {"Tent"}},
		"brand": {"x": {"acme"}, "y": {"acme"}, "w": {"bolt"}},
	})
	s := serverOf(m, Options{ListUsers: true, Live: replica(t, folder)})
	t.Cleanup(s.Close)
	return s
}

// expect sends lines in order. After each comes the ids of its list, or a status and a part of the reply.
func expect(t *testing.T, s *Server, steps ...string) {
	t.Helper()
	for i := 0; i < len(steps); i += 2 {
		w, want := do(s, newRequest(steps[i])), steps[i+1]
		var status int
		if _, err := fmt.Sscan(want, &status); err != nil {
			if got := idsOf(t, w); got != want {
				t.Errorf("%s: got %q, want %q", steps[i], got, want)
			}
		} else if w.Code != status || !strings.Contains(w.Body.String(), strings.TrimSpace(want[3:])) {
			t.Errorf("%.200s: got %d %.2000s, want %s", steps[i], w.Code, w.Body, want)
		}
	}
}

var bySum = model.Settings{Ranking: model.SumRanking}

func TestEventsJoinHistories(t *testing.T) {
	expect(t, liveShop(t, bySum, t.TempDir()),
		"/v1/users/new/history", "404",
		`/v1/events {"events":[{"user":"new","item":"y","id":"1"},{"user":"a","item":"z"},{"user":"new","item":"w","id":"1"}]}`, `200 "accepted":3,"duplicates":1`,
		`/v1/events {"events":[{"user":"new","item":"z","id":"1"}]}`, `200 "duplicates":1`,
		"/v1/users/new/history", "y",
		"/v1/users/new/recommendations?fallback=false", "x",
		"/v1/users/new/similar", "b c",
		"/v1/users/a/history", "x z",
		"/v1/popular?user=a", "y w",
		`/v1/recommendations {"user":"a","history":[{"item":"w"}]}`, "y",
	)
}

func TestBadBatchKeepsNothing(t *testing.T) {
	folder := t.TempDir()
	s := liveShop(t, bySum, folder)
	for event, want := range map[string]string{
		`{"item":"x"}`:                                            "has no user",
		`{"user":"a"}`:                                            "has no item",
		`{"user":7,"item":"x"}`:                                   `has \"user\" as a JSON number`,
		`{"user":"anonymous","item":"x"}`:                         `has the user \"anonymous\", which stands for none`,
		`{"user":"a","item":"x","value":1e99}`:                    "has the value 1e+99",
		`{"user":"a","item":"x","time":"today"}`:                  "has the time",
		`{"user":"a","item":"x","time":"2999-01-01T00:00:00Z"}`:   "has the time 2999",
		`{"user":"a","item":"x","colour":"red"}`:                  `has \"colour\"`,
		`"x"`:                                                     "is a JSON string",
		`{"user":"a","item":"` + strings.Repeat("x", 1025) + `"}`: "has the item",
	} {
		expect(t, s, `/v1/events {"events":[{"user":"a","item":"y"},`+event+`]}`, "400 event 2 "+want)
	}
	expect(t, s,
		`/v1/events {}`, "400 events: is missing",
		`/v1/events {"events":[]}`, `200 "accepted":0`,
		`/v1/events {"events":[`+strings.Repeat(`{"user":"a","item":"y"},`, maxBatch)+`{}]}`, "400 limit of 10000",
		`/v1/items {"items":[{"id":"x","available":false},{"title":"Jug"}]}`, "400 item 2 has no id",
		`/v1/items {"items":[{"id":"x","available":"no"}]}`, "400 item 1 has",
		`/v1/items {"items":[{"id":"x","attributes":{"size":[["s"]]}}]}`, "400 item 1 has an attribute",
	)
	if stored, _ := os.ReadDir(folder); len(stored) > 0 {
		t.Errorf("the log holds %v", stored)
	}
}

// No body fails the server, nor any request after it.
func FuzzWrites(f *testing.F) {
	f.Add(`{"events":[{"user":"a","item":"v","value":-2,"event":"buy","time":1e9,"id":"1","revision":null}]}`)
	f.Add(`{"items":[{"id":"v","title":"Jug","available":true,"attributes":{"brand":["acme",7,null],"title":""}}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		s := liveShop(t, model.Settings{}, t.TempDir())
		for _, path := range []string{"/v1/events ", "/v1/items "} {
			if w := do(s, newRequest(path+body)); w.Code >= http.StatusInternalServerError {
				t.Fatalf("%s: %d %s", path, w.Code, w.Body)
			}
		}
		for _, path := range []string{"/v1/users/a/recommendations?fields=*&explain=true&new=1", "/v1/items?fields=*"} {
			idsOf(t, do(s, newRequest(path)))
		}
	})
}

func TestWritesNeedLiveAndTheSameOrigin(t *testing.T) {
	const line = `/v1/events {"events":[{"user":"a","item":"y"}]}`
	expect(t, shop(t, matrix.ItemMode, Options{}), line, "403 --live", "DELETE /v1/users/a", "403 --live")
	r := newRequest(line)
	r.Header.Set("Sec-Fetch-Site", "cross-site")
	if w := do(liveShop(t, bySum, t.TempDir()), r); w.Code != http.StatusForbidden {
		t.Errorf("another site's page got %d", w.Code)
	}
}

func TestItemChanges(t *testing.T) {
	for _, settings := range everyRanking {
		t.Run(settings.Describe(), func(t *testing.T) {
			s := liveShop(t, settings, t.TempDir())
			expect(t, s,
				`/v1/items {"items":[{"id":"y","available":false},{"id":"v","title":"Large tent","attributes":{"brand":["bolt"],"price":9.5}}]}`, "200",
				"/v1/items?q=tent", "w v",
				"/v1/items?filter=price%3C10&fields=*", `200 "title":"Large tent","attributes":{"brand":["bolt"],"price":["9.5"]}`,
				"/v1/items", "x w z v",
				"/v1/popular", "x w z",
				"/v1/users/b/history", "x",
				`/v1/rank {"user":"a","items":["y","v","unknown"]}`, "v unknown",
				"/v1/users/a/recommendations?filter=brand:acme", "",
				"/v1/users/a/recommendations?n=1&new=1&explain=true", "v",
				`/v1/events {"events":[{"user":"new","item":"v"}]}`, "200",
				"/v1/users/new/history", "v",
				"/v1/users/new/recommendations?explain=true", "200",
				"/v1/users/new/predictions/v", "200",
				"/v1/items/v/audience", "",
				`/v1/items {"items":[{"id":"y","available":true},{"id":"x","attributes":{"brand":[]}}]}`, "200",
				"/v1/popular?filter=brand:acme", "y",
				"/v1/items?q=kettle", "x",
			)
			if settings.Ranking == model.BlendRanking {
				expect(t, s, "/v1/items/v/similar", "w", "/v1/items/w/similar?by=alike", "v",
					"/v1/users/e/recommendations?fallback=false", "v", "/v1/users/new/recommendations?fallback=false", "w")
			}
			var many []string
			for i := range 200 { // more than the first room
				many = append(many, fmt.Sprintf(`{"id":"n%03d"}`, i))
			}
			expect(t, s, `/v1/items {"items":[`+strings.Join(many, ",")+`]}`, "200", "/v1/items?offset=203", "n199 v", "/v1/users/new/history", "v")
		})
	}
}

func TestErasure(t *testing.T) {
	for _, settings := range everyRanking {
		folder := t.TempDir()
		expect(t, liveShop(t, settings, folder), "/v1/users/c/similar?n=1", "b", `/v1/events {"events":[{"user":"b","item":"w"}]}`, "200", "DELETE /v1/users/b", "200", "DELETE /v1/users/nobody", "200")
		s := liveShop(t, settings, folder)
		expect(t, s, "/v1/users/b/history", "404", "/v1/users/b/similar", "404", "/v1/users/c/similar?only=b", "", "/v1/items/z/audience?only=b", "",
			"/v1/users/b/recommendations", idsOf(t, do(s, newRequest("/v1/users/nobody/recommendations"))),
			`/v1/events {"events":[{"user":"b","item":"z"}]}`, "200", "/v1/users/b/history", "z")
	}
}

func TestOtherPodsFollowAndOutagesShow(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "log")
	synctest.Test(t, func(t *testing.T) {
		taker, other := liveShop(t, bySum, folder), liveShop(t, bySum, folder)
		go other.Live.Follow(t.Context())
		const revision = "r0123456789abcde"
		expect(t, taker, `/v1/events {"events":[{"user":"a","item":"w","revision":"`+revision+`"},{"user":"e","item":"w","revision":"mine"}]}`, "200",
			`/v1/items {"items":[{"id":"y","available":false}]}`, "200", "DELETE /v1/users/d", "200", "/v1/users/a/recommendations", "z", "/v1/items", "200",
			"/metrics", `200 kindred_live_results_total{revision="`+revision+`"} 1`, "/metrics", `200 kindred_live_results_total{revision="other"} 1`,
			"/metrics", `200 kindred_live_lists_total{revision="r1"} 1`)
		time.Sleep(1500 * time.Millisecond)
		expect(t, other, "/v1/users/a/recommendations", "z", "/v1/users/d/history", "404")

		if err := os.Rename(folder, folder+"-away"); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(folder, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute)
		expect(t, other, `/v1/events {"events":[{"user":"a","item":"z"}]}`, "503", "DELETE /v1/users/a", "503",
			"/v1/users/a/recommendations", "z", "/metrics", "200 kindred_live_lag_seconds 60.5")
	})
}

func TestLoggedHistoryGivesTheListOfASentOne(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 1))
	var ratings []matrix.Rating
	for range 600 {
		ratings = append(ratings, matrix.Rating{User: fmt.Sprint(random.IntN(40)), Item: fmt.Sprint(random.IntN(50)), Value: float32(1 + random.IntN(5))})
	}
	for i, settings := range everyRanking {
		m := fixture.Train(t, matrix.NewInteractions(ratings), settings)
		m.Rules.Kinds = []events.Kind{{Name: "view", Weight: 0.5}, {Name: "buy", Weight: 2, Seen: true}}
		m.Rules.Duplicates = []events.Duplicates{events.Latest, events.Sum, events.Max}[i%3]
		folder := t.TempDir()
		plain, pods := serverOf(m, Options{}), []*Server{serverOf(m, Options{Live: replica(t, folder)}), serverOf(m, Options{Live: replica(t, folder)})}
		for user := 30; user < 50; user++ { // half are new
			var history []string
			timed := random.IntN(3)
			for range 1 + random.IntN(8) {
				event := map[string]any{"item": fmt.Sprint(random.IntN(52))}
				if random.IntN(2) == 0 {
					event["value"] = 1 + random.IntN(5)
				}
				if random.IntN(2) == 0 {
					event["event"] = []string{"view", "buy", "other"}[random.IntN(3)]
				}
				if random.IntN(2) < timed {
					event["time"] = 1e9 + 86400*random.IntN(5)
				}
				text, _ := json.Marshal(event)
				history = append(history, string(text))
				expect(t, pods[random.IntN(2)], fmt.Sprintf(`/v1/events {"events":[{"user":"%d",%s]}`, user, text[1:]), "200")
			}
			options := fmt.Sprintf(`"user":"%d","n":20,"explain":true,"repeats":%t`, user, user%2 == 0)
			want := do(plain, newRequest(`/v1/recommendations {`+options+`,"history":[`+strings.Join(history, ",")+`]}`)).Body.String()
			for _, pod := range pods {
				if err := pod.Live.CatchUp(t.Context()); err != nil {
					t.Fatal(err)
				}
				expect(t, pod, `/v1/recommendations {`+options+`}`, "200 "+want)
			}
		}
		for _, pod := range pods {
			pod.Close()
		}
	}
}
