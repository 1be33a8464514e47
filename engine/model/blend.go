package model

import (
	"context"
	"maps"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
)

// withSupport makes the default measure of a blend need two shared users, so that the
// similar items of a rare one are not just what one customer also had.
func (s Settings) withSupport() Settings {
	if _, set := s.Similarity.Params["minOverlap"]; !set {
		params := map[string]string{"minOverlap": "2"}
		maps.Copy(params, s.Similarity.Params)
		s.Similarity.Params = params
	}
	return s
}

// BlendsTable reports whether the main table is one of a blend's signals. The default
// one is not, since the blend has a better form of it.
func (s Settings) BlendsTable() bool {
	defaults := Settings{Ranking: BlendRanking, Predictor: s.Predictor}
	return s.Ranking == BlendRanking && s.Describe() != defaults.Describe()
}

// TrainBlend builds the blend that some settings ask for, or returns nil if they ask for none.
func (t *Trainer) TrainBlend(ctx context.Context, s Settings) (_ *blend.Model, err error) {
	if s = s.WithDefaults(); s.Ranking != BlendRanking {
		return nil, nil
	}
	o := blend.Options{MaxWork: t.options.MaxWork, Earlier: t.options.EarlierBlend, Histories: t.options.Histories}
	if s.BlendsTable() {
		o.Main = func(ctx context.Context, part *matrix.Interactions) (_ blend.MainTable, err error) {
			m := &Model{Settings: s, Interactions: part}
			if s.Mode == matrix.ItemMode {
				m.Table, err = NewTrainer(m, Options{MaxWork: o.MaxWork}).TrainTable(ctx, s)
			} else {
				_, err = m.Finder(matrix.UserMode)
			}
			if err != nil {
				return blend.MainTable{}, err
			}
			return m.mainTable(), nil
		}
	}
	return blend.Train(ctx, blend.Data{Interactions: t.data.Interactions, Log: t.data.Log, Rules: &t.data.Rules, Catalog: t.data.Catalog}, o)
}

// NewRanker returns the ranker of the model's blend.
func (m *Model) NewRanker() *blend.Ranker { return blend.NewRanker(m.Blend, &m.Rules, m.mainTable()) }

// mainTable returns the main table as a signal of the blend.
func (m *Model) mainTable() blend.MainTable {
	switch s := m.Settings; {
	case !s.BlendsTable():
		return blend.MainTable{}
	case s.Mode == matrix.UserMode:
		return blend.MainTable{ByUser: m.Interactions.ByUser, Nearest: func(self int32, row matrix.Row) matrix.Row {
			finder, _ := m.Finder(matrix.UserMode) // TrainBlend has checked it
			return finder.Nearest(neighbours.Query{Self: self, Row: row}, s.K)
		}}
	case s.Weights == LearnedWeights:
		// A row predicts its item from the neighbours, so what an item of a history adds is a column.
		return blend.MainTable{ByItem: m.Reverse(), Users: m.Interactions.ByItem()}
	}
	return blend.MainTable{ByItem: m.Table, Users: m.Interactions.ByItem()}
}
