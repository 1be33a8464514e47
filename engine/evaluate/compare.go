package evaluate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/similarity"
)

// Trial is a model's settings and how it did.
type Trial struct {
	Settings model.Settings `json:"settings"`
	quality.Result
}

// Compare trains and scores each model of a grid, and returns them in its order.
// Models of one measure share a table, and a figure that two models must have
// in common is computed once. maxWork bounds each table as it does in a build.
func (s *Split) Compare(ctx context.Context, grid []model.Settings, maxWork float64) ([]Trial, error) {
	trials := make([]Trial, len(grid))
	for i := range grid {
		trials[i].Settings = grid[i].WithDefaults()
	}
	families, err := s.families(trials)
	if err != nil {
		return nil, err
	}
	// One model shows its own steps, and several a count of models.
	quiet := progress.With(ctx, nil)
	inner, outer := ctx, quiet
	if len(grid) > 1 {
		inner, outer = quiet, ctx
	}
	step := progress.Start(outer, "evaluate", int64(len(grid)))
	defer step.Done()
	baselines, err := s.Baselines(quiet)
	if err != nil {
		return nil, err
	}
	for i, f := range families {
		families[i] = nil // one family's table at a time is in memory
		if err := f.scoreAll(inner, baselines, maxWork, step); err != nil {
			return nil, err
		}
	}
	return trials, nil
}

func (f *family) scoreAll(ctx context.Context, baselines quality.Result, maxWork float64, step progress.Step) (err error) {
	f.split.Train.Interactions.ByItem() // which outlasts the family
	defer memory.Mark()()
	for _, trial := range f.trials {
		trial.Result = baselines
		if trial.Metrics, err = f.score(ctx, trial.Settings, maxWork); err != nil {
			return err
		}
		step.Add(1)
	}
	return nil
}

// family is the trials of one measure in one mode, and the work that they share.
type family struct {
	split          *Split
	trials         []*Trial
	widest         int
	trainer        *model.Trainer
	lists, ratings map[string]quality.Metrics
}

// families groups the trials, and refuses any that cannot work before one is run.
func (s *Split) families(trials []Trial) ([]*family, error) {
	var families []*family
	for i := range trials {
		settings := trials[i].Settings
		if err := cmp.Or(s.options.Admits(settings), settings.Suit(s.Train.Interactions)); err != nil {
			return nil, err
		}
		at := slices.IndexFunc(families, func(f *family) bool {
			first := f.trials[0].Settings
			return first.Mode == settings.Mode && first.Similarity.String() == settings.Similarity.String()
		})
		if at < 0 {
			if at = len(families); at > 0 { // the first is bound at once anyway
				if _, err := similarity.Bind(settings.Similarity, s.Train.Interactions, settings.Mode); err != nil {
					return nil, err
				}
			}
			families = append(families, &family{split: s, lists: map[string]quality.Metrics{}, ratings: map[string]quality.Metrics{}})
		}
		f := families[at]
		f.trials, f.widest = append(f.trials, &trials[i]), max(f.widest, settings.K)
	}
	return families, nil
}

func (f *family) score(ctx context.Context, settings model.Settings, maxWork float64) (quality.Metrics, error) {
	s := f.split
	listKey, ratingKey := keys(settings)
	newLists, newRatings := f.lists[listKey] == nil, f.ratings[ratingKey] == nil
	m, err := f.model(ctx, settings, newLists && s.wantsLists(), newRatings && s.wantsErrors(), maxWork)
	if err == nil && newLists {
		f.lists[listKey], err = s.lists(ctx, m)
	}
	if err == nil && newRatings {
		f.ratings[ratingKey], err = s.errors(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	metrics := maps.Clone(f.lists[listKey])
	maps.Copy(metrics, f.ratings[ratingKey])
	return metrics, nil
}

// model returns a model with only the parts that its lists, its predicted ratings or both will read.
func (f *family) model(ctx context.Context, settings model.Settings, lists, ratings bool, maxWork float64) (m *model.Model, err error) {
	s := f.split
	if m = s.tableless(settings); s.options.Protocol == TopRated {
		return m, nil
	}
	if f.trainer == nil {
		o := model.Options{MaxWork: maxWork, MinK: f.widest, Build: s.tableBuilder(settings.Mode)}
		if slices.ContainsFunc(f.trials, func(t *Trial) bool { return t.Settings.Ranking == model.BlendRanking }) {
			o.Histories = s.historyItems()
		}
		f.trainer = model.NewTrainer(s.Train, o)
	}
	listsRead, ratingsRead := settings.UsesTable()
	if settings.Ranking == model.BlendRanking {
		listsRead = settings.BlendsTable()
	}
	if lists && listsRead || ratings && ratingsRead {
		m.Table, err = f.trainer.TrainTable(ctx, settings)
	}
	if err == nil && lists {
		m.Blend, err = f.trainer.TrainBlend(ctx, settings)
	}
	return m, err
}

// historyItems marks the items in the histories of all cases.
func (s *Split) historyItems() []bool {
	held := make([]bool, s.Train.Interactions.Items.Len())
	for _, r := range s.rounds {
		for i, t := range r.cases {
			items := t.recent.Items
			if t.user != visitor && (i == 0 || t.user != r.cases[i-1].user) {
				items = slices.Concat(items, s.Train.Log.History(t.user).Items)
			}
			for _, item := range items {
				held[item] = true
			}
		}
	}
	return held
}

// onDemandCost is about how many times as much a row costs on demand as in a table.
const onDemandCost = 4

// tableBuilder returns how to build a table. User mode reads only the scored
// users' rows, so where those are few, the others stay empty.
func (s *Split) tableBuilder(mode matrix.Mode) model.TableBuilder {
	if mode == matrix.UserMode && len(s.rounds[0].cases)*onDemandCost <= s.Train.Interactions.Users.Len() {
		return s.scoredUsersRows
	}
	return neighbours.Build
}

func (s *Split) scoredUsersRows(ctx context.Context, measure *similarity.Measure, o neighbours.Options) (*matrix.CSR, error) {
	byUser, scored := s.Train.Interactions.ByUser, []int32{}
	for _, t := range s.rounds[0].cases {
		if t.user != visitor {
			scored = append(scored, t.user)
		}
	}
	scored, users := slices.Compact(scored), byUser.Rows()
	step := progress.Start(ctx, "neighbours", int64(len(scored)))
	defer step.Done()
	finder, rows := neighbours.NewFinder(measure), make([]matrix.Row, users)
	err := parallel.Each(ctx, len(scored), 4, func() func(int) {
		return func(i int) {
			rows[scored[i]] = finder.Nearest(neighbours.Query{Self: scored[i], Row: byUser.Row(scored[i])}, o.K)
			step.Add(1)
		}
	})
	table := &matrix.CSR{Width: users}
	for _, row := range rows {
		table.Append(row)
	}
	return table, err
}
