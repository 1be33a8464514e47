package server_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/internal/browser"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/server"
	"kindred.dev/kindred/hack/sample"
)

// built is a model that any number of servers can answer from.
type built struct {
	model    *model.Model
	manifest revision.Manifest
}

// build makes a model from the text of a data set and of a catalogue, if any.
func build(t *testing.T, data, catalog string, options pipeline.Options) built {
	write := func(content string) string {
		name := filepath.Join(t.TempDir(), "file.csv")
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	options.Data.URI = write(data)
	if catalog != "" {
		options.Catalog = &pipeline.Catalog{URI: write(catalog)}
	}
	plan, err := pipeline.NewPlan(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	m, manifest, err := plan.Train(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return built{m, *manifest}
}

func (b built) server(o server.Options) http.Handler {
	return server.New(server.NewSnapshot(b.model, &b.manifest, nil), o)
}

// site is the explorer in a tab, at an address whose server the test can replace.
type site struct {
	*browser.Tab
	handler atomic.Pointer[http.Handler]
}

func (s *site) serve(handler http.Handler) { s.handler.Store(&handler) }

// settled waits until no panel is loading.
func (s *site) settled() {
	s.Helper()
	s.Until("$('#found').ariaBusy && !$('[aria-busy=true]')")
}

// find searches for an item, which must come first.
func (s *site) find(query, title string) {
	s.Helper()
	s.Enter("#search", query)
	s.Until("new URLSearchParams(location.hash.slice(1)).getAll('q').join() == args[0]", query)
	s.settled()
	s.Until("$('#found .name')?.innerText == args[0]", title)
}

// explorerCase has what each test of the explorer starts from.
type explorerCase struct {
	*testing.T
	chromium browser.Browser
	// shop has the demo's sample, and films has awkward titles and ids.
	shop, films built
}

func (c explorerCase) open(handler http.Handler, width int64) *site {
	s := new(site)
	s.serve(handler)
	address := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*s.handler.Load()).ServeHTTP(w, r) }))
	c.Cleanup(address.Close)
	s.Tab = c.chromium.Open(c.T, address.URL, width)
	return s
}

const markup = "<img src=x onerror=alert(1)><b>x</b>"

// films has a dozen popular titles that hide each short one.
func films() (data, catalog string) {
	data, catalog = "user,item,rating\n", "item,title,genre\n"
	rate := func(id, title string, users int) {
		catalog += fmt.Sprintf("%s,%s,Drama\n", id, title)
		for user := range users {
			data += fmt.Sprintf("u%d,%s,%d\n", user, id, 4+user%2)
		}
	}
	for i := range 12 {
		rate(fmt.Sprint("long", i), fmt.Sprintf("The Other Pirates %d (2012)", i), 8)
	}
	for _, film := range [][2]string{{"a", "Her (2013)"}, {"b", "Pi (1998)"}, {"c", "2012 (2009)"}, {"d", "Les Misérables"},
		{".", "Dot"}, {"..", "Two dots"}, {"a/b c%", markup}, {"he", "שלום עולם"}, {"ar", "مرحبا"}} {
		rate(film[0], film[1], 4)
	}
	return data + "..,he,5\n..,ar,5\n", catalog
}

func TestExplorer(t *testing.T) {
	chromium := browser.Start(t)
	events := sample.Events(1, 1500, time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC))
	shop := build(t, string(events), string(sample.ShopCatalog()), pipeline.Options{Evaluation: &evaluate.Options{}})
	data, catalog := films()
	films := build(t, data, catalog, pipeline.Options{Settings: model.Settings{Ranking: model.SumRanking}})
	for name, test := range map[string]func(explorerCase){
		"tour": tour, "token": token, "address": address, "failures": failures, "new revision": newRevision, "card": card,
		"true statements": trueStatements, "phone": phone, "search": search, "mouse and keys": mouseAndKeys, "awkward text": awkwardText, "canary": canary,
	} {
		t.Run(name, func(t *testing.T) { test(explorerCase{t, chromium, shop, films}) })
	}
}

