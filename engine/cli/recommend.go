package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/recommend"
)

type recommendFlags struct {
	*listFlags
	user         string
	history      []string
	all          bool
	minDeviation float64
}

func (a *app) recommendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recommend MODEL (--user ID | --history a,b | --all)",
		Short: "Print recommendations for a user, a basket or everyone",
		Long: `Recommend prints what the HTTP API would answer. Popular items fill the places
that the model cannot, and an unknown user gets only those.`,
		Example: `  kindred recommend model --user 196
  kindred recommend model --history 50,181=5 --explain
  kindred recommend model --user 196 --filter genres:Comedy --cap year:2 --fields genres,year
  kindred recommend model --all -o json`,
		Args: cobra.ExactArgs(1),
	}
	f, flags := &recommendFlags{listFlags: addListFlags(cmd, 10, "`number` of items in each list")}, cmd.Flags()
	flags.StringVar(&f.user, "user", "", "the user's `id`")
	flags.StringArrayVar(&f.history, "history", nil, "`items` of a basket, or the user's latest, oldest first, each as ID, ID=VALUE or ID=EVENT, with commas between")
	flags.BoolVar(&f.all, "all", false, "list for every user")
	f.addOffsetFlag(cmd)
	f.addPersonalFlags(cmd)
	flags.BoolVar(&f.Explain, "explain", false, "say which items of the history, and which signals, add most to each score")
	flags.Float64Var(&f.minDeviation, "min-deviation", 0, "with ranking by prediction, list only items predicted more than this `number` above the mean")
	cmd.MarkFlagsOneRequired("user", "history", "all")
	cmd.MarkFlagsMutuallyExclusive("user", "all")
	cmd.MarkFlagsMutuallyExclusive("history", "all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opened, err := a.openModel(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer opened.Close()
		return asFlag(a.recommend(cmd, recommend.NewUnguarded(opened.Model), f))
	}
	return cmd
}

func (a *app) recommend(cmd *cobra.Command, r *recommend.Recommender, f *recommendFlags) error {
	m, o := r.Model(), f.options(r.SplitItems)
	if cmd.Flags().Changed("min-deviation") {
		o.MinDeviation = &f.minDeviation
	}
	columns, err := f.columns(r)
	if err != nil {
		return err
	}
	header := columns.header("USER", "ITEM", "SCORE", "SOURCE")
	if o.Explain {
		header = append(header, "BECAUSE")
	}
	out := newPrinter(a, cmd, header, func(row recommendation) []string { return row.cells(columns) })
	show := func(user string, results []recommend.Result) error {
		for _, result := range results {
			if err := out.print(newRecommendation(m, columns, user, result)); err != nil {
				return err
			}
		}
		return nil
	}
	if f.all {
		err = r.All(cmd.Context(), o, func(user int32, results []recommend.Result) error {
			return show(m.Interactions.Users.At(user), results)
		})
	} else if results, failure := f.forOne(cmd, r, o); failure != nil {
		err = failure
	} else {
		err = show(f.user, results)
	}
	if err != nil {
		return err
	}
	return out.flush()
}

func (f *recommendFlags) forOne(cmd *cobra.Command, r *recommend.Recommender, o recommend.Options) ([]recommend.Result, error) {
	user, known := r.FindUser(f.user)
	if !known && cmd.Flags().Changed("user") {
		warn(cmd, fmt.Sprintf("the model has no user %q", f.user))
	}
	user, err := f.withHistory(cmd, r, user)
	if err != nil {
		return nil, err
	}
	return r.Recommend(cmd.Context(), user, o)
}

func (f *recommendFlags) withHistory(cmd *cobra.Command, r *recommend.Recommender, user recommend.User) (recommend.User, error) {
	var events []recommend.Event
	for _, text := range splitEach(f.history, r.SplitItems) {
		event := recommend.Event{Item: text}
		if _, known := r.FindItem(text); !known && strings.LastIndex(text, "=") > 0 {
			at := strings.LastIndex(text, "=")
			event = recommend.Event{Item: text[:at], Kind: text[at+1:]}
			if value, err := strconv.ParseFloat(event.Kind, 64); err == nil {
				event.Value, event.Kind = &value, ""
			}
		}
		if _, known := r.FindItem(event.Item); !known {
			warn(cmd, fmt.Sprintf("the model has no item %q", event.Item))
		}
		events = append(events, event)
	}
	user, _, err := r.WithEvents(user, events)
	return user, err
}

type recommendation struct {
	User   string           `json:"user"`
	Item   string           `json:"item"`
	Score  float32          `json:"score"`
	Source recommend.Source `json:"source"`
	itemFields
	Explanation *explanation `json:"explanation,omitempty"`
}

type explanation struct {
	Because   []reason           `json:"because"`
	Remainder float32            `json:"remainder"`
	Signals   map[string]float32 `json:"signals,omitempty"`
}

type reason struct {
	ID           string  `json:"id"`
	Value        float32 `json:"value"`
	Contribution float32 `json:"contribution"`
}

func newRecommendation(m *model.Model, columns fieldColumns, user string, result recommend.Result) recommendation {
	items := m.Interactions.Items
	row := recommendation{User: user, Item: items.At(result.Index), Score: result.Score, Source: result.Source, itemFields: columns.of(result.Index)}
	if why := result.Why; why != nil {
		row.Explanation = &explanation{Because: []reason{}, Remainder: why.Remainder}
		row.Explanation.Signals = map[string]float32{}
		for _, part := range why.Signals {
			row.Explanation.Signals[part.Name] = part.Contribution
		}
		for _, r := range why.Reasons {
			row.Explanation.Because = append(row.Explanation.Because, reason{items.At(r.Item), r.Value, r.Contribution})
		}
	}
	return row
}

func (row recommendation) cells(columns fieldColumns) []string {
	cells := columns.cells(row.itemFields, row.User, row.Item, showScore(row.Score), string(row.Source))
	if row.Explanation != nil {
		var because []string
		for _, r := range row.Explanation.Because {
			name := r.ID
			if r.ID == row.Item {
				name = "(repeat)"
			}
			because = append(because, fmt.Sprintf("%s +%.3g", name, r.Contribution))
		}
		for _, signal := range []blend.Signal{blend.Popular, blend.Trending} {
			if amount, ok := row.Explanation.Signals[signal.String()]; ok {
				because = append(because, fmt.Sprintf("(%s) +%.3g", signal, amount))
			}
		}
		cells = append(cells, strings.Join(because, ", "))
	}
	return cells
}
