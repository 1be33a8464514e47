package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/retention"
)

func (a *app) purgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "purge LOCATION",
		Short: "Remove a deleted model's revisions",
		Long: `Purge removes the revisions at one model's location, finished or not, or the one
revision that LOCATION itself holds. It removes no file that Kindred did not
write, and refuses a location above a model's.

Delete the RecommenderModel first: purge cannot know what is being served.`,
		Example: `  kindred purge s3://data/kindred/production/shop/movies/ --dry-run
  kindred purge s3://data/kindred/production/shop/movies/`,
		Args: cobra.ExactArgs(1),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "list what would be removed, and remove nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.modelStore(args[0])
		if err != nil {
			return err
		}
		locations, purgeErr := retention.Purge(cmd.Context(), s, *dryRun)
		type row struct {
			Location string `json:"location"`
			Removed  bool   `json:"removed"`
		}
		verb := "removed"
		if *dryRun {
			verb = "would remove"
		}
		rows := make([]row, len(locations))
		for i, location := range locations {
			rows[i] = row{location, !*dryRun}
		}
		if purgeErr == nil && len(rows) == 0 {
			warn(cmd, s.URI("")+" holds no revisions")
		}
		return cmp.Or(printAll(a, cmd, nil, rows, func(r row) []string { return []string{verb, r.Location} }), purgeErr)
	}
	return cmd
}
