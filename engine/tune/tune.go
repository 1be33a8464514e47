// Package tune searches for the settings that score best on a validation split.
//
// The method is coordinate descent on a grid, from several seeds. It scores the
// seeds, the defaults first. From the best of them it changes one setting at a
// time for as long as that helps, and then does so from the next seed. Nothing
// in it is random, so the same data gives the same choice.
//
// A blend fits its own weights, so only its main table is searched for; see runForBlend.
package tune

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/weights"
)

// validationUsers are scored at most.
const validationUsers = 10_000

// Task is one search.
type Task struct {
	Options
	// Fixed holds what the user has set, with no default filled in. The rest is chosen.
	Fixed model.Settings
	// Values lists the transforms to choose among, the default first; the data
	// must then be raw. If it is empty, the values stay as they are.
	Values []matrix.Transform
	// Split says how to validate. Its metrics and lengths are not used.
	Split evaluate.Options
	// MaxWork bounds each trial, as in model.Options.
	MaxWork float64
}

// Trial is a choice of settings, and its figure on the validation split.
type Trial struct {
	// Settings holds what was fixed and what was chosen.
	Settings model.Settings
	Values   matrix.Transform
	Score    float64
}

// Outcome is what a search found.
type Outcome struct {
	Goal Goal
	// Users is the number of users who were scored.
	Users int
	// Trials has the choice first, and then the others by score, with ties in the order tried.
	Trials []Trial
	// Untuned is the first trial: the defaults, unless the data refuses them.
	Untuned Trial
}

// Best returns the choice.
func (o *Outcome) Best() Trial { return o.Trials[0] }

// Search holds out a part of train, and tries settings on it. Whatever the choice
// is to be judged on must not be in train. If train is too small to divide, the
// error wraps evaluate.ErrNothingHidden.
func Search(ctx context.Context, train *model.Model, task Task) (*Outcome, error) {
	if err := cmp.Or(task.Validate(), task.Fixed.Validate()); err != nil {
		return nil, err
	}
	goal, o := task.Goal(), task.Split
	o.Metrics, o.At, o.Users = []string{goal.Metric}, []int{goal.Length}, cmp.Or(o.Users, validationUsers)
	if goal.IsError() && o.From == "" {
		// Errors are measured only for known users, of whom a cut-off date leaves too few to choose by.
		o.Split = cmp.Or(o.Split, evaluate.Random)
	}
	split, err := evaluate.NewValidationSplit(ctx, train, o)
	if err != nil {
		return nil, err
	}
	if len(task.Values) == 0 {
		task.Values = []matrix.Transform{train.Interactions.Transform}
	}
	blends := !goal.IsError() && task.Fixed.WithDefaults().Ranking == model.BlendRanking
	budget := task.budget(blends, train.Log.Len())
	s := &search{
		space:      space{task.Fixed, task.Values, goal},
		scorer:     scorer{raw: split, goal: goal, maxWork: task.MaxWork},
		trialsLeft: budget, scores: map[string]*float64{}, step: progress.Start(ctx, "tune", int64(budget)),
	}
	defer s.step.Done()
	run := s.run
	if blends {
		run = s.runForBlend
	}
	if err := run(progress.With(ctx, nil)); err != nil && !errors.Is(err, errNoTrialsLeft) {
		return nil, err
	}
	if len(s.trials) == 0 {
		return nil, s.refusal
	}
	outcome := &Outcome{Goal: goal, Users: split.Users(), Trials: s.trials, Untuned: s.trials[0]}
	slices.SortStableFunc(outcome.Trials, s.compare)
	if blends {
		outcome.choose()
	}
	return outcome, nil
}

var errNoTrialsLeft = errors.New("no trial is left")

type search struct {
	space      space
	scorer     scorer
	trialsLeft int
	step       progress.Step

	trials []Trial
	// scores has every point that was tried, with nil for one that was refused.
	scores map[string]*float64
	// refusal is the error of the first point that was refused.
	refusal error
}

