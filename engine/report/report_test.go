package report_test

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/report"
	"kindred.dev/kindred/engine/similarity"
)

func trial(measure string, k int, precision, rmse float64) evaluate.Trial {
	return evaluate.Trial{
		Settings: model.Settings{Similarity: similarity.Config{Name: measure}, K: k}.WithDefaults(),
		Result: quality.Result{
			Users:      1,
			Metrics:    quality.Metrics{"precision@10": precision, "rmse": rmse},
			Popularity: quality.Metrics{"precision@10": 0.5, "rmse": 1},
		},
	}
}

func write(name string, trials ...evaluate.Trial) string {
	var page strings.Builder
	ratings := matrix.NewInteractions([]matrix.Rating{{User: "private-user", Item: "private-item", Value: 1}})
	if err := report.Write(&page, report.Section{Name: name, Interactions: ratings, Trials: trials}); err != nil {
		panic(err)
	}
	return page.String()
}

func ExampleWrite() {
	page := write("ratings.csv", trial("cosine", 20, 0.2, 0.9), trial("cosine", 50, 0.3, 0.9))
	for _, caption := range regexp.MustCompile(`<figcaption><b>(.*?)</b>`).FindAllStringSubmatch(page, -1) {
		fmt.Println(caption[1])
	}
	// Output:
	// precision@10
	// rmse
	// Interactions per item
	// Interactions per user
}

// grid has each measure at three values of k, with precisions close to 0.6 that rise with both.
func grid(measures int) (trials []evaluate.Trial) {
	for m := range measures {
		for i, k := range []int{20, 50, 200} {
			trials = append(trials, trial(fmt.Sprint("measure", m), k, 0.6+0.002*float64(m)+0.0005*float64(i), 0.9-0.001*float64(m)))
		}
	}
	return trials
}

// text returns the words of a page.
func text(page string) string {
	return html.UnescapeString(strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, "")), " "))
}

func mentions(t *testing.T, page string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(page, phrase) {
			t.Errorf("the page lacks %s", phrase)
		}
	}
}

func TestPointsLieWhereTheirValuesDo(t *testing.T) {
	page := write("data", trial("gravity", 1000, 0.9, 0.9), trial("gravity", 10, 0.6, 0.9), trial("gravity", 100, 0.7, 0.9),
		trial("jaccard", 10, 1, 0.8), trial("jaccard", 100, 0.6, 0.8), trial("jaccard", 1000, 0.6, 0.8))
	// The axes run from 10 to 1000 by ratio, and from the baseline's 0.5 to 1, each between 4% and 96%.
	mentions(t, page, `d="M4 77.6L50 59.2L96 22.4"`, `d="M4 4L50 77.6L96 77.6"`, `class="ring" cx="4%" cy="4%"`, "<b>★ jaccard</b>", "--k cannot change rmse")
	// RMSE does not depend on k here, so it gets a bar for each measure and the baseline.
	if got := regexp.MustCompile(`width: (\d+)%"`).FindAllStringSubmatch(page, -1); len(got) != 3 || got[0][1] != "80" || got[2][1] != "100" {
		t.Errorf("the bars are %v", got)
	}
}

func TestVerdicts(t *testing.T) {
	for want, precisions := range map[string][]float64{
		"The best of 2 models, m1, has precision@10 0.7000. That beats the baseline's 0.5000.": {0.6, 0.7},
		"2 of 3 models tie for the best precision@10, 0.7000: m0; m2. That beats":              {0.7, 0.6, 0.70001},
		"m2; m3; and 1 more. That beats":                                                       {0.7, 0.7, 0.7, 0.7, 0.7, 0.6},
		"All 2 models tie, with precision@10 0.4000. That does not beat":                       {0.4, 0.4},
		"m0 has precision@10 0.5000. That only equals":                                         {0.5},
	} {
		var trials []evaluate.Trial
		for i, precision := range precisions {
			trials = append(trials, trial(fmt.Sprint("m", i), 10, precision, 0.9))
		}
		page := write("data", trials...)
		mentions(t, text(page), want)
		if marked, differ := strings.Contains(page, "★"), slices.Min(precisions) != slices.Max(precisions); marked != differ {
			t.Errorf("%v: a winner is marked: %t", precisions, marked)
		}
	}
}

func TestEqualLinesShareALabel(t *testing.T) {
	page := write("data", trial("a", 10, 0.6, 0.9), trial("a", 20, 0.7, 0.9), trial("b", 10, 0.6, 0.9), trial("b", 20, 0.7, 0.9))
	mentions(t, text(page), "★ a= ★ b")
}

func TestAMeasureKeepsItsColour(t *testing.T) {
	trials := grid(3)
	for _, trial := range trials[3:] {
		trial.Metrics["map@10"], trial.Metrics["hitrate@10"] = 1-trial.Metrics["precision@10"], 1
		trial.Popularity["map@10"] = 0.1
	}
	trials[0].Popularity["map@10"], trials[0].Popularity["hitrate@10"] = 0.1, 0.1
	page, colours := write("data", trials...), map[string]bool{}
	mentions(t, page, "<figcaption><b>map@10", "<figcaption><b>hitrate@10")
	for _, found := range regexp.MustCompile(`(c\d) d\d"></i>(?:<b>★ )?measure2|measure2(?:</b>)?</span><i class="(c\d)`).FindAllStringSubmatch(page, -1) {
		colours[found[1]+found[2]] = true
	}
	if len(colours) != 1 {
		t.Errorf("its colours are %v", colours)
	}
}

func TestManyLinesBecomeSmallMultiples(t *testing.T) {
	const longTails = 2
	for measures, want := range map[int]int{6: 1, 7: 7, 100: 30} {
		if got := strings.Count(write("data", grid(measures)...), `class="chart"`) - longTails; got != want {
			t.Errorf("%d measures have %d charts", measures, got)
		}
	}
}

func TestAPoorModelDoesNotSqueezeTheOthers(t *testing.T) {
	poor := []evaluate.Trial{trial("poor", 20, 0.01, 1), trial("poor", 50, 0.02, 1), trial("poor", 200, 0.03, 1)}
	mentions(t, write("data", append(grid(3), poor...)...), `d="M4 96L40.6 86.8L96 77.6"`, "a scale of their own", "popularity, at 0.5000, is off the scale")
}

func BenchmarkWrite(b *testing.B) {
	for _, measures := range []int{333, 3333} {
		trials := grid(measures)
		b.Run(fmt.Sprint(len(trials), " models"), func(b *testing.B) {
			for b.Loop() {
				write("data", trials...)
			}
		})
	}
}

func TestPageIsSelfContainedAndKeepsTextAsText(t *testing.T) {
	for _, value := range []float64{0, 0.5, 1e6} {
		for _, page := range []string{
			write("<b>x</b>.csv", trial("<script>", 5, value, value)),
			write("<b>x</b>.csv", trial("<script>", 5, value, value), trial("<script>", 6, value, value)),
		} {
			if found := regexp.MustCompile(`<script|<b>x|src=|href=|url\(|https?:|private-|NaN|Inf|ZgotmplZ`).FindString(page); found != "" {
				t.Errorf("the page for %v has %s", value, strconv.Quote(found))
			}
		}
	}
}
