package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/similarity"
)

// listedFlags are the model flags that evaluate takes as lists, outermost first.
var listedFlags = func() (names []string) {
	for _, flag := range algorithmFlags(&v1alpha1.Algorithm{}) {
		names = append(names, flag.name)
	}
	return names
}()

const maxModels = 10_000

// gridFlags holds the entries of each of listedFlags.
type gridFlags map[string]*[]string

func addGridFlags(cmd *cobra.Command) gridFlags {
	g := gridFlags{}
	for _, flag := range algorithmFlags(&v1alpha1.Algorithm{}) {
		g[flag.name] = cmd.Flags().StringSlice(flag.name, nil, flag.usage)
		listUnder(modelHeading, cmd.Flags().Lookup(flag.name))
		complete(cmd, flag.name, flag.choices...)
	}
	return g
}

// dimension is one flag, or one parameter, and its values as the flag spells them.
type dimension struct {
	flag    string
	entries []string
}

func (g gridFlags) dimensions() (all []dimension) {
	for _, flag := range listedFlags {
		if flag == "param" {
			all = append(all, parameterDimensions(*g[flag])...)
		} else if entries := *g[flag]; len(entries) > 0 {
			all = append(all, dimension{flag, entries})
		}
	}
	return all
}

// parameterDimensions reads a=1,2,b=3 as a=1 or a=2, with b=3.
func parameterDimensions(entries []string) (all []dimension) {
	var names []string
	at := -1
	for _, entry := range entries {
		if name, _, named := strings.Cut(strings.TrimSpace(entry), "="); !named && at >= 0 {
			entry = names[at] + "=" + name
		} else if at = slices.Index(names, name); at < 0 {
			at, names, all = len(names), append(names, name), append(all, dimension{flag: "param"})
		}
		all[at].entries = append(all[at].entries, entry)
	}
	return all
}

// models returns the settings of every combination, each applied to base.
func (g gridFlags) models(base v1alpha1.Algorithm) ([]model.Settings, error) {
	algorithms := []v1alpha1.Algorithm{base}
	for _, d := range g.dimensions() {
		if len(algorithms)*len(d.entries) > maxModels {
			return nil, invalid("the lists make more than %d models; shorten them, or let kindred tune search", maxModels)
		}
		var err error
		if algorithms, err = d.multiply(algorithms); err != nil {
			return nil, err
		}
	}
	dropUnusedParameters(algorithms)
	var grid []model.Settings
	seen := map[string]bool{}
	for _, algorithm := range algorithms {
		settings, err := resource.Settings(algorithm)
		if err != nil {
			return nil, err
		}
		settings = settings.WithDefaults()
		if name := settings.Describe(); !seen[name] {
			seen[name], grid = true, append(grid, settings)
		}
	}
	return grid, nil
}

// multiply returns the Cartesian product of the algorithms and the dimension's entries.
func (d dimension) multiply(algorithms []v1alpha1.Algorithm) (product []v1alpha1.Algorithm, err error) {
	var current v1alpha1.Algorithm
	flags := algorithmFlags(&current)
	set := flags[slices.IndexFunc(flags, func(flag specFlag) bool { return flag.name == d.flag })].set
	for _, algorithm := range algorithms {
		for _, entry := range d.entries {
			current = *algorithm.DeepCopy()
			if entry = strings.TrimSpace(entry); entry == "" {
				return nil, invalid("--%s has an empty entry: put one comma between entries, and no space", d.flag)
			}
			if err := set.parse(entry); err != nil {
				return nil, invalid("--%s %s: %w", d.flag, entry, err)
			}
			product = append(product, current)
		}
	}
	return product, nil
}

// dropUnusedParameters removes a parameter from the models that do not take it.
// One that no model takes stays, so that validation refuses it.
func dropUnusedParameters(algorithms []v1alpha1.Algorithm) {
	taken := map[string]bool{}
	for _, a := range algorithms {
		for name := range a.Parameters {
			taken[name] = taken[name] || takesParameter(a, name)
		}
	}
	for _, a := range algorithms {
		maps.DeleteFunc(a.Parameters, func(name string, _ v1alpha1.Scalar) bool { return taken[name] && !takesParameter(a, name) })
	}
}

func takesParameter(a v1alpha1.Algorithm, name string) bool {
	if model.IsLearningParameter(name) {
		return a.Weights == string(model.LearnedWeights)
	}
	return similarity.Takes(cmp.Or(a.Similarity, similarity.Default), name)
}
