package cli

import (
	"github.com/spf13/cobra"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/engine/job"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

func (a *app) taskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    task.Subcommand + " KIND",
		Short:  "Do the work of one of the operator's Jobs",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := task.FromEnv()
			if err != nil {
				return invalid("%w", err)
			}
			if args[0] != string(request.Kind) {
				return invalid("%s asks for the task %q, and the command line for %q", task.RequestEnv, request.Kind, args[0])
			}
			defer limitMemory()()
			report, err := job.Run(cmd.Context(), request, job.Host{
				Version: a.version,
				Log:     cmd.ErrOrStderr(),
				Print:   func(s store.Store, m *revision.Manifest) error { return a.printModel(cmd, s, m, false) },
			})
			if err != nil {
				return err
			}
			return report.Write()
		},
	}
}