func tour(c explorerCase) {
	b := c.open(c.shop.server(server.Options{ListUsers: true}), 1280)
	b.Shows("#counts", "1,500")
	b.Shows("#settings", `Signals.*next \d+%`)
	b.find("family", "Family tent")
	b.Click("#found .pick")
	b.Shows("#neighbours", "same users as Family tent.*No item goes")
	b.Click("#by [value=alike]")
	b.Shows("#neighbours .name", "^Tent$")

	b.find("tent", "Tent")
	b.Shows("#found .detail", "^id:.tent · category:.camping$")
	b.Click("#found .pick")
	b.Click("#by [value=next]")
	b.Shows("#neighbours", `^Had soon after Tent\s+Sleeping bag`)

	// The last item of a session counts most.
	b.Click("#found .add")
	b.find("loaf", "Loaf tin")
	b.Click("#found .add")
	b.Shows("#basket", `1\. Tent.*2\. Loaf tin`)
	b.Shows("#recommended li", `because of Loaf tin.*next.\d+%`)
	b.Click("#basket .earlier")
	b.Shows("#basket", `1\. Loaf tin.*2\. Tent`)
	b.Shows("#recommended li", "because of Tent")

	b.Enter("#filter", "colour:red")
	b.Shows("#recommended", `no attribute "colour"`)
	b.Enter("#filter", "category:sailing")
	b.Shows("#recommended", "No item is left")
	b.Enter("#filter", "")
	b.Click("#new")
	b.Shows("#recommended li:nth-child(9)", "a new item")
	b.Shows("#audience button", "camper-")
	b.Click("#audience button")
	b.Shows("#recommended .summary", `^For user camper-\d+ and this basket\.$`)
	b.Shows("#history", "top items")
	b.find("", browser.Run(b.Tab, chromedp.Evaluate[string]("fetch('v1/popular?fields=title').then((r) => r.json()).then((r) => r.items[0].title)", chromedp.EvalAwaitPromise)))
	b.Until("document.activeElement.blur() ?? scrollTo(0, 0) ?? true")
	b.Screenshot("explorer")
}

func token(c explorerCase) {
	tokens, _ := server.NewTokens("secret")
	b := c.open(c.shop.server(server.Options{Tokens: tokens}), 1280)
	b.Shows("#login", "needs its token")
	for _, wrong := range []string{"wrong", "пароль", "sécret", "\u200b"} {
		b.Until("($('#error').hidden = true) && ($('#token').value = args[0])", wrong)
		b.Click("#login button")
		b.Shows("#error", "does not accept")
	}
	b.Enter("#token", "secret\r")
	b.Click("#found .add")
	b.Until("location.hash && !location.href.includes('secret') && document.activeElement != document.body")

	// The token is changed, while several panels ask at once.
	b.settled()
	tokens, _ = server.NewTokens("other")
	b.serve(c.shop.server(server.Options{Tokens: tokens}))
	b.Click("#by [value=next]")
	b.Shows("#error", "does not accept")
	b.Enter("#token", "other\r")
	b.Shows("#subject", "soon after")
}

func address(c explorerCase) {
	b := c.open(c.shop.server(server.Options{}), 1280)
	b.find("whisk", "Whisk")
	b.Click("#found .pick")
	b.Click("#found .add")
	b.find("helmet", "Helmet")
	b.Click("#found .add")
	b.Enter("#user", "baker-1")
	b.Shows("#recommended .summary", "For user baker-1 and this basket")
	b.settled()
	before := browser.Run(b.Tab, chromedp.Evaluate[string]("document.body.innerText"))
	b.Do(chromedp.Reload())
	b.Until("document.body.innerText == args[0] && $('#search').value == 'helmet' && $('#user').value == 'baker-1'", before)

	b.Until("history.back() ?? true")
	b.Shows("#recommended .summary", `^For this basket\.$`)
	b.Until("$('#user').value == '' && (history.back() ?? true)")
	b.Shows("#basket", `1\. Whisk\s*×$`)

	b.Until("location.hash = 'basket=gone&foundFrom=x&by=what'")
	b.Shows("#basket", `gone \(not in this model\)`)
	b.Shows("#recommended .summary", "^The model has nothing personal for this basket")
	b.Shows("#neighbours .problem", "none of together")
}

func failures(c explorerCase) {
	working := c.shop.server(server.Options{})
	b := c.open(working, 1280)
	b.Click("#found .add")
	b.Shows("#recommended .summary", "For this basket")

	b.serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	b.Click("#found li:nth-child(2) .add")
	b.Shows("#recommended", `^The server cannot be reached\. Try again$`)
	b.Shows("#basket", `2\. `)

	// One panel's success does not clear another's error.
	release := make(chan struct{})
	b.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/recommendations" {
			working.ServeHTTP(w, r)
			return
		}
		select {
		case <-release:
		case <-c.Context().Done():
		}
		http.Error(w, "<html>", http.StatusBadGateway)
	}))
	b.Click("#by [value=next]")
	b.Shows("#subject", "soon after")
	b.Shows("#recommended .waiting", "Loading")
	close(release)
	b.Shows("#recommended", "^The server, or a proxy before it, answered with status 502")

	b.serve(working)
	b.Click("#recommended button")
	b.Shows("#recommended .summary", "For this basket")
}

