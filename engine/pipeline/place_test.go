package pipeline

import (
	"strings"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/store/storetest"
	"kindred.dev/kindred/hack/sample"
)

var ratings, otherRatings = string(sample.Ratings(1, 300)), string(sample.Ratings(2, 300))

// place is a folder or a bucket that a test has to itself.
type place struct {
	*testing.T
	store.Store
	config store.S3Config
}

func TestInFolder(t *testing.T) { runEach(place{T: t, Store: store.Folder(t.TempDir())}) }

func TestOnMinIO(t *testing.T) { runEach(inBucket(t, storetest.MinIO(t))) }

// runEach runs the tests that depend on how a store behaves.
func runEach(root place) {
	for name, test := range map[string]func(place){
		"CatalogIsNeverReadAsInteractions": testCatalogIsNeverReadAsInteractions,
		"Clean":                            testClean,
		"DamagedRevisionIsMadeAgainWithItsVerdict": testDamagedRevisionIsMadeAgainWithItsVerdict,
		"DataReplacedDuringABuild":                 testDataReplacedDuringABuild,
		"ExportBeingWrittenIsWaitedFor":            testExportBeingWrittenIsWaitedFor,
		"LateDuplicateJobLeavesNothing":            testLateDuplicateJobLeavesNothing,
		"MissingInputsAreNamed":                    testMissingInputsAreNamed,
		"Purge":                                    testPurge,
		"ReadyMarker":                              testReadyMarker,
		"ShardsGiveWhatOnePodDoes":                 testShardsGiveWhatOnePodDoes,
	} {
		root.Run(name, func(t *testing.T) {
			t.Parallel()
			test(place{t, root.Sub(name), root.config})
		})
	}
}

func inBucket(t *testing.T, config store.S3Config) place {
	s, err := store.At("s3://"+storetest.Bucket, config)
	check(t, err)
	return place{t, s, config}
}

func inFake(t *testing.T) place { return inBucket(t, storetest.Serve(t, storetest.Handler(t))) }

func (p place) put(key, content string) {
	p.Helper()
	check(p.T, p.Put(p.Context(), key, strings.NewReader(content)))
}

func (p place) remove(key string) {
	p.Helper()
	check(p.T, p.Delete(p.Context(), key))
}

// keys returns the keys in a folder that begin with a prefix.
func (p place) keys(folder, prefix string) (keys []string) {
	p.Helper()
	objects, err := p.Sub(folder).List(p.Context())
	check(p.T, err)
	for _, object := range objects {
		if strings.HasPrefix(object.Key, prefix) {
			keys = append(keys, object.Key)
		}
	}
	return keys
}

// spoil damages the one object in a folder that begins with a prefix, and keeps its size.
func (p place) spoil(folder, prefix string) {
	p.Helper()
	key := folder + "/" + p.keys(folder, prefix)[0]
	content, err := store.ReadAll(p.Context(), p, key, 1<<30)
	check(p.T, err)
	content[len(content)/2] ^= 1
	p.put(key, string(content))
}

func (p place) options(data string) Options {
	return Options{Data: Data{URI: p.URI(data)}, S3: p.config}
}

func (p place) plan(o Options) *Plan {
	p.Helper()
	plan, err := NewPlan(p.Context(), o)
	check(p.T, err)
	return plan
}

func (p place) refuses(o Options, reason fault.Reason, text string) {
	p.Helper()
	_, err := NewPlan(p.Context(), o)
	faulttest.Want(p.T, err, reason, text)
}

// build makes a revision in its own folder under a model's location, as a Job does.
func (p place) build(o Options, location string) *revision.Manifest {
	p.Helper()
	plan := p.plan(o)
	manifest, err := plan.Build(p.Context(), p.Sub(location).Sub(plan.Revision))
	check(p.T, err)
	return manifest
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
