package evaluate_test

import (
	"context"
	"fmt"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
)

func Example() {
	// Three circles of users, each with five items of its own.
	var entries []matrix.Rating
	for user := range 60 {
		for item := range 5 {
			entries = append(entries, matrix.Rating{User: fmt.Sprint(user), Item: fmt.Sprint(user%3, "-", item), Value: 1})
		}
	}
	ctx := context.Background()
	split, err := evaluate.NewSplit(ctx, model.DataOf(matrix.NewInteractions(entries)), evaluate.Options{At: []int{1}})
	if err != nil {
		panic(err)
	}
	trials, err := split.Compare(ctx, []model.Settings{{Mode: matrix.ItemMode}, {Mode: matrix.UserMode}}, 0)
	if err != nil {
		panic(err)
	}
	for _, trial := range trials {
		fmt.Println(trial.Settings.Mode, trial.Users, trial.Metrics["recall@1"], trial.BeatsPopularity())
	}
	// Output:
	// item 60 1 true
	// user 60 1 true
}
