package task_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
)

func roundTrip(t *testing.T, report task.Report) task.Report {
	t.Helper()
	data, err := report.Marshal()
	parsed, ok := task.ParseReport(string(data))
	if err != nil || !ok || len(data) > 4096 {
		t.Fatalf("%d bytes, parsed: %v, error: %v", len(data), ok, err)
	}
	return parsed
}

// The schema allows four list lengths, each with six metrics.
func TestLargestReportKeepsWhatTheGateJudges(t *testing.T) {
	all := map[string]float64{"rmse": 1.0 / 3, "mae": 1.0 / 3}
	for _, name := range []string{"ndcg", "precision", "recall", "map", "hitrate", "coverage"} {
		for _, at := range []int{10, 998, 999, 1000} {
			all[fmt.Sprint(name, "@", at)] = 0.001 / 3
		}
	}
	summary := v1alpha1.Summary{Measurement: v1alpha1.Measurement{Metrics: all, Protocol: strings.Repeat("p", 200)}}
	sent := &v1alpha1.RevisionInfo{Summary: summary, Previous: &summary, Popularity: all, Warnings: slices.Repeat([]string{strings.Repeat("w", 300)}, 20)}
	sent.Comparison = &v1alpha1.Comparison{Control: &summary.Measurement, Baseline: &summary.Measurement, Remeasured: all}
	got := roundTrip(t, task.Report{Info: sent}).Info
	if c := got.Comparison; c.Control.Metrics[gate.Headline]*c.Baseline.Metrics[gate.Headline]*c.Remeasured[gate.Headline] == 0 {
		t.Errorf("the comparison has lost its headline: %+v", c)
	}
	if !reflect.DeepEqual(got.Summary, summary) || !reflect.DeepEqual(*got.Previous, summary) || got.Popularity[gate.Headline] == 0 {
		t.Errorf("got %+v", got)
	}
	if len(sent.Warnings) != 20 {
		t.Error("the caller's value was changed")
	}
}

func FuzzLongMessageKeepsBothEnds(f *testing.F) {
	for _, middle := range []string{"a", "é", "\x00<", "\xff", "日本"} {
		f.Add(middle)
	}
	f.Fuzz(func(t *testing.T, middle string) {
		got := roundTrip(t, task.Report{Message: "cause: " + strings.Repeat(middle, 5000/(len(middle)+1)) + "; advice"}).Message
		if !strings.HasPrefix(got, "cause: ") || !strings.HasSuffix(got, "; advice") {
			t.Errorf("got %q", got)
		}
	})
}

func TestRequestSurvivesTheEnvironment(t *testing.T) {
	sent := task.Request{Kind: task.Shard, Location: "s3://data/$(KINDRED_DATA_AWS_SECRET_ACCESS_KEY)/$$/"}
	value := task.Encode(sent)
	if strings.Contains(value, "$") {
		t.Errorf("Kubernetes would expand %s", value)
	}
	t.Setenv(task.RequestEnv, value)
	t.Setenv("JOB_COMPLETION_INDEX", "3")
	if got, err := task.FromEnv(); err != nil || got.Location != sent.Location || got.Shard != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
}