// scored is a point that has been tried.
type scored struct {
	point
	score float64
}

// order puts the better score first.
func (s *search) order(a, b float64) int {
	if s.space.goal.IsError() {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

func (s *search) compare(a, b Trial) int { return s.order(a.Score, b.Score) }

func (s *search) run(ctx context.Context) error {
	var starts []scored
	for _, p := range s.space.seeds() {
		score, err := s.try(ctx, p)
		if err != nil {
			return err
		}
		if score != nil {
			starts = append(starts, scored{p, *score})
		}
	}
	slices.SortStableFunc(starts, func(a, b scored) int { return s.order(a.score, b.score) })
	for _, start := range starts {
		if err := s.descend(ctx, start); err != nil {
			return err
		}
	}
	return nil
}

// descend searches each dimension in turn, until none improves the score.
func (s *search) descend(ctx context.Context, at scored) (err error) {
	for {
		before := at.score
		for _, d := range s.space.dimensions() {
			if at, err = s.lineSearch(ctx, at, d); err != nil {
				return err
			}
		}
		if at.score == before {
			return nil
		}
	}
}

// lineSearch takes the first step along a dimension that helps, until none does.
func (s *search) lineSearch(ctx context.Context, at scored, d dimension) (scored, error) {
	for _, p := range d(at.point) {
		score, err := s.try(ctx, p)
		if err != nil {
			return at, err
		}
		if score != nil && s.order(*score, at.score) < 0 {
			return s.lineSearch(ctx, scored{p, *score}, d)
		}
	}
	return at, nil
}

// try returns a point's score, or nil if the data or the limit on work refuses
// it. Only the first scoring of a point costs a trial.
func (s *search) try(ctx context.Context, p point) (*float64, error) {
	key := p.String()
	if score, ok := s.scores[key]; ok {
		return score, nil
	}
	if s.trialsLeft == 0 {
		return nil, errNoTrialsLeft
	}
	trial, err := s.scorer.try(ctx, p)
	if fault.IsInput(err) {
		s.scores[key], s.refusal = nil, cmp.Or(s.refusal, err)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s.scores[key], s.trials = &trial.Score, append(s.trials, trial)
	s.trialsLeft--
	s.step.Add(1)
	return &trial.Score, nil
}

// scorer scores points, and caches the split and the tables of the last one.
type scorer struct {
	raw     *evaluate.Split
	goal    Goal
	maxWork float64

	// These belong to the last point's transform.
	split         *evaluate.Split
	trainer       *model.Trainer
	defaultLambda float64
}

func (b *scorer) try(ctx context.Context, p point) (Trial, error) {
	if b.split == nil || b.split.Train.Interactions.Transform != p.values {
		b.split = b.raw.Transformed(p.values)
		b.trainer = model.NewTrainer(b.split.Train, model.Options{MaxWork: b.maxWork})
		b.defaultLambda = weights.DefaultLambda(b.split.Train.Interactions)
	}
	trial := Trial{Settings: p.Settings, Values: p.values}
	if p.ridge > 0 {
		trial.Settings.Lambda = new(weights.Round(p.ridge * b.defaultLambda))
	}
	metrics, err := b.score(ctx, trial.Settings)
	trial.Score = metrics[b.goal.String()]
	return trial, err
}

func (b *scorer) score(ctx context.Context, s model.Settings) (quality.Metrics, error) {
	if s.Mode == matrix.UserMode || s.Ranking == model.BlendRanking || predicts(b.goal, s) || memory.Spilling() {
		// These may read a few rows of a table or none, and Compare builds no more than that. It also releases what it spills.
		trials, err := b.split.Compare(ctx, []model.Settings{s}, b.maxWork)
		if err != nil {
			return nil, err
		}
		return trials[0].Metrics, nil
	}
	m, err := b.trainer.Train(ctx, s)
	if err != nil {
		return nil, err
	}
	return b.split.Score(ctx, m)
}
