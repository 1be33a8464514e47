package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/export"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export MODEL (neighbours | recommendations) --out FILE",
		Short: "Write the neighbours, or every user's recommendations, to a file",
		Long: `Export writes a file that a warehouse can load. It appears whole or not at all.

The columns are id, neighbour, similarity and rank, or user, item, score, source
and rank. In CSV, an id that a spreadsheet would run as a formula gets an
apostrophe before it; Parquet and JSON Lines keep every id as it is.`,
		Example: `  kindred export model recommendations --out top.parquet -n 20
  kindred export model neighbours --out s3://warehouse/neighbours.csv`,
		Args: cobra.ExactArgs(2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return []string{string(export.Neighbours), string(export.Recommendations)}, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
	}
	out := cmd.Flags().String("out", "", "path or s3:// address of the `FILE` to write")
	format := cmd.Flags().String("format", "", "the file's `format`: parquet, csv or jsonl (default: its extension)")
	n := cmd.Flags().IntP("n", "n", 0, "`length` of each list (default: 10 recommendations, or all neighbours)")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	complete(cmd, "format", string(export.Parquet), string(export.CSV), string(export.JSONLines))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o := export.Options{Kind: export.Kind(args[1]), Format: cmp.Or(export.Format(*format), export.FormatOf(*out)), N: *n}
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
		return a.writeFile(cmd.Context(), *out, func(w io.Writer) error { return export.Write(cmd.Context(), w, opened.Model, o) })
	}
	return cmd
}
