//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"kindred.dev/kindred/hack/sample"
)

func TestTwentyModels(t *testing.T) {
	measures := []string{"cosine", "jaccard", "gravity", "pearson", "centered-cosine"}
	var models []*model
	for n := range 4 {
		team := newTenant(t)
		team.put("ratings.csv", sample.Ratings(uint64(n), customers))
		for _, measure := range measures {
			spec := fmt.Sprintf("similarity: %s, mode: %s", measure, []string{"item", "user"}[n%2])
			if len(models) == 0 {
				spec += fmt.Sprintf(", dataset: {uri: %q}", team.uri("absent.csv"))
			}
			models = append(models, team.create(measure, "%s", spec))
		}
	}

	broken, revisions := models[0], map[string]bool{}
	for _, m := range models[1:] {
		revision := m.ready()
		revisions[revision] = true
		m.answers(revision, "baker-1")
	}
	check(t, expect(len(revisions) == 19, "19 different models have %d revisions", len(revisions)))
	broken.says("NotFound", "absent.csv")

	check(t, mentions(metricsOf(t, operatorService),
		fmt.Sprintf(`kindred_model_condition{model="cosine",namespace=%q,status="True",type="Stalled"} 1`, broken.namespace),
		fmt.Sprintf(`kindred_model_condition{model="jaccard",namespace=%q,status="True",type="Ready"} 1`, broken.namespace)))
}

func TestTuningShowsItsChoice(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.put("ratings.csv", sample.Ratings(1, customers))
	m := team.create("tuned", "mode: item, k: 17, tuning: {trials: 8}")
	revision := m.ready()
	m.answers(revision, "baker-1")

	tuned := entry(m.status(), revision).Tuned
	check(t, expect(tuned != nil && tuned.Similarity != "" && tuned.K == 17, "with k fixed at 17, tuning chose %+v", tuned))
}

// The dashboard and the alerts ask only for metrics that exist.
func TestMonitoring(t *testing.T) {
	t.Parallel()
	m, _ := newTenant(t).serve("live: {}")
	m.pinAndRetrain()
	m.edit("serving: {canary: {percent: 0}}")
	m.ready()
	exposed := metricsOf(t, m.key()) + metricsOf(t, operatorService)
	for _, file := range []string{"alerts.yaml", "dashboard.json"} {
		text, err := os.ReadFile("charts/kindred/files/" + file)
		check(t, err)
		names := regexp.MustCompile(`kindred_\w+`).FindAllString(string(text), -1)
		check(t, expect(len(names) > 0, "%s names no metric", file))
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^` + name + `[{ ]`).MatchString(exposed) {
				t.Errorf("%s names %s, which nothing exposes", file, name)
			}
		}
	}
}

func TestMovieLens(t *testing.T) {
	ratings, err := os.ReadFile(filepath.Join(os.Getenv("KINDRED_DATA"), "ml-100k/u.data"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("KINDRED_DATA holds no ml-100k/u.data")
	}
	check(t, err)
	team := newTenant(t)
	team.put("ml-100k/u.data", ratings)

	began := time.Now()
	m := team.create("movies", "dataset: {uri: %q}, mode: user, similarity: gravity, k: 200", team.uri("ml-100k/u.data"))
	revision := m.ready()
	t.Logf("from apply to Ready: %.1f s", time.Since(began).Seconds())

	built := entry(m.status(), revision)
	check(t, expect(built.Users == 943 && built.Items == 1682 && built.Interactions == 100_000, "built: %+v", built))
	check(t, expect(m.answers(revision, "196").Items[0].Source == "neighbours", "user 196 got the fallback"))
}
