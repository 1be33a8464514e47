package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/store"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pod starts a replica whose clock is wrong by skew.
func pod(t testing.TB, s store.Store, skew time.Duration) *Replica {
	t.Helper()
	p, err := NewReplica(t.Context(), s)
	must(t, err)
	p.now = func() time.Time { return time.Now().Add(skew) }
	return p
}

// send stores a user's events, each of whose item is also its id.
func send(p *Replica, user string, items ...string) error {
	var batch []Event
	for _, item := range items {
		batch = append(batch, Event{events.Event{User: user, Item: item}, item})
	}
	_, err := p.AddEvents(batch)
	return err
}

func itemsOf(history []events.Event) (items []string) {
	for _, e := range history {
		items = append(items, e.Item)
	}
	return items
}

func history(p *Replica, user string, built BuiltIn) string {
	h, _ := p.History(user, &built)
	return strings.Join(itemsOf(h), " ")
}

// build reads the log as a build does.
func build(t testing.TB, s store.Store) (BuiltIn, []events.Event) {
	t.Helper()
	in, err := Open(s, func(string) {}).Input(t.Context())
	must(t, err)
	read, err := in.Read(t.Context(), 0)
	must(t, err)
	return BuiltIn{Mark: in.Mark}, read
}

func objects(t testing.TB, s store.Store) []store.Object {
	all, err := s.List(t.Context())
	must(t, err)
	return all
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// unreliable fails writes, some of which arrive later, and deletions. Others act in the middle of its listings and before its reads.
type unreliable struct {
	store.Store
	random    *rand.Rand
	late      []func()
	meanwhile func()
	mutex     sync.Mutex
}

var errInjected = errors.New("the store failed")

func (u *unreliable) oneIn(n int) bool {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return u.random.IntN(n) == 0
}

func (u *unreliable) Put(ctx context.Context, key string, content store.Content) error {
	if !u.oneIn(16) {
		return u.Store.Put(ctx, key, content)
	}
	data := make([]byte, content.Size())
	if _, err := content.ReadAt(data, 0); err == nil && u.oneIn(2) {
		u.late = append(u.late, func() { _ = u.Store.Put(context.WithoutCancel(ctx), key, bytes.NewReader(data)) })
	}
	return errInjected
}

func (u *unreliable) Delete(ctx context.Context, key string) error {
	if u.oneIn(30) {
		return errInjected
	}
	return u.Store.Delete(ctx, key)
}

func (u *unreliable) List(ctx context.Context) ([]store.Object, error) {
	before, err := u.Store.List(ctx)
	act := u.meanwhile
	if act == nil {
		return before, err
	}
	u.meanwhile = nil
	if act(); u.oneIn(2) {
		return before, err // out of date
	}
	after, err := u.Store.List(ctx)
	return slices.DeleteFunc(after, func(o store.Object) bool { return !slices.Contains(before, o) }), err // lacks both the old and the new
}

// Whatever fails and however the clocks differ, each revision's events and those that a pod adds to them are the acknowledged ones, once each.
func TestNoEventIsLostOrDoubled(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 16))
		folder := store.Folder(t.TempDir())
		bucket := &unreliable{Store: folder, random: rand.New(rand.NewPCG(seed, 1))}
		start := func() *Replica { return pod(t, bucket, time.Duration(random.IntN(48)-24)*time.Hour) }
		pods := []*Replica{start(), start(), start()}
		type revision struct {
			BuiltIn
			events []events.Event
		}
		revisions, acknowledged := []revision{{}}, map[string]bool{}
		rebuild := func() {
			built, read := build(t, folder)
			revisions = append(revisions, revision{built, read})
		}
		tidy := func(p *Replica) {
			p.eventWriter.written += 2 * mergeWidth // so that it is due
			_ = p.tidy(t.Context())
		}
		for step := range 150 {
			switch i := random.IntN(len(pods)); random.IntN(16) {
			case 0:
				pods[i] = start()
			case 1:
				tidy(pods[i])
			case 2:
				bucket.meanwhile = rebuild
				fallthrough
			case 3, 4:
				must(t, pods[i].CatchUp(t.Context()))
			case 5:
				bucket.meanwhile = func() { tidy(pods[i]) }
				pods[(i+1)%len(pods)] = start()
			case 6:
				// A build races with another, and may fail half way.
				in, err := Open(bucket, func(problem string) { t.Error(problem) }).Input(t.Context())
				must(t, err)
				bucket.meanwhile = rebuild
				if read, err := in.Read(t.Context(), 0); err == nil {
					revisions = append(revisions, revision{BuiltIn{Mark: in.Mark}, read})
				}
			case 7:
				if len(bucket.late) > 0 {
					bucket.late[0]()
					bucket.late = bucket.late[1:]
				}
			default:
				for batch := range 1 + random.IntN(2)*random.IntN(12) {
					items := []string{fmt.Sprint(step, "a", batch), fmt.Sprint(step, "b", batch)}
					for send(pods[i], "u", items...) != nil || random.IntN(16) == 0 { // the reply may be lost too
						i = random.IntN(len(pods))
					}
					acknowledged[items[0]], acknowledged[items[1]] = true, true
				}
			}
		}
		rebuild()
		want := slices.Sorted(maps.Keys(acknowledged))
		for _, p := range append(pods, start()) {
			must(t, p.CatchUp(t.Context()))
			equal(t, "damaged objects", p.Status().Damaged, 0)
			for r, revision := range revisions {
				added, _ := p.History("u", &revision.BuiltIn)
				if got := slices.Sorted(slices.Values(itemsOf(slices.Concat(revision.events, added)))); !slices.Equal(got, want) {
					t.Fatalf("seed %d, revision %d of %d:\ngot  %v\nwant %v", seed, r, len(revisions), got, want)
				}
			}
		}
	}
}

