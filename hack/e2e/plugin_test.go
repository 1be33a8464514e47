//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	kindred "kindred.dev/kindred/api/client"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/sample"
)

// pluginFolder is on the PATH, and is removed after the tests.
var pluginFolder string

// installPlugin puts the release's plugin on the PATH, as its Krew manifest says.
var installPlugin = sync.OnceValue(func() error {
	var manifest struct {
		Spec struct {
			Platforms []struct {
				Selector         struct{ MatchLabels map[string]string }
				URI, SHA256, Bin string
			}
		}
	}
	text, err := os.ReadFile(releaseFolder + "kindred.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &manifest)
	}
	if err != nil {
		return err
	}
	platform := manifest.Spec.Platforms[0]
	archive, err := os.ReadFile(releaseFolder + filepath.Base(platform.URI))
	if err != nil || fmt.Sprintf("%x", sha256.Sum256(archive)) != platform.SHA256 || platform.Selector.MatchLabels["arch"] != runtime.GOARCH {
		return fmt.Errorf("the archive is not that of %+v: %w", platform, err)
	}
	if _, err := try(string(archive), "tar", "-C", pluginFolder, "-xzf", "-", platform.Bin); err != nil {
		return err
	}
	return os.Symlink(platform.Bin, filepath.Join(pluginFolder, "kubectl_complete-kindred"))
})

func (m *model) pluginCommand(verb string, args ...string) *exec.Cmd {
	m.Helper()
	check(m.T, installPlugin())
	return exec.CommandContext(m.Context(), "kubectl", append([]string{"kindred", verb, m.name, "--namespace", m.namespace}, args...)...)
}

// plugin runs a verb on the model, and returns all that it prints.
func (m *model) plugin(verb string, args ...string) string {
	m.Helper()
	output, err := m.pluginCommand(verb, args...).CombinedOutput()
	m.Logf("kubectl kindred %s %s\n%s", verb, strings.Join(args, " "), output)
	check(m.T, err)
	return string(output)
}

func (m *model) pluginFails(verb string, args ...string) string {
	m.Helper()
	output, err := m.pluginCommand(verb, args...).CombinedOutput()
	m.Logf("kubectl kindred %s %s\n%s", verb, strings.Join(args, " "), output)
	check(m.T, expect(err != nil, "%s has succeeded", verb))
	return string(output)
}

func (m *model) pluginJSON(into any, verb string, args ...string) {
	m.Helper()
	output, err := m.pluginCommand(verb, append(args, "-o", "json")...).Output()
	check(m.T, err)
	check(m.T, json.Unmarshal(output, into))
}

func TestPluginSteers(t *testing.T) {
	t.Parallel()
	m, load := newTenant(t).serve("")
	first := m.ready()
	check(t, mentions(m.pluginFails("rollback"), "no accepted revision before "+first))
	check(t, mentions(m.plugin("refresh"), "no new data"))

	m.put("ratings.csv", sample.Ratings(2, 2*customers))
	var refreshed struct{ Revision string }
	m.pluginJSON(&refreshed, "refresh")
	second := refreshed.Revision
	check(t, expect(second != first && m.status().ServingRevision == second, "refresh has ended at %s, with %s served", second, m.status().ServingRevision))
	load.reaches(second)

	m.patch("metadata: {labels: {kustomize.toolkit.fluxcd.io/name: models}}")
	generation := m.get().Generation
	check(t, mentions(m.plugin("rollback", "--dry-run"), "+    revision: "+first, "Flux (Kustomization models)"))
	check(t, expect(m.get().Generation == generation, "a dry run has edited the model"))
	check(t, mentions(m.plugin("rollback"), "Every pod serves revision "+first, "Flux"))
	check(t, expect(m.status().ServingRevision == first, "rollback has not waited"))
	check(t, mentions(m.plugin("approve"), "-    revision: "+first, "Every pod serves revision "+second))

	m.put("ratings.csv", sample.Ratings(3, customers/4))
	check(t, mentions(m.pluginFails("refresh"), "Rejected", "shrank", "kubectl kindred approve shop"))
	rejected := m.status().LatestRevision
	check(t, mentions(m.plugin("status"), "Ready (Rejected)", second, "Fault:", "kubectl kindred approve shop"))
	check(t, matches(m.plugin("history"), rejected+`.*Rejected.*data, interactions -\d+.*\n`+second+`.*KiB.*Accepted +serving +data, interactions \+.*\n`+first))
	check(t, matches(run(t, "kubectl", "kindred", "status", "-A"), m.namespace+` +shop +true +Rejected +`+second))
	check(t, mentions(m.plugin("approve"), "+    revision: "+rejected, "Every pod serves revision "+rejected))
	load.reaches(rejected)

	var history []struct {
		Revision string
		Roles    []string
	}
	m.pluginJSON(&history, "history")
	check(t, expect(history[0].Revision == rejected && fmt.Sprint(history[0].Roles) == "[serving pinned]", "the history is %v", history))
	check(t, mentions(run(t, "kubectl", "__complete", "kindred", "history", "--namespace", m.namespace, "s"), "shop\n"))
	check(t, mentions(run(t, "kubectl", "__complete", "kindred", "rollback", "shop", "--namespace", m.namespace, "--to", ""), first, second))

	// A rollback does not depend on a spec that builds.
	m.edit("dataset: {uri: %q}", m.uri("absent.csv"))
	m.says("NotFound")
	check(t, mentions(m.pluginFails("refresh"), "NotFound", "absent.csv"))
	check(t, mentions(m.plugin("status"), "Not ready (NotFound)", "kubectl kindred logs shop"))
	check(t, mentions(m.plugin("rollback", "--to", second[:8]), "Every pod serves revision "+second))
}

