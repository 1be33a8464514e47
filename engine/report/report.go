// Package report draws an evaluation as one HTML page that needs no other file.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
)

// Section is the evaluation of one data set.
type Section struct {
	// Name is what the page calls the data set.
	Name         string
	Interactions *matrix.Interactions
	// Trials holds at least one, all from the same split.
	Trials []evaluate.Trial
}

//go:embed page.html
var source string

var (
	numbers = message.NewPrinter(language.English)
	page    = template.Must(template.New("page").Funcs(template.FuncMap{"count": count, "figure": figure}).Parse(source))
)

func count(n int) string          { return numbers.Sprint(n) }
func figure(value float64) string { return strconv.FormatFloat(value, 'f', 4, 64) }

// Write writes the page. It shows counts and figures, and no user's or item's id.
func Write(w io.Writer, sections ...Section) error {
	views := make([]view, len(sections))
	for i, section := range sections {
		views[i] = newView(section)
	}
	return page.Execute(w, views)
}

// view is a section as the template reads it.
type view struct {
	Section
	Result quality.Result // of the best trial
	Best   string
	// Users and Items count those with an interaction.
	Users, Items int
	Density      string
	Notes        []string
	Metrics      []string
	Settings     []model.Descriptor // those that vary
	Fixed        []string
	Rows         []row
	Quality      []plot
	Data         []plot
}

type row struct {
	Settings []string
	Cells    []cell
}

type cell struct {
	Value       string
	Best, Loses bool
}

func newView(s Section) view {
	best := bestAt(s.Trials[0].Headline(), s.Trials)
	users, items := s.Interactions.Active()
	cells := float64(users) * float64(items)
	v := view{
		Section:  s,
		Users:    users,
		Items:    items,
		Result:   best.Result,
		Density:  fmt.Sprintf("%.3g%%", 100*float64(s.Interactions.ByUser.Entries())/cells),
		Notes:    evaluate.Notes(s.Trials),
		Metrics:  best.Names(),
		Settings: evaluate.Distinguishing(s.Trials),
		Data:     longTails(s.Interactions),
	}
	v.Best = best.Settings.Label(v.Settings)
	for _, setting := range model.Descriptors() {
		if !slices.ContainsFunc(v.Settings, func(shown model.Descriptor) bool { return shown.Name == setting.Name }) {
			v.Fixed = append(v.Fixed, setting.Name+" "+setting.Describe(best.Settings))
		}
	}
	for _, trial := range s.Trials {
		v.Rows = append(v.Rows, v.row(trial))
	}
	for _, metric := range v.Metrics {
		measured := slices.DeleteFunc(slices.Clone(s.Trials), func(t evaluate.Trial) bool { return !t.Metrics.Beats(nil, metric) })
		if name, _, _ := strings.Cut(metric, "@"); slices.Contains(plotted, name) && len(measured) > 0 {
			v.Quality = append(v.Quality, qualityPlot(metric, measured))
		}
	}
	return v
}

var plotted = []string{quality.NDCG, quality.Precision, quality.Recall, quality.Coverage, quality.RMSE, quality.MAE, quality.SupportedRMSE}

func (v view) row(trial evaluate.Trial) (r row) {
	for _, setting := range v.Settings {
		r.Settings = append(r.Settings, setting.Describe(trial.Settings))
	}
	for _, metric := range v.Metrics {
		_, measured := trial.Metrics[metric]
		r.Cells = append(r.Cells, cell{
			Value: trial.Metrics.Format(metric),
			Best:  len(v.Trials) > 1 && measured && !bestAt(metric, v.Trials).Metrics.Beats(trial.Metrics, metric),
			Loses: trial.Popularity.Beats(trial.Metrics, metric),
		})
	}
	return r
}

// bestAt returns the first of the trials that do best on a metric.
func bestAt(metric string, trials []evaluate.Trial) evaluate.Trial {
	best := trials[0]
	for _, trial := range trials {
		if trial.Metrics.Beats(best.Metrics, metric) {
			best = trial
		}
	}
	return best
}
