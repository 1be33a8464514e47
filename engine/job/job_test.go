package job_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/job"
	"kindred.dev/kindred/engine/memory/memorytest"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/hack/sample"
)

type spec = v1alpha1.Spec

// shop is a model whose data and revisions lie in a folder.
type shop struct {
	*testing.T
	dir string
	task.Request
}

func newShop(t *testing.T) *shop {
	s := &shop{T: t, dir: t.TempDir()}
	s.Location = s.dir + "/revisions/"
	s.Spec.Dataset.URI, s.Spec.Catalog = v1alpha1.URI(s.dir+"/ratings.csv"), &v1alpha1.Catalog{URI: v1alpha1.URI(s.dir + "/catalog.csv")}
	s.put("ratings.csv", sample.Ratings(1, 600))
	s.put("catalog.csv", sample.Catalog())
	return s
}

func (s *shop) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *shop) put(name string, content []byte) {
	s.must(os.WriteFile(filepath.Join(s.dir, name), content, 0o600))
}

func (s *shop) run(kind task.Kind) task.Report {
	s.Helper()
	request := s.Request
	request.Kind = kind
	report, err := job.Run(s.Context(), request, job.Host{Log: io.Discard, Print: func(store.Store, *revision.Manifest) error { return nil }})
	s.must(err)
	return report
}

func (s *shop) serve() string {
	s.Helper()
	s.Served = &s.run(task.Build).Info.Summary
	return s.Served.Revision
}

// wantVerdict builds, and checks that the gate objects with the text, or not at all if that is empty.
func (s *shop) wantVerdict(want string) {
	s.Helper()
	got := strings.Join(gate.Check(s.Spec.Gate, *s.run(task.Build).Info), "; ")
	if (got == "") != (want == "") || !strings.Contains(got, want) {
		s.Errorf("the gate says %q, want %q", got, want)
	}
}

// noise is as large as the shop's data, but has no taste in it.
func noise() []byte {
	random, file := rand.New(rand.NewPCG(1, 2)), []byte("user,item,rating\n")
	products := strings.Split(string(sample.Catalog()), "\n")[1:101]
	for range 600 * 9 {
		product, _, _ := strings.Cut(products[random.IntN(100)], ",")
		file = fmt.Appendf(file, "camper-%d,%s,%d\n", random.IntN(600), product, 1+random.IntN(5))
	}
	return file
}

func firstLines(file []byte, n int) []byte {
	return bytes.Join(bytes.SplitAfter(file, []byte("\n"))[:n], nil)
}

// keepFewUsers is an edit that by itself removes most of the data.
func keepFewUsers(s *spec) { s.Dataset.Limits.MinItemsPerUser = 12 }

func TestEditExcusesOnlyWhatItCaused(t *testing.T) {
	edits := map[string]func(*spec){
		"exclude":       func(s *spec) { s.Dataset.Exclude = []v1alpha1.Scalar{"9999"} },
		"limits":        keepFewUsers,
		"k":             func(s *spec) { s.K = 1 },
		"seed":          func(s *spec) { s.Evaluation.Seed = 7 },
		"few users":     func(s *spec) { s.Evaluation.Users = 5 },
		"no evaluation": func(s *spec) { s.Evaluation.Disabled = true },
		"attributes": func(s *spec) {
			s.Catalog = &v1alpha1.Catalog{URI: s.Catalog.URI, Columns: v1alpha1.CatalogColumns{Title: "none"}}
		},
	}
	for name, c := range map[string]struct {
		file    string
		content []byte
		want    string
	}{
		"same data":     {"unread.csv", nil, ""},
		"good new data": {"ratings.csv", sample.Ratings(2, 600), ""},
		"cut data":      {"ratings.csv", sample.Ratings(1, 200), "data shrank"},
		"poor data":     {"ratings.csv", noise(), "ndcg@10 went from"},
		"cut catalogue": {"catalog.csv", firstLines(sample.Catalog(), 4), "catalogue shrank"},
	} {
		s := newShop(t)
		s.serve()
		s.put(c.file, c.content)
		s.wantVerdict(c.want)
		for editName, edit := range edits {
			t.Run(name+", "+editName, func(t *testing.T) {
				edited := *s
				edited.T = t
				edit(&edited.Spec)
				edited.wantVerdict(c.want)
			})
		}
	}
}

