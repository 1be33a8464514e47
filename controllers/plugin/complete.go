package plugin

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A completion that fails offers nothing, since a shell has no place for an error.

func complete(cmd *cobra.Command, flag string, with cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, with))
}

func choices(names ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offer(slices.Clone(names), typed)
	}
}

func offer(names []string, typed string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeModels(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 0 && a.setUp(cmd, args) == nil {
		models, _ := a.list(cmd.Context(), a.namespace)
		for _, m := range models {
			names = append(names, m.Name)
		}
	}
	return offer(names, typed)
}

func (a *app) completeRevisions(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 1 && a.setUp(cmd, args) == nil {
		if m, err := a.get(cmd.Context(), args[0]); err == nil {
			for _, entry := range m.Status.History {
				names = append(names, cobra.CompletionWithDesc(entry.Revision, string(entry.Verdict)+", "+age(entry.Time)))
			}
		}
	}
	return offer(names, typed)
}

func (a *app) completeNamespaces(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if a.setUp(cmd, args) == nil {
		if list, err := a.core.Namespaces().List(cmd.Context(), metav1.ListOptions{}); err == nil {
			for _, namespace := range list.Items {
				names = append(names, namespace.Name)
			}
		}
	}
	return offer(names, typed)
}

func (a *app) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	config, _ := a.flags.ToRawKubeConfigLoader().RawConfig()
	return offer(slices.Sorted(maps.Keys(config.Contexts)), typed)
}
