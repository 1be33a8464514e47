package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/goproxytest"
	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs the demo's shell scripts as on a laptop with Docker and no micromamba.
// Docker and kind are stand-ins, from testdata/bin and from a module proxy on loopback.
func TestScripts(t *testing.T) {
	proxy := goproxytest.NewTestServer(t, "testdata/mod", "")
	params := testscript.Params{Dir: "testdata", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		standIns, err := filepath.Abs("testdata/bin")
		if err != nil {
			return err
		}
		env.Setenv("PATH", standIns+string(filepath.ListSeparator)+env.Getenv("PATH"))
		env.Setenv("KINDRED_CACHE", filepath.Join(env.WorkDir, "cache"))
		env.Setenv("GOENV", filepath.Join(env.WorkDir, "go.env"))
		env.Setenv("GOPROXY", proxy.URL)
		env.Setenv("GOSUMDB", "off")
		env.Setenv("GOFLAGS", "-modcacherw "+os.Getenv("GOFLAGS"))
		env.Setenv("CLUSTER_DRIVER", "kind")
		return os.CopyFS(filepath.Join(env.WorkDir, "hack"), os.DirFS(".."))
	}}
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}
