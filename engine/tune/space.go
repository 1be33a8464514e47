package tune

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/similarity"
)

// The grids of the measures and of the parameters. They are the same for every data set.
var (
	rankingMeasures = []string{"cosine", "tfidf", "log-likelihood", "rp3beta", "bm25", "asymmetric-cosine", "tversky", "gravity"}
	ratingMeasures  = []string{"pearson-baseline", "centered-cosine", "pearson", "adjusted-cosine", "jmsd", "msd", "cosine"}

	// measureGrids holds each numeric parameter's grid, and where its search starts.
	measureGrids = map[string]map[string]grid{
		"asymmetric-cosine": {"alpha": {0.4, []float64{0, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 1}}},
		"bm25":              {"k1": {1.2, []float64{0.3, 1.2, 5, 20, 100}}, "b": {0.75, []float64{0.25, 0.5, 0.75, 1}}},
		"gravity":           {"massExponent": {0.1, []float64{-0.1, 0, 0.1, 0.25, 0.5, 1}}, "distanceExponent": {8, []float64{1, 2, 4, 8, 16, 32}}},
		"rp3beta":           {"alpha": {0.6, []float64{0.2, 0.4, 0.6, 0.8, 1, 1.4}}, "beta": {0.2, []float64{0, 0.2, 0.4, 0.6, 0.8}}},
		"tversky":           {"alpha": {1, []float64{0.1, 0.3, 1, 3}}, "beta": {1, []float64{0.1, 0.3, 1, 3}}},
	}
	shrinkages = []float64{0, 3, 10, 30, 100, 300, 1000}

	// ridges are multiples of weights.DefaultLambda, and so hold under any transform.
	ridges   = grid{1.0 / 3, []float64{1.0 / 300, 1.0 / 100, 1.0 / 30, 1.0 / 10, 1.0 / 3, 1, 3, 10, 30}}
	dropouts = grid{1, []float64{0, 0.25, 0.5, 1, 2, 4, 8}}
	dampings = grid{0.5, []float64{0, 0.25, 0.5, 0.75, 1}}
)

const (
	learnedK  = 200
	shrinkage = "shrinkage"
)

// grid is the values that a search may try, in rising order, and the one that it starts from.
type grid struct {
	start  float64
	values []float64
}

// point is a choice of settings. Its mode, measure, k and weights are always set.
type point struct {
	model.Settings
	values matrix.Transform
	// ridge is Lambda as a multiple of its default, or 0 if Lambda is not searched.
	ridge float64
}

func (p point) String() string {
	return fmt.Sprint(p.Describe(), p.values, p.ridge)
}

func (p point) learned() bool { return p.Weights == model.LearnedWeights }

func (p *point) setParam(name, value string) {
	params := map[string]string{}
	maps.Copy(params, p.Similarity.Params)
	params[name] = value
	p.Similarity.Params = params
}

// predicts reports whether the predictor decides a model's score.
func predicts(goal Goal, s model.Settings) bool {
	return goal.IsError() || s.Ranking == model.PredictionRanking
}

// space is the search space: the points that agree with the settings that the user fixed.
type space struct {
	fixed  model.Settings
	values []matrix.Transform
	goal   Goal
}

// untuned returns the defaults, for all that is not fixed.
func (s space) untuned() point {
	defaults, p := s.fixed.WithDefaults(), point{Settings: s.fixed, values: s.values[0]}
	p.Mode, p.Similarity, p.K, p.Weights = defaults.Mode, defaults.Similarity, defaults.K, defaults.Weights
	return p
}

// seeds returns the points that the search starts from: the defaults, and then a good guess for each kind of model.
func (s space) seeds() []point {
	plain, measure := s.untuned(), cmp.Or(s.fixed.Similarity.Name, s.measures()[0])
	seeds := []point{plain}
	if !predicts(s.goal, s.fixed) && s.fixed.Mode != matrix.UserMode && s.fixed.Weights != model.SimilarityWeights {
		p := plain
		p.Weights, p.K = model.LearnedWeights, cmp.Or(s.fixed.K, learnedK)
		p.Dropout, p.Damping = cmp.Or(p.Dropout, new(dropouts.start)), cmp.Or(p.Damping, new(dampings.start))
		if p.Lambda == nil {
			p.ridge = ridges.start
		}
		if seeds = append(seeds, s.withMeasure(p, measure)); plain.learned() {
			return seeds
		}
	}
	guess := s.withMeasure(plain, measure)
	seeds = append(seeds, guess)
	if s.fixed.Mode == "" && !guess.learned() {
		guess.Mode = matrix.UserMode
		seeds = append(seeds, guess)
	}
	return seeds
}

func (s space) measures() []string {
	if s.goal.IsError() {
		return ratingMeasures
	}
	return rankingMeasures
}

// withMeasure returns p with a measure whose free parameters are at their starts.
func (s space) withMeasure(p point, name string) point {
	kept, isSet := p.Similarity.Params[shrinkage]
	p.Similarity = similarity.Config{Name: name, Params: s.fixed.Similarity.Params}
	if isSet {
		p.setParam(shrinkage, kept)
	}
	for param, r := range measureGrids[name] {
		if s.isFree(p, param) {
			p.setParam(param, formatNumber(r.start))
		}
	}
	return p
}

