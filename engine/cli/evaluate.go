package cli

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/report"
	"kindred.dev/kindred/engine/resource"
)

type evaluateFlags struct {
	*splitFlags
	grid   gridFlags
	report string
}

func (a *app) evaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate DATASET",
		Short: "Measure models on held-out data, beside simple baselines",
		Long: `Evaluate hides some interactions, trains on the rest, and measures how well the
hidden ones are recommended and predicted. It writes no model. Where the data
has times, it hides everything from one date on.

--mode, --similarity, --k, --weights, --ranking, --predictor, --predictor-k and
each --param take a list, and every combination is measured. A parameter goes to
the measures that have it.`,
		Example: `  kindred evaluate ratings.csv
  kindred evaluate ratings.csv --similarity gravity,jaccard --k 20,50,200 --report report.html
  kindred evaluate ratings.csv --param shrinkage=0,10,100 --metrics rmse
  kindred evaluate orders.csv --from 2024-11-01 --repeats
  kindred evaluate train.tsv --test test.tsv --protocol next-item --at 10,20
  kindred evaluate u.data --protocol top-rated --at 20 --similarity gravity --ranking prediction --predictor mean`,
		Args: oneDataset,
	}
	flags := cmd.Flags()
	f := &evaluateFlags{grid: addGridFlags(cmd)}
	f.splitFlags = addSplitFlags(a.addModelFlags(cmd, listedFlags...))
	flags.StringVar(&f.protocol, "protocol", "", "`way` to score: holdout, next-item for each hidden event in turn, or top-rated for one user's best at a time (default: holdout)")
	flags.IntSliceVar(&f.at, "at", nil, "`lengths` of the lists that are scored (default: 10)")
	flags.StringSliceVar(&f.metrics, "metrics", nil, "`names` of what to measure: "+strings.Join(quality.AllMetrics(), ", ")+" (default: those that apply)")
	flags.StringVar(&f.report, "report", "", "also draw the results in `FILE.html`")
	complete(cmd, "protocol", string(evaluate.Holdout), string(evaluate.NextItem), string(evaluate.TopRated))
	complete(cmd, "metrics", quality.AllMetrics()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.evaluate(cmd, f, args) }
	return cmd
}

func (a *app) evaluate(cmd *cobra.Command, f *evaluateFlags, args []string) error {
	if cmd.Flags().Changed("report") && !slices.Contains([]string{".html", ".htm"}, strings.ToLower(path.Ext(f.report))) {
		return invalid("--report %s: the report is a web page, so end its name in .html", f.report)
	}
	o, err := f.evaluation(args)
	if err != nil {
		return err
	}
	p, err := f.options(args)
	if err != nil {
		return err
	}
	if p.Tuning != nil {
		warn(cmd, "the manifest's tuning is left out, so unset settings take their defaults; kindred tune searches")
	}
	base := resource.Algorithm(p.Settings)
	if o.Protocol == evaluate.TopRated {
		base.Mode, base.Ranking = cmp.Or(base.Mode, string(matrix.UserMode)), cmp.Or(base.Ranking, string(model.SumRanking))
	}
	grid, err := f.grid.models(base)
	if err != nil {
		return err
	}
	if err := o.Admits(grid...); err != nil {
		return err
	}
	if f.report != "" {
		if err := a.checkWritable(cmd.Context(), f.report); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
	}
	defer limitMemory()()
	ratings, summary, split, err := f.readSplit(cmd, p, o)
	if err != nil {
		return err
	}
	trials, err := split.Compare(cmd.Context(), grid, p.MaxWork)
	if err != nil {
		return err
	}
	if err := a.printTrials(cmd, trials); err != nil || f.report == "" {
		return err
	}
	section := f.reportSection(p, summary)
	section.Interactions, section.Trials = ratings, trials
	return a.writeFile(cmd.Context(), f.report, func(w io.Writer) error { return report.Write(w, section) })
}

// reportSection names the inputs. A report gets passed around, so it has no folder's name and no id.
func (f *evaluateFlags) reportSection(p pipeline.Options, summary *dataset.Summary) report.Section {
	s := report.Section{Name: path.Base(p.Data.URI), Reading: pipeline.DescribeReading(p.Data.Reading, summary)}
	if excluded := len(p.Data.Reading.Exclude); excluded > 0 {
		s.Reading["exclude"] = fmt.Sprintf("%d listed", excluded)
	}
	if f.test != "" {
		s.Test = path.Base(f.test)
	}
	if p.Catalog != nil {
		s.Catalog = path.Base(p.Catalog.URI)
	}
	return s
}

type trialRow struct {
	Spec v1alpha1.Algorithm `json:"spec"`
	quality.Result
}

func (a *app) printTrials(cmd *cobra.Command, trials []evaluate.Trial) error {
	defer warnAboutTrials(cmd, trials)
	if a.output == jsonOutput {
		rows := make([]trialRow, len(trials))
		for i, trial := range trials {
			rows[i] = trialRow{resource.Algorithm(trial.Settings), trial.Result}
		}
		return printAll(a, cmd, nil, rows, nil)
	}
	settings, names := evaluate.Distinguishing(trials), trials[0].Names()
	figures := func(cells []string, metrics quality.Metrics) []string {
		for _, name := range names {
			cells = append(cells, metrics.Format(name))
		}
		return cells
	}
	header, rows := []string{}, make([][]string, len(trials))
	for _, setting := range settings {
		header = append(header, strings.ToUpper(setting.Name))
		for i, trial := range trials {
			rows[i] = append(rows[i], setting.Describe(trial.Settings))
		}
	}
	for i, trial := range trials {
		rows[i] = figures(rows[i], trial.Metrics)
	}
	for _, name := range names {
		header = append(header, strings.ToUpper(name))
	}
	for _, baseline := range trials[0].Baselines() {
		label := make([]string, len(settings))
		label[0] = "(" + baseline.Name + ")"
		rows = append(rows, figures(label, baseline.Metrics))
	}
	if err := printAll(a, cmd, header, rows, slices.Clip); err != nil {
		return err
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "\nScored %s, under %s\n", trials[0].DescribeUsers(), trials[0].Protocol)
	return err
}

func warnAboutTrials(cmd *cobra.Command, trials []evaluate.Trial) {
	warn(cmd, evaluate.Notes(trials)...)
	if !slices.ContainsFunc(trials, evaluate.Trial.BeatsPopularity) {
		blend := slices.IndexFunc(trials, func(t evaluate.Trial) bool { return t.Settings.Ranking == model.BlendRanking })
		metric := trials[0].Headline()
		warn(cmd, fmt.Sprintf("the popularity baseline is not beaten on %s; %s", metric, adviseOn(metric, trials[max(0, blend)].Settings)))
	}
}
