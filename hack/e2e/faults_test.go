//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/gitops"
	"kindred.dev/kindred/hack/sample"
)

// Each mistake is named, retried without a storm, and outlived by the served
// revision. Fixing it, with no touch to the model, is enough.
func TestMistakes(t *testing.T) {
	t.Parallel()
	newData := func(m *model) { m.put("next.csv", sample.Ratings(2, customers)) }
	rightKey := func(m *model) {
		m.setKeys("next", credentials.Value{AccessKeyID: accessKey, SecretAccessKey: secretKey})
	}
	useData := func(m *model) { m.edit("dataset: {uri: %q}", m.uri("next.csv")) }
	useKey := func(m *model) { m.edit("k: 20, s3: {secretRef: {name: next}}") }

	for name, c := range map[string]struct {
		make, fix func(*model)
		named     []string
	}{
		"missing object": {useData, newData, []string{"NotFound", "next.csv"}},
		"missing Secret": {useKey, rightKey, []string{`"next"`, "not found"}},
		"wrong key": {func(m *model) {
			needMinIO(m.T)
			m.setKeys("next", credentials.Value{AccessKeyID: accessKey, SecretAccessKey: "not-the-secret-key"})
			useKey(m)
		}, rightKey, []string{"AccessDenied", "AWS_SECRET_ACCESS_KEY"}},
		"empty file": {func(m *model) {
			m.put("next.csv", nil)
			useData(m)
		}, newData, []string{"InvalidData", "next.csv", "empty"}},
		"ambiguous data": {func(m *model) {
			m.put("next.csv", []byte("user,item,liked\na,x,yes\nb,x,no\nb,y,yes\nc,y,no\n"))
			useData(m)
		}, newData, []string{"InvalidData", "next.csv", "liked", "eventWeights"}},
		"malformed row": {func(m *model) {
			m.put("next.csv", []byte("user,item,rating\na,x,5\nb,x,4\nb,y,four\nc,y,3\n"))
			useData(m)
		}, newData, []string{"InvalidData", "next.csv", "line 4", "four"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, requests := newTenant(t).serve("")
			before := m.status()

			began := time.Now()
			c.make(m)
			m.says(c.named...)
			m.health(gitops.Failed)
			time.Sleep(8 * time.Second) // room for a storm
			during := m.status()
			jobs, allowed := during.JobCount-before.JobCount, 1+int64(time.Since(began)/(5*time.Second))
			check(t, expect(jobs <= allowed, "%d Jobs in %v", jobs, time.Since(began)))
			check(t, expect(is(during, v1alpha1.Available) && during.ServingRevision == before.ServingRevision, "the revision was displaced"))

			c.fix(m)
			requests.reaches(m.replaced(before.ServingRevision))
			m.health(gitops.Healthy)
		})
	}
}

func TestBuildPodKilled(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	valve := team.newValve()
	m, requests := team.serve("")
	first := m.ready()

	// At the worst moment: all is written but the manifest.
	held := valve.hold("build", func(r *http.Request) bool { return writes(r) && strings.HasSuffix(r.URL.Path, "manifest.json") })
	m.edit("k: 20")
	kill(t, held.pod())
	requests.reaches(m.replaced(first))
}

func TestBuildOutOfMemory(t *testing.T) {
	t.Parallel()
	m, requests := newTenant(t).serve("")
	first := m.ready()

	// The table alone is twice the limit. Nearer the limit, a pod would thrash for a minute first.
	m.put("large.csv", sample.Ratings(1, 12_000))
	m.edit("dataset: {uri: %q}, mode: user, k: 1000, build: {resources: {limits: {memory: 48Mi}}}", m.uri("large.csv"))
	failed := m.shows(v1alpha1.Stalled, "True", "OutOfMemory", "needs about").Build

	// Retries only check the data, and the amount that the status names is enough.
	m.await("past two retries", func(s v1alpha1.Status) bool { return s.Build.Since.Sub(failed.Since.Time) > 20*time.Second })
	check(t, expect(m.status().Build.Failures == 1 && m.status().LastBuildJob == failed.Job, "it was tried again: %+v", m.status().Build))
	m.followAdvice(failed.Message)
	requests.reaches(m.replaced(first))
}

