package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/tune"
)

func (a *app) tuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tune DATASET",
		Short: "Search for the settings that recommend best",
		Long: `Tune chooses the mode, the measure, its parameters, k, the weights and the
transform of the values. Whatever is set by a flag or in the manifest stays fixed.
It searches under ranking by sum, and then tries the best table in the blend.
The untuned blend stays unless that is 1% better, or ranking by sum is 5% better.

It first sets test data aside, or takes that of --test. Each trial is scored on a
validation split of the rest, and only the winner on the test data. The same data
gives the same choice. To tune at every build, use kindred build --tune.`,
		Example: `  kindred tune ratings.csv
  kindred tune ratings.csv --metric rmse
  kindred tune ratings.csv --similarity gravity --mode user --ranking sum --trials 20
  kindred tune train.tsv --test test.tsv --metric recall@20`,
		Args: cobra.MaximumNArgs(1),
	}
	f := addSplitFlags(a.addModelFlags(cmd))
	f.addTuningFlags()
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.tune(cmd, f, args) }
	return cmd
}

// addTuningFlags gives a command the fields of the spec's tuning. Either turns it on.
func (f *modelFlags) addTuningFlags() {
	inTuning := func(field func(*v1alpha1.Tuning) setter) setter {
		return setter{parse: func(text string) error {
			f.setTuning(true)
			return field(f.spec.Tuning).parse(text)
		}}
	}
	f.add(
		specFlag{"metric", "`name` of what tuning improves, such as recall@20 or rmse (default: ndcg@10)",
			inTuning(func(t *v1alpha1.Tuning) setter { return setText(&t.Metric) }), tune.Metrics()},
		specFlag{"trials", fmt.Sprintf("largest `number` of settings that tuning tries (default: %d, or %d for a blend of large data)", tune.DefaultTrials, tune.QuickTrials),
			inTuning(func(t *v1alpha1.Tuning) setter { return setInteger(&t.Trials, 1) }), nil},
	)
}

func (f *modelFlags) setTuning(on bool) {
	if f.spec.Tuning = cmp.Or(f.spec.Tuning, &v1alpha1.Tuning{}); !on {
		f.spec.Tuning = nil
	}
}

func (a *app) tune(cmd *cobra.Command, f *splitFlags, args []string) error {
	o, err := f.evaluation(args)
	if err != nil {
		return err
	}
	p, err := f.options(args)
	if err != nil {
		return err
	}
	p.Tuning, p.Evaluation = cmp.Or(p.Tuning, &tune.Options{}), &o
	if err := p.Validate(); err != nil {
		return err
	}
	goal := p.Tuning.Goal()
	if goal.IsError() && len(o.Metrics) == 0 {
		o.Metrics = tune.Metrics() // by default, errors are not measured on every kind of data
	}
	if o.At = append(o.At, goal.Length); len(o.Metrics) > 0 {
		o.Metrics = append(o.Metrics, goal.Metric)
	}
	p.Data.Reading.KeepRaw = p.TunesValues()
	defer limitMemory()()
	_, summary, split, err := f.readSplit(cmd, p, o)
	if err != nil {
		return err
	}
	outcome, warnings, err := pipeline.Tune(cmd.Context(), p, split.Train, summary)
	if err != nil {
		return err
	}
	best := outcome.Best()
	tested, err := split.Transformed(best.Values).Compare(cmd.Context(), []model.Settings{best.Settings}, p.MaxWork)
	if err != nil {
		return err
	}
	report := newTuneReport(outcome, tested[0].Result)
	if name := report.Metric; !report.Metrics.Beats(report.Popularity, name) {
		warnings = append(warnings, fmt.Sprintf("the winner does not beat the popularity baseline on %s; fix fewer settings or allow more trials, or else this data may hold little that is personal", name))
	}
	defer warn(cmd, warnings...)
	if a.output == jsonOutput {
		return a.printOne(cmd, report, nil)
	}
	return a.printTuning(cmd, outcome, report)
}

// tunedSpec is the part of a spec that tuning chooses.
type tunedSpec struct {
	v1alpha1.Algorithm
	Dataset struct {
		Values string `json:"values"`
	} `json:"dataset"`
}

func specOf(t tune.Trial) tunedSpec {
	spec := tunedSpec{Algorithm: resource.Algorithm(t.Settings)}
	spec.Dataset.Values = string(t.Values)
	return spec
}

// flagsOf spells a trial for a command line. Its words have been validated, and need no quotes.
func flagsOf(t tune.Trial) string {
	var words []string
	for _, d := range model.Descriptors() {
		if value := d.Value(t.Settings); value != "" {
			words = append(words, "--"+d.Name, value)
		}
	}
	parameters := t.Settings.Parameters()
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		words = append(words, "--param", name+"="+parameters[name])
	}
	return strings.Join(append(words, "--values", string(t.Values)), " ")
}

// tuneReport is the choice, its figures on the test data, and every trial's on the validation split.
type tuneReport struct {
	Spec tunedSpec `json:"spec"`
	quality.Result
	Metric          string     `json:"metric"`
	ValidationUsers int        `json:"validationUsers"`
	Leaderboard     []tunedRow `json:"leaderboard"`
}

type tunedRow struct {
	Spec       tunedSpec `json:"spec"`
	Validation float64   `json:"validation"`
}

func newTuneReport(outcome *tune.Outcome, tested quality.Result) tuneReport {
	report := tuneReport{Spec: specOf(outcome.Best()), Result: tested, Metric: outcome.Goal.String(), ValidationUsers: outcome.Users}
	for _, trial := range outcome.Trials {
		report.Leaderboard = append(report.Leaderboard, tunedRow{specOf(trial), trial.Score})
	}
	return report
}

// shownTrials is the length of the leaderboard in a table.
const shownTrials = 10

func (a *app) printTuning(cmd *cobra.Command, outcome *tune.Outcome, report tuneReport) error {
	spec, err := yaml.Marshal(map[string]tunedSpec{"spec": report.Spec})
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if _, err := fmt.Fprintf(out, "The best of %d trials, on a validation split of %d users:\n\n", len(outcome.Trials), outcome.Users); err != nil {
		return err
	}
	header, rows := leaderboard(outcome)
	if err := printAll(a, cmd, header, rows, slices.Clip); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "\nOn test data of %s, the winner's %s is %.4f (%s).\n\nAdd to the manifest:\n\n%s\nOr to kindred build:\n\n%s\n",
		report.DescribeUsers(), report.Metric, report.Metrics[report.Metric], describeBaselines(report.Result, report.Metric), spec, flagsOf(outcome.Best()))
	return err
}

// leaderboard returns the best trials and the untuned one, with the settings in which they differ.
func leaderboard(outcome *tune.Outcome) (header []string, rows [][]string) {
	shown := append(slices.Clone(outcome.Trials[:min(shownTrials, len(outcome.Trials))]), outcome.Untuned)
	models := make([]evaluate.Trial, len(shown))
	for i, trial := range shown {
		models[i].Settings = trial.Settings.WithDefaults()
		rows = append(rows, []string{strconv.Itoa(i + 1), fourDecimals(trial.Score), string(trial.Values)})
	}
	rows[len(rows)-1][0] = "untuned"
	header = []string{"PLACE", strings.ToUpper(outcome.Goal.String()), "VALUES"}
	for _, setting := range evaluate.Distinguishing(models) {
		header = append(header, strings.ToUpper(setting.Name))
		for i := range rows {
			rows[i] = append(rows[i], setting.Describe(models[i].Settings))
		}
	}
	return header, rows
}
