package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The headings under which help lists flags, since a build has some fifty.
const (
	ownHeading     = "Flags"
	modelHeading   = "Model flags"
	dataHeading    = "Data set flags"
	catalogHeading = "Catalogue flags"
	s3Heading      = "S3 flags"

	headingAnnotation = "heading"
)

func listUnder(heading string, flag *pflag.Flag) {
	flag.Annotations = map[string][]string{headingAnnotation: {heading}}
}

func printUsage(cmd *cobra.Command) error {
	var text strings.Builder
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&text, "Usage:\n  %s COMMAND [flags]\n\nCommands:\n", cmd.CommandPath())
	} else {
		fmt.Fprintf(&text, "Usage:\n  %s\n", cmd.UseLine())
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			fmt.Fprintf(&text, "  %-*s %s\n", sub.NamePadding(), sub.Name(), sub.Short)
		}
	}
	if cmd.HasExample() {
		fmt.Fprintf(&text, "\nExamples:\n%s\n", cmd.Example)
	}
	for _, heading := range []string{ownHeading, modelHeading, dataHeading, catalogHeading, s3Heading} {
		if flags := flagsUnder(heading, cmd); flags.HasAvailableFlags() {
			fmt.Fprintf(&text, "\n%s:\n%s", heading, flags.FlagUsages())
		}
	}
	_, err := io.WriteString(cmd.OutOrStderr(), text.String())
	return err
}

func flagsUnder(heading string, cmd *cobra.Command) *pflag.FlagSet {
	flags := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	flags.SortFlags = false
	for _, all := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		all.VisitAll(func(flag *pflag.Flag) {
			if cmp.Or(strings.Join(flag.Annotations[headingAnnotation], ""), ownHeading) == heading {
				flags.AddFlag(flag)
			}
		})
	}
	return flags
}
