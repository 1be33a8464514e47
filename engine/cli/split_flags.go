package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/input"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/resource"
)

// splitFlags say what is hidden from a model, and how its answers are scored.
type splitFlags struct {
	*modelFlags
	test, protocol string
	// at and metrics replace the manifest's, to which a build adds nDCG@10.
	at      []int
	metrics []string
}

// addSplitFlags gives a command the flags of the spec's evaluation, and --test.
func addSplitFlags(flags *modelFlags) *splitFlags {
	f := &splitFlags{modelFlags: flags}
	f.cmd.Flags().StringVar(&f.test, "test", "", "score on the interactions in `FILE`, which is read as DATASET is")
	f.addEvaluationFlags()
	return f
}

// addEvaluationFlags gives a command the fields of the spec's evaluation that say what is hidden.
func (f *modelFlags) addEvaluationFlags() {
	e := &f.spec.Evaluation
	f.add(
		specFlag{"split", "`way` to choose what is held out: date for one cut-off, random, or time for each user's latest (default: date if the data has times, else random)",
			setText(&e.Split), []string{"date", "random", "time"}},
		specFlag{"from", "`date` or time from which all events are held out (default: chosen from the data)", setText(&e.From), nil},
		specFlag{"fraction", "`share` that is held out: of each user's interactions (default: 0.2) or, by date, of all events", setPositive(&e.Fraction), nil},
		specFlag{"repeats", "score the lists that may hold what the user has already seen", onBool(func(on bool) { e.Repeats = on }), nil},
		specFlag{"seed", "`number` that decides every random choice", setInteger(&e.Seed, 0), nil},
		specFlag{"users", "score at most this `number` of users, chosen by a hash of their ids", setInteger(&e.Users, 1), nil},
		specFlag{"relevant-from", "count a hidden item as a hit only from this `value` up (default: any that is not disliked or rated low)", setNumber(&e.RelevantFrom), nil},
	)
}

// evaluation returns the checked options that the manifest and the flags make.
func (f *splitFlags) evaluation(args []string) (evaluate.Options, error) {
	spec, err := f.resolve(args)
	if err != nil {
		return evaluate.Options{}, err
	}
	o := *resource.EvaluationOptions(spec.Evaluation)
	o.Protocol = evaluate.Protocol(f.protocol)
	if f.at != nil {
		o.At = f.at
	}
	if f.metrics != nil {
		o.Metrics = f.metrics
	}
	switch changed := f.cmd.Flags().Changed; {
	case !changed("test"):
	case f.test == "":
		return o, invalid("--test is empty: name a file")
	case changed("split") || changed("from") || changed("fraction") || o.Protocol == evaluate.TopRated:
		return o, invalid("--test is a split of its own: leave out --split, --from, --fraction and --protocol top-rated")
	default:
		o.Split, o.From, o.Fraction = "", "", 0 // a manifest's are for its builds
	}
	return o, o.Validate()
}

// readSplit reads the data set and the catalogue that p names, and divides the data by --test or by o.
func (f *splitFlags) readSplit(cmd *cobra.Command, p pipeline.Options, o evaluate.Options) (*matrix.Interactions, *dataset.Summary, *evaluate.Split, error) {
	var testFiles, catalogFiles []dataset.File
	var err error
	if f.test != "" {
		if testFiles, err = input.Files(cmd.Context(), f.test, p.S3); err != nil {
			return nil, nil, nil, fmt.Errorf("--test: %w", err)
		}
	}
	if p.Catalog != nil {
		if catalogFiles, err = input.Files(cmd.Context(), p.Catalog.URI, p.S3); err != nil {
			return nil, nil, nil, err
		}
	}
	p.Data.Reading.KeepEvents = true
	p.WholeSplit = true
	interactions, summary, err := readData(cmd, p)
	if err != nil {
		return nil, nil, nil, err
	}
	data, warnings, err := p.Untrained(cmd.Context(), interactions, summary, catalogFiles)
	if err != nil {
		return nil, nil, nil, err
	}
	var split *evaluate.Split
	if f.test == "" {
		split, err = evaluate.NewSplit(cmd.Context(), data, o)
	} else if split, err = splitByFiles(cmd, data, testFiles, p.Data.Reading, o); err != nil {
		err = fmt.Errorf("--test: %w", err)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	warn(cmd, append(warnings, split.Notes...)...)
	return interactions, summary, split, nil
}

func splitByFiles(cmd *cobra.Command, data *model.Model, files []dataset.File, reading dataset.Options, o evaluate.Options) (*evaluate.Split, error) {
	test, summary, err := dataset.ReadTest(cmd.Context(), files, reading, data.Interactions)
	if err == nil && summary.Kind == dataset.Events {
		o, err = o.ListsOnly()
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range summary.Warnings {
		warn(cmd, "--test: "+warning)
	}
	return evaluate.Given(data, &model.Model{Interactions: test, Rules: *summary.Rules, Log: summary.Log}, o)
}
