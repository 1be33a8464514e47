package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/store/storetest"
)

// shop has x and y bought together by half of x's buyers, and x and z by a quarter.
func shop(t testing.TB, k int) *model.Model {
	var entries []matrix.Rating
	for _, pair := range strings.Fields("ax bx by cx cy dx dz ew") {
		entries = append(entries, matrix.Rating{User: pair[:1], Item: pair[1:], Value: 1})
	}
	ratings := matrix.NewInteractions(entries)
	ratings.Trend = []float32{0.5, 3, 2, 1}
	m, err := model.Train(t.Context(), ratings, model.Settings{Ranking: model.SumRanking, Similarity: similarity.Config{Name: "jaccard"}, K: k}, model.Options{})
	check(t, err)
	m.Catalog = &catalog.Catalog{Fields: []catalog.Field{
		{Name: catalog.Title, Values: matrix.NewIDs("Café", "Tea"), Offsets: []int64{0, 0, 1, 2, 2}, Codes: []int32{1, 0}},
		{Name: "tags", Values: matrix.NewIDs("green", "hot"), Offsets: []int64{0, 0, 2, 3, 3}, Codes: []int32{0, 1, 1}},
	}}
	return m
}

var note = Export{"note.csv", func(w io.Writer) error {
	_, err := io.WriteString(w, "a,b\n")
	return err
}}

func written(t testing.TB, exports ...Export) (store.Folder, *Manifest) {
	s, manifest := store.Folder(t.TempDir()), &Manifest{Summary: Summary{Revision: "first"}}
	check(t, Write(t.Context(), s, shop(t, 10), manifest, exports...))
	return s, manifest
}

func TestRoundTrip(t *testing.T) {
	bucket, err := store.At("s3://data/model", storetest.Serve(t, storetest.Handler(t)))
	check(t, err)
	entry := rapid.Custom(func(t *rapid.T) matrix.Rating {
		id := rapid.StringN(0, 2, -1)
		return matrix.Rating{User: id.Draw(t, "user"), Item: id.Draw(t, "item"), Value: float32(rapid.IntRange(-5, 5).Draw(t, "value"))}
	})
	stores := []store.Store{store.Folder(t.TempDir()), bucket}
	rapid.Check(t, func(random *rapid.T) {
		s := rapid.SampledFrom(stores).Draw(random, "store")
		settings := model.Settings{Mode: rapid.SampledFrom([]matrix.Mode{matrix.ItemMode, matrix.UserMode}).Draw(random, "mode"), Similarity: similarity.Config{Name: "jaccard"}}
		want, err := model.Train(t.Context(), matrix.NewInteractions(rapid.SliceOfN(entry, 1, 60).Draw(random, "entries")), settings, model.Options{})
		check(random, err)
		check(random, Write(t.Context(), s, want, &Manifest{}))
		r, err := Open(t.Context(), s)
		check(random, err)
		defer r.Close()
		if got, want := spelled(r.Model), spelled(want); got != want {
			random.Fatalf("got %s\nwant %s", got, want)
		}
	})
}

func TestEventsAreStored(t *testing.T) {
	want := shop(t, 10)
	want.Interactions.Seen = &matrix.Sets{Offsets: []int64{0, 2, 2, 3, 3, 3}, Index: []int32{0, 3, 1}}
	want.Rules = events.Rules{Kinds: []events.Kind{{Name: "buy", Weight: 4, Seen: true}, {Name: "view"}}, Newest: 9, HalfLife: 60, MinValue: new(2.0)}
	want.Log = &events.Log{Offsets: []int64{0, 2, 2, 3, 3, 3}, Items: []int32{3, 0, 1}, Times: []int64{0, 9, 4}, Kinds: []uint8{1, 0, 0}}
	s := store.Folder(t.TempDir())
	check(t, Write(t.Context(), s, want, &Manifest{}))
	r, err := Open(t.Context(), s)
	check(t, err)
	defer r.Close()
	if got := r.Model; !reflect.DeepEqual([]any{got.Interactions.Seen, got.Rules, got.Log}, []any{want.Interactions.Seen, want.Rules, want.Log}) {
		t.Errorf("got %v, %+v and %v", got.Interactions.Seen, got.Rules, got.Log)
	}
	for problem, spoil := range map[string]func(){
		"events out of order": func() { want.Log.Times[0] = 10 },
		"kinds of event":      func() { want.Log.Times[0], want.Log.Kinds[0] = 0, 2 },
	} {
		want.Log.Kinds[0] = 1
		spoil()
		check(t, Write(t.Context(), s, want, &Manifest{}))
		_, err := Open(t.Context(), s)
		faulttest.Want(t, err, fault.DamagedRevision, problem)
	}
}

