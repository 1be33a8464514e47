package delta_test

import (
	"fmt"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/input/delta"
	"kindred.dev/kindred/engine/store"
)

const (
	protocol = `{"protocol":{"minReaderVersion":1}}`
	metadata = `{"metaData":{"schemaString":"{\"fields\":[]}"}}`
	start    = protocol + metadata
)

// read replays commits from version 0. An empty one is left out.
func read(t *testing.T, commits ...string) (*delta.Snapshot, error) {
	s := store.Folder(t.TempDir())
	for version, commit := range commits {
		if commit == "" {
			continue
		}
		if err := s.Put(t.Context(), fmt.Sprintf("t/%s/%020d.json", delta.LogFolder, version), strings.NewReader(commit)); err != nil {
			t.Fatal(err)
		}
	}
	log, err := s.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return delta.Read(t.Context(), s, "t/", log)
}

func add(path string, modified int) string {
	return fmt.Sprintf(`{"add":{"path":%q,"modificationTime":%d}}`, path, modified)
}

func remove(path string) string { return fmt.Sprintf(`{"remove":{"path":%q}}`, path) }

// The tables that a real writer makes are in the command's script delta.txtar.
func TestLogs(t *testing.T) {
	for _, c := range []struct {
		name    string
		commits []string
		// want is the files, or a part of the error.
		want string
	}{
		{"oldest first", []string{start + add("z", 1), add("a", 2)}, "[t/z t/a]"},
		{"escaped in two ways", []string{start + add("k%3D1/a", 1) + add("b%20c", 1), remove("k=1/a")}, "[t/b c]"},
		{"added again", []string{start + add("a", 1), add("a", 1) + remove("a")}, "[t/a]"},
		{"a gap", []string{start, "", add("a", 1)}, "has no commit 1"},
		{"no start", []string{"", start}, "has no commit 0"},
		{"no metadata", []string{protocol}, "no metadata"},
		{"cut short", []string{start, `{"add":{"pa`}, "cut short or damaged"},
		{"a later protocol", []string{start, `{"protocol":{"minReaderVersion":4}}`}, "minReaderVersion 4"},
		{"an unknown feature", []string{start, `{"protocol":{"minReaderVersion":3,"readerFeatures":["timestampNtz","v2Checkpoint"]}}`}, "feature v2Checkpoint"},
		{"column mapping", []string{`{"protocol":{"minReaderVersion":2}}{"metaData":{"configuration":{"delta.columnMapping.mode":"name"}}}`}, "feature columnMapping"},
		{"a shallow clone", []string{start + add("s3://other/a", 1)}, "outside its folder"},
		{"a parent folder", []string{start + add("%2E%2E/a", 1)}, "outside its folder"},
	} {
		t.Run(c.name, func(t *testing.T) {
			snapshot, err := read(t, c.commits...)
			got := fmt.Sprint(err)
			if err == nil {
				var keys []string
				for _, file := range snapshot.Files {
					keys = append(keys, file.Key)
				}
				got = fmt.Sprint(keys)
			} else if fault.ReasonOf(err) != fault.InvalidData {
				t.Errorf("the reason is %q", fault.ReasonOf(err))
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func FuzzCommit(f *testing.F) {
	f.Add(add("a", 1) + remove("b"))
	f.Add(`{"add":{"path":"../a"}}`)
	f.Fuzz(func(t *testing.T, commit string) {
		snapshot, err := read(t, start, commit)
		if err != nil {
			if !fault.IsInput(err) {
				t.Fatalf("%v has no reason", err)
			}
			return
		}
		for _, file := range snapshot.Files {
			if !strings.HasPrefix(file.Key+"/", "t/") {
				t.Fatalf("%q is outside the table", file.Key)
			}
		}
	})
}
