package cli

import (
	"cmp"
	"math"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/recommend"
)

type similarFlags struct {
	*listFlags
	user, item, by string
	all, signed    bool
}

type similarRow struct {
	ID         string  `json:"id"`
	Neighbour  string  `json:"neighbour"`
	Similarity float32 `json:"similarity"`
	itemFields
}

func (a *app) similarCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "similar MODEL (--user ID | --item ID | --all)",
		Short: "Print the neighbours of an item, a user or every row",
		Long: `Similar prints neighbours, best first. Those of the model's own mode come from
its table, and the others are computed with the same measure.`,
		Example: `  kindred similar model --item 50 -n 10
  kindred similar model --item 50 --by next
  kindred similar model --user 196 --signed
  kindred similar model --all -o json`,
		Args: cobra.ExactArgs(1),
	}
	f, flags := &similarFlags{listFlags: addListFlags(cmd, 0, "most `neighbours` in each list (default: all)")}, cmd.Flags()
	f.addOffsetFlag(cmd)
	flags.StringVar(&f.user, "user", "", "the user's `id`")
	flags.StringVar(&f.item, "item", "", "the item's `id`")
	flags.BoolVar(&f.all, "all", false, "print the whole table")
	flags.BoolVar(&f.signed, "signed", false, "compute every similarity that is defined, zero and negative ones too")
	flags.StringVar(&f.by, "by", "", "`relation` between items: together, next or alike (default: together, or alike for an --item that has no such neighbours)")
	cmd.MarkFlagsMutuallyExclusive("by", "user")
	cmd.MarkFlagsMutuallyExclusive("by", "signed")
	cmd.MarkFlagsOneRequired("user", "item", "all")
	cmd.MarkFlagsMutuallyExclusive("user", "item", "all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opened, err := a.openModel(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer opened.Close()
		return asFlag(a.similar(cmd, recommend.NewUnguarded(opened.Model), f))
	}
	return cmd
}

func (a *app) similar(cmd *cobra.Command, r *recommend.Recommender, f *similarFlags) error {
	m := r.Model()
	columns, err := f.columns(r)
	if err != nil {
		return err
	}
	mode, split := matrix.ItemMode, r.SplitItems
	if cmd.Flags().Changed("user") || f.all && f.by == "" && m.Settings.Mode == matrix.UserMode {
		if len(f.fields) > 0 {
			return invalid("--fields: users have no catalogue fields")
		}
		mode, split, columns = matrix.UserMode, r.SplitUsers, nil
	}
	o, ids := f.options(split), m.Interactions.RowIDs(mode)
	if o.NoFallback = true; !cmd.Flags().Changed("n") {
		o.N = math.MaxInt32
	}
	first, end := int32(0), int32(ids.Len())
	if !f.all {
		id := cmp.Or(f.user, f.item)
		row, known := ids.Lookup(id)
		if !known {
			return fault.New(fault.NotFound, "the model has no %s %q; kindred inspect DATASET shows how ids are spelled", mode, id)
		}
		first, end = row, row+1
	}
	list := r.Similar
	if f.signed {
		list = r.Signed
	} else if f.by != "" || mode == matrix.ItemMode && !f.all {
		list = func(_ matrix.Mode, item int32, o recommend.Options) ([]recommend.Result, error) {
			return r.SimilarItems(item, recommend.Relation(f.by), o)
		}
	}
	out := newPrinter(a, cmd, columns.header("ID", "NEIGHBOUR", "SIMILARITY"), func(row similarRow) []string {
		return columns.cells(row.itemFields, row.ID, row.Neighbour, showScore(row.Similarity))
	})
	for i := first; i < end; i++ {
		results, err := list(mode, i, o)
		if err := cmp.Or(err, cmd.Context().Err(), printSimilar(out, ids, columns, i, results)); err != nil {
			return err
		}
	}
	return out.flush()
}

func printSimilar(out *printer[similarRow], ids matrix.IDs, columns fieldColumns, i int32, results []recommend.Result) error {
	for _, result := range results {
		if err := out.print(similarRow{ids.At(i), ids.At(result.Index), result.Score, columns.of(result.Index)}); err != nil {
			return err
		}
	}
	return nil
}