func TestWiderSelectionDoesNotHideARejectedExport(t *testing.T) {
	s := newShop(t)
	keepFewUsers(&s.Spec)
	s.serve()
	s.put("ratings.csv", sample.Ratings(1, 200))
	s.wantVerdict("data shrank")
	s.Spec.Dataset.Limits = v1alpha1.Limits{}
	s.wantVerdict("under the served revision's settings, the data shrank")
}

func TestEditMayFollowAnExportsNewForm(t *testing.T) {
	s := newShop(t)
	s.Spec.Dataset.Columns = v1alpha1.Columns{User: "user", Item: "item"}
	s.serve()
	s.put("ratings.csv", bytes.Replace(sample.Ratings(2, 600), []byte("user,item"), []byte("buyer,sku"), 1))
	s.Spec.Dataset.Columns = v1alpha1.Columns{User: "buyer", Item: "sku"}
	s.wantVerdict("")
}

func TestMaxDropHoldsInANewProtocol(t *testing.T) {
	s := newShop(t)
	s.Spec.Gate.MaxDrop = map[string]float64{gate.Headline: 0.1, "recall@20": 0.1}
	s.serve()
	s.Spec.Evaluation = v1alpha1.Evaluation{Seed: 7, Fraction: 0.5, At: []int32{20}}
	s.wantVerdict("")
	s.Spec.Ranking, s.Spec.K = "sum", 1
	s.wantVerdict("gate.maxDrop is 0.1")
}

func TestStoredRevisionIsComparedWithWhatIsServedNow(t *testing.T) {
	s := newShop(t)
	export := func(file string) { // A link leaves each file's version as it is.
		s.must(errors.Join(os.Remove(s.dir+"/ratings.csv"), os.Symlink(file, s.dir+"/ratings.csv")))
	}
	s.put("old.csv", sample.Ratings(1, 600))
	s.put("new.csv", sample.Ratings(1, 2000))
	for _, file := range []string{"old.csv", "new.csv"} {
		export(file)
		s.serve()
	}
	export("old.csv")
	if !s.run(task.CheckData).Stored {
		t.Error("the old export's revision is not found")
	}
	s.wantVerdict("data shrank")
}

// Kindred 0.1.0 kept no record in its manifests, and measured in another way.
func TestRevisionWithoutARecordIsCompared(t *testing.T) {
	for want, change := range map[string]func(*shop){
		"":                  func(s *shop) { keepFewUsers(&s.Spec) },
		"ndcg@10 went from": func(s *shop) { s.put("ratings.csv", noise()) },
		"catalogue shrank":  func(s *shop) { s.put("catalog.csv", firstLines(sample.Catalog(), 4)) },
	} {
		s := newShop(t)
		options, err := resource.Options(s.Spec, store.S3Config{})
		s.must(err)
		options.Evaluation.Seed = 99
		plan, err := pipeline.NewPlan(t.Context(), options)
		s.must(err)
		_, err = plan.Build(t.Context(), store.Folder(s.Location+plan.Revision))
		s.must(err)
		change(s)
		s.wantVerdict(want)
	}
}

// largestFile returns the path of one of a revision's objects.
func (s *shop) largestFile(name string) string {
	s.Helper()
	manifest, err := revision.ReadManifest(s.Context(), store.Folder(s.Location+name))
	s.must(err)
	return filepath.Join(s.Location, name, slices.MaxFunc(manifest.Objects, func(a, b revision.Object) int { return cmp.Compare(a.Size, b.Size) }).Key)
}

