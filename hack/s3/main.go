// Command s3 is the local cluster's store where MinIO cannot be had. It is built from a module that the
// tests need anyway, keeps its objects in memory and checks no key.
package main

import (
	"flag"
	"log"
	"net/http"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

func main() {
	address := flag.String("address", "127.0.0.1:9000", "where to listen")
	flag.Parse()
	log.Fatal(http.ListenAndServe(*address, gofakes3.New(s3mem.New()).Server()))
}
