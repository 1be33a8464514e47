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
	Result   evaluate.Result // of the best trial
	Best     string
	Density  string
	Notes    []string
	Metrics  []string
	Settings []model.Descriptor // those that vary
	Fixed    []string
	Rows     []row
	Quality  []plot
	Data     []plot
}

type row struct {
	Settings []string
	Cells    []cell
}

type cell struct {
	Value       float64
	Best, Loses bool
}

func newView(s Section) view {
	best := bestAt(s.Trials[0].Headline(), s.Trials)
	cells := float64(s.Interactions.Users.Len()) * float64(s.Interactions.Items.Len())
	v := view{
		Section:  s,
		Result:   best.Result,
		Density:  fmt.Sprintf("%.3g%%", 100*float64(s.Interactions.ByUser.Entries())/cells),
		Notes:    evaluate.Notes(s.Trials),
		Metrics:  best.Metrics.Names(),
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
		if name, _, _ := strings.Cut(metric, "@"); slices.Contains(plotted, name) {
			v.Quality = append(v.Quality, qualityPlot(metric, s.Trials))
		}
	}
	return v
}

var plotted = []string{evaluate.NDCG, evaluate.Precision, evaluate.Recall, evaluate.Coverage, evaluate.RMSE, evaluate.MAE, evaluate.SupportedRMSE}

func (v view) row(trial evaluate.Trial) (r row) {
	for _, setting := range v.Settings {
		r.Settings = append(r.Settings, setting.Describe(trial.Settings))
	}
	for _, metric := range v.Metrics {
		value := trial.Metrics[metric]
		r.Cells = append(r.Cells, cell{
			Value: value,
			Best:  len(v.Trials) > 1 && value == bestAt(metric, v.Trials).Metrics[metric],
			Loses: evaluate.Better(metric, trial.Popularity[metric], value),
		})
	}
	return r
}

// bestAt returns the first of the trials that do best on a metric.
func bestAt(metric string, trials []evaluate.Trial) evaluate.Trial {
	best := trials[0]
	for _, trial := range trials {
		if evaluate.Better(metric, trial.Metrics[metric], best.Metrics[metric]) {
			best = trial
		}
	}
	return best
}