func TestConcurrentWritersAndBuilds(t *testing.T) {
	s := store.Folder(t.TempDir())
	pods := []*Replica{pod(t, s, 0), pod(t, s, time.Hour)}
	var group sync.WaitGroup
	for w := range 8 {
		group.Go(func() {
			for i := range 40 {
				if err := errors.Join(send(pods[w%2], "u", fmt.Sprint(w, "-", i)), pods[1-w%2].CatchUp(t.Context())); fault.Ignore(err, fault.DataChanged) != nil {
					t.Error(err)
				}
				if w == 0 && i%10 == 0 {
					build(t, s)
				} else if w < 3 {
					_ = pods[w%2].tidy(t.Context()) // it may lose a race with the build
				}
			}
		})
	}
	group.Wait()
	_, read := build(t, s)
	equal(t, "events built in", len(read), 320)
	for _, p := range pods {
		must(t, p.CatchUp(t.Context()))
		equal(t, "events held", p.Status().Events, 320)
	}
}

func TestChangesFollowWhatWasAcknowledged(t *testing.T) {
	s := store.Folder(t.TempDir())
	fast, slow := pod(t, s, time.Hour), pod(t, s, -time.Hour)
	price := func(value string) []catalog.Change {
		return []catalog.Change{{ID: "x", Attributes: []catalog.Attribute{{Name: "price", Values: []string{value}}}}}
	}
	must(t, errors.Join(send(fast, "7", "a"), send(fast, "other", "b"), fast.SetItems(price("1"))))
	old, _ := build(t, s)
	must(t, errors.Join(send(fast, "7", "c"), slow.Erase("7.0", 0), slow.SetItems(price("2")), send(slow, "7", "d"), fast.CatchUp(t.Context())))
	built, read := build(t, s)
	equal(t, "events built in", fmt.Sprint(itemsOf(read)), "[b d]")
	for _, p := range []*Replica{fast, slow, pod(t, s, 0)} {
		equal(t, "after a rollback", history(p, "7", old), "d")
		equal(t, "erased in the old and the new revision", fmt.Sprint(p.Erased("7", &old), p.Erased("7", &built), p.Erased("other", &old)), "true false false")
		equal(t, "items", fmt.Sprint(p.Items(&built)), fmt.Sprint(price("2")))
		// The store's clock dates a change, and not the pod's.
		equal(t, "changes after an earlier catalogue", len(p.Items(&BuiltIn{CatalogTime: time.Now().Add(-time.Minute)})), 1)
		equal(t, "changes after a later catalogue", len(p.Items(&BuiltIn{CatalogTime: time.Now().Add(time.Minute)})), 0)
		equal(t, "changes of an excluded item", len(p.Items(&BuiltIn{Mark: Mark{Exclude: []string{"x"}}})), 0)
	}
}

