// Command registry runs a skill registry, and works with one from the command line.
package main

import (
	"os"

	"github.com/skillregistry/skill-registry/internal/cli"
)

func main() { os.Exit(cli.Main()) }
