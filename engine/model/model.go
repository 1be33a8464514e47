// Package model joins a data set, its settings and its signals: the main neighbour table, and those of a blend.
package model

import (
	"sync"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/similarity"
)

// Model is all that is needed to answer. It is never changed once in use, and
// is then safe for concurrent use.
type Model struct {
	// Settings has its defaults filled in.
	Settings     Settings
	Interactions *matrix.Interactions
	// Rules made Interactions of the events, and applies to those of a request too.
	Rules events.Rules
	// Log is nil unless the model needs the events one by one.
	Log *events.Log
	// Table is the main table: each row's neighbours under the settings, best first.
	Table *matrix.CSR
	// Blend holds the other signals and their weights. It is nil under other rankings, and needs Log.
	Blend *blend.Model
	// Catalog is nil if there is none.
	Catalog *catalog.Catalog

	reverseOnce            sync.Once
	reverse                *matrix.CSR
	userFinder, itemFinder lazyFinder
}

// Reverse returns the transpose of Table: for each row, those that have it as a
// neighbour. It is made on first use.
func (m *Model) Reverse() *matrix.CSR {
	m.reverseOnce.Do(func() { m.reverse = m.Table.Transpose() })
	return m.reverse
}

type lazyFinder struct {
	once   sync.Once
	finder *neighbours.Finder
	err    error
}

// Finder returns the model's measure between users or between items, for rows
// on demand. It is made on first use.
func (m *Model) Finder(mode matrix.Mode) (*neighbours.Finder, error) {
	lazy := &m.itemFinder
	if mode == matrix.UserMode {
		lazy = &m.userFinder
	}
	lazy.once.Do(func() {
		var measure *similarity.Measure
		if measure, lazy.err = similarity.Bind(m.Settings.Similarity, m.Interactions, mode); lazy.err == nil {
			lazy.finder = neighbours.NewFinder(measure)
		}
	})
	return lazy.finder, lazy.err
}
