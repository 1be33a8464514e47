package model

import (
	"context"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/weights"
)

// Options says how tables are built; see neighbours.Options.
type Options struct {
	Shard, Shards int
	MaxWork       float64
	// MinK makes each table at least this wide, so that later models can share it.
	MinK int
	// Build, unless nil, takes the place of neighbours.Build.
	Build TableBuilder
	// EarlierBlend and Histories are as Earlier and Histories in blend.Options.
	EarlierBlend *blend.Model
	Histories    []bool
}

// TableBuilder is a function like neighbours.Build.
type TableBuilder func(context.Context, *similarity.Measure, neighbours.Options) (*matrix.CSR, error)

// Train builds the model of r, in which each interaction is one event.
func Train(ctx context.Context, r *matrix.Interactions, s Settings, o Options) (*Model, error) {
	return NewTrainer(DataOf(r), o).Train(ctx, s)
}

// Trainer builds several models of one data set. Each reuses what it can of the
// one before: its neighbours, and the products that learned weights need. It is
// not safe for concurrent use.
type Trainer struct {
	data    *Model
	options Options
	learner *weights.Learner
	// table holds the similarities under the settings in built.
	table *matrix.CSR
	built Settings
}

// NewTrainer returns a Trainer for the Data of a model.
func NewTrainer(data *Model, o Options) *Trainer {
	if o.Build == nil {
		o.Build = neighbours.Build
	}
	return &Trainer{data: data, options: o, learner: weights.NewLearner(data.Interactions)}
}

// Train builds a model, with the same result as a new Trainer would give.
func (t *Trainer) Train(ctx context.Context, s Settings) (m *Model, err error) {
	m = t.data.Data()
	m.Settings = s.WithDefaults()
	if m.Table, err = t.TrainTable(ctx, s); err == nil {
		m.Blend, err = t.TrainBlend(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// TrainTable builds the main table.
func (t *Trainer) TrainTable(ctx context.Context, s Settings) (*matrix.CSR, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	s = s.WithDefaults()
	table, err := t.neighbours(ctx, s)
	if err != nil || s.Weights != LearnedWeights {
		return table, err
	}
	return t.learner.Learn(ctx, table, s.params(), t.options.MaxWork)
}

func (t *Trainer) neighbours(ctx context.Context, s Settings) (*matrix.CSR, error) {
	if s.Mode != t.built.Mode || s.Similarity.String() != t.built.Similarity.String() || s.K > t.built.K {
		t.table, t.built = nil, Settings{}
		measure, err := similarity.Bind(s.Similarity, t.data.Interactions, s.Mode)
		if err != nil {
			return nil, err
		}
		o, wide := t.options, s
		wide.K = max(s.K, o.MinK)
		if t.table, err = o.Build(ctx, measure, neighbours.Options{K: wide.K, Shard: o.Shard, Shards: o.Shards, MaxWork: o.MaxWork}); err != nil {
			return nil, err
		}
		t.built = wide
	}
	if s.K < t.built.K {
		return neighbours.Truncate(t.table, s.K), nil
	}
	return t.table, nil
}
