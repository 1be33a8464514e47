package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/predict"
	"kindred.dev/kindred/engine/resource"
)

func (a *app) predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict MODEL (--user ID --item ID | --pairs FILE)",
		Short: "Predict the rating that a user would give an item",
		Long: `Predict prints the rating within the scale, the raw value before it was clipped,
and the number of neighbours behind it. An unknown user or item counts as an
average one.

FILE has a user and an item in each row, in any form that a data set can have.
The results are in its order.`,
		Example: `  kindred predict model --user 196 --item 242
  kindred predict model --pairs pairs.csv -o json`,
		Args: cobra.ExactArgs(1),
	}
	var one dataset.Pair
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&one.User, "user", "", "the user's `id`")
	flags.StringVar(&one.Item, "item", "", "the item's `id`")
	file := flags.String("pairs", "", "`FILE` of users and items, or - for standard input")
	cmd.MarkFlagsOneRequired("user", "item", "pairs")
	cmd.MarkFlagsRequiredTogether("user", "item")
	cmd.MarkFlagsMutuallyExclusive("user", "pairs")
	reading := &modelFlags{app: a, cmd: cmd, spec: v1alpha1.Spec{Catalog: &v1alpha1.Catalog{}}}
	reading.add(slices.DeleteFunc(readingFlags(&reading.spec), func(flag specFlag) bool {
		return !slices.Contains([]string{"columns", "delimiter", "header", "encoding", "quotes"}, flag.name)
	})...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opened, err := a.openModel(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer opened.Close()
		pairs := []dataset.Pair{one}
		if flags.Changed("pairs") {
			if pairs, err = reading.readPairs(cmd.Context(), *file); err != nil {
				return err
			}
		}
		return a.predict(cmd, opened.Model, pairs)
	}
	return cmd
}

func (f *modelFlags) readPairs(ctx context.Context, location string) ([]dataset.Pair, error) {
	if location == "" {
		return nil, invalid("--pairs is empty: name a file")
	}
	spec, err := f.resolve([]string{location})
	if err != nil {
		return nil, err
	}
	files, err := f.app.files(ctx, location)
	if err != nil {
		return nil, err
	}
	return dataset.ReadPairs(ctx, files, resource.ReadingOptions(spec.Dataset))
}

type predictionRow struct {
	User    string  `json:"user"`
	Item    string  `json:"item"`
	Rating  float64 `json:"rating"`
	Raw     float64 `json:"raw"`
	Support int     `json:"support"`
}

func (a *app) predict(cmd *cobra.Command, m *model.Model, named []dataset.Pair) error {
	users, items := lookup{mode: matrix.UserMode, ids: m.Interactions.Users}, lookup{mode: matrix.ItemMode, ids: m.Interactions.Items}
	pairs := make([]predict.Pair, len(named))
	for i, pair := range named {
		pairs[i] = predict.Pair{User: users.index(pair.User), Item: items.index(pair.Item)}
	}
	if len(pairs) == 0 {
		warn(cmd, "--pairs has no rows")
	}
	users.warn(cmd, len(pairs))
	items.warn(cmd, len(pairs))
	if r := m.Interactions; r.Scale.Min == r.Scale.Max {
		warn(cmd, fmt.Sprintf("every value in the model is %g, and so is every prediction; kindred recommend scores items", r.Scale.Min))
	} else if r.Transform == matrix.Log {
		warn(cmd, "the model holds ln(1 + value), and predicts on that scale; build it with --values raw to predict the values themselves")
	}
	predictions, err := predict.New(m).Pairs(cmd.Context(), pairs)
	if err != nil {
		return err
	}
	out := newPrinter(a, cmd, []string{"USER", "ITEM", "RATING", "RAW", "SUPPORT"}, func(row predictionRow) []string {
		return []string{row.User, row.Item, fourDecimals(row.Rating), fourDecimals(row.Raw), strconv.Itoa(row.Support)}
	})
	for i, p := range predictions {
		if err := out.print(predictionRow{named[i].User, named[i].Item, p.Rating, p.Raw, p.Support}); err != nil {
			return err
		}
	}
	return out.flush()
}

func fourDecimals(value float64) string { return strconv.FormatFloat(value, 'f', 4, 64) }

// lookup finds users or items, and keeps count of those that the model lacks.
type lookup struct {
	mode         matrix.Mode
	ids          matrix.IDs
	unknown      int
	firstUnknown string
}

func (l *lookup) index(id string) int32 {
	if i, ok := l.ids.Lookup(id); ok {
		return i
	}
	if l.unknown++; l.unknown == 1 {
		l.firstUnknown = id
	}
	return predict.Unknown
}

func (l *lookup) warn(cmd *cobra.Command, pairs int) {
	switch {
	case l.unknown == 0:
	case pairs == 1:
		warn(cmd, fmt.Sprintf("the model has no %s %q, and takes an average one", l.mode, l.firstUnknown))
	default:
		warn(cmd, fmt.Sprintf("in %d of %d pairs the model does not have the %s, such as %q, and takes an average one", l.unknown, pairs, l.mode, l.firstUnknown))
	}
}
