package report_test

import (
	"fmt"
	"regexp"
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
			Popularity: quality.Metrics{"precision@10": precision / 2, "rmse": 1},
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

func TestPointsLieWhereTheirValuesDo(t *testing.T) {
	page := write("data", trial("gravity", 1000, 0.4, 0.9), trial("gravity", 10, 0.1, 0.9), trial("gravity", 100, 0.2, 0.9),
		trial("jaccard", 10, 0.5, 0.8), trial("jaccard", 100, 0, 0.8), trial("jaccard", 1000, 0, 0.8))
	// The axes run from 10 to 1000 by ratio, and from 0 at the bottom to 0.5.
	for _, want := range []string{`d="M12 176L200 132L388 44"`, `d="M12 0L200 220L388 220"`, "<b>jaccard, k 10</b>", "--k cannot change rmse"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	// RMSE does not depend on k here, so it gets a bar for each measure and the baseline.
	if got := regexp.MustCompile(`width: (\d+)%"`).FindAllStringSubmatch(page, -1); len(got) != 3 || got[0][1] != "80" || got[2][1] != "100" {
		t.Errorf("the bars are %v", got)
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
			if loses := strings.Contains(page, "does not beat"); loses != (value == 0) {
				t.Errorf("the verdict on %v is wrong", value)
			}
		}
	}
}