// followAdvice sets the build's memory limit to the amount that a message names.
func (m *model) followAdvice(message string) {
	m.Helper()
	m.Log(message)
	m.edit("build: {resources: {limits: {memory: %s}}}", regexp.MustCompile(`needs about (\w+)`).FindStringSubmatch(message)[1])
}

// A pod that is killed before it has read its data goes by the size of the files.
func TestOutOfMemoryWhileReading(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.put("ratings.csv", sample.Ratings(1, 600_000))
	m := team.create("shop", "build: {resources: {limits: {memory: 64Mi}}}")
	m.followAdvice(m.shows(v1alpha1.Stalled, "True", "OutOfMemory", "needs about").Build.Message)
	m.ready()
}

func TestDataReplacedDuringBuild(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	valve := team.newValve()
	m, requests := team.serve("")
	first := m.ready()

	// The build has listed the data, and so named its revision, but has read nothing.
	held := valve.hold("build", func(r *http.Request) bool {
		return r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "ratings.csv")
	})
	m.edit("k: 20")
	held.pod()
	team.put("ratings.csv", sample.Ratings(2, customers+60))
	held.release()

	revision := requests.reaches(m.replaced(first))
	check(t, expect(entry(m.status(), revision).Users == customers+60, "served: %+v", entry(m.status(), revision)))
	duplicate := team.create("duplicate", "k: 20")
	check(t, expect(duplicate.ready() == revision, "the new data is served under the old data's name"))
}

func TestMinIODown(t *testing.T) {
	t.Parallel()
	store := newMinIO(t)
	team := newTenantAt(t, "http://"+store.address)
	valve := team.newValve()
	m, requests := team.serve("")
	revision := m.ready()

	for i, c := range []struct {
		component string
		at        func(*http.Request) bool
	}{{"build", writes}, {"serve", anyRequest}} {
		held := valve.hold(c.component, c.at)
		m.edit("k: %d", 20+i)
		held.pod()
		store.stop()
		held.release()
		m.says("StorageUnavailable")
		store.start()
		revision = requests.reaches(m.replaced(revision))
	}
}

func TestCorruptRevision(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	valve := team.newValve()
	m, requests := team.serve("")
	first := m.ready()
	corrupt := func(revision string) {
		for key := range m.objects(m.prefix() + revision + "/") {
			if key = m.prefix() + revision + "/" + key; !strings.HasSuffix(key, "manifest.json") {
				content := m.read(key)
				content[len(content)/2] ^= 1
				m.put(key, content)
			}
		}
	}

	// Between the build and the pods: they refuse it, and it is built again.
	held := valve.hold("serve", anyRequest)
	m.edit("k: 20")
	second := held.pod().Labels[v1alpha1.RevisionLabel]
	whole := m.objects(m.prefix() + second + "/")
	corrupt(second)
	held.release()
	check(t, expect(m.replaced(first) == second, "another revision than %s is served", second))
	requests.reaches(second)
	repaired := m.objects(m.prefix() + second + "/")
	delete(whole, "manifest.json")
	delete(repaired, "manifest.json")
	check(t, expect(maps.Equal(whole, repaired), "the revision is served, but is still damaged"))

	// Pinned: it never reaches a pod.
	servers := m.servers()
	corrupt(first)
	m.edit("serving: {revision: %q}", first)
	m.says("DamagedRevision")
	check(t, expect(m.status().ServingRevision == second && fmt.Sprint(m.servers()) == fmt.Sprint(servers), "the pods were given a damaged revision"))
}

