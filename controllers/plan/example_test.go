package plan_test

import (
	"fmt"
	"time"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
)

func ExampleDecide() {
	var model v1alpha1.RecommenderModel
	model.Name, model.Spec.Dataset.URI = "movies", "s3://data/ratings.csv"
	model.CreationTimestamp.Time = time.Now()
	for _, hasSlot := range []bool{false, true} {
		next := plan.Decide(plan.DefaultConfig(), &model, plan.Observed{HasSlot: hasSlot}, model.CreationTimestamp.Time)
		fmt.Println(next.Status.Conditions[0].Reason, len(next.Jobs))
	}
	// Output:
	// Queued 0
	// Building 1
}