func newRevision(c explorerCase) {
	shop, films := c.shop.server(server.Options{}), c.films.server(server.Options{})
	b := c.open(shop, 1280)
	b.settled()
	b.serve(films)
	b.Click("#repeats")
	b.Shows("#revision", c.films.manifest.Revision)
	for _, panel := range []string{"#found", "#neighbours", "#recommended"} {
		b.Shows(panel, "Pirates")
	}

	// The card and the lists never agree, and the page gives up.
	var cards atomic.Int32
	b.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/model" {
			cards.Add(1)
			films.ServeHTTP(w, r)
		} else {
			shop.ServeHTTP(w, r)
		}
	}))
	b.Click("#repeats")
	b.Until("reloadsLeft < 0")
	b.Shows("#recommended", "^Another revision answered")
	if cards.Load() != 3 {
		c.Errorf("the card was loaded %d times", cards.Load())
	}
}

func card(c explorerCase) {
	c.shop.manifest.Tuned = true
	c.shop.manifest.Evaluation = &quality.Result{Users: 7,
		Metrics:    quality.Metrics{"ndcg@5": 0.3, "ndcg@10": 0.1, "map@10": 0.2, "mrr@10": 0.2, "hitrate@10": 0.2, "mae": 0.9, "rmse": 0.8},
		Popularity: quality.Metrics{"ndcg@5": 0.2, "ndcg@10": 0.2, "mae": 0.7, "rmse": 0.9}, Trending: quality.Metrics{"ndcg@10": 0.25}}
	b := c.open(c.shop.server(server.Options{}), 390)
	b.Shows("#settings", "^Settings, tuned.*minOverlap = 2.*ranking = blend.*predictor k = 40.*values = raw")
	b.Shows("#quality", `nDCG@5\s+0.3000\s+0.2000.*nDCG@10\s+0.1000 ▼ worse\s+0.2000\s+0.2500.*MAP@10.*MRR@10.*Hit rate@10.*RMSE\s+0.8000\s+0.9000.*MAE\s+0.9000 ▼ worse`)
}

func trueStatements(c explorerCase) {
	predicting := build(c.T, string(sample.Ratings(1, 200))+"critic,tent,1\n", "", pipeline.Options{Settings: model.Settings{Ranking: model.PredictionRanking}})
	b := c.open(predicting.server(server.Options{}), 1280)
	b.Shows("#quality", "not evaluated")
	b.Until("location.hash = 'user=critic'")
	b.Shows("#recommended", "For user critic.*no one item of the history")
	b.Until("!document.body.innerText.includes('similar users')")

	for _, m := range []built{predicting, c.shop} {
		b := c.open(m.server(server.Options{}), 1280)
		b.Click("#found .add")
		b.Enter("#user", "nobody")
		b.Shows("#recommended .summary", `^For this basket\. The model has nothing personal for user nobody\.$`)
		b.Click("#basket .remove")
		b.Shows("#recommended .summary", `^The model has nothing personal for user nobody\.$`)
	}
}

func phone(c explorerCase) {
	b := c.open(c.shop.server(server.Options{ListUsers: true}), 390)
	const inSight = "((box) => box.top >= 0 && box.bottom <= innerHeight)($(args[0]).getBoundingClientRect())"
	b.settled()
	b.Click("nav [value=items]")
	b.Until(inSight, "#search")
	b.Do(chromedp.Click(chromedp.CSS("#found li:nth-child(2) .pick")))
	b.Until(inSight, "#subject")
	for _, place := range []string{"1", "2"} {
		b.settled()
		b.Do(chromedp.Click(chromedp.CSS("#neighbours li:nth-child(" + place + ") .add")))
		b.Shows("#basket", place+`\. `)
		b.settled()
		b.Until(inSight, "#recommended li")
	}
	b.Until("$$('.name, .detail, .reason').every((e) => e.scrollHeight <= e.clientHeight + 1 && e.scrollWidth <= e.clientWidth)")
	b.Until("$$('main button').every((e) => e.offsetWidth >= 44 && e.offsetHeight >= 44)")
	b.Screenshot("explorer-phone")
}

