package store_test

import (
	"bytes"
	"context"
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

	"golang.org/x/sys/unix"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/store/storetest"
)

func Example() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	ctx := context.Background()

	s, _ := store.At(folder, store.S3Config{}) // or "s3://bucket/prefix"
	_ = s.Put(ctx, "day=1/ratings.csv", strings.NewReader("ann,tea,5\n"))
	objects, _ := s.List(ctx)
	fmt.Println(objects[0].Key, objects[0].Size)
	// Output: day=1/ratings.csv 10
}

func TestFolder(t *testing.T) { conform(t, store.Folder(t.TempDir())) }

func TestFakeS3(t *testing.T) { conform(t, bucket(t, storetest.Serve(t, storetest.Handler(t)))) }

func TestMinIO(t *testing.T) {
	config := storetest.MinIO(t)
	conform(t, bucket(t, config))

	for name, test := range map[string]struct {
		location string
		change   func(*store.S3Config)
		reason   fault.Reason
		text     string
	}{
		"missing bucket": {"s3://absent", func(*store.S3Config) {}, fault.NotFound, `bucket "absent" does not exist`},
		"and a region":   {"s3://absent", func(c *store.S3Config) { c.Region = "us-east-1" }, fault.NotFound, `bucket "absent" does not exist`},
		"line breaks":    {"s3://data", func(c *store.S3Config) { c.AccessKeyID += "\n"; c.SecretAccessKey += "\n" }, fault.NotFound, "object does not exist"},
		"wrong id":       {"s3://data", func(c *store.S3Config) { c.AccessKeyID = "OTHER" }, fault.AccessDenied, "AWS_ACCESS_KEY_ID"},
		"wrong secret":   {"s3://data", func(c *store.S3Config) { c.SecretAccessKey = "other" }, fault.AccessDenied, "AWS_SECRET_ACCESS_KEY"},
		"wrong token":    {"s3://data", func(c *store.S3Config) { c.SessionToken = "other" }, fault.AccessDenied, "AWS_SESSION_TOKEN"},
		"anonymous":      {"s3://data", func(c *store.S3Config) { c.Auth = store.Anonymous }, fault.AccessDenied, "access denied"},
	} {
		t.Run(name, func(t *testing.T) {
			config := config
			test.change(&config)
			s, err := store.At(test.location, config)
			check(t, err)
			_, err = s.Stat(t.Context(), "x")
			faulttest.Want(t, err, test.reason, test.text)
		})
	}
}

// conform is what every store must do.
func conform(t *testing.T, root store.Store) {
	for name, test := range map[string]func(*testing.T, store.Store){
		"missing": testMissing, "listing": testListing, "sizes": testSizes, "pinned": testPinned, "cancelled": testCancelled,
	} {
		t.Run(name, func(t *testing.T) { test(t, root.Sub(name)) })
	}
}

func testMissing(t *testing.T, s store.Store) {
	if keys := keys(t, s); len(keys) > 0 {
		t.Errorf("a missing folder lists %q", keys)
	}
	check(t, s.Delete(t.Context(), "x"))
	put(t, s, "x/y", []byte("y"))
	_, err := s.Stat(t.Context(), "x")
	faulttest.Want(t, err, fault.NotFound, s.URI("x"))
	check(t, s.Delete(t.Context(), "x/y"))
	_, err = s.Stat(t.Context(), "x/y")
	faulttest.Want(t, err, fault.NotFound, s.URI("x/y"))
}

func testListing(t *testing.T, s store.Store) {
	want := []string{"a-b", "a/c/d", "a/é +%20&=?#.csv", "ab/c"}
	for _, key := range slices.Backward(want) {
		put(t, s, key, []byte(key))
	}
	if got := keys(t, s); !slices.Equal(got, want) {
		t.Errorf("listed %q, want %q", got, want)
	}
	if top, err := s.ListTop(t.Context()); err != nil || len(top) != 1 || top[0].Key != "a-b" {
		t.Errorf("the top lists %v, %v", top, err)
	}
	inside, err := s.Sub("a").List(t.Context())
	check(t, err)
	if len(inside) != 2 {
		t.Fatalf("a/ lists %v", inside)
	}
	for _, object := range inside {
		if got := read(t, s.Sub("a"), object, 0, object.Size); string(got) != "a/"+object.Key {
			t.Errorf("%s holds %q", object.Key, got)
		}
	}
}

func testSizes(t *testing.T, s store.Store) {
	for _, size := range []int64{0, 1, 4 << 20, 17<<20 + 3} { // the last is a multipart upload
		want := noise(size)
		object := put(t, s, "x", want)
		if got := read(t, s, object, size/3, size/2); !bytes.Equal(got, want[size/3:][:size/2]) {
			t.Errorf("a range of %d bytes differs", size)
		}
		if size == 0 {
			continue
		}
		got, err := store.Map(t.Context(), s, object)
		if check(t, err); !bytes.Equal(got, want) {
			t.Errorf("a mapping of %d bytes differs", size)
		}
		check(t, unix.Munmap(got))
	}
	_, err := store.ReadAll(t.Context(), s, "x", 100)
	faulttest.Want(t, err, fault.TooLarge, s.URI("x"))
}