func TestErasedUserLeavesTheStore(t *testing.T) {
	s := store.Folder(t.TempDir())
	p := pod(t, s, 0)
	must(t, errors.Join(send(p, "alice@example.com", "secret-item"), send(p, "bob", "x"), p.Erase("alice@example.com", 0)))
	build(t, s)
	for _, object := range objects(t, s) {
		if data, err := os.ReadFile(s.URI(object.Key)); err != nil || bytes.Contains(data, []byte("alice")) || bytes.Contains(data, []byte("secret")) {
			t.Errorf("%s holds %q: %v", object.Key, data, err)
		}
	}
}

func TestCleanKeepsWhatAnyRevisionNeeds(t *testing.T) {
	s := store.Folder(t.TempDir())
	p, log := pod(t, s, 0), Open(s, func(problem string) { t.Error(problem) })
	const day = int64(24 * time.Hour / time.Microsecond)
	rebuild := func(item string, at int64) BuiltIn {
		_, err := p.AddEvents([]Event{{Event: events.Event{User: "u", Item: item, Time: at}}})
		must(t, err)
		built, _ := build(t, s)
		built.NewestRow = at + day/2
		return built
	}
	first, second := rebuild("a", day), rebuild("b", 2*day)
	must(t, errors.Join(send(p, "u", "c"), p.SetItems([]catalog.Change{{ID: "x"}}), p.Erase("gone", 0)))
	second.CatalogTime = time.Now().Add(time.Minute)
	for _, c := range []struct {
		kept []BuiltIn
		want string
	}{{nil, "a b c 1 1"}, {[]BuiltIn{second, {}}, "a b c 1 1"}, {[]BuiltIn{first, second}, "b c 1 1"}, {[]BuiltIn{second}, "c 0 1"}} {
		must(t, log.Clean(t.Context(), c.kept))
		fresh := pod(t, s, 0)
		equal(t, "events, changes and erasures", fmt.Sprint(history(fresh, "u", BuiltIn{}), " ", fresh.Status().Changes, fresh.Status().Erasures), c.want)
	}
}

func TestRevisionWithoutLogGetsNoDoubles(t *testing.T) {
	s := store.Folder(t.TempDir())
	must(t, errors.Join(send(pod(t, s, -2*time.Hour), "u", "exported"), send(pod(t, s, 0), "u", "later")))
	built := BuiltIn{Mark: Mark{NewestRow: time.Now().Add(9 * time.Hour).UnixMicro()}, Created: time.Now().Add(-time.Hour)} // an export in local time
	equal(t, "history", history(pod(t, s, 0), "u", built), "later")
}

func TestSilentWritersRetire(t *testing.T) {
	s := store.Folder(t.TempDir())
	const month = 30 * 24 * time.Hour
	sleeper, follower := pod(t, s, -month), pod(t, s, 0)
	must(t, errors.Join(send(sleeper, "u", "a"), send(pod(t, s, -month), "u", "b")))
	old, _ := build(t, s)
	must(t, send(pod(t, s, 0), "u", "c"))
	before, _ := build(t, s)
	after, _ := build(t, s)
	equal(t, "entries of the cursor", len(after.Events), 2)
	equal(t, "digest", after.Digest, before.Digest)
	must(t, errors.Join(sleeper.CatchUp(t.Context()), send(sleeper, "u", "d"), follower.CatchUp(t.Context())))
	for _, p := range []*Replica{sleeper, follower, pod(t, s, 0)} {
		equal(t, "histories", history(p, "u", BuiltIn{})+", "+history(p, "u", old)+", "+history(p, "u", after), "a b c d, c d, d")
	}
}

func TestDamageIsReportedAndStopsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		checkpoint bool
		damage     func(data []byte) []byte
		want       string
	}{
		"a flipped bit":         {false, func(data []byte) []byte { data[len(data)/2] ^= 1; return data }, "a b d e"},
		"cut short":             {false, func(data []byte) []byte { return data[:len(data)-len(end)] }, "a b c d e"},
		"emptied":               {false, func([]byte) []byte { return []byte{} }, "a e"},
		"other bytes":           {false, func([]byte) []byte { return bytes.Repeat([]byte(marker), 5000) }, "a e"},
		"deleted":               {false, func([]byte) []byte { return nil }, "a e"},
		"a checkpoint's cursor": {true, func(data []byte) []byte { clear(data[:2*textsAt]); return data }, "a b c d e"},
	} {
		s := store.Folder(t.TempDir())
		p := pod(t, s, 0)
		must(t, errors.Join(send(p, "u", "a"), send(p, "u", "b", "c", "d"), send(p, "u", "e")))
		path := s.URI(objects(t, s)[1].Key)
		if c.checkpoint {
			build(t, s)
			path = s.URI(objects(t, s)[0].Key)
		}
		data, err := os.ReadFile(path)
		must(t, errors.Join(err, os.Remove(path)))
		if data = c.damage(data); data != nil {
			must(t, os.WriteFile(path, data, 0o600))
		}
		p = pod(t, s, 0)
		equal(t, name, fmt.Sprint(history(p, "u", BuiltIn{}), ", ", p.Status().Damaged), c.want+", 1")
		_, read := build(t, s)
		equal(t, name+", built in", strings.Join(itemsOf(read), " "), c.want)
		equal(t, name+", reports after a build", pod(t, s, 0).Status().Damaged, 0)
	}
}

func TestMergesKeepSegmentsFew(t *testing.T) {
	s := store.Folder(t.TempDir())
	p := pod(t, s, 0)
	for i := range 400 {
		if must(t, send(p, "u", fmt.Sprint(i))); i%5 == 0 {
			must(t, p.tidy(t.Context()))
		}
	}
	if left := len(objects(t, s)); left > 3*mergeWidth {
		t.Errorf("%d objects are left", left)
	}
	equal(t, "history", history(pod(t, s, 0), "u", BuiltIn{}), history(p, "u", BuiltIn{}))
}

func TestMemoryIsBounded(t *testing.T) {
	s := store.Folder(t.TempDir())
	p := pod(t, s, 0)
	p.recent.maxBytes = 2 << chunkBits
	for batch := range 10 {
		var sent []Event
		for i := range 1000 {
			id := fmt.Sprint(1000*batch + i)
			sent = append(sent, Event{events.Event{User: id, Item: strings.Repeat("x", 1000)}, id})
		}
		_, err := p.AddEvents(sent)
		must(t, err)
	}
	if q := p.recent; len(q.chunks) > 2 || q.count > 2000 || len(q.byUser) != q.count || len(q.byID) != q.count {
		t.Errorf("%d chunks hold %d events, of %d users and with %d ids", len(q.chunks), q.count, len(q.byUser), len(q.byID))
	}
	equal(t, "the oldest and the newest", fmt.Sprint(len(history(p, "0", BuiltIn{})), len(history(p, "9999", BuiltIn{}))), "0 1000")
	_, read := build(t, s)
	equal(t, "events built in", len(read), 10_000)

	var wide catalog.Change
	for i := range MaxAttributes + 1 {
		wide.Attributes = append(wide.Attributes, catalog.Attribute{Name: fmt.Sprint(i)})
	}
	equal(t, "too many attributes", fault.ReasonOf(p.SetItems([]catalog.Change{wide})), fault.TooLarge)
	must(t, p.SetItems([]catalog.Change{{ID: "x", Available: new(true)}}))
	p.changes.itemBytes = MaxItemBytes
	equal(t, "one more item", fault.ReasonOf(p.SetItems([]catalog.Change{{ID: "y"}})), fault.TooLarge)
	must(t, p.SetItems([]catalog.Change{{ID: "x", Available: new(false)}}))
}

// Whatever bytes surround a record, it is found, and all that is read can be used.
func FuzzRecords(f *testing.F) {
	known := newRecord(eventRecord, 1, 2, "", "user", "item", "kind").seal(position{1, 2}, 3)
	f.Add([]byte(marker), []byte{})
	f.Add([]byte(known[:20]), []byte{200, 1, 'x'})
	f.Fuzz(func(t *testing.T, noise, body []byte) {
		odd := append(newRecord(attributeRecord, 0, 0), body[:min(len(body), 1000)]...)
		order.PutUint16(odd[lengthAt:], uint16(len(odd)))
		data, found := slices.Concat(noise, known, odd.seal(position{1, 3}, 1), noise), false
		_, err := readRecords(bytes.NewReader(data), int64(len(data)), func(r record) error {
			found = found || bytes.Equal(r, known)
			newRecent().add(r)
			itemChanges([]record{r})
			return nil
		})
		if err != nil || !found {
			t.Errorf("found: %t, %v", found, err)
		}
	})
}