func TestTruncatedData(t *testing.T) {
	t.Parallel()
	m, requests := newTenant(t).serve("")
	first := m.ready()

	whole := sample.Ratings(2, customers)
	m.put("ratings.csv", whole[:bytes.LastIndexByte(whole[:len(whole)/4], '\n')+1])
	m.checkNow()
	m.says("shrank", "serving.revision")
	m.health(gitops.Stale)
	status := m.status()
	rejected := status.LatestRevision
	check(t, expect(is(status, v1alpha1.Ready) && !is(status, v1alpha1.Fresh) && status.ServingRevision == first, "conditions: %v", status.Conditions))
	check(t, expect(entry(status, rejected).Verdict == v1alpha1.Rejected, "history: %+v", status.History))

	// The verdict does not depend on the status.
	m.kubectl("patch", "rec", "shop", "--subresource=status", "--type=json", `--patch=[{"op": "remove", "path": "/status"}]`)
	m.says("shrank")
	m.await("serving its revision again", func(s v1alpha1.Status) bool { return s.ServingRevision == first })
	requests.stop()

	m.edit("serving: {revision: %q}", rejected)
	m.answers(m.replaced(first), "baker-1")
	check(t, expect(m.ready() == rejected, "the pinned revision is not served"))
}

func TestShardKilled(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	team.put("ratings.csv", sample.Ratings(1, 3000))
	held := team.newValve().hold("shard", writes)
	sharded := team.create("sharded", "mode: user, build: {shards: 4}")
	single := team.create("single", "mode: user")

	victim := held.pod()
	eventually(t, func() error {
		var done corev1.PodList
		check(t, kube.List(t.Context(), &done, client.InNamespace(team.namespace),
			client.MatchingLabels{v1alpha1.ComponentLabel: "shard"}, client.MatchingFields{"status.phase": "Succeeded"}))
		return expect(len(done.Items) == 3, "%d other shards are done", len(done.Items))
	})
	kill(t, victim)

	revision := single.ready()
	check(t, expect(sharded.ready() == revision, "the shards gave revision %s, and one pod %s", sharded.ready(), revision))
	got, want := team.objects(sharded.prefix()), team.objects(single.prefix())
	delete(got, revision+"/manifest.json") // It holds the time.
	delete(want, revision+"/manifest.json")
	check(t, expect(len(want) > 0 && maps.Equal(got, want), "the shards left\n%v\nand one pod\n%v", got, want))

	created := team.kubectl("get", "events", "--field-selector=reason=SuccessfulCreate", "-o=jsonpath={.items[*].message}")
	check(t, expect(strings.Count(created, victim.Labels["batch.kubernetes.io/job-name"]) == 5, "not five pods for four shards: %s", created))
}

// minioServer is a MinIO that a test may stop.
type minioServer struct {
	t               *testing.T
	address, folder string
	process         *exec.Cmd
}

func newMinIO(t *testing.T) *minioServer {
	t.Helper()
	needMinIO(t)
	listener, err := net.Listen("tcp", nodeIP+":0")
	check(t, err)
	s := &minioServer{t: t, address: listener.Addr().String(), folder: t.TempDir()}
	check(t, listener.Close())
	t.Cleanup(s.stop)
	s.start()
	return s
}

func (s *minioServer) start() {
	s.process = exec.Command("minio", "server", "--address", s.address, "--certs-dir", s.folder+"/certs", s.folder+"/data")
	s.process.Env = append(os.Environ(), "MINIO_ROOT_USER="+accessKey, "MINIO_ROOT_PASSWORD="+secretKey, "MINIO_UPDATE=off", "MINIO_BROWSER=off")
	check(s.t, s.process.Start())
	eventually(s.t, func() error {
		_, err := get("http://" + s.address + "/minio/health/cluster")
		return err
	})
}

func (s *minioServer) stop() {
	// Both fail only if it has ended already.
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}
