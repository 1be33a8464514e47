package cli

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/store"
)

// app holds the flags that every command takes.
type app struct {
	version string
	output  string
	threads int
	quiet   bool
	s3      s3Flags
}

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.buildCommand(),
		a.serveCommand(),
		a.runCommand(),
		a.recommendCommand(),
		a.similarCommand(),
		a.exportCommand(),
		a.predictCommand(),
		a.evaluateCommand(),
		a.tuneCommand(),
		a.inspectCommand(),
		a.purgeCommand(),
		a.taskCommand(),
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kindred",
		Short: "Turn ratings or events into recommendations",
		Long: `Kindred turns a file of ratings or events into recommendations.

DATASET is a file, a folder, s3://bucket/key or s3://bucket/prefix/.
MODEL is a folder or an s3:// prefix that kindred build has written.

The exit status is 2 if the input or the settings are wrong, and 1 for any other failure.`,
		Example: `  kindred build ratings.csv --out model
  kindred recommend model --user 196
  kindred run ratings.csv`,
		Version:           a.version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.setUp,
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.output, "output", "o", tableOutput, "`format` of the results: table, or json for one object a line")
	flags.IntVar(&a.threads, "threads", 0, "largest `number` of threads to use (default: the CPUs available)")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "show no progress")
	a.s3.register(flags)
	root.SetUsageFunc(printUsage)
	complete(root, "s3-auth", string(store.Keys), string(store.WorkloadIdentity), string(store.Anonymous))
	complete(root, "output", tableOutput, jsonOutput)
	cobra.EnableCommandSorting = false
	root.AddCommand(a.commands()...)
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.printOne(cmd, map[string]string{"version": a.version}, [][2]string{{"kindred", a.version}})
		},
	})
	return root
}

const maxThreads = 1024

func (a *app) setUp(cmd *cobra.Command, _ []string) error {
	switch {
	case a.output != tableOutput && a.output != jsonOutput:
		return invalid("-o is the format of the results, table or json, and not %q", a.output)
	case a.threads < 0 || a.threads > maxThreads:
		return invalid("--threads is %d; it must be from 1 to %d", a.threads, maxThreads)
	case a.threads > 0:
		runtime.GOMAXPROCS(a.threads)
	}
	if !a.quiet {
		cmd.SetContext(progress.With(cmd.Context(), newDisplay()))
	}
	return nil
}

// execute runs the command line. An error before a command starts is a usage error.
func execute(ctx context.Context, version string) error {
	root, started := (&app{version: version}).rootCommand(), false
	for _, cmd := range root.Commands() {
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			started = true
			return run(cmd, args)
		}
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		return invalid("%w\nUsage: %s\nSee %s --help", err, cmd.UseLine(), cmd.CommandPath())
	}
	return err
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidSettings, format, args...)
}

// complete offers a flag's choices to the shell.
func complete(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
