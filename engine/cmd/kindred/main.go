// Command kindred builds, inspects and serves recommenders, on a laptop and in
// the operator's pods.
package main

import (
	"os"

	"kindred.dev/kindred/engine/cli"
)

var version = "dev"

func main() { os.Exit(cli.Main(version)) }
