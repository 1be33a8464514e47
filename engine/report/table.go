package report

import (
	"strings"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/model"
)

// table has the metrics of one list length, or the errors of ratings. That few fit across a printed page.
type table struct {
	Settings        []model.Descriptor
	Metrics         []string
	Rows, Baselines []row
}

type row struct {
	Settings []string
	Cells    []cell
}

type cell struct {
	Value       string
	Best, Loses bool
}

func newTables(trials []evaluate.Trial, settings []model.Descriptor) (tables []table) {
	byLength := map[string]int{}
	for _, metric := range trials[0].Names() {
		_, length, _ := strings.Cut(metric, "@")
		if _, known := byLength[length]; !known {
			byLength[length], tables = len(tables), append(tables, table{Settings: settings})
		}
		t := &tables[byLength[length]]
		t.Metrics = append(t.Metrics, metric)
	}
	for i := range tables {
		tables[i].fill(trials)
	}
	return tables
}

func (t *table) fill(trials []evaluate.Trial) {
	best := make([]float64, len(t.Metrics))
	for i, metric := range t.Metrics {
		best[i] = winningFigure(metric, trials)
	}
	for _, trial := range trials {
		var r row
		for _, setting := range t.Settings {
			r.Settings = append(r.Settings, setting.Describe(trial.Settings))
		}
		for i, metric := range t.Metrics {
			value, measured := trial.Metrics[metric]
			r.Cells = append(r.Cells, cell{trial.Metrics.Format(metric), measured && value == best[i], trial.Popularity.Beats(trial.Metrics, metric)})
		}
		t.Rows = append(t.Rows, r)
	}
	for _, baseline := range trials[0].Baselines() {
		r, measured := row{Settings: []string{baselineName(baseline.Name, t.Metrics[0])}}, false
		for _, metric := range t.Metrics {
			r.Cells = append(r.Cells, cell{Value: baseline.Metrics.Format(metric)})
			measured = measured || baseline.Metrics.Beats(nil, metric)
		}
		if measured {
			t.Baselines = append(t.Baselines, r)
		}
	}
}
