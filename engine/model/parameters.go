package model

import (
	"maps"
	"slices"
	"strconv"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/weights"
)

// Learning holds the parameters of learned weights that are set; see weights.Params.
type Learning struct {
	Lambda  *float64 `json:"lambda,omitempty"`
	Dropout *float64 `json:"dropout,omitempty"`
	Damping *float64 `json:"damping,omitempty"`
}

func (l *Learning) fields() map[string]**float64 {
	return map[string]**float64{"lambda": &l.Lambda, "dropout": &l.Dropout, "damping": &l.Damping}
}

// IsLearningParameter reports whether a parameter is of learned weights, and not of a measure.
func IsLearningParameter(name string) bool { return new(Learning).fields()[name] != nil }

func (l Learning) texts() map[string]string {
	texts := map[string]string{}
	for name, field := range l.fields() {
		if *field != nil {
			texts[name] = strconv.FormatFloat(**field, 'f', -1, 64)
		}
	}
	return texts
}

func (l Learning) params() weights.Params {
	value := func(field *float64) float64 {
		if field == nil {
			return 0
		}
		return *field
	}
	return weights.Params{Lambda: value(l.Lambda), Dropout: value(l.Dropout), Damping: value(l.Damping)}
}

// describeWeights spells the weights as "learned damping=0.5 lambda=100".
func (s Settings) describeWeights() string {
	text, params := string(s.Weights), s.texts()
	for _, name := range slices.Sorted(maps.Keys(params)) {
		text += " " + name + "=" + params[name]
	}
	return text
}

// Parameters returns those of the measure and of learned weights, which users give together.
func (s Settings) Parameters() map[string]string {
	parameters := s.texts()
	maps.Copy(parameters, s.Similarity.Params)
	return parameters
}

// WithParameters returns s with these parameters in place of its own.
func (s Settings) WithParameters(parameters map[string]string) (Settings, error) {
	s.Learning, s.Similarity.Params = Learning{}, nil
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		field := s.fields()[name]
		if field == nil {
			if s.Similarity.Params == nil {
				s.Similarity.Params = map[string]string{}
			}
			s.Similarity.Params[name] = parameters[name]
			continue
		}
		value, err := strconv.ParseFloat(parameters[name], 64)
		if err != nil {
			return s, fault.New(fault.InvalidSettings, "%s is %q; it must be a number", name, parameters[name])
		}
		*field = &value
	}
	return s, nil
}

func (s Settings) checkLearning() error {
	given := slices.Sorted(maps.Keys(s.texts()))
	switch {
	case s.Weights != LearnedWeights && len(given) > 0:
		return fault.New(fault.InvalidSettings, "%s is a parameter of learned weights; set weights to learned, or leave it out", given[0])
	case s.Weights != LearnedWeights:
		return nil
	case s.Mode != matrix.ItemMode:
		return fault.New(fault.InvalidSettings, "learned weights need item mode; set mode to item, or weights to similarity")
	case s.K > weights.MaxK:
		return fault.New(fault.InvalidSettings, "k is %d, and learned weights allow at most %d; 200 is usually enough", s.K, weights.MaxK)
	case s.Lambda != nil && *s.Lambda == 0:
		return fault.New(fault.InvalidSettings, "lambda is 0; it must be a number above 0")
	}
	return s.params().Validate()
}
