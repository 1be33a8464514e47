package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/input"
	"kindred.dev/kindred/engine/matrix"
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
func addSplitFlags(model *modelFlags) *splitFlags {
	f, flags, e := &splitFlags{modelFlags: model}, model.cmd.Flags(), &model.spec.Evaluation
	flags.StringVar(&f.test, "test", "", "score on the interactions in `FILE`, which is read as DATASET is")
	f.add(
		specFlag{"split", "`way` to choose what is held out: random, or time for each user's latest (default: random)", setText(&e.Split), []string{"random", "time"}},
		specFlag{"fraction", "`share` of each user's interactions that is held out (default: 0.2)", setPositive(&e.Fraction), nil},
		specFlag{"seed", "`number` that decides every random choice", setInteger(&e.Seed, 0), nil},
		specFlag{"users", "score at most this `number` of users, chosen by a hash of their ids", setInteger(&e.Users, 1), nil},
		specFlag{"relevant-from", "count a hidden item as a hit only from this `value` up", setNumber(&e.RelevantFrom), nil},
	)
	return f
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
	case changed("split") || changed("fraction") || o.Protocol == evaluate.TopRated:
		return o, invalid("--test is a split of its own: leave out --split, --fraction and --protocol")
	default:
		o.Split, o.Fraction = "", 0 // a manifest's are for its builds
	}
	return o, o.Validate()
}

// readSplit reads the data set that p names, and divides it by --test or by o.
func (f *splitFlags) readSplit(cmd *cobra.Command, p pipeline.Options, o evaluate.Options) (*matrix.Interactions, *dataset.Summary, *evaluate.Split, error) {
	var testFiles []dataset.File
	if f.test != "" {
		var err error
		if testFiles, err = input.Files(cmd.Context(), f.test, p.S3); err != nil {
			return nil, nil, nil, fmt.Errorf("--test: %w", err)
		}
	}
	p.Data.Reading.KeepTimes = o.Split == evaluate.Time
	ratings, summary, err := readData(cmd, p)
	if err != nil {
		return nil, nil, nil, err
	}
	if f.test == "" {
		split, err := evaluate.NewSplit(cmd.Context(), ratings, o)
		return ratings, summary, split, err
	}
	split, err := splitByFiles(cmd, ratings, testFiles, p.Data.Reading, o)
	if err != nil {
		return nil, nil, nil, fmt.Errorf("--test: %w", err)
	}
	return ratings, summary, split, nil
}

func splitByFiles(cmd *cobra.Command, ratings *matrix.Interactions, files []dataset.File, reading dataset.Options, o evaluate.Options) (*evaluate.Split, error) {
	test, summary, err := dataset.ReadTest(cmd.Context(), files, reading, ratings)
	if err == nil && summary.Kind == dataset.Events {
		o, err = o.ListsOnly()
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range summary.Warnings {
		warn(cmd, "--test: "+warning)
	}
	split, err := evaluate.Given(ratings, test, o)
	if err != nil {
		return nil, err
	}
	if split.Overlap > 0 {
		warn(cmd, fmt.Sprintf("the data set also has %d of the test set's pairs; they are not trained on", split.Overlap))
	}
	if split.Strangers > 0 {
		warn(cmd, fmt.Sprintf("the data set lacks %d of the test set's users; they get the most popular items", split.Strangers))
	}
	return split, nil
}