func TestDamageIsNoticedAndPassedOver(t *testing.T) {
	for want, damage := range map[string]func(file string) error{
		"is missing": os.Remove,
		"fails its checksum": func(file string) error {
			content, err := os.ReadFile(file)
			content[len(content)/2] ^= 1
			return errors.Join(err, os.WriteFile(file, content, 0o600), os.Chtimes(file, time.Time{}, time.Now().Add(time.Second)))
		},
	} {
		s := newShop(t)
		first := s.serve()
		s.Spec.K = 20
		second := s.serve()
		if report := s.run(task.CheckData); !report.Stored || report.Damage != "" {
			t.Errorf("of a whole revision, the check says %+v", report)
		}
		s.must(damage(s.largestFile(second)))
		if report := s.run(task.CheckData); report.Stored || report.DamagedRevision != second || !strings.Contains(report.Damage, want) {
			t.Errorf("the check says %+v, want %q", report, want)
		}
		s.Keep = []string{second}
		if found := s.run(task.Find).Revision; found != first {
			t.Errorf("found %q, want %s", found, first)
		}
		s.Rejected = []string{first}
		if found := s.run(task.Find).Revision; found != "" {
			t.Errorf("found the rejected %s", found)
		}
	}
}

func TestBuildAsksForMoreMemory(t *testing.T) {
	s := newShop(t)
	t.Setenv(task.ReportEnv, s.dir+"/report")
	s.ResizeAbove = 1 << 20
	report := s.run(task.Build)
	left, err := os.ReadFile(s.dir + "/report")
	s.must(err)
	if ifKilled, _ := task.ParseReport(string(left)); report.Info != nil || report.MemoryNeeded <= s.ResizeAbove || ifKilled.MemoryNeeded != report.MemoryNeeded {
		t.Fatalf("it reports %+v, and a kill would leave %s", report, left)
	}
	s.ResizeAbove = report.MemoryNeeded
	s.serve()
}

func TestBuildThatSpillsAsksForDisk(t *testing.T) {
	s := newShop(t)
	s.ResizeAboveDisk = 1
	if report := s.run(task.Build); report.Info == nil {
		t.Fatalf("a build in memory reports %+v", report)
	}
	s.Spec.K = 7
	memorytest.Spill(t, 1<<20)
	report := s.run(task.Build)
	if report.Info != nil || report.DiskNeeded <= s.ResizeAboveDisk {
		t.Fatalf("it reports %+v", report)
	}
	s.ResizeAboveDisk = report.DiskNeeded
	s.serve()
}

func TestPodsCopyNeedsNoStore(t *testing.T) {
	s := newShop(t)
	name := s.serve()
	open := func() error {
		opened, err := revision.OpenCached(t.Context(), store.Folder(s.Location+name), s.dir+"/copy")
		if err != nil {
			return err
		}
		return opened.Close()
	}
	s.must(open())
	s.must(os.Truncate(filepath.Join(s.dir, "copy", filepath.Base(s.largestFile(name))), 1))
	s.must(open()) // A damaged copy is made again.
	s.must(os.RemoveAll(s.Location))
	s.must(open())
}

// withTimes spreads the rows over a year, in no order.
func withTimes(file []byte) []byte {
	random, timed := rand.New(rand.NewPCG(3, 4)), []byte("user,item,rating,time\n")
	for _, row := range strings.Fields(string(file))[1:] {
		timed = fmt.Appendf(timed, "%s,%d\n", row, 1_700_000_000+random.IntN(365*86400))
	}
	return timed
}

func TestFewScoredUsersHideNoPoorData(t *testing.T) {
	s := newShop(t)
	s.Spec.Evaluation.From = "2024-11-08"
	s.put("ratings.csv", withTimes(sample.Ratings(1, 600)))
	if s.serve(); s.Served.EvaluatedUsers == 0 || gate.Conclusive(&s.Served.Measurement) {
		t.Fatalf("the test needs a few scored users, and has %+v", s.Served)
	}
	s.put("ratings.csv", withTimes(sample.Ratings(2, 600)))
	s.wantVerdict("")
	s.put("ratings.csv", withTimes(noise()))
	s.wantVerdict("in a random split (gate.maxDrop")
	s.Spec.K = 20
	s.wantVerdict("in a random split (gate.maxDrop")
}
