package tune

import (
	"context"
	"errors"
	"slices"

	"kindred.dev/kindred/engine/model"
)

// A challenger's score is divided by its handicap before it is compared with the untuned blend's.
const (
	// A blend with one more table costs more to build and to serve.
	tableHandicap = 1.01
	// Ranking by sum has the best of many trials, which flatters it, and lacks what
	// validation does not measure: new items, and good lists for visitors.
	sumHandicap = 1.05
)

// runForBlend scores the untuned blend, searches the main table under ranking by sum, which
// is many times quicker, and scores the blend that has the best table as a signal.
func (s *search) runForBlend(ctx context.Context) error {
	fixed, untuned := s.space.fixed, s.space.untuned()
	untuned.Ranking = model.BlendRanking
	if _, err := s.try(ctx, untuned); err != nil {
		return err
	}
	first, reserved := len(s.trials), 0
	if s.trialsLeft > 1 {
		reserved = 1
	}
	s.space.fixed.Ranking, s.trialsLeft = model.SumRanking, s.trialsLeft-reserved
	if err := s.run(ctx); err != nil && !errors.Is(err, errNoTrialsLeft) || len(s.trials) == first {
		return err
	}
	best := slices.MinFunc(s.trials[first:], s.compare)
	if fixed.Ranking == model.BlendRanking {
		s.trials = s.trials[:first] // the others served only to find the table
	}
	s.trialsLeft += reserved
	_, err := s.try(ctx, point{Settings: asBlend(best.Settings, fixed), values: best.Values})
	return err
}

// asBlend returns the settings of a blend with the table of s. A measure that the user left
// unset gets the parameters that the blend gives to the default one.
func asBlend(s, fixed model.Settings) model.Settings {
	s.Ranking = model.BlendRanking
	unnamed := s
	unnamed.Similarity.Name = fixed.Similarity.Name
	s.Similarity.Params = unnamed.WithDefaults().Similarity.Params
	return s
}

// choose moves the trial that is best after handicaps to the front.
func (o *Outcome) choose() {
	best, chosen := -1.0, 0
	for i, t := range o.Trials {
		switch {
		case t.Settings.Ranking == model.SumRanking:
			t.Score /= sumHandicap
		case t.Values != o.Untuned.Values || t.Settings.Describe() != o.Untuned.Settings.Describe():
			t.Score /= tableHandicap
		}
		if t.Score > best {
			best, chosen = t.Score, i
		}
	}
	choice := o.Trials[chosen]
	o.Trials = slices.Insert(slices.Delete(o.Trials, chosen, chosen+1), 0, choice)
}
