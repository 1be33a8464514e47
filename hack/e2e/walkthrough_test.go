//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kindred.dev/kindred/hack/docs/transcript"
	"kindred.dev/kindred/hack/sample"
)

// The second half of docs/walkthrough.md, with the tenant's bucket and namespace. hack/docs runs the first.
func TestWalkthrough(t *testing.T) {
	t.Parallel()
	team, folder := newTenant(t), t.TempDir()
	team.kubectl("delete", "secret", "s3") // The page creates it.
	check(t, sample.WriteShop(folder))
	text, err := os.ReadFile("docs/walkthrough.md")
	check(t, err)
	_, page, _ := strings.Cut(strings.ReplaceAll(string(text), "s3://data/", team.uri("")), "\n## On a cluster\n")
	check(t, os.WriteFile(filepath.Join(folder, "shop.yaml"), []byte(yamlBlock.FindStringSubmatch(page)[1]), 0o600))

	kubeconfig := filepath.Join(folder, "kubeconfig")
	check(t, os.WriteFile(kubeconfig, []byte(run(t, "kubectl", "config", "view", "--flatten")), 0o600))
	run(t, "kubectl", "config", "set-context", "--current", "--namespace", team.namespace, "--kubeconfig", kubeconfig)
	check(t, installPlugin())
	session := transcript.Session{Dir: folder, Env: []string{"KUBECONFIG=" + kubeconfig}}

	for _, step := range transcript.Steps(page) {
		// The node has no AWS client, so the test uploads the file itself.
		if paths, ok := strings.CutPrefix(step.Command, "aws s3 cp --quiet "); ok {
			file, key, _ := strings.Cut(paths, " "+team.uri(""))
			content, err := os.ReadFile(filepath.Join(folder, file))
			check(t, err)
			team.put(key, content)
		} else if err := session.Run(t.Context(), step); err != nil {
			t.Error(err)
		}
	}
	status := (&model{team, "shop"}).status()
	check(t, expect(len(status.History) == 2, "the page led to the revisions %v", status.History))
}
