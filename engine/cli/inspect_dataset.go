package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/pipeline"
)

// datasetReport is what inspect prints of a data set.
type datasetReport struct {
	*dataset.Summary
	// PerUser counts each user's items, and PerItem each item's users.
	PerUser dataset.Spread `json:"perUser"`
	PerItem dataset.Spread `json:"perItem"`
	Catalog []fieldReport  `json:"catalog,omitempty"`
	// BuildMemory is in bytes, as are the two amounts that a build takes if it spills.
	BuildMemory    int64 `json:"buildMemory"`
	SpillingMemory int64 `json:"spillingMemory"`
	SpillingDisk   int64 `json:"spillingDisk"`
}

func (a *app) inspectDataset(cmd *cobra.Command, o pipeline.Options) error {
	if err := o.Validate(); err != nil {
		return err
	}
	defer limitMemory()()
	r, summary, err := readData(cmd, o)
	if err != nil {
		return err
	}
	report := datasetReport{Summary: summary}
	report.PerUser, report.PerItem = dataset.Spreads(r)
	c, warnings, err := pipeline.ReadCatalog(cmd.Context(), o, r, summary)
	if err != nil {
		return err
	}
	warn(cmd, warnings...)
	summary.Warnings = append(summary.Warnings, warnings...)
	settings := o.Settings.WithDefaults()
	needs := o.Needs(summary.Extent)
	report.BuildMemory, report.SpillingMemory, report.SpillingDisk = needs.Memory, needs.LeastMemory, needs.Disk
	if c != nil {
		for _, field := range c.Fields {
			report.Catalog = append(report.Catalog, reportField(field))
		}
	}
	memory := [][2]string{{"build memory", fmt.Sprintf("about %s in %s mode with k = %d", humanize.IBytes(uint64(report.BuildMemory)), settings.Mode, settings.K)}}
	if needs.LeastMemory < needs.Memory*3/4 {
		memory = append(memory, [2]string{"  or", needs.DescribeSpilling()})
	}
	return a.printOne(cmd, report, slices.Concat(
		[][2]string{{"data set", o.Data.URI}}, report.fileLines(), report.matrixLines(), memory))
}

func (d datasetReport) fileLines() [][2]string {
	var roles []string
	c := d.Columns
	for _, role := range [][2]string{{"user", c.User}, {"item", c.Item}, {"value", c.Value}, {"time", c.Time}, {"event", c.Event}} {
		if role[1] != "" {
			roles = append(roles, role[0]+"="+role[1])
		}
	}
	lines := [][2]string{
		{"form", fmt.Sprintf("%s (%s, %s)", d.Form, dataset.Count(d.Files, "file"), humanize.IBytes(uint64(d.Bytes)))},
		{"columns", strings.Join(roles, ", ")},
	}
	if len(d.Unused) > 0 {
		lines = append(lines, [2]string{"  unused", table.QuoteAll(d.Unused)})
	}
	lines = append(lines, [2]string{"rows", humanize.Comma(d.Rows)})
	if d.DuplicateRows > 0 {
		lines = append(lines, [2]string{"  duplicates", fmt.Sprintf("%s, merged by %s", humanize.Comma(d.DuplicateRows), d.Duplicates)})
	}
	for _, skip := range d.Skipped {
		lines = append(lines, [2]string{"  skipped", humanize.Comma(skip.Count) + " " + skip.Text})
	}
	return lines
}

func (d datasetReport) matrixLines() [][2]string {
	count := func(kept, found int64) string {
		if kept == found {
			return humanize.Comma(kept)
		}
		return fmt.Sprintf("%s (of %s found)", humanize.Comma(kept), humanize.Comma(found))
	}
	values := fmt.Sprintf("%s from %g to %g", d.Kind, float32(d.RawScale.Min), float32(d.RawScale.Max))
	if d.Kind == dataset.Events && d.RawScale.Min == 1 {
		values = "bare events, each a 1"
	}
	if d.Values != matrix.Raw {
		values += fmt.Sprintf(", flattened to %s values", d.Values)
	}
	lines := slices.Concat(
		[][2]string{{"users", count(int64(d.Users), int64(d.Found.Users))}}, spreadLines(d.PerUser, "item"),
		[][2]string{{"items", count(int64(d.Items), int64(d.Found.Items))}}, spreadLines(d.PerItem, "user"),
		[][2]string{
			{"  long tail", fmt.Sprintf("the most popular tenth has %.0f%% of the interactions", 100*d.PerItem.TopTenth)},
			{"interactions", count(d.Interactions, d.Found.Interactions)},
			{"values", values},
		})
	if !d.Newest.IsZero() {
		lines = append(lines, [2]string{"times", d.Oldest.Format(time.DateTime) + " to " + d.Newest.Format(time.DateTime) + " UTC"})
	}
	for i, field := range d.Catalog {
		if lines = append(lines, [2]string{"", field.String()}); i == 0 {
			lines[len(lines)-1][0] = "catalogue"
		}
	}
	return lines
}

func spreadLines(s dataset.Spread, noun string) [][2]string {
	return [][2]string{
		{"  such as", table.QuoteAll(s.Examples)},
		{"  " + noun + "s each", fmt.Sprintf("median %s, most %s (%s); %s with only one",
			humanize.Comma(int64(s.Median)), humanize.Comma(int64(s.Most)), table.Quote(s.Largest), humanize.Comma(int64(s.Single)))},
	}
}
