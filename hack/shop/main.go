// Command shop writes the files of docs/walkthrough.md to the folder that it is given.
package main

import (
	"log"
	"os"

	"kindred.dev/kindred/hack/sample"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: shop FOLDER")
	}
	if err := sample.WriteShop(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
