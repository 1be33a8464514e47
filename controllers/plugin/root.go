// Package plugin holds the commands of kubectl kindred. They act with the user's own
// rights, and change a model only by edits that could have been committed.
package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/klog/v2"

	"kindred.dev/kindred/engine/sanitize"
)

// CompletionProgram is the name under which kubectl looks for a plugin's completions. A link of that name is enough.
const CompletionProgram = "kubectl_complete-kindred"

const (
	tableOutput = "table"
	jsonOutput  = "json"
)

// app holds what every command needs.
type app struct {
	*cluster
	flags       *genericclioptions.ConfigFlags
	output      string
	out, errOut io.Writer
}

// Main runs the command line, and returns the exit status.
func Main(version string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	klog.SetLogger(logr.Discard()) // What client-go logs of a broken connection also comes back as an error.
	a := &app{flags: genericclioptions.NewConfigFlags(true), out: os.Stdout, errOut: os.Stderr}
	root := a.rootCommand(version)
	if filepath.Base(os.Args[0]) == CompletionProgram {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, os.Args[1:]...))
	}
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted; what the operator has begun goes on")
	}
	fmt.Fprintln(a.errOut, "error:", sanitize.Lines(err.Error()))
	return 1
}

func (a *app) rootCommand(version string) *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-kindred",
		Short: "See, query and steer a cluster's recommender models",
		Example: `  kubectl kindred status -A
  kubectl kindred query movies --user 196
  kubectl kindred rollback movies --dry-run`,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl kindred"},
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// The flag --user is for the user of a query. Those of a kubeconfig are chosen by --context.
	a.flags.AuthInfoName = nil
	a.flags.AddFlags(root.PersistentFlags())
	root.PersistentFlags().StringVarP(&a.output, "output", "o", tableOutput, "`format` of the results: table or json")
	cobra.EnableCommandSorting = false
	for _, cmd := range []*cobra.Command{
		a.statusCommand(), a.historyCommand(), a.rollbackCommand(), a.approveCommand(),
		a.refreshCommand(), a.logsCommand(), a.queryCommand(), a.exploreCommand(),
	} {
		cmd.PreRunE, cmd.ValidArgsFunction = a.setUp, a.completeModels
		root.AddCommand(cmd)
	}
	complete(root, "output", choices(tableOutput, jsonOutput))
	complete(root, "namespace", a.completeNamespaces)
	complete(root, "context", a.completeContexts)
	return root
}

func (a *app) setUp(*cobra.Command, []string) (err error) {
	if a.output != tableOutput && a.output != jsonOutput {
		return fmt.Errorf("-o is the format of the results, table or json, and not %q", a.output)
	}
	a.cluster, err = connect(a.flags)
	return err
}

func oneModel(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one model's name, as in: %s NAME. kubectl kindred status lists them", cmd.CommandPath())
	}
	return nil
}

// print writes value as JSON, or else calls text.
func (a *app) print(value any, text func()) error {
	if a.output != jsonOutput {
		text()
		return nil
	}
	encoder := json.NewEncoder(a.out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// table aligns rows. Their cells may hold users' text.
func (a *app) table(rows [][]string) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, sanitize.Text(cell), "\t")
		}
		fmt.Fprintln(w)
	}
	w.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(a.out, strings.TrimRight(line, " \n"))
	}
}

// note tells the user something that is no result.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.errOut, sanitize.Lines(fmt.Sprintf(format, args...)))
}
