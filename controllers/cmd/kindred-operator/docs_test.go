package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/spf13/pflag"
)

// found returns the pattern's first group, at each match in the files.
func found(t *testing.T, files, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(root + files)
	must(t, err)
	var names []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	must(t, expect(len(names) > 0, "nothing in %s matches %s", files, pattern))
	return names
}

func wantSame(t *testing.T, documented, actual []string) {
	t.Helper()
	slices.Sort(documented)
	slices.Sort(actual)
	must(t, expect(slices.Equal(documented, actual), "the page has\n%v\nand the code\n%v", documented, actual))
}

func TestEveryReasonIsDocumented(t *testing.T) {
	reasons := slices.Concat(found(t, "controllers/plan/*.go", `\bReason\w+ += "(\w+)"`), found(t, "engine/*/*.go", `\bReason = "(\w+)"`))
	conditions := []string{"Ready", "Available", "Reconciling", "Stalled", "Fresh"}
	wantSame(t, found(t, "docs/troubleshooting.md", "(?m)^\\| `(\\w+)` \\|"), append(reasons, conditions...))
}

func TestEveryMetricIsDocumented(t *testing.T) {
	wantSame(t, found(t, "docs/operating.md", "(?m)^\\| `kindred_model_(\\w+)` \\|"), found(t, "controllers/metrics.go", `modelMetric\("(\w+)"`))
}

func TestEveryFlagIsDocumented(t *testing.T) {
	var flags []string
	command().Flags().VisitAll(func(f *pflag.Flag) { flags = append(flags, f.Name) })
	wantSame(t, found(t, "docs/operating.md", "(?m)(?:^\\||`,) `--([-\\w]+)"), flags)
}
