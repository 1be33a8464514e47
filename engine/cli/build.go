package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/sizing"
	"kindred.dev/kindred/engine/store"
)

func (a *app) buildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build DATASET --out MODEL",
		Short: "Build a model from a data set",
		Long: `Build reads a data set, measures the settings on held-out data, finds the
neighbours and writes the model.

A model that is already at MODEL is replaced once the new one is whole, and no
other file there is touched. If neither the data nor the settings have changed,
nothing is built.`,
		Example: `  kindred build ratings.csv --out model
  kindred build ratings.csv --out model --tune
  kindred build ratings.csv --out model --mode user --similarity gravity --k 200
  kindred build s3://data/orders/ --out s3://models/shop/ --columns user=customer,item=sku
  kindred build ratings.csv --out model --live log
  kindred build -f model.yaml --out model`,
		Args: oneDataset,
	}
	out := cmd.Flags().String("out", "", "folder or s3:// prefix to write the `MODEL` to")
	force := cmd.Flags().Bool("force", false, "build even if MODEL is up to date")
	cobra.CheckErr(cmp.Or(cmd.MarkFlagRequired("out"), cmd.MarkFlagDirname("out")))
	flags := a.addBuildFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := flags.resolve(args)
		if err != nil {
			return err
		}
		if *out == "-" {
			return invalid("a model is several files, so it cannot go to standard output: give --out a folder")
		}
		s, err := store.At(*out, a.s3.over(*cmp.Or(spec.Storage.S3, &spec.S3)))
		if err != nil {
			return err
		}
		plan, err := flags.plan(args)
		if err != nil {
			return err
		}
		manifest, reused, err := build(cmd, plan, s, *force)
		if err != nil {
			return err
		}
		for _, violation := range gate.Check(spec.Gate, resource.RevisionInfo(manifest)) {
			warn(cmd, "in a cluster, the gate would not let this model be served: "+violation)
		}
		return a.printModel(cmd, s, manifest, reused)
	}
	return cmd
}

// addBuildFlags gives a command the model flags, and those of a build's other steps.
func (a *app) addBuildFlags(cmd *cobra.Command) *modelFlags {
	f := a.addModelFlags(cmd)
	f.add(specFlag{"tune", "search for the best of the settings that are left unset", onBool(f.setTuning), nil})
	cmd.Flags().StringVar(&f.live, "live", "", liveUsage)
	f.addTuningFlags()
	f.addEvaluationFlags()
	f.add(specFlag{"no-evaluate", "do not measure the model on held-out data", onBool(func(off bool) { f.spec.Evaluation.Disabled = off }), nil})
	return f
}

func (f *modelFlags) plan(args []string) (*pipeline.Plan, error) {
	o, err := f.options(args)
	if err != nil {
		return nil, err
	}
	sayIfSpilling := sizing.Announcer(func(text string) { warn(f.cmd, text) })
	o.Sized = func(needs sizing.Needs) error {
		sayIfSpilling(needs)
		return nil
	}
	return pipeline.NewPlan(f.cmd.Context(), o)
}

// train builds in memory the model that the command line describes, and prints its warnings.
func (f *modelFlags) train(args []string) (*model.Model, *revision.Manifest, error) {
	plan, err := f.plan(args)
	if err != nil {
		return nil, nil, err
	}
	defer limitMemory()()
	m, manifest, err := plan.Train(f.cmd.Context())
	if err == nil {
		warnAbout(f.cmd, manifest)
	}
	return m, manifest, err
}

func build(cmd *cobra.Command, plan *pipeline.Plan, out store.Store, force bool) (manifest *revision.Manifest, reused bool, err error) {
	if !force {
		if manifest, err = plan.Reuse(cmd.Context(), out); manifest != nil || err != nil {
			return manifest, true, err
		}
	}
	earlier, err := revision.ReadManifest(cmd.Context(), out)
	if err := fault.Ignore(err, fault.NotFound, fault.DamagedRevision, revision.NewerFormat); err != nil {
		return nil, false, err
	}
	if plan.Follow(earlier); !force {
		plan.ReuseTables(out)
	}
	defer limitMemory()()
	manifest, err = plan.Build(cmd.Context(), out)
	return manifest, false, err
}

// limitMemory lets a build spill what its memory cannot hold. It also lowers GOGC, to keep the peak near
// the live heap. That is a few large arrays without pointers, so a collection costs almost nothing.
func limitMemory() (restore func()) {
	before := debug.SetGCPercent(20)
	unlimit := memory.Limit(int64(min(float64(debug.SetMemoryLimit(-1))/heapShare, 1<<62)), func(err error) { os.Exit(fail(err)) })
	return func() {
		debug.SetGCPercent(before)
		unlimit()
	}
}

func warnAbout(cmd *cobra.Command, manifest *revision.Manifest) {
	warn(cmd, manifest.Source.Warnings...)
	if e := manifest.Evaluation; e != nil && !e.BeatsPopularity() {
		metric := e.Headline()
		warn(cmd, fmt.Sprintf("the model does not beat the most popular items: %s is %.4f against their %.4f, over %s; %s",
			metric, e.Metrics[metric], e.Popularity[metric], e.DescribeUsers(), adviseOn(metric, manifest.Settings)))
	}
}

// adviseOn says what to do about a model that loses to the popularity baseline on a metric.
func adviseOn(metric string, s model.Settings) string {
	switch {
	case quality.IsError(metric):
		return "kindred tune --metric rmse looks for settings that predict better"
	case s.Ranking != model.BlendRanking:
		return "try the default ranking, blend, which weighs popularity too"
	}
	return "the blend weighs popularity already, so the data may hold too little of each user; check its columns with kindred inspect, and add times or a catalogue"
}