// isFree reports whether a parameter of p's measure is worth choosing. rp3beta's
// beta only scales whole rows, which learned weights then replace.
func (s space) isFree(p point, param string) bool {
	_, fixed := s.fixed.Similarity.Params[param]
	return !fixed && (!p.learned() || p.Similarity.Name != "rp3beta" || param != "beta")
}

// dimension returns the points one step from p along one setting, or none if that is fixed or has no effect.
type dimension func(p point) []point

// dimensions are in the order of the search: those that gain most or cost least go first.
func (s space) dimensions() []dimension {
	all := []dimension{s.transform, s.ridge, s.dropout, s.damping, s.measure, s.measureParams, s.shrinkage}
	settings := slices.DeleteFunc(model.Descriptors(), func(d model.Descriptor) bool { return d.TuneOrder == 0 })
	slices.SortStableFunc(settings, func(a, b model.Descriptor) int { return cmp.Compare(a.TuneOrder, b.TuneOrder) })
	for _, d := range settings {
		all = append(all, func(p point) []point { return s.setting(d, p) })
	}
	return all
}

func (s space) setting(d model.Descriptor, p point) []point {
	current := p.WithDefaults()
	lists, ratings := d.Affects(current)
	if matters := ratings && s.goal.IsError() || lists && !s.goal.IsError(); !matters || d.Value(s.fixed) != "" {
		return nil
	}
	values := d.Choices
	if d.Grid != nil {
		values = adjacentTexts(d.Value(current), d.Grid(current))
	}
	return vary(p, values, func(p *point, value string) {
		_ = d.Field(&p.Settings).Set(value) // a descriptor's own values are valid
	})
}

func (s space) transform(p point) []point {
	return vary(p, s.values, func(p *point, t matrix.Transform) { p.values = t })
}

func (s space) ridge(p point) []point {
	if !p.learned() || s.fixed.Lambda != nil {
		return nil
	}
	return vary(p, adjacent(cmp.Or(p.ridge, 1), ridges.values), func(p *point, ridge float64) { p.ridge = ridge })
}

func (s space) dropout(p point) []point {
	if p.Dropout == nil || s.fixed.Dropout != nil {
		return nil
	}
	return vary(p, adjacent(*p.Dropout, dropouts.values), func(p *point, dropout float64) { p.Dropout = &dropout })
}

func (s space) damping(p point) []point {
	if p.Damping == nil || s.fixed.Damping != nil {
		return nil
	}
	return vary(p, adjacent(*p.Damping, dampings.values), func(p *point, damping float64) { p.Damping = &damping })
}

func (s space) measure(p point) []point {
	if s.fixed.Similarity.Name != "" {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(s.measures()), func(name string) bool { return name == p.Similarity.Name })
	return vary(p, others, func(p *point, name string) { *p = s.withMeasure(*p, name) })
}

func (s space) measureParams(p point) (points []point) {
	definitions := similarity.Definitions()
	definition := definitions[slices.IndexFunc(definitions, func(d similarity.Definition) bool { return d.Name == p.Similarity.Name })]
	for _, param := range definition.Params {
		current := cmp.Or(p.Similarity.Params[param.Name], param.Default)
		choices := slices.DeleteFunc(slices.Clone(param.Choices), func(choice string) bool { return choice == current })
		if r, ok := measureGrids[definition.Name][param.Name]; ok {
			choices = adjacentTexts(current, r.values)
		}
		points = append(points, s.varyParam(p, param.Name, choices)...)
	}
	return points
}

func (s space) shrinkage(p point) []point {
	return s.varyParam(p, shrinkage, adjacentTexts(cmp.Or(p.Similarity.Params[shrinkage], "0"), shrinkages))
}

func (s space) varyParam(p point, name string, choices []string) []point {
	if !s.isFree(p, name) {
		return nil
	}
	return vary(p, choices, func(p *point, value string) {
		if p.setParam(name, value); name == shrinkage && value == "0" {
			delete(p.Similarity.Params, name) // 0 is the default, so this point needs no trial of its own
		}
	})
}

// vary returns a copy of p for each choice.
func vary[T any](p point, choices []T, set func(*point, T)) []point {
	points := slices.Repeat([]point{p}, len(choices))
	for i, choice := range choices {
		set(&points[i], choice)
	}
	return points
}

// adjacent returns a grid's next value above and its next value below, if it has them.
func adjacent[T cmp.Ordered](value T, values []T) (steps []T) {
	at, found := slices.BinarySearch(values, value)
	above := at
	if found {
		above++
	}
	if above < len(values) {
		steps = append(steps, values[above])
	}
	if at > 0 {
		steps = append(steps, values[at-1])
	}
	return steps
}

func adjacentTexts[T int | float64](text string, values []T) (steps []string) {
	value, _ := strconv.ParseFloat(text, 64) // the settings have been validated
	for _, step := range adjacent(T(value), values) {
		steps = append(steps, formatNumber(float64(step)))
	}
	return steps
}

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
