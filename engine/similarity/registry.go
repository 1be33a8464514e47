// Package similarity defines each measure once: a transform of the values, what
// is summed over the columns that two rows share, and how the sums become a
// score. Package neighbours owns every loop over pairs of rows.
package similarity

import (
	"maps"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/fault"
)

// Default is the measure used when none is named.
const Default = "cosine"

// Definition is one measure.
type Definition struct {
	Name    string
	Summary string
	// Params holds the measure's own parameters. CommonParams apply too.
	Params []Param

	needs   requirement
	formula func(d *data, p arguments) (formula, error)
}

var registry = slices.Concat(gravityMeasures, productMeasures, overlapMeasures, agreementMeasures, wholeMatrixMeasures)

// Definitions returns every measure.
func Definitions() []Definition { return slices.Clone(registry) }

// Names returns every measure's name.
func Names() []string {
	names := make([]string, len(registry))
	for i, definition := range registry {
		names[i] = definition.Name
	}
	return names
}

// Takes reports whether a measure has a parameter.
func Takes(measure, param string) bool {
	definition, ok := find(measure)
	return ok && slices.ContainsFunc(definition.allParams(), func(p Param) bool { return p.Name == param })
}

func find(name string) (Definition, bool) {
	for _, definition := range registry {
		if definition.Name == name {
			return definition, true
		}
	}
	return Definition{}, false
}

func (d Definition) allParams() []Param { return slices.Concat(d.Params, CommonParams()) }

// Config chooses a measure and its parameters.
type Config struct {
	Name   string            `json:"name,omitempty"`
	Params map[string]string `json:"params,omitempty"`
}

// String spells the configuration as "gravity mass=ratings".
func (c Config) String() string {
	words := []string{c.Name}
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		words = append(words, name+"="+c.Params[name])
	}
	return strings.Join(words, " ")
}

// Validate checks the name and the parameters, as far as no data is needed.
func (c Config) Validate() error {
	_, _, err := c.resolve()
	return err
}

func (c Config) resolve() (Definition, arguments, error) {
	definition, ok := find(c.Name)
	if !ok {
		return Definition{}, nil, fault.New(fault.InvalidSettings,
			"unknown similarity %q; use one of %s", c.Name, strings.Join(Names(), ", "))
	}
	args, err := parseArguments(c.Name, definition.allParams(), c.Params)
	return definition, args, err
}
