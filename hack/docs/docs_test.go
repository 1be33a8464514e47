// Package docs tests the README and the manual against the product. Their manifests are checked in hack/e2e.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/hack/sample"
)

const root = "../.."

var (
	codeBlock  = regexp.MustCompile("(?s)```.*?```")
	shellBlock = regexp.MustCompile("(?s)```(?:sh|bash|console)\n(.*?)```")
	// The rest of a line after a pipe, a redirection or an ampersand belongs to other programs.
	kindredLine = regexp.MustCompile(`(?m)^(?:\$ )?(?:bin/)?kindred (.*?)(?: [|>&].*)?$`)
	makeTarget  = regexp.MustCompile("(?m)(?:^|`)make ([a-z][-a-z0-9]*)")
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^-\pL\pN_ ]`)
	fileName    = regexp.MustCompile(`^[^=]*(/|\.[a-z]{2,7}$)`)
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, file))
	check(t, err)
	return string(text)
}

func forEachPage(t *testing.T, test func(t *testing.T, page, text string)) {
	files, err := filepath.Glob(root + "/docs/*.md")
	check(t, err)
	for _, file := range append(files, "README.md", "CHANGELOG.md") {
		page := strings.TrimPrefix(file, root+"/")
		t.Run(page, func(t *testing.T) { test(t, page, read(t, page)) })
	}
}

func TestLinks(t *testing.T) {
	forEachPage(t, func(t *testing.T, page, text string) {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil {
				t.Errorf("there is no %s", target)
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s has no heading #%s", target, anchor)
			}
		}
	})
}

func anchors(text string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestMakeTargets(t *testing.T) {
	makefile := read(t, "Makefile")
	forEachPage(t, func(t *testing.T, _, text string) {
		for _, match := range makeTarget.FindAllStringSubmatch(text, -1) {
			if !strings.Contains(makefile, "\n"+match[1]+":") {
				t.Errorf("there is no target %s", match[1])
			}
		}
	})
}

// Each page's commands run in order, in a folder that starts with ratings.csv, catalog.csv and their model.
// Of a command that needs more than that, or never ends, the name and the flags are checked.
func TestCommands(t *testing.T) {
	kindred, ran := buildKindred(t), 0
	forEachPage(t, func(t *testing.T, _, text string) {
		t.Chdir(t.TempDir())
		check(t, os.WriteFile("ratings.csv", sample.Ratings(1, 600), 0o600))
		check(t, os.WriteFile("catalog.csv", sample.Catalog(), 0o600))
		run(t, kindred, "build", "ratings.csv", "--catalog", "catalog.csv", "--out", "model")
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			for _, line := range kindredLine.FindAllStringSubmatch(strings.ReplaceAll(block[1], "\\\n", ""), -1) {
				args := strings.Split(strings.TrimSuffix(run(t, "bash", "-c", `printf '%s\n' `+line[1]), "\n"), "\n")
				if runnable(args) {
					ran++
				} else {
					args = append(args, "--help")
				}
				run(t, kindred, args...)
			}
		}
	})
	if ran == 0 {
		t.Error("no command of the docs could be run")
	}
}

func buildKindred(t *testing.T) string {
	t.Helper()
	kindred := filepath.Join(t.TempDir(), "kindred")
	run(t, "go", "build", "-ldflags=-s -w", "-o", kindred, root+"/engine/cmd/kindred")
	return kindred
}

func runnable(args []string) bool {
	for i, arg := range args {
		_, absent := os.Stat(arg)
		switch written := i > 0 && slices.Contains([]string{"--out", "--report"}, args[i-1]); {
		case strings.HasPrefix(arg, "s3://"), absent != nil && fileName.MatchString(arg) && !written:
			return false
		case slices.Contains([]string{"serve", "run", "--item", "--filter", "--cap", "--boost", "--columns"}, arg):
			return false // It never ends, or names what only the page's own data has.
		}
	}
	return true
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Errorf("%s %s: %v\n%s", filepath.Base(program), strings.Join(args, " "), err, output)
	}
	return string(output)
}
