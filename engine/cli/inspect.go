package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/sanitize"
	"kindred.dev/kindred/engine/store"
)

func (a *app) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect (DATASET | MODEL)",
		Short: "Show how a data set is understood, or what a model holds",
		Long: `For a data set, inspect shows how it is read, which is how build would read it.
For a model, it checks every object and shows the settings, counts and quality.`,
		Example: `  kindred inspect ratings.csv
  kindred inspect orders.csv --columns user=InvoiceNo,item=StockCode
  kindred inspect model -o json`,
		Args: oneDataset,
	}
	flags := a.addModelFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := flags.options(args)
		if err != nil {
			return err
		}
		s, err := store.At(o.Data.URI, o.S3)
		if err != nil {
			return err
		}
		if isModel, err := holdsModel(cmd.Context(), s); err != nil {
			return err
		} else if !isModel {
			return a.inspectDataset(cmd, o)
		}
		manifest, err := revision.Verify(cmd.Context(), s)
		if err != nil {
			return err
		}
		return a.printModel(cmd, s, manifest, false)
	}
	return cmd
}

// holdsModel reports whether s has a Kindred manifest, even a damaged one.
func holdsModel(ctx context.Context, s store.Store) (bool, error) {
	_, err := revision.ReadManifest(ctx, s)
	switch fault.ReasonOf(err) {
	case fault.DamagedRevision:
		return revision.Exists(ctx, s)
	case fault.NotFound, fault.AccessDenied: // it may be a data set, and reading it reports any fault
		return false, nil
	}
	return true, err
}

// modelReport is what build and inspect print of a model.
type modelReport struct {
	Revision string `json:"revision"`
	Location string `json:"location"`
	// Reused says that the model was up to date. Seconds are then the earlier build's.
	Reused bool `json:"reused,omitempty"`
	revision.Counts
	Bytes      int64             `json:"bytes"`
	Created    time.Time         `json:"created"`
	Settings   model.Settings    `json:"settings"`
	Dataset    map[string]string `json:"dataset"`
	Evaluation *quality.Result   `json:"evaluation,omitempty"`
	Blend      *blend.Summary    `json:"blend,omitempty"`
	// NotEvaluated says why there is no Evaluation.
	NotEvaluated string           `json:"notEvaluated,omitempty"`
	Seconds      revision.Seconds `json:"seconds"`
	Source       revision.Source  `json:"source"`
	Exports      []string         `json:"exports,omitempty"`
}

func (a *app) printModel(cmd *cobra.Command, s store.Store, m *revision.Manifest, reused bool) error {
	warnAbout(cmd, m)
	if reused {
		fmt.Fprintln(cmd.ErrOrStderr(), sanitize.Text(s.URI("")), "is up to date, so nothing was built")
	}
	lines := [][2]string{
		{"model", s.URI("")},
		{"revision", m.Revision},
		{"data set", m.Source.URI},
		{"  read with", describeDataset(m.DatasetSettings())},
		{"users", humanize.Comma(int64(m.Counts.Users))},
		{"items", humanize.Comma(int64(m.Counts.Items))},
		{"interactions", humanize.Comma(int64(m.Counts.Interactions))},
		{"settings", describeSettings(m)},
		{"size", humanize.IBytes(uint64(m.Size()))},
		{"built", m.Created.Format(time.RFC3339) + " in " + describeSeconds(m.Seconds)},
	}
	lines = append(lines, describeBlend(m.Blend)...)
	if e := m.Evaluation; e != nil {
		scored := e.DescribeUsers()
		if e.Sampled {
			scored += ", with a model of a sample"
		}
		lines = append(lines, [2]string{"evaluated on", scored})
		for _, metric := range e.Names() {
			lines = append(lines, [2]string{"  " + metric, fmt.Sprintf("%s (%s)", e.Metrics.Format(metric), describeBaselines(*e, metric))})
		}
	} else if m.NotEvaluated != "" {
		lines = append(lines, [2]string{"not evaluated", m.NotEvaluated})
	}
	for _, key := range m.Exports() {
		lines = append(lines, [2]string{"export", s.URI(key)})
	}
	return a.printOne(cmd, modelReport{
		Revision: m.Revision, Location: s.URI(""), Reused: reused, Counts: m.Counts, Bytes: m.Size(), Created: m.Created,
		Settings: m.Settings, Dataset: m.DatasetSettings(),
		Blend: m.Blend, Evaluation: m.Evaluation, NotEvaluated: m.NotEvaluated, Seconds: m.Seconds, Source: m.Source, Exports: m.Exports(),
	}, lines)
}

// describeBaselines gives their figures on a metric, as in "popularity 0.0712, trending 0.0834".
func describeBaselines(e quality.Result, metric string) string {
	if quality.IsError(metric) {
		return "biases alone " + e.Popularity.Format(metric)
	}
	var figures []string
	for _, baseline := range e.Baselines() {
		figures = append(figures, baseline.Name+" "+baseline.Metrics.Format(metric))
	}
	return strings.Join(figures, ", ")
}

// describeBlend gives each signal's share of the best scores, the greatest first.
func describeBlend(b *blend.Summary) [][2]string {
	if b == nil {
		return nil
	}
	if b.Cases == 0 {
		return [][2]string{{"blend", "default weights, as there is too little data to fit them"}}
	}
	describe := func(shares map[string]float64) string {
		names := slices.Sorted(maps.Keys(shares))
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(shares[b], shares[a]) })
		for i, name := range names {
			names[i] = fmt.Sprintf("%s %.0f%%", name, 100*shares[name])
		}
		return strings.Join(names, ", ")
	}
	lines := [][2]string{{"blend", "fitted on " + humanize.Comma(int64(b.Cases)) + " cases"}, {"  signals", describe(b.Shares)}}
	if b.RepeatShares != nil {
		lines = append(lines, [2]string{"  with repeats", describe(b.RepeatShares)})
	}
	return lines
}

func describeSettings(m *revision.Manifest) string {
	text := m.Settings.Label(model.Descriptors())
	if m.Tuned {
		text += " (tuned)"
	}
	return text
}

func describeDataset(settings map[string]string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		words = append(words, name+" "+settings[name])
	}
	return strings.Join(words, ", ")
}

func describeSeconds(s revision.Seconds) string {
	var steps []string
	names := []string{"read", "tune", "evaluate", "blend", "neighbours", "export", "write"}
	for i, seconds := range []float64{s.Read, s.Tune, s.Evaluate, s.Blend, s.Neighbours, s.Export, s.Write} {
		if seconds > 0 {
			steps = append(steps, fmt.Sprintf("%s %.2f", names[i], seconds))
		}
	}
	return fmt.Sprintf("%.2f s (%s)", s.Total(), strings.Join(steps, ", "))
}
