package blend

import (
	"context"
	"runtime/debug"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/progress"
)

// Options shape Train.
type Options struct {
	// Main, unless nil, builds the declared table of a part of the data.
	Main func(context.Context, *matrix.Interactions) (MainTable, error)
	// MaxWork bounds each table, as in neighbours.Options.
	MaxWork float64
	// Earlier, unless nil, has tables of the same interactions, which need not be built again.
	Earlier *Model
	// Histories, unless nil, marks every item that the histories of queries will hold. Other rows may then stay empty.
	Histories []bool
}

// Train builds a model. Its weights are fitted with tables of the earlier events, to predict the
// later ones, and are then used with tables of all the events.
func Train(ctx context.Context, d Data, o Options) (*Model, error) {
	step := progress.Start(ctx, "fit", 0)
	fitting := o
	fitting.Earlier = nil // its tables have seen the later events
	weights, summary, err := fitWeights(progress.With(ctx, nil), d, fitting)
	if step.Done(); err != nil {
		return nil, err
	}
	if summary.Cases > 0 {
		debug.FreeOSMemory() // so that the peak is that of one set of tables
	}
	m, err := build(ctx, d, d.Log, d.Rules.Newest, weights, o)
	if err != nil {
		return nil, err
	}
	m.Summary = summary
	return m, nil
}

// Free is memory.Free for the tables of a model that Train made.
func (m *Model) Free() {
	for _, table := range m.Tables {
		table.Free()
	}
}

// build makes a model of a log, with the tables that some weights use.
func build(ctx context.Context, d Data, log *events.Log, now int64, weights [2]Weights, o Options) (*Model, error) {
	l, err := readLikes(ctx, d, log, now)
	if err != nil {
		return nil, err
	}
	defer l.free()
	var wanted signalSet
	for signal := range wanted {
		wanted[signal] = weights[0].uses(Signal(signal))
	}
	m := &Model{Items: describeItems(l.counts), Weights: weights}
	l.isRead = func(int32) bool { return true }
	if o.Histories != nil {
		units := unitWeights(m.Items)
		l.isRead = func(item int32) bool { return o.Histories[item] || units[item] > 0 }
	}
	if o.Earlier.builtAll(wanted) {
		m.Tables, err = withAlike(ctx, d, l, o.Earlier.Tables)
	} else {
		m.Tables, err = buildAll(ctx, d, l, wanted, o.MaxWork)
	}
	for signal := range m.Tables {
		if !wanted[signal] {
			m.Tables[signal].Free()
			m.Tables[signal] = nil
		}
	}
	return m, err
}
