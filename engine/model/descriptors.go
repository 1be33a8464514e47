package model

import (
	"slices"
	"strconv"
	"strings"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/similarity"
)

// Descriptor defines one field of Settings. Its flag, default, validation,
// display, part in a revision's name and search by tuning all follow from this.
type Descriptor struct {
	// Name is the flag, and Path the field of the resource's spec.
	Name, Path string
	// Usage is the flag's help. The word in back quotes names its value.
	Usage   string
	Field   func(*Settings) Field
	Default string
	// Choices holds the values of a word, and Max is the limit of a count.
	Choices []string
	Max     int

	// Affects says whether the setting can change a model's lists, and its predicted ratings.
	Affects func(Settings) (lists, ratings bool)
	// NoEffect explains the cases in which it cannot.
	NoEffect string

	// TuneOrder is the setting's turn in tuning's search, from 1. With 0, it is not searched in this way.
	TuneOrder int
	// Grid holds the counts that tuning tries, in rising order. Of a word, it tries every choice.
	Grid func(Settings) []int

	// check refuses what Choices and Max cannot. describe adds the parameters to the value.
	check    func(Settings) error
	describe func(Settings) string
}

// The names of the settings that a display treats specially.
const (
	SimilaritySetting = "similarity"
	KSetting          = "k"
	PredictorKSetting = "predictor-k"
)

const tableUnused = "the baseline and centered predictors look among all rows, not in the table (vary predictor-k, or use the mean predictor)"

// Descriptors returns every setting, in the order of display.
func Descriptors() []Descriptor { return slices.Clone(descriptors) }

var descriptors = []Descriptor{
	{
		Name: "mode", Path: "mode", Usage: "`what` is compared",
		Field:   func(s *Settings) Field { return Word(&s.Mode) },
		Default: "item", Choices: []string{"item", "user"},
		Affects: affectsBoth,
	},
	{
		Name: SimilaritySetting, Path: "similarity", Usage: "similarity `measure`",
		Field:    func(s *Settings) Field { return Word(&s.Similarity.Name) },
		Default:  similarity.Default,
		Affects:  affectsBoth,
		check:    func(s Settings) error { return s.Similarity.Validate() },
		describe: func(s Settings) string { return s.Similarity.String() },
	},
	{
		Name: "weights", Path: "weights", Usage: "`what` neighbours count by",
		Field:   func(s *Settings) Field { return Word(&s.Weights) },
		Default: "similarity", Choices: []string{"similarity", "learned"},
		Affects: Settings.UsesTable, NoEffect: tableUnused,
		check: Settings.checkLearning, describe: Settings.describeWeights,
	},
	{
		Name: "ranking", Path: "ranking", Usage: "`order` of items",
		Field:   func(s *Settings) Field { return Word(&s.Ranking) },
		Default: "blend", Choices: []string{"blend", "sum", "prediction"},
		Affects: affectsLists, NoEffect: "it only orders lists",
	},
	{
		Name: "predictor", Path: "predictor.method", Usage: "`method` that predicts ratings",
		Field:   func(s *Settings) Field { return Word(&s.Predictor.Method) },
		Default: "baseline", Choices: []string{"baseline", "centered", "mean"},
		Affects: usesPredictor, NoEffect: "lists use the predictor only under ranking by prediction",
		TuneOrder: 2,
	},
	{
		Name: PredictorKSetting, Path: "predictor.k", Usage: "`number` of neighbours that a prediction draws on",
		Field:   func(s *Settings) Field { return Count(&s.Predictor.K) },
		Default: "40", Max: MaxK,
		Affects: usesPredictorK, NoEffect: "only the baseline and centered predictors use it, and lists only under ranking by prediction",
		TuneOrder: 1, Grid: func(Settings) []int { return []int{5, 10, 20, 30, 40, 60, 100, 200} },
	},
	{
		Name: KSetting, Path: "k", Usage: "`number` of neighbours that each item or user keeps",
		Field:   func(s *Settings) Field { return Count(&s.K) },
		Default: strconv.Itoa(DefaultK), Max: MaxK,
		Affects: Settings.UsesTable, NoEffect: tableUnused,
		TuneOrder: 3, Grid: kGrid,
	},
}

func affectsBoth(Settings) (lists, ratings bool)  { return true, true }
func affectsLists(Settings) (lists, ratings bool) { return true, false }

// UsesTable says whether lists, and predicted ratings, read the neighbour table.
func (s Settings) UsesTable() (lists, ratings bool) {
	ratings = s.Predictor.Method == MeanMethod
	return ratings || s.Ranking != PredictionRanking, ratings
}

func usesPredictor(s Settings) (lists, ratings bool) {
	return s.Ranking == PredictionRanking, true
}

func usesPredictorK(s Settings) (lists, ratings bool) {
	ratings = s.Predictor.Method != MeanMethod
	return ratings && s.Ranking == PredictionRanking, ratings
}

func kGrid(s Settings) []int {
	if s.Weights == LearnedWeights {
		return []int{25, 50, 100, 200, 400} // time grows with the cube of k, for little gain past these
	}
	return []int{10, 20, 50, 100, 200, 400, 800}
}

// Value returns the setting in s, or "" if it is unset.
func (d Descriptor) Value(s Settings) string { return d.Field(&s).String() }

// Describe returns the value with its parameters, as in "gravity mass=ratings".
func (d Descriptor) Describe(s Settings) string {
	if d.describe != nil {
		return d.describe(s)
	}
	return d.Value(s)
}

// ChoiceList spells the choices as "baseline, centered or mean".
func (d Descriptor) ChoiceList() string {
	last := len(d.Choices) - 1
	return strings.Join(d.Choices[:last], ", ") + " or " + d.Choices[last]
}

func (d Descriptor) validate(s Settings) error {
	value := d.Value(s)
	count, _ := strconv.Atoi(value) // a word has no Max
	switch {
	case d.Choices != nil && !slices.Contains(d.Choices, value):
		return fault.New(fault.InvalidSettings, "unknown %s %q; use %s", d.Name, value, d.ChoiceList())
	case d.Max > 0 && (count < 1 || count > d.Max):
		return fault.New(fault.InvalidSettings, "%s is %d; it must be from 1 to %d", d.Path, count, d.Max)
	case d.check != nil:
		return d.check(s)
	}
	return nil
}

// Label names a model by some of its settings, as in "gravity, k 20".
func (s Settings) Label(by []Descriptor) string {
	var words []string
	for _, d := range by {
		switch {
		case d.Value(s) == "": // a stored revision may be older than the setting
		case d.Name == SimilaritySetting:
			words = append(words, d.Describe(s))
		default:
			words = append(words, d.Name+" "+d.Describe(s))
		}
	}
	return strings.Join(words, ", ")
}

// Describe spells out every setting, with the defaults filled in.
func (s Settings) Describe() string { return s.WithDefaults().Label(descriptors) }
