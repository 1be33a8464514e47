package tune

import (
	"context"
	"errors"
	"slices"

	"kindred.dev/kindred/engine/model"
)

// sumLead is how many times the best blend's score a model that ranks by sum needs to be chosen.
// It is the best of many trials, which flatters it, and it lacks what validation does not
// measure: new items, and good lists for visitors.
const sumLead = 1.05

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

// preferBlend moves the best blend to the front of sorted trials, unless the first has a clear lead.
func preferBlend(trials []Trial) {
	i := slices.IndexFunc(trials, func(t Trial) bool { return t.Settings.Ranking == model.BlendRanking })
	if i > 0 && trials[0].Score <= sumLead*trials[i].Score {
		blend := trials[i]
		copy(trials[1:], trials[:i])
		trials[0] = blend
	}
}
