package model_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"reflect"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/similarity"
)

func ExampleTrain() {
	r := fixture.Ratings("a: tent poles / b: tent poles stove / c: stove")
	m, err := model.Train(context.Background(), r, model.Settings{K: 1}, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	tent, _ := r.Items.Find("tent")
	fmt.Println(r.Items.At(m.Table.Row(tent).Index[0]))
	// Output: poles
}

func TestTrainerGivesWhatTrainDoes(t *testing.T) {
	r := fixture.Random(1, 200, 80, 1, 2, 5)
	shrunk := similarity.Config{Params: map[string]string{"shrinkage": "9"}}
	trainer := model.NewTrainer(model.DataOf(r), model.Options{})
	var last *matrix.CSR
	for i, s := range []model.Settings{
		{K: 20},
		{K: 20, Weights: model.LearnedWeights},
		{K: 20, Weights: model.LearnedWeights, Learning: model.Learning{Lambda: new(5.0)}},
		{K: 20, Weights: model.LearnedWeights, Learning: model.Learning{Lambda: new(5.0), Damping: new(0.5)}},
		{K: 20, Weights: model.LearnedWeights, Learning: model.Learning{Lambda: new(5.0), Damping: new(0.5), Dropout: new(1.0)}},
		{K: 5, Weights: model.LearnedWeights},
		{K: 20},
		{K: 30},
		{K: 30, Similarity: shrunk},
		{K: 30, Similarity: shrunk, Mode: matrix.UserMode},
	} {
		m, err := trainer.Train(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(m.Table, fixture.Train(t, r, s).Table) {
			t.Errorf("model %d depends on those before it", i)
		}
		if reflect.DeepEqual(m.Table, last) {
			t.Errorf("model %d has the table of the one before", i)
		}
		last = m.Table
	}
}

func TestParametersGoToTheirOwners(t *testing.T) {
	given := map[string]string{"shrinkage": "10", "lambda": "50.5", "dropout": "0"}
	s, err := model.Settings{Weights: model.LearnedWeights}.WithParameters(given)
	if err != nil || s.Validate() != nil || !maps.Equal(s.Parameters(), given) || !strings.Contains(s.Describe(), "cosine shrinkage=10, weights learned dropout=0 lambda=50.5") {
		t.Errorf("got %v, %q, %v", s.Parameters(), s.Describe(), err)
	}
}

func TestRefusedSettings(t *testing.T) {
	learned := model.Settings{Weights: model.LearnedWeights}
	for _, c := range []struct {
		settings          model.Settings
		name, value, want string
	}{
		{learned, "lambda", "0", "above 0"},
		{learned, "lambda", "NaN", "above 0"},
		{learned, "lambda", "much", "must be a number"},
		{learned, "damping", "-1", "from 0 to 1"},
		{model.Settings{}, "dropout", "0", "set weights to learned"},
		{model.Settings{Weights: model.LearnedWeights, Mode: matrix.UserMode}, "lambda", "1", "item mode"},
		{model.Settings{Weights: model.LearnedWeights, K: 2001}, "lambda", "1", "at most 2000"},
		{model.Settings{K: -1}, "shrinkage", "1", "from 1 to"},
		{model.Settings{Weights: "heavy"}, "shrinkage", "1", "similarity or learned"},
	} {
		s, err := c.settings.WithParameters(map[string]string{c.name: c.value})
		if err == nil {
			err = s.Validate()
		}
		if fault.ReasonOf(err) != fault.InvalidSettings || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s=%s: got %v, want %q", c.name, c.value, err, c.want)
		}
	}
}

func TestEveryDescriptorHasItsOwnFieldAndAValidDefault(t *testing.T) {
	var s model.Settings
	for _, d := range model.Descriptors() {
		if before := d.Value(s); before != "" {
			t.Errorf("%s shares its field with an earlier setting", d.Name)
		}
		if err := d.Field(&s).Set(d.Default); err != nil || d.Value(s) != d.Default {
			t.Errorf("%s does not take its default %q: %v", d.Name, d.Default, err)
		}
	}
	if err := s.Validate(); err != nil {
		t.Error(err)
	}
}
