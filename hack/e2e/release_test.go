//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"runtime"
	"testing"
)

// run.sh has `make dist` write this release.
const (
	releaseFolder  = "bin/e2e/release/"
	releaseVersion = "0.0.1"
	releaseImage   = "localhost/kindred:" + releaseVersion
)

const bakerGetsRollingPin = `(?s)baker-1.*neighbours +Rolling pin.*cyclist-1`

func matches(text, pattern string) error {
	return expect(regexp.MustCompile(pattern).MatchString(text), "%s does not match:\n%s", pattern, text)
}

// The archive's program does the whole job, as the demo has it do on a machine with no cluster.
func TestArchive(t *testing.T) {
	t.Parallel()
	folder, name := t.TempDir(), "kindred-"+releaseVersion+"-linux-"+runtime.GOARCH
	check(t, mentions(run(t, "env", "--chdir", releaseFolder, "sha256sum", "--check", "SHA256SUMS"), name, "install.yaml", ".tgz", ".tar:"))
	run(t, "tar", "-C", folder, "-xf", releaseFolder+name+".tar.gz")
	kindred := filepath.Join(folder, name, "kindred")
	check(t, mentions(run(t, kindred, "version"), releaseVersion))
	check(t, matches(run(t, "bin/e2e/demo", "-local", "-kindred", kindred, "-work", folder), bakerGetsRollingPin))
}

func TestDemo(t *testing.T) {
	t.Parallel()
	t.Cleanup(func() { run(t, "kubectl", "delete", "rec", "demo", "--ignore-not-found") })
	check(t, matches(run(t, "bin/e2e/demo", "-work", t.TempDir()), bakerGetsRollingPin))
}
