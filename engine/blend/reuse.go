package blend

import (
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// WithoutCatalog returns what Options.Earlier needs of m: a copy of each table that owes nothing to the catalogue.
func (m *Model) WithoutCatalog(copyOf func(*matrix.CSR) *matrix.CSR) *Model {
	earlier := &Model{Weights: m.Weights}
	for signal, table := range m.Tables[:Alike] {
		if table != nil {
			earlier.Tables[signal] = copyOf(table)
		}
	}
	return earlier
}

// builtAll reports whether m, which may be nil, was built with every wanted table of interactions.
func (m *Model) builtAll(wanted signalSet) bool {
	return m != nil && !slices.ContainsFunc([]Signal{Together, Learned, Next, Near, TwoSteps}, func(s Signal) bool {
		return wanted[s] && !m.Weights[0].uses(s)
	})
}
