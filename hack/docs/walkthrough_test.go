package docs

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kindred.dev/kindred/hack/docs/transcript"
)

// The walk-through's second half is run by hack/e2e.
func TestWalkthroughOnALaptop(t *testing.T) {
	for _, tool := range []string{"curl", "jq"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("the walk-through needs %s", tool)
		}
	}
	session := transcript.Session{Dir: t.TempDir(), Env: []string{"PATH=" + filepath.Dir(buildKindred(t)) + ":" + os.Getenv("PATH")}}
	run(t, "go", "run", root+"/hack/shop", session.Dir)

	page, _, _ := strings.Cut(read(t, "docs/walkthrough.md"), "\n## On a cluster\n")
	address := ""
	for _, step := range transcript.Steps(page) {
		if server, ok := strings.CutSuffix(step.Command, " &"); ok {
			address = serve(t, session.Command(t.Context(), "exec "+server+" --listen 127.0.0.1:0"))
			continue
		}
		step.Command = strings.ReplaceAll(step.Command, "localhost:8080", address)
		if err := session.Run(t.Context(), step); err != nil {
			t.Error(err)
		}
	}
	if address == "" {
		t.Error("the page started no server")
	}
}

// serve starts a server that ends with the test, and returns its address.
func serve(t *testing.T, server *exec.Cmd) string {
	t.Helper()
	messages, err := server.StderrPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // It was killed.
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		if address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text()); address != "" {
			return address
		}
		t.Log(lines.Text())
	}
	t.Fatal("the server ended before it listened")
	return ""
}
