package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/store"
)

// specFlag is a flag that sets a field of the resource's spec.
type specFlag struct {
	name, usage string
	set         setter
	// choices are offered to the shell. The engine does the checking.
	choices []string
}

// textFlags are the same for a data set and for a catalogue, whose flags have a prefix.
func textFlags(prefix string, t *v1alpha1.Text) []specFlag {
	return []specFlag{
		{prefix + "delimiter", "`text` between fields, or tab or space (default: detected)", setText(&t.Delimiter), nil},
		{prefix + "header", "whether the first row names the columns; write --" + prefix + "header=false if not (default: detected)", setBool(&t.Header), nil},
		{prefix + "encoding", "character `encoding`, such as latin1 (default: UTF-8)", setText(&t.Encoding), nil},
		{prefix + "quotes", "`way` that a quoted field holds a quote: double, backslash or none", setText(&t.Quotes), []string{"double", "backslash", "none"}},
		{prefix + "decimal", "decimal `mark`, where it is ambiguous: point or comma", setText(&t.Decimal), []string{"point", "comma"}},
		{prefix + "date-order", "`order` of dates, where it is ambiguous: dmy or mdy", setText(&t.DateOrder), []string{"dmy", "mdy"}},
	}
}

func readingFlags(spec *v1alpha1.Spec) []specFlag {
	d := &spec.Dataset
	columns := map[string]*v1alpha1.Scalar{"user": &d.Columns.User, "item": &d.Columns.Item, "value": &d.Columns.Value, "time": &d.Columns.Time, "event": &d.Columns.Event}
	return slices.Concat([]specFlag{
		{"columns", "`roles` of columns, by name or position from 1: user=A,item=B,value=C,time=D,event=E", setRoles(columns), nil},
	}, textFlags("", &d.Text), []specFlag{
		{"ids", "`way` to read ids such as 17850.0: auto, text or integer", setText(&d.IDs), []string{"auto", "text", "integer"}},
		{"max-bad-rows", "`number` of malformed rows that may be skipped", setInteger(&d.MaxBadRows, 0), nil},
		{"ready-marker", "`name` of a file beside the data, without which it is unfinished", setText(&d.ReadyMarker), nil},
		{"exclude", "`items` to leave out, with commas between", appendList(&d.Exclude), nil},
		{"exclude-users", "`users` to leave out, with commas between", appendList(&d.ExcludeUsers), nil},
		{"window", "keep only the rows within this `time` of the newest, such as 90d", setText(&d.Window), nil},
		{"event-weights", "`weights` of the kinds of event, such as view=1,buy=5", setPairs(&d.EventWeights, parseNumber), nil},
		{"seen-events", "`kinds` of event that hide an item from its user, with commas between (default: all)", appendList(&d.SeenEvents), nil},
		{"half-life", "`time` before the newest row at which a value is halved, such as 30d", setText(&d.HalfLife), nil},
		{"duplicates", "`way` to merge the rows of one user and item: latest, sum or max", setText(&d.Duplicates), []string{"latest", "sum", "max"}},
		{"min-value", "drop merged values below this `number`", setNumber(&d.MinValue), nil},
		{"max-items-per-user", "drop users with more than this `number` of items", setInteger(&d.Limits.MaxItemsPerUser, 0), nil},
		{"min-items-per-user", "drop users with fewer than this `number` of items", setInteger(&d.Limits.MinItemsPerUser, 0), nil},
		{"min-users-per-item", "drop items with fewer than this `number` of users", setInteger(&d.Limits.MinUsersPerItem, 0), nil},
		{"values", "`transform` of the merged values: raw, binary or log", setText(&d.Values), []string{"raw", "binary", "log"}},
		{"scale", "range of the ratings, as `MIN:MAX` (default: the data's own)", setScale(&d.Scale), nil},
	})
}

func catalogFlags(c *v1alpha1.Catalog) []specFlag {
	columns := map[string]*v1alpha1.Scalar{"item": &c.Columns.Item, "title": &c.Columns.Title}
	return slices.Concat([]specFlag{
		{"catalog", "`location` of item titles and attributes", setText(&c.URI), nil},
		{"catalog-columns", "`roles` of the catalogue's columns: item=A,title=B", setRoles(columns), nil},
		{"catalog-attributes", "`columns` of the catalogue to keep (default: the facts of each item)", appendList(&c.Columns.Attributes), nil},
		{"catalog-separator", "`text` between the values in one cell of the catalogue, or none (default: |)", setText(&c.Separator), nil},
	}, textFlags("catalog-", &c.Text))
}

// algorithmFlags has a flag for each of model's descriptors, and --param after the measure.
func algorithmFlags(a *v1alpha1.Algorithm) (flags []specFlag) {
	fields := resource.AlgorithmFields(a)
	for _, d := range model.Descriptors() {
		flag := specFlag{d.Name, d.Usage, setter{parse: fields[d.Path].Set}, d.Choices}
		if d.Choices != nil {
			flag.usage += ": " + d.ChoiceList()
		}
		flag.usage += " (default: " + d.Default + ")"
		if d.Name != model.SimilaritySetting {
			flags = append(flags, flag)
			continue
		}
		flag.choices = measureChoices()
		flags = append(flags, flag,
			specFlag{"param", "a parameter of the measure or of learned weights, as `name=value`; may be repeated", setPairs(&a.Parameters, parseScalar), nil})
	}
	return flags
}