func TestPluginQueries(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.put("catalog.csv", sample.Catalog())
	m := team.create("shop", "catalog: {uri: %q}", team.uri("catalog.csv"))
	first := m.ready()
	want := m.answers(first, "baker-1").Items[0]

	var list kindred.List
	m.pluginJSON(&list, "query", "--user", "baker-1", "--limit", "2")
	check(t, expect(list.Revision == first && len(list.Items) == 2 && list.Items[0].ID == want.ID && list.Items[0].Title != "", "the list is %+v", list))
	check(t, matches(m.plugin("query", "--history", "whisk", "--explain", "--fields", "title,category"), `TITLE +CATEGORY +BECAUSE OF\n.*baking +Whisk`))
	check(t, mentions(m.pluginFails("query", "--item", "absent"), `no item "absent"`))

	explore := m.pluginCommand("explore")
	printed, err := explore.StdoutPipe()
	check(t, err)
	check(t, explore.Start())
	address, err := bufio.NewReader(printed).ReadString('\n')
	check(t, err)
	address = strings.TrimSpace(address)
	page, err := get(address)
	check(t, err)
	check(t, mentions(page, "<script>"))
	_, err = get(address[:len("http://")+strings.Index(address[len("http://"):], "/")] + "/v1/model")
	check(t, mentions(fmt.Sprint(err), "404"))
	serves := func(revision string) {
		card, err := kindred.Client{URL: address}.Model(t.Context(), "")
		check(t, err)
		check(t, expect(card.Revision == revision, "the explorer shows %s, not %s", card.Revision, revision))
	}
	serves(first)

	m.edit("k: 20")
	second := m.replaced(first)
	eventually(t, func() error { return expect(len(m.podsOf("serve")) == 1, "the old pod remains") })
	serves(second)
	check(t, explore.Process.Signal(os.Interrupt))
	check(t, explore.Wait())
}

func TestPluginFollowsABuild(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	held := team.newValve().hold("prepare", readsData)
	m := team.create("shop", "build: {shards: 2}")
	held.pod()
	var log bytes.Buffer
	logs := m.pluginCommand("logs")
	logs.Stdout = &log
	check(t, logs.Start())

	var status struct{ Activity struct{ Step, Text string } }
	eventually(t, func() error {
		m.pluginJSON(&status, "status")
		return expect(status.Activity.Step != "", "no step is shown: %+v", status)
	})
	check(t, matches(m.plugin("status"), `Now: +building: read dataset, 0%`))

	// Someone who may read models, but no logs, still gets the rest.
	m.kubectl("create", "role", "models", "--verb=get,list", "--resource=recommendermodels,pods")
	m.kubectl("create", "rolebinding", "models", "--role=models", "--user=reader")
	eventually(t, func() error {
		output, _ := m.pluginCommand("status", "--as=reader").Output() // A new role takes a moment.
		return mentions(string(output), "building", "right to read pods' logs")
	})

	held.release()
	check(t, logs.Wait())
	revision := m.await("built", func(s v1alpha1.Status) bool { return s.LatestRevision != "" }).LatestRevision
	check(t, mentions(log.String(), "[prepare] ", "[shard 0] ", "[shard 1] ", "[publish] ", revision))
	check(t, mentions(m.plugin("logs"), "[publish] ", revision))
}
