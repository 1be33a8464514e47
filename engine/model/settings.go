package model

import (
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/similarity"
)

// Weights says what a table holds for each neighbour.
type Weights string

// The kinds of weights.
const (
	SimilarityWeights Weights = "similarity"
	// LearnedWeights come from one ridge solve for each item over its neighbours.
	LearnedWeights Weights = "learned"
)

// Ranking says how a user's unseen items are ordered.
type Ranking string

// The rankings.
const (
	// BlendRanking weighs several signals, as fitted to the data; see package blend.
	BlendRanking      Ranking = "blend"
	SumRanking        Ranking = "sum"
	PredictionRanking Ranking = "prediction"
)

// Method is a way to predict a rating.
type Method string

// The methods.
const (
	BaselineMethod Method = "baseline"
	CenteredMethod Method = "centered"
	MeanMethod     Method = "mean"
)

// MaxK is the most neighbours that a row keeps, or that a prediction draws on.
const MaxK = 10_000

// DefaultK is the number of neighbours that a row keeps unless K is set.
const DefaultK = 100

// Predictor says how ratings are predicted.
type Predictor struct {
	Method Method `json:"method,omitempty"`
	// K is the number of rows that the baseline and centered methods consult.
	K int `json:"k,omitempty"`
}

// Settings is all that decides a model, given its data. Zero fields take
// defaults. Each field has a Descriptor.
type Settings struct {
	Mode       matrix.Mode       `json:"mode,omitempty"`
	Similarity similarity.Config `json:"similarity,omitzero"`
	K          int               `json:"k,omitempty"`
	Weights    Weights           `json:"weights,omitempty"`
	Learning
	Ranking   Ranking   `json:"ranking,omitempty"`
	Predictor Predictor `json:"predictor,omitzero"`
}

// WithDefaults returns s with its unset fields filled in, except for parameters that have their usual defaults.
func (s Settings) WithDefaults() Settings {
	measureUnset := s.Similarity.Name == ""
	for _, d := range descriptors {
		if field := d.Field(&s); field.String() == "" {
			_ = field.Set(d.Default) // a test checks every default
		}
	}
	if measureUnset && s.Ranking == BlendRanking && s.Mode == matrix.ItemMode && s.Weights == SimilarityWeights {
		return s.withSupport()
	}
	return s
}

// Validate checks the settings, as far as no data is needed.
func (s Settings) Validate() error {
	s = s.WithDefaults()
	for _, d := range descriptors {
		if err := d.validate(s); err != nil {
			return err
		}
	}
	return nil
}