func search(c explorerCase) {
	b := c.open(c.films.server(server.Options{}), 1280)
	for query, title := range map[string]string{"Her": "Her (2013)", "pi": "Pi (1998)", "2012": "2012 (2009)", "miserables": "Les Misérables"} {
		b.find(query, title)
	}
	b.find("pirates", "The Other Pirates 0 (2012)")
	for panel, want := range map[string]string{"#found": "11 to 12", "#neighbours": "11 to 20"} {
		b.Click(panel + " .next")
		b.Shows(panel+" .pager", "^"+want+`\s+Previous page$`)
		b.Click(panel + " .previous")
		b.Shows(panel+" .pager", `^1 to 10\s+Next page$`)
	}
	b.Click("#by [value=next]")
	b.Shows("#neighbours", "cannot tell what comes next")
}

func mouseAndKeys(c explorerCase) {
	b := c.open(c.shop.server(server.Options{}), 1280)
	b.settled()
	// The list is redrawn between the two clicks of a double click.
	b.Until("$('#recommendations').scrollIntoView() ?? true")
	for _, clicks := range []int{1, 2} {
		at := browser.Run(b.Tab, chromedp.Evaluate[[2]float64]("((box) => [box.x + 9, box.y + 9])(document.querySelector('#recommended .add').getBoundingClientRect())"))
		b.Do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(clicks)))
		b.Shows("#recommended .summary", "For this basket")
		b.settled()
	}
	b.Until("$$('#basket li').length == 1")

	for _, button := range []string{"#neighbours li:nth-child(3) .pick", "#recommended li:nth-child(2) .add", "#basket li:first-of-type .remove", "#found .next"} {
		b.Until("($(args[0]).pressed = true) && ($(args[0]).focus() ?? true)", button)
		b.Do(chromedp.KeyEvent("\r"))
		b.Until("!$(args[0]).pressed && document.activeElement == $(args[0])", button)
		b.settled()
	}
}

func awkwardText(c explorerCase) {
	b := c.open(c.films.server(server.Options{ListUsers: true}), 390)
	for _, title := range []string{"Dot", "Two dots", markup} {
		b.find(title, title)
		b.Click("#found .pick")
		b.Until("$('#subject b')?.innerText == args[0] && $('#neighbours li') && $('#audience button')", title)
	}
	b.Until("!$('img, li b, #subject b b')")

	// This user has two right-to-left titles. Each reason is still its title, and then its figure, from left to right.
	b.Enter("#user", "..")
	b.Shows("#history", "שלום")
	b.Shows("#recommended .reason", `^because of \S+( \S+)?.\+[\d.]+, `)
	b.Until(`((reason) => {
		const boxes = [...reason.childNodes].slice(0, 5).map((node) => { const r = document.createRange(); return r.selectNode(node) ?? r.getClientRects()[0] });
		return boxes.every((box, i) => !i || box.left > boxes[i - 1].left || box.top > boxes[i - 1].top + 5);
	})($('#recommended .reason'))`)
}

// withCanary stands in for a server with two revisions. Without an arm, the canary answers.
func withCanary(pinned, canary built) http.Handler {
	arms := map[string]http.Handler{"pinned": pinned.server(server.Options{}), "canary": canary.server(server.Options{})}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arm := arms[cmp.Or(r.URL.Query().Get("arm"), "canary")]
		r.URL.RawQuery = ""
		if r.URL.Path != "/v1/model" {
			arm.ServeHTTP(w, r)
			return
		}
		card := httptest.NewRecorder()
		arm.ServeHTTP(card, r)
		name, _ := json.Marshal(canary.manifest.Revision)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"canary": {"revision": %s, "percent": 10}, %s`, name, strings.TrimPrefix(card.Body.String(), "{"))
	})
}

func canary(c explorerCase) {
	b := c.open(withCanary(c.shop, c.films), 1280)
	b.Shows("#revision", "^revision "+c.shop.manifest.Revision+".*canary "+c.films.manifest.Revision)
	b.Shows("#canary", "^Canary "+c.films.manifest.Revision+" · 10% of users.*Pirates")
	b.Click("#found .add")
	b.Shows("#recommended", "^Pinned "+c.shop.manifest.Revision+" · 90% of users.*For this basket")
	b.Shows("#canary .summary", "nothing personal for this basket")
	b.Until("$('#canary').offsetTop == $('#recommended').offsetTop && $('#canary').offsetLeft > $('#recommended').offsetLeft")
	b.Screenshot("explorer-canary")

	// The canary is promoted.
	b.serve(c.films.server(server.Options{}))
	b.Click("#repeats")
	b.Shows("#recommended", "^The model has nothing.*Pirates")
	b.Until("$('#canary').innerText == ''")
}
