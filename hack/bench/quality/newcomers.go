package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/recommend"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/tune"
)

const (
	// One user in newcomerShare is kept out of the model.
	newcomerShare = 4
	maxEvents     = 5
	listLength    = 10
)

// newcomer is a cold-start user, whom the model has never seen.
type newcomer struct {
	// events is their ratings in a seeded random order, less those that are hidden.
	events []recommend.Event
	// relevant holds the hidden items that they liked.
	relevant []string
}

// candidate is a model, and a row of the table. If tuned, what its settings leave unset is searched for.
type candidate struct {
	name     string
	settings model.Settings
	tuned    bool
}

// newcomers measures what the paper left as future work: its exponents learned,
// rating values counted, and users with a few events.
func newcomers(ctx context.Context) error {
	gravity := func(agreement string) model.Settings {
		params := map[string]string{"agreement": agreement, "mass": "count", "shrinkage": "0"}
		return model.Settings{Mode: matrix.UserMode, K: model.DefaultK, Similarity: similarity.Config{Name: "gravity", Params: params}}
	}
	common := []candidate{
		{"gravity as published", gravity("false"), false},
		{"gravity, exponents learned", gravity("false"), true},
		{"cosine, user mode", model.Settings{Mode: matrix.UserMode}, false},
		{"cosine, item mode", model.Settings{}, false},
		{"learned weights", model.Settings{Weights: model.LearnedWeights, K: 200, Learning: model.Learning{Dropout: new(1.0), Damping: new(0.5)}}, false},
	}
	// On stars only a good rating is a hit, so that the values matter.
	onStars := slices.Insert(slices.Clone(common), 2, candidate{"the same with agreement", gravity("true"), true})
	if err := compareOnNewcomers(ctx, "ml-1m/ratings.dat", matrix.Raw, 4, onStars); err != nil {
		return err
	}
	return compareOnNewcomers(ctx, "lastfm/user_artists.dat", matrix.Binary, 1, common)
}

func compareOnNewcomers(ctx context.Context, path string, values matrix.Transform, liked float64, candidates []candidate) error {
	all, train, err := holdOut(ctx, path)
	if err != nil {
		return err
	}
	known, users := holdOutUsers(all.Transformed(values), train, float32(liked))
	fmt.Printf("nDCG@10 of %d newcomers to %s, by the events in their request.\n\n", len(users), path)
	header("model | 1 | 3 | 5 | all | measure")
	defer fmt.Println()
	for _, c := range candidates {
		c.settings.Ranking = model.SumRanking
		if c.tuned {
			outcome, err := tune.Search(ctx, model.DataOf(known), tune.Task{Fixed: c.settings, Split: evaluate.Options{RelevantFrom: &liked}})
			if err != nil {
				return err
			}
			c.settings = outcome.Best().Settings
		}
		m, err := model.Train(ctx, known, c.settings, model.Options{})
		if err != nil {
			return err
		}
		if err := printNewcomers(ctx, c.name, m, users); err != nil {
			return err
		}
	}
	noNeighbours := &matrix.CSR{Width: known.Items.Len(), Offsets: make([]int64, known.Items.Len()+1)}
	return printNewcomers(ctx, "popular items (the fallback)", &model.Model{Interactions: known, Table: noNeighbours}, users)
}

// holdOutUsers takes some users out of the data set. Their entries that are not in train are their test set.
func holdOutUsers(all, train *matrix.Interactions, liked float32) (known *matrix.Interactions, users []newcomer) {
	var entries []matrix.Rating
	random := rand.New(rand.NewPCG(1, 1))
	for user := range int32(all.Users.Len()) {
		var u newcomer
		id, row := all.Users.At(user), all.ByUser.Row(user)
		for _, e := range random.Perm(row.Len()) {
			switch item, value := all.Items.At(row.Index[e]), row.Values[e]; {
			case user%newcomerShare > 0:
				entries = append(entries, matrix.Rating{User: id, Item: item, Value: value})
			case has(train, id, item):
				u.events = append(u.events, recommend.Event{Item: item, Value: new(float64(value))})
			case value >= liked:
				u.relevant = append(u.relevant, item)
			}
		}
		if len(u.relevant) > 0 && len(u.events) >= maxEvents {
			users = append(users, u)
		}
	}
	return matrix.NewInteractions(entries), users
}

func printNewcomers(ctx context.Context, name string, m *model.Model, users []newcomer) error {
	r := recommend.New(m)
	fmt.Printf("| %s |", name)
	for _, events := range []int{1, 3, maxEvents, recommend.MaxHistory} {
		sum := 0.0
		for _, u := range users {
			figure, err := u.ndcg(ctx, r, events)
			if err != nil {
				return err
			}
			sum += figure
		}
		fmt.Printf(" %.3f |", sum/float64(len(users)))
	}
	fmt.Printf(" %s |\n", m.Settings.Similarity)
	return nil
}

// ndcg scores the list that a request with the first events gets. Items of the
// later events are left out, so that every column has the same candidates.
func (n newcomer) ndcg(ctx context.Context, r *recommend.Recommender, events int) (float64, error) {
	sent := min(events, len(n.events))
	user, _, err := r.WithEvents(recommend.Nobody(), n.events[:sent])
	if err != nil {
		return 0, err
	}
	o := recommend.Options{N: listLength}
	for _, later := range n.events[sent:] {
		o.Exclude = append(o.Exclude, later.Item)
	}
	list, err := r.Recommend(ctx, user, o)
	var gain, ideal float64
	for place, result := range list {
		discount := 1 / math.Log2(float64(place+2))
		if place < len(n.relevant) {
			ideal += discount
		}
		if slices.Contains(n.relevant, r.Model().Interactions.Items.At(result.Index)) {
			gain += discount
		}
	}
	return gain / ideal, err
}
