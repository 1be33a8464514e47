// Command kubectl-kindred is the kubectl plugin for the daily work on a cluster's models.
package main

import (
	"os"

	"kindred.dev/kindred/controllers/plugin"
)

var version = "dev"

func main() { os.Exit(plugin.Main(version)) }