func spelled(m *model.Model) string {
	r := m.Interactions
	return fmt.Sprint(m.Settings, m.Table, m.Catalog, r.Users, r.Items, r.ByUser, r.ByItem(), r.Trend, r.Scale, r.Transform)
}

// The files in testdata are what users have stored. They are never written again.
func TestFormat1StaysReadable(t *testing.T) {
	s := store.Folder("testdata/format1")
	r, err := Open(t.Context(), s)
	check(t, err)
	defer r.Close()
	if got, want := spelled(r.Model), spelled(shop(t, 10)); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	x, _ := r.Model.Interactions.Items.Find("x")
	if row := r.Model.Table.Row(x); !reflect.DeepEqual(row, matrix.Row{Index: []int32{2, 3}, Values: []float32{0.5, 0.25}}) {
		t.Errorf("x has the neighbours %v", row)
	}
	m, err := Verify(t.Context(), s)
	check(t, err)
	got := fmt.Sprint(m.Revision, m.Counts, m.Evaluation.Users, m.Evaluation.Metrics, m.Evaluation.Popularity, m.Previous.Counts, m.ReadingDigest, m.SettingsDigest, m.SuccessMarker, []any{m.Source.URI, m.Source.Files, m.Source.Bytes, m.Source.Warnings}, m.Tuned, len(m.Exports()))
	if want := "golden{5 4 8} 3 map[ndcg@10:0.5] map[ndcg@10:0.25] {4 4 7}readingsettingstrue [s3://data/shop/ 1 32 [a warning]] true 1"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestEveryDamageIsRefused(t *testing.T) {
	s, _ := written(t, note)
	for _, key := range keys(t, s) {
		whole, err := os.ReadFile(s.URI(key))
		check(t, err)
		damages := [][]byte{nil, whole[:len(whole)/2], append(slices.Clone(whole), 'x')}
		for i := 0; i < len(whole); i += 7 {
			flipped := slices.Clone(whole)
			flipped[i] ^= 0x10
			damages = append(damages, flipped)
		}
		for _, content := range damages {
			check(t, os.WriteFile(s.URI(key), content, 0o600))
			_, err := Verify(t.Context(), s)
			faulttest.Want(t, err, fault.DamagedRevision, key)
			if !strings.HasPrefix(key, "exports/") {
				_, err = Open(t.Context(), s)
				faulttest.Want(t, err, fault.DamagedRevision, key)
			}
		}
		check(t, os.Remove(s.URI(key)))
		if _, err := Verify(t.Context(), s); !fault.IsInput(err) {
			t.Errorf("without %s: %v", key, err)
		}
		check(t, os.WriteFile(s.URI(key), whole, 0o600))
	}
}

func TestUnsoundArraysAreRefused(t *testing.T) {
	for problem, spoil := range map[string]func(*model.Model){
		"ids out of order":       func(m *model.Model) { m.Interactions.Users.Text[0] = 'z' },
		"offsets that do not":    func(m *model.Model) { m.Table.Offsets[1] = 99 },
		"index out of range":     func(m *model.Model) { m.Table.Index[0] = 4 },
		"an index out of range":  func(m *model.Model) { m.Catalog.Fields[0].Codes[0] = -1 },
		"row out of order":       func(m *model.Model) { m.Interactions.ByItem().Index[2] = 0 },
		"not a finite number":    func(m *model.Model) { m.Table.Values[0] = float32(math.Inf(-1)) },
		"too many or too few va": func(m *model.Model) { m.Interactions.Trend = m.Interactions.Trend[1:] },
	} {
		s, m := store.Folder(t.TempDir()), shop(t, 10)
		spoil(m)
		check(t, Write(t.Context(), s, m, &Manifest{}))
		_, err := Open(t.Context(), s)
		faulttest.Want(t, err, fault.DamagedRevision, problem)
		_, err = Verify(t.Context(), s)
		faulttest.Want(t, err, fault.DamagedRevision, problem)
	}
}

func TestLaterManifests(t *testing.T) {
	s, manifest := written(t)
	text, err := os.ReadFile(s.URI(ManifestKey))
	check(t, err)

	// A later release may add to format 1, and Git may change line ends.
	added := bytes.Replace(text, []byte("{\n"), []byte("{\r\n\"later\": [1],"), 1)
	added = bytes.Replace(added, []byte(manifest.Checksum), []byte(manifestChecksum(added, manifest.Checksum)), 1)
	check(t, os.WriteFile(s.URI(ManifestKey), added, 0o600))
	_, err = Verify(t.Context(), s)
	check(t, err)

	check(t, os.WriteFile(s.URI(ManifestKey), []byte(`{"kind": "kindred.dev/revision", "format": 3, "objects": 7}`), 0o600))
	_, err = Open(t.Context(), s)
	faulttest.Want(t, err, NewerFormat, "upgrade Kindred")

	manifest.Objects[0].Key = "../" + manifest.Objects[0].Key
	check(t, manifest.put(t.Context(), s, ManifestKey))
	_, err = Open(t.Context(), s)
	faulttest.Want(t, err, fault.DamagedRevision, "no part of a revision")
}

// FuzzDecoder passes the checksums by, and uses all that the decoder accepts.
func FuzzDecoder(f *testing.F) {
	m := shop(f, 10)
	for _, object := range dataParts(m) {
		f.Add(slices.Concat(object...), uint8(4), uint8(5), uint8(8))
	}
	f.Fuzz(func(t *testing.T, content []byte, height, width, entries uint8) {
		aligned := bytesOf(make([]int64, len(content)/8+1))[:len(content)]
		copy(aligned, content)
		d := newDecoder(aligned, Format)
		if m := d.interactions(int(height), int(width), int(entries)); d.err == nil && !slices.Equal(m.Transpose().Transpose().Index, m.Index) {
			t.Error("accepted rows out of order")
		}
		d = newDecoder(aligned, Format)
		if table := d.table(int(height)); d.err == nil {
			table.Transpose()
		}
		d = newDecoder(aligned, Format)
		if l := d.log(int(height), int(width), int(entries)); d.err == nil {
			l.Before(1).Filter(func(_, item int32) bool { return item%2 == 0 })
		}
		d = newDecoder(aligned, Format)
		if c := d.catalog(int(height)); d.err == nil {
			for _, field := range c.Fields {
				for item := range int32(height) {
					for _, code := range field.Of(item) {
						if found, _ := field.Values.Find(field.Values.At(code)); found != code {
							t.Error("accepted ids out of order")
						}
					}
				}
			}
		}
	})
}

// FuzzManifest seals what it is given, so that the checks behind the checksum are reached.
func FuzzManifest(f *testing.F) {
	s, manifest := written(f)
	text, err := os.ReadFile(s.URI(ManifestKey))
	check(f, err)
	f.Add(bytes.Replace(text, []byte(manifest.Checksum), []byte(blankChecksum), 1))
	f.Fuzz(func(t *testing.T, text []byte) {
		text = bytes.Replace(text, []byte(blankChecksum), []byte(manifestChecksum(text, blankChecksum)), 1)
		check(t, os.WriteFile(s.URI(ManifestKey), text, 0o600))
		r, err := Open(t.Context(), s)
		if _, refusal := Verify(t.Context(), s); err != nil && refusal == nil {
			t.Errorf("verified what does not open: %v", err)
		}
		if err == nil {
			if got, want := r.Manifest.Counts, manifest.Counts; got != want {
				t.Errorf("accepted the counts %v for arrays with %v", got, want)
			}
			r.Model.Table.Transpose()
			check(t, r.Close())
		} else if !fault.IsInput(err) {
			t.Errorf("refused without a reason: %v", err)
		}
	})
}

func TestRebuildInPlace(t *testing.T) {
	s, _ := written(t, note)
	foreign := []string{"exports/note.csv/mine.csv", "inner/table-" + blankChecksum + ".kindred", "notes.kindred", "table-1.kindred"}
	for _, key := range foreign {
		check(t, s.Put(t.Context(), key, strings.NewReader("mine")))
	}
	check(t, os.WriteFile(s.URI(".kindred-ABCDEFGHIJKLMNOPQRSTUVWXYZ.tmp"), nil, 0o600))
	serving, err := Open(t.Context(), s)
	check(t, err)
	defer serving.Close()

	second := &Manifest{}
	check(t, Write(t.Context(), s, shop(t, 1), second))
	if got := keys(t, s); len(got) != len(foreign)+len(second.Objects)+1 {
		t.Errorf("left %q", got)
	}
	if spelled(serving.Model) != spelled(shop(t, 10)) {
		t.Error("the model that was open has changed")
	}
	_, err = Remove(t.Context(), s)
	check(t, err)
	if got := keys(t, s); !slices.Equal(got, foreign) {
		t.Errorf("left %q, want %q", got, foreign)
	}
}

func TestForeignManifestIsKept(t *testing.T) {
	amongObjects, _ := written(t)
	for s, text := range map[store.Folder]string{store.Folder(t.TempDir()): "my notes", amongObjects: `{"name": "my web app"}`} {
		check(t, os.WriteFile(s.URI(ManifestKey), []byte(text), 0o600))
		faulttest.Want(t, Write(t.Context(), s, shop(t, 1), &Manifest{}), fault.InvalidSettings, "would be lost")
		_, err := Remove(t.Context(), s)
		check(t, err)
		if got, _ := os.ReadFile(s.URI(ManifestKey)); string(got) != text {
			t.Errorf("the file holds %q", got)
		}
	}
}

// failing is a store in which every write of one key fails.
type failing struct {
	store.Store
	prefix string
}

func (f failing) Put(ctx context.Context, key string, content store.Content) error {
	if strings.HasPrefix(key, f.prefix) {
		return errors.New("the disk is full")
	}
	return f.Store.Put(ctx, key, content)
}

func TestFailedWriteKeepsTheOldModel(t *testing.T) {
	s, _ := written(t)
	for _, key := range []string{"exports/", byItemPart, tablePart, ManifestKey} {
		if Write(t.Context(), failing{s, key}, shop(t, 1), &Manifest{}, note) == nil {
			t.Fatalf("the failure of %s went unseen", key)
		}
		if manifest, err := Verify(t.Context(), s); err != nil || manifest.Revision != "first" {
			t.Fatalf("after the failure of %s: %v, %v", key, manifest, err)
		}
	}
}

// rewritten is a store in which each object is written again just before it is first opened.
type rewritten struct {
	store.Store
	done *sync.Map
}

func (r rewritten) Open(ctx context.Context, object store.Object, offset, length int64) (io.ReadCloser, error) {
	if _, done := r.done.LoadOrStore(object.Key, true); !done {
		content, err := store.ReadAll(ctx, r.Store, object.Key, object.Size)
		if err := errors.Join(err, r.Put(ctx, object.Key, bytes.NewReader(content))); err != nil {
			return nil, err
		}
	}
	return r.Store.Open(ctx, object, offset, length)
}

func TestADuplicateJobsWritesDisturbNoReader(t *testing.T) {
	s, _ := written(t)
	_, err := Verify(t.Context(), rewritten{s, new(sync.Map)})
	check(t, err)
	r, err := Open(t.Context(), rewritten{s, new(sync.Map)})
	check(t, err)
	check(t, r.Close())
}

func TestReadersAndWritersAtOnce(t *testing.T) {
	s, _ := written(t)
	var group errgroup.Group
	for _, k := range []int{1, 2} {
		m := shop(t, k)
		group.Go(func() (err error) {
			for range 30 {
				err = errors.Join(err, Write(t.Context(), s, m, &Manifest{}))
			}
			return err
		})
	}
	for range 100 {
		r, err := Open(t.Context(), s)
		check(t, err)
		check(t, r.Close())
	}
	check(t, group.Wait())
}

func TestFolderOf(t *testing.T) {
	for key, want := range map[string]string{
		"a/b/" + arraysKey(byUserPart, blankChecksum):                               "a/b/",
		"a/" + exportKey("x.csv", blankChecksum):                                    "a/",
		"exports/" + draftKey:                                                       "exports/",
		filepath.Join("a/exports/x.csv", ".kindred-ABCDEFGHIJKLMNOPQRSTUVWXYZ.tmp"): "a/",
	} {
		if got, ok := FolderOf(key); !ok || got != want {
			t.Errorf("%s is in %q, %v; want %q", key, got, ok, want)
		}
	}
}

func keys(t testing.TB, s store.Store) (keys []string) {
	objects, err := s.List(t.Context())
	check(t, err)
	for _, object := range objects {
		keys = append(keys, object.Key)
	}
	return keys
}

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