func testPinned(t *testing.T, s store.Store) {
	old := put(t, s, "x", []byte("old"))
	put(t, s, "x", []byte("new"))
	_, err := s.Open(t.Context(), old, 0, 3)
	faulttest.Want(t, err, fault.DataChanged, s.URI("x"))
	check(t, s.Delete(t.Context(), "x"))
	_, err = s.Open(t.Context(), old, 0, 3)
	faulttest.Want(t, err, fault.DataChanged, s.URI("x"))
}

func testCancelled(t *testing.T, s store.Store) {
	put(t, s, "x", []byte("x"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.List(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled listing gave %v", err)
	}
	if err := s.Put(ctx, "y", bytes.NewReader(noise(100))); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled write gave %v", err)
	}
	if got := keys(t, s); len(got) != 1 {
		t.Errorf("a cancelled write left %q", got)
	}
}

func TestFileWrittenToWhileOpen(t *testing.T) {
	s := store.Folder(t.TempDir())
	reader, err := s.Open(t.Context(), put(t, s, "x", []byte("old")), 0, 3)
	check(t, err)
	defer reader.Close()
	check(t, os.WriteFile(s.URI("x"), []byte("longer"), 0o600))
	_, err = io.ReadAll(reader)
	faulttest.Want(t, err, fault.DataChanged, "replaced")
}

func TestOnlyAbandonedFilesAreRemoved(t *testing.T) {
	s, old := store.Folder(t.TempDir()), time.Now().Add(-time.Hour)
	abandoned, live := ".kindred-"+strings.Repeat("A", 26)+".tmp", ".kindred-"+strings.Repeat("B", 26)+".tmp"
	put(t, s, live, nil)
	for _, key := range []string{abandoned, ".kindred-notes.tmp"} {
		put(t, s, key, nil)
		check(t, os.Chtimes(s.URI(key), old, old))
	}
	s.RemoveAbandoned(t.Context())
	if got := keys(t, s); !slices.Equal(got, []string{live, ".kindred-notes.tmp"}) {
		t.Errorf("left %q", got)
	}
}

func TestFolderFollowsLinks(t *testing.T) {
	elsewhere, s := store.Folder(t.TempDir()), store.Folder(t.TempDir())
	put(t, elsewhere, "x", nil)
	check(t, os.Symlink(string(elsewhere), s.URI("linked")))
	check(t, os.Symlink(string(s), s.URI("loop")))
	if got := keys(t, s); !slices.Equal(got, []string{"linked/x"}) {
		t.Errorf("listed %q", got)
	}
	check(t, os.Symlink("gone", s.URI("broken")))
	_, err := s.List(t.Context())
	faulttest.Want(t, err, fault.NotFound, "broken")
}

func TestLocations(t *testing.T) {
	config := storetest.Config("http://127.0.0.1:1")
	for location, want := range map[string]string{"x.csv": "x.csv", "/x": "/x", "a/b": filepath.Join("a", "b"), "s3://data/a/b": "s3://data/a/b", "s3://data": "s3://data/"} {
		s, key, err := store.Parent(location, config)
		if check(t, err); s.URI(key) != want {
			t.Errorf("%s became %s", location, s.URI(key))
		}
	}
	for _, location := range []string{"", "s3://", "s3://x", "gs://data/x", "https://me:hunter2@host/x", "s3://me:hunter2@data/x", "s3://me:hunter2/x@data/x"} {
		_, err := store.At(location, config)
		if faulttest.Want(t, err, fault.InvalidSettings, ""); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v shows a password", err)
		}
	}
}

func bucket(t testing.TB, config store.S3Config) store.Store {
	s, err := store.At("s3://"+storetest.Bucket, config)
	check(t, err)
	return s
}

func noise(size int64) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

func put(t testing.TB, s store.Store, key string, content []byte) store.Object {
	t.Helper()
	check(t, s.Put(t.Context(), key, bytes.NewReader(content)))
	object, err := s.Stat(t.Context(), key)
	check(t, err)
	return object
}

func read(t testing.TB, s store.Store, object store.Object, offset, length int64) []byte {
	t.Helper()
	reader, err := s.Open(t.Context(), object, offset, length)
	check(t, err)
	defer reader.Close()
	content, err := io.ReadAll(reader)
	check(t, err)
	return content
}

func keys(t testing.TB, s store.Store) (keys []string) {
	t.Helper()
	objects, err := s.List(t.Context())
	check(t, err)
	for _, object := range objects {
		keys = append(keys, object.Key)
	}
	return keys
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
