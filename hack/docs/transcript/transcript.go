// Package transcript runs the commands in a page's console blocks, and compares what they print with what the page shows.
package transcript

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	revisionName = regexp.MustCompile(`r[0-9a-f]{15}`)
)

// Step is a command, and the standard output that the page shows for it. There, "…" stands for any text.
type Step struct{ Command, Output string }

// Steps returns the steps of a page, in order. A command begins with "$ ", and a backslash continues it on the next line.
func Steps(page string) (steps []Step) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, text := range strings.Split("\n"+strings.ReplaceAll(block[1], "\\\n", ""), "\n$ ")[1:] {
			command, output, _ := strings.Cut(text, "\n")
			steps = append(steps, Step{command, output})
		}
	}
	return steps
}

// Session is a reader's terminal.
type Session struct {
	Dir string
	// Env is added to the environment.
	Env []string
	// revisions maps each revision name of the page to the real one.
	revisions map[string]string
}

// Command returns the process for a line of bash.
func (s *Session) Command(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", line)
	cmd.Dir, cmd.Env = s.Dir, append(os.Environ(), s.Env...)
	return cmd
}

// Run fails if the step's command does, or if it prints something else than is shown.
func (s *Session) Run(ctx context.Context, step Step) error {
	var stderr strings.Builder
	cmd := s.Command(ctx, step.Command)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s%s", step.Command, err, output, &stderr)
	}
	if !s.matches(step.Output, string(output)) {
		return fmt.Errorf("%s printed:\n%s\nThe page shows:\n%s", step.Command, output, step.Output)
	}
	return nil
}

// matches ignores the width of white space. Revisions' names differ between runs, so each
// name of the page may stand for any real one, but always for the same, and no two for one.
func (s *Session) matches(shown, printed string) bool {
	pattern := regexp.QuoteMeta(strings.Join(strings.Fields(shown), " "))
	pattern = regexp.MustCompile(` ?… ?`).ReplaceAllLiteralString(pattern, ".*?")
	pattern = revisionName.ReplaceAllLiteralString(pattern, "("+revisionName.String()+")")
	found := regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(strings.Join(strings.Fields(printed), " "))
	if found == nil {
		return false
	}
	if s.revisions == nil {
		s.revisions = map[string]string{}
	}
	for i, name := range revisionName.FindAllString(shown, -1) {
		for known, actual := range s.revisions {
			if (known == name) != (actual == found[i+1]) {
				return false
			}
		}
		s.revisions[name] = found[i+1]
	}
	return true
}
