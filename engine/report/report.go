// Package report draws an evaluation as one HTML page that needs no other file.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"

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
	Name string
	// Test and Catalog name the other files, if there were any.
	Test, Catalog string
	// Reading holds the data set's settings, such as its filters, by name.
	Reading      map[string]string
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
	views, colours := make([]view, len(sections)), palette{}
	for i, section := range sections {
		views[i] = newView(section, colours)
	}
	return page.Execute(w, views)
}

// view is a section as the template reads it.
type view struct {
	Section
	// Users and Items count those with an interaction.
	Users, Items int
	Density      string
	Result       quality.Result // of the best trial
	Verdict      verdict
	Notes        []string
	// Fixed spells the settings that all trials share.
	Fixed         string
	Tables        []table
	Quality, Data []plot
}

func newView(s Section, colours palette) view {
	trials, varied := asShown(s.Trials), evaluate.Distinguishing(s.Trials)
	fixed := slices.DeleteFunc(model.Descriptors(), func(setting model.Descriptor) bool {
		return slices.ContainsFunc(varied, func(v model.Descriptor) bool { return v.Name == setting.Name })
	})
	users, items := s.Interactions.Active()
	v := view{
		Section: s,
		Users:   users,
		Items:   items,
		Density: fmt.Sprintf("%.3g%%", 100*float64(s.Interactions.ByUser.Entries())/float64(users)/float64(items)),
		Result:  bestAt(trials[0].Headline(), trials).Result,
		Verdict: newVerdict(trials, varied),
		Notes:   evaluate.Notes(trials),
		Fixed:   trials[0].Settings.Label(fixed),
		Tables:  newTables(trials, varied),
		Data:    longTails(s.Interactions),
	}
	for _, metric := range trials[0].Names() {
		measured := slices.DeleteFunc(slices.Clone(trials), func(t evaluate.Trial) bool { return !t.Metrics.Beats(nil, metric) })
		if len(measured) > 0 {
			v.Quality = append(v.Quality, qualityPlot(metric, measured, colours))
		}
	}
	return v
}
