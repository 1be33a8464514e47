// Package browser drives Chromium, for the tests of pages.
package browser

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Browser is one Chromium, which reaches only 127.0.0.1.
type Browser struct{ ctx context.Context }

// Start runs Chromium until the test ends, and skips the test if there is none.
func Start(t *testing.T) Browser {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.WSURLReadTimeout(2*time.Minute), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	// Ubuntu on GitHub's runners forbids the user namespaces that the sandbox needs. For root, chromedp turns it off itself.
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 8*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return Browser{ctx}
}

// Tab is an open page. Its methods fail the test.
type Tab struct {
	*testing.T
	ctx context.Context
}

// Open shows a page in a new tab. When the test ends, it checks that the page fits
// the width, threw no exception and asked no other server.
func (b Browser) Open(t *testing.T, origin string, width int64) *Tab {
	var mutex sync.Mutex
	var faults []string
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithListener(func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := event.Request.URL; !strings.HasPrefix(url, origin+"/") && !strings.HasPrefix(url, "data:") {
				faults = append(faults, "asked for "+url)
			}
		case *runtime.EventExceptionThrown:
			faults = append(faults, "threw "+event.ExceptionDetails.Exception.Description)
		}
	}))
	t.Cleanup(cancel)
	tab := &Tab{t, ctx}
	tab.Do(chromedp.EmulateViewport(width, 860), chromedp.Navigate(origin))
	t.Cleanup(func() {
		tab.Until("document.documentElement.scrollWidth <= innerWidth")
		mutex.Lock()
		defer mutex.Unlock()
		for _, fault := range faults {
			t.Error("the page " + fault)
		}
	})
	return tab
}

// Do runs steps that have no result.
func (b *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// Run returns the result of a step.
func Run[T any](b *Tab, step chromedp.Action[T]) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, step)
	if err != nil {
		b.Fatal(err)
	}
	return result
}

// Call sends a command of the DevTools protocol.
func Call[P, R any](b *Tab, command cdp.Command[P, R], params P) {
	b.Helper()
	if _, err := chromedp.Call(b.ctx, command, params); err != nil {
		b.Fatal(err)
	}
}

// Screenshot writes a picture of the whole page, as NAME.png in the folder $KINDRED_SCREENSHOTS if that is set.
func (b *Tab) Screenshot(name string) {
	b.Helper()
	if folder := os.Getenv("KINDRED_SCREENSHOTS"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, name+".png"), Run(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
			b.Fatal(err)
		}
	}
}

// Until waits for an expression in JavaScript, which may use args, $ for the first element that matches a selector and $$ for all.
func (b *Tab) Until(condition string, args ...any) {
	b.Helper()
	const prelude = "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
	_, err := chromedp.Run(b.ctx, chromedp.PollFunction[bool]("(...args) => {"+prelude+"return Boolean("+condition+")}", chromedp.WithPollingArgs(args...),
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(time.Minute)))
	if err != nil {
		page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		b.Fatalf("%s %q: %v\n%.5000s", condition, args, err, page)
	}
}

// Shows waits until the first element that matches is visible, with text that matches pattern.
func (b *Tab) Shows(selector, pattern string) {
	b.Helper()
	b.Until("$(args[0])?.checkVisibility() && new RegExp(args[1], 's').test($(args[0]).innerText)", selector, pattern)
}

// Click finds and clicks in one step, since a reply may redraw a list at any moment.
func (b *Tab) Click(selector string) {
	b.Helper()
	b.Until("$(args[0])?.checkVisibility() && ($(args[0]).click() ?? true)", selector)
}

// Enter replaces the text of a field.
func (b *Tab) Enter(selector, text string) {
	b.Helper()
	b.Until("$(args[0])?.checkVisibility() && ($(args[0]).select() ?? true)", selector)
	b.Do(chromedp.SendKeys(chromedp.CSS(selector), "\b"+text))
}
