package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/export"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/recommend"
)

type exportFlags struct {
	*listFlags
	out, format, usersFrom string
	users                  []string
}

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export MODEL (neighbours | recommendations) --out FILE",
		Short: "Write the neighbours, or users' recommendations, to a file",
		Long: `Export writes a file that a warehouse can load. It appears whole or not at all.

The columns are id, neighbour, similarity and rank, or user, item, score, source
and rank; then revision, and those of --fields. In CSV, text that a spreadsheet
would run as a formula gets an apostrophe before it; Parquet and JSON Lines keep
all text as it is.`,
		Example: `  kindred export model recommendations --out top.parquet -n 20
  kindred export model recommendations --out mail.csv --users-from readers.txt --filter 'price<20' --fields title,price
  kindred export model neighbours --out s3://warehouse/neighbours.csv`,
		Args: cobra.ExactArgs(2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return []string{string(export.Neighbours), string(export.Recommendations)}, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
	}
	f := &exportFlags{listFlags: addListFlags(cmd, 0, "`length` of each list (default: 10 recommendations, or all neighbours)")}
	f.addPersonalFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "path or s3:// address of the `FILE` to write")
	flags.StringVar(&f.format, "format", "", "the file's `format`: parquet, csv or jsonl (default: its extension)")
	flags.StringArrayVar(&f.users, "users", nil, "list only for these `ids`, with commas between")
	flags.StringVar(&f.usersFrom, "users-from", "", "list only for the users in this `file`, which has an id on each line")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	complete(cmd, "format", string(export.Parquet), string(export.CSV), string(export.JSONLines))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o := export.Options{Kind: export.Kind(args[1]), Format: cmp.Or(export.Format(f.format), export.FormatOf(f.out)), N: f.N}
		if o.Format == "" {
			return invalid("end --out in .parquet, .csv or .jsonl, or give --format")
		}
		if err := o.Validate(); err != nil {
			return err
		}
		opened, err := a.openModel(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer opened.Close()
		if err := f.shape(cmd, recommend.New(opened.Model), &o); err != nil {
			return err
		}
		return asFlag(a.writeFile(cmd.Context(), f.out, func(w io.Writer) error {
			return export.Write(cmd.Context(), w, opened.Model, opened.Manifest.Revision, o)
		}))
	}
	return cmd
}

// shape adds the options whose ids can only be told apart with the model at hand.
func (f *exportFlags) shape(cmd *cobra.Command, r *recommend.Recommender, o *export.Options) error {
	split := r.SplitItems
	if o.Kind == export.Neighbours && r.Model().Settings.Mode == matrix.UserMode {
		split = r.SplitUsers
	}
	list := f.options(split)
	o.Fields, o.Filter, o.Cap, o.Boost, o.Exclude, o.Only = f.fieldNames(), list.Filter, list.Cap, list.Boost, list.Exclude, list.Only
	o.Repeats, o.New, o.NoFallback, o.Users = list.Repeats, list.New, list.NoFallback, splitEach(f.users, r.SplitUsers)
	if cmd.Flags().Changed("users-from") {
		listed, err := readUsers(f.usersFrom, r)
		if err != nil {
			return err
		}
		o.Users = append(o.Users, listed...)
	} else if o.Users == nil {
		return nil
	}
	return checkUsers(cmd, r, o.Users)
}
