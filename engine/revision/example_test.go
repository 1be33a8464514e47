package revision_test

import (
	"context"
	"fmt"
	"log"

	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

func ExampleOpen() {
	r, err := revision.Open(context.Background(), store.Folder("testdata/format1"))
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()

	items := r.Model.Interactions.Items
	x, _ := items.Find("x")
	nearest := r.Model.Table.Row(x)
	fmt.Println(items.At(nearest.Index[0]), nearest.Values[0])
	// Output: y 0.5
}
