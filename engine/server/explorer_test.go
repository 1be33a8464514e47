package server_test

import (
	"context"
	"flag"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/server"
	"kindred.dev/kindred/hack/sample"
)

var screenshot = flag.String("screenshot", "", "write the explorer's picture to this `file`, as for docs/explorer.png")

// serve builds a model from the text of a data set and of a catalogue, if any.
func serve(t *testing.T, data, catalog string, evaluation *evaluate.Options, o server.Options) string {
	write := func(content string) string {
		name := filepath.Join(t.TempDir(), "file.csv")
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	options := pipeline.Options{Data: pipeline.Data{URI: write(data)}, Evaluation: evaluation}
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
	s := httptest.NewServer(server.New(server.NewSnapshot(m, manifest, nil), o))
	t.Cleanup(s.Close)
	return s.URL
}

// tab is a page in Chromium.
type tab struct {
	*testing.T
	ctx context.Context

	mutex sync.Mutex
	// requests and exceptions are those since the last open.
	requests, exceptions []string
}

func newTab(t *testing.T) *tab {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("the explorer is not tested, since chromium is not on the PATH")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.WSURLReadTimeout(2*time.Minute), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	b := &tab{T: t}
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			b.requests = append(b.requests, event.Request.URL)
		case *runtime.EventExceptionThrown:
			b.exceptions = append(b.exceptions, event.ExceptionDetails.Exception.Description)
		}
	}))
	t.Cleanup(cancel)
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// visit opens a server's page, and afterwards checks that it threw nothing and asked no one else.
func (b *tab) visit(url string, width int64, use func()) {
	b.do(chromedp.EmulateViewport(width, 860), chromedp.Navigate(url))
	use()
	b.until("document.documentElement.scrollWidth <= innerWidth")
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, request := range b.requests {
		if !strings.HasPrefix(request, url+"/") && !strings.HasPrefix(request, "data:") {
			b.Errorf("the page asked for %s", request)
		}
	}
	if len(b.requests) == 0 || len(b.exceptions) > 0 {
		b.Errorf("%d requests were seen, and the exceptions %q", len(b.requests), b.exceptions)
	}
	b.requests, b.exceptions = nil, nil
}

func (b *tab) until(condition string, args ...any) {
	b.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.PollFunction[bool]("(...args) => "+condition, chromedp.WithPollingArgs(args...),
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(time.Minute)))
	if err != nil {
		page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		b.Fatalf("%s %q: %v\n%s", condition, args, err, page)
	}
}

// shows waits until the first element that matches is visible, with text that matches pattern.
func (b *tab) shows(selector, pattern string) {
	b.Helper()
	b.until("document.querySelector(args[0])?.checkVisibility() && new RegExp(args[1], 's').test(document.querySelector(args[0]).innerText)", selector, pattern)
}

// click finds and clicks in one step, since a reply may redraw a list at any moment.
func (b *tab) click(selector string) {
	b.Helper()
	b.until("document.querySelector(args[0])?.checkVisibility() && (document.querySelector(args[0]).click() ?? true)", selector)
}

// enter replaces the text of a field.
func (b *tab) enter(selector, text string) {
	b.Helper()
	b.until("document.querySelector(args[0]).select() ?? true", selector)
	b.do(chromedp.SendKeys(chromedp.CSS(selector), "\b"+text))
}

func TestExplorer(t *testing.T) {
	b := newTab(t)
	tokens, _ := server.NewTokens("secret")
	shop := serve(t, string(sample.Ratings(1, 3000)), string(sample.Catalog()), &evaluate.Options{}, server.Options{Tokens: tokens, ListUsers: true})
	b.visit(shop, 1280, func() {
		b.shows("#login", "needs its token")
		b.enter("#token", "wrong\r")
		b.shows("#error", "does not accept")
		b.enter("#token", "secret\r")
		b.shows("#counts", "3,000")
		b.shows("#quality", `nDCG@10\s+0\.\d+\s+popularity 0\.\d+`)
		b.shows("#recommended li", "popular, with")

		b.enter("#search", "loaf TIN")
		b.shows("#found", `^Loaf tin[^+]*\+$`)
		b.click("#found .pick")
		b.shows("#neighbours li", "baking")
		b.click("#found .add")
		b.shows("#recommended li", "because of Loaf tin")
		b.enter("#filter", "colour:red")
		b.shows("#note", `no attribute "colour"`)
		b.enter("#filter", "category:sailing")
		b.shows("#recommended", "No item is left")
		b.enter("#filter", "")
		b.shows("#audience button", "baker-")
		b.click("#audience button")
		b.shows("#note", "For user baker-.* and this basket")
		b.click("#basket button")
		b.enter("#user", "nobody")
		b.shows("#note", "nothing personal for user nobody,")

		b.enter("#search", "tent")
		b.shows("#found", "^Tent.*Tent pegs")
		b.click("#found .pick")
		b.enter("#search", "")
		b.shows("#found li:nth-child(10)", ".")
		b.enter("#user", "baker-7")
		b.shows("#history", "^History.*Cake stand 5")
		for _, place := range []string{"1", "2"} {
			b.shows("#neighbours li", "camping")
			b.click("#neighbours li:nth-child(" + place + ") .add")
		}
		b.shows("#note", "For user baker-7 and this basket")
		if *screenshot != "" {
			b.until("document.activeElement.blur() ?? true")
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			if err != nil || os.WriteFile(*screenshot, picture, 0o600) != nil {
				t.Fatal("no screenshot: ", err)
			}
		}
	})

	// On a phone, with no token, catalogue or evaluation, and with ids that look like markup and paths.
	const markup = "<img src=x onerror=alert(1)><b>x</b>"
	bare := serve(t, "user,item\na,"+markup+"\nb,"+markup+"\nb,a/b c%\nc,"+markup+"\nc,a/b c%\n", "", nil, server.Options{LocalOnly: true})
	b.visit(bare, 375, func() {
		b.shows("#quality", "not evaluated")
		b.shows("#subject", "<b>x</b>$")
		b.shows("#neighbours .name", "^a/b c%$")
		b.click("#neighbours .pick")
		b.shows("#neighbours .name", "<b>x</b>$")
		b.enter("#user", "a")
		b.shows("#recommended .detail", "because of <img")
		b.until("!document.querySelector('img, li b')")
	})
}
