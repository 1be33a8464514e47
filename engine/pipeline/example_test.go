package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/store"
)

func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	data := filepath.Join(folder, "ratings.csv")
	if err := os.WriteFile(data, []byte("user,item,rating\nann,tea,5\nann,cup,4\nbob,tea,3\n"), 0o600); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	plan, err := pipeline.NewPlan(ctx, pipeline.Options{Data: pipeline.Data{URI: data}})
	if err != nil {
		log.Fatal(err)
	}
	manifest, err := plan.Build(ctx, store.Folder(folder).Sub("model"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", manifest.Counts)
	// Output: {Users:2 Items:2 Interactions:3}
}
