package report_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"kindred.dev/kindred/engine/internal/browser"
	"kindred.dev/kindred/engine/quality"
)

func TestInABrowser(t *testing.T) {
	chromium := browser.Start(t)
	for _, measures := range []int{4, 8} {
		trials := grid(measures)
		for i, trial := range trials {
			trials[i].Settings.Similarity.Params = map[string]string{"massExponent": "0.25", "shrinkage": "100"}
			for _, metric := range quality.ListMetrics() {
				for _, length := range []int{5, 10} {
					trial.Metrics[quality.Name(metric, length)] = trial.Metrics["precision@10"]
				}
			}
		}
		page := write("ratings.csv", trials...)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
		t.Cleanup(server.Close)

		// An A4 page is 700 pixels wide between its margins.
		for medium, width := range map[string]int64{"desktop": 1280, "phone": 390, "print": 700} {
			t.Run(fmt.Sprint(measures, " measures, ", medium), func(t *testing.T) {
				b := chromium.Open(t, server.URL, width)
				if medium == "print" {
					browser.Call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
					b.Until("$$('.scroll').length == 3 && $$('td, th').every((cell) => cell.getBoundingClientRect().right <= innerWidth)")
					b.Until("$$('.bars > i').every((bar) => bar.offsetWidth > 0 && parseFloat(getComputedStyle(bar).borderTopWidth) == bar.offsetHeight && bar.offsetHeight > 5)")
				}
				b.Screenshot(fmt.Sprint("report-", measures, "-", medium))
				b.Shows("figure .labels", `★ measure\d`)
				b.Until("$$('.area span').every((tick) => tick.getBoundingClientRect().height >= 12)")
				b.Until("$$('.area').every((area) => area.offsetWidth >= 100)")
				// The models fill the height of their chart, though they differ by 1%.
				b.Until(`((tops) => Math.max(...tops) - Math.min(...tops) > 90)($$('figure:first-child:has(.ring)').slice(0, 1)
					.flatMap((figure) => [...figure.querySelectorAll('circle')]).map((dot) => parseFloat(dot.getAttribute('cy'))))`)
				b.Until(`$$('.chart').every((chart) => {
					const boxes = [...chart.querySelectorAll('.area span, .labels > div, .title')].map((e) => {
						const range = document.createRange();
						return range.selectNodeContents(e) ?? range.getBoundingClientRect();
					});
					return boxes.every((a, i) => boxes.slice(i + 1).every((b) => a.right <= b.left || b.right <= a.left || a.bottom <= b.top + 1 || b.bottom <= a.top + 1));
				})`)
			})
		}
	}
}