func measureChoices() (choices []string) {
	for _, definition := range similarity.Definitions() {
		choices = append(choices, cobra.CompletionWithDesc(definition.Name, definition.Summary))
	}
	return choices
}

// modelFlags are a command's -f and model flags. Flags override the manifest.
type modelFlags struct {
	// live is the location of the live log, if the command has one.
	live string
	app  *app
	cmd  *cobra.Command
	file string
	spec v1alpha1.Spec
	// manifest is kept, since a pipe can be read only once.
	manifest *v1alpha1.Spec
	// changes set fields of spec, in the order of the command line, once the manifest is read.
	changes []func() error
}

// addModelFlags gives a command -f and every model flag, except those that it defines itself.
func (a *app) addModelFlags(cmd *cobra.Command, except ...string) *modelFlags {
	f := &modelFlags{app: a, cmd: cmd, spec: v1alpha1.Spec{Catalog: &v1alpha1.Catalog{}}}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&f.file, "file", "f", "", "take the settings from a RecommenderModel's `manifest`; flags override it")
	cobra.CheckErr(cmd.MarkFlagFilename("file", "yaml", "yml", "json"))
	maxWork := specFlag{"max-work", "refuse a table estimated at more CPU-`seconds` than this (default: a day)", setPositive(&f.spec.Build.MaxWork), nil}
	for heading, flags := range map[string][]specFlag{
		modelHeading:   append(algorithmFlags(&f.spec.Algorithm), maxWork),
		dataHeading:    readingFlags(&f.spec),
		catalogHeading: catalogFlags(f.spec.Catalog),
	} {
		for _, flag := range flags {
			if !slices.Contains(except, flag.name) {
				f.add(flag)
				listUnder(heading, cmd.Flags().Lookup(flag.name))
			}
		}
	}
	return f
}

func (f *modelFlags) add(flags ...specFlag) {
	for _, flag := range flags {
		record := func(text string) error {
			f.changes = append(f.changes, func() error {
				if err := flag.set.parse(text); err != nil {
					return invalid("--%s %s: %w", flag.name, text, err)
				}
				return nil
			})
			return nil
		}
		if flag.set.bare {
			f.cmd.Flags().BoolFunc(flag.name, flag.usage, record)
		} else {
			f.cmd.Flags().Func(flag.name, flag.usage, record)
		}
		if flag.choices != nil {
			complete(f.cmd, flag.name, flag.choices...)
		}
	}
}

// oneDataset is the Args of a command whose DATASET a manifest may name instead.
func oneDataset(_ *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("%q follows the DATASET %q: to read several files, name their folder", args[1], args[0])
	}
	return nil
}

// resolve returns the spec that the manifest, the flags and DATASET, if it is in args, make.
func (f *modelFlags) resolve(args []string) (v1alpha1.Spec, error) {
	// The flags point into f.spec and its catalogue, so both are filled in place.
	catalog := f.spec.Catalog
	if f.file != "" && f.manifest == nil {
		manifest, err := resource.ReadManifest(f.file)
		if err != nil {
			return manifest, err
		}
		f.manifest = &manifest
	}
	f.spec = *cmp.Or(f.manifest, &v1alpha1.Spec{}).DeepCopy()
	*catalog = *cmp.Or(f.spec.Catalog, &v1alpha1.Catalog{})
	f.spec.Catalog = catalog
	for _, change := range f.changes {
		if err := change(); err != nil {
			return f.spec, err
		}
	}
	spec := *f.spec.DeepCopy()
	if len(args) > 0 {
		spec.Dataset.URI = v1alpha1.URI(args[0])
	}
	if catalog.URI == "" {
		spec.Catalog = nil
	}
	switch {
	case spec.Dataset.URI == "" && f.live == "":
		return spec, invalid("name a DATASET, or give -f with a manifest that does\nUsage: %s", f.cmd.UseLine())
	case catalog.URI == "" && f.describesCatalog():
		return spec, invalid("the --catalog-… flags describe a catalogue: name one with --catalog")
	}
	return spec, nil
}

func (f *modelFlags) describesCatalog() bool {
	return slices.ContainsFunc(catalogFlags(f.spec.Catalog), func(flag specFlag) bool {
		return flag.name != "catalog" && f.cmd.Flags().Changed(flag.name)
	})
}

// options maps the resolved spec to the engine's options, which are not yet validated.
func (f *modelFlags) options(args []string) (pipeline.Options, error) {
	spec, err := f.resolve(args)
	if err != nil {
		return pipeline.Options{}, err
	}
	o, err := resource.Options(spec, f.app.s3.over(spec.S3))
	if o.Builder, o.Live = f.app.version, nil; err == nil && f.live != "" {
		o.Live = &pipeline.Live{}
		o.Live.Store, err = store.At(f.live, f.app.s3.over(*cmp.Or(spec.Storage.S3, &spec.S3)))
	}
	return o, err
}

// readData reads the data set that o names, and prints its warnings.
func readData(cmd *cobra.Command, o pipeline.Options) (*matrix.Interactions, *dataset.Summary, error) {
	ratings, summary, err := pipeline.Read(cmd.Context(), o)
	if err == nil {
		warn(cmd, summary.Warnings...)
	}
	return ratings, summary, err
}
