package pipeline

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/export"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/tune"
	"kindred.dev/kindred/hack/sample"
)

// runSharded starts a sharded build from the top, as the operator does after any failure.
func runSharded(ctx context.Context, o Options, out store.Store, shards int) error {
	plan, err := NewPlan(ctx, o)
	if err != nil {
		return err
	}
	if manifest, err := plan.Reuse(ctx, out); manifest != nil || err != nil {
		return err
	}
	if manifest, err := plan.Prepare(ctx, out); manifest != nil || err != nil {
		return err
	}
	for i := range shards {
		if err := Shard(ctx, out, revision.Shard{Index: i, Count: shards}, o); err != nil {
			return err
		}
	}
	_, err = Publish(ctx, out, shards, o)
	return err
}

// wantOnly checks that a folder holds the same revision as want, and nothing else.
func (p place) wantOnly(folder string, want *revision.Manifest) {
	p.Helper()
	got, err := revision.Verify(p.Context(), p.Sub(folder))
	check(p.T, err)
	if !reflect.DeepEqual(got.Summary, want.Summary) || !reflect.DeepEqual(got.Settings, want.Settings) || got.Tuned != want.Tuned {
		p.Errorf("got %+v\nwant %+v", got, want)
	}
	// Objects are named by their checksums.
	keys := []string{revision.ManifestKey}
	for _, object := range want.Objects {
		keys = append(keys, object.Key)
	}
	if slices.Sort(keys); !slices.Equal(p.keys(folder, ""), keys) {
		p.Errorf("%s holds %q, want %q", folder, p.keys(folder, ""), keys)
	}
}

func testShardsGiveWhatOnePodDoes(p place) {
	p.put("a.csv", ratings)
	p.put("items.csv", string(sample.Catalog()))
	for i, settings := range []model.Settings{
		{K: 5},
		{K: 20, Mode: matrix.UserMode, Similarity: similarity.Config{Name: "gravity"}},
		{K: 8, Similarity: similarity.Config{Name: "pearson"}},
		{K: 10, Weights: model.LearnedWeights},
		{}, // tuned
	} {
		o := p.options("a.csv")
		o.Settings, o.Evaluation = settings, &evaluate.Options{}
		if settings.K == 0 {
			o.Tuning = &tune.Options{Trials: 6}
		}
		o.Catalog = &Catalog{URI: p.URI("items.csv")}
		o.Exports = []export.Options{{Kind: export.Neighbours, Format: export.CSV}, {Kind: export.Recommendations}}
		folder := fmt.Sprint("sharded-", i)
		check(p.T, runSharded(p.Context(), o, p.Sub(folder), 2+i))
		p.wantOnly(folder, p.build(o, "whole"))
	}
}

func TestMoreShardsThanRows(t *testing.T) {
	p := inFake(t)
	p.put("a.csv", "user,item,rating\na,x,5\na,y,4\n")
	o := p.options("a.csv")
	check(t, runSharded(t.Context(), o, p.Sub("out"), 5))
	p.wantOnly("out", p.build(o, "whole"))
}

// watched is a store that calls before ahead of each write or deletion.
type watched struct {
	store.Store
	before func(verb, key string) error
}

func (w watched) Put(ctx context.Context, key string, content store.Content) error {
	if err := w.before("put", key); err != nil {
		return err
	}
	return w.Store.Put(ctx, key, content)
}

func (w watched) Delete(ctx context.Context, key string) error {
	if err := w.before("delete", key); err != nil {
		return err
	}
	return w.Store.Delete(ctx, key)
}

func TestKilledAtEveryWrite(t *testing.T) {
	const shards = 3
	p := inFake(t)
	p.put("a.csv", ratings)
	o := p.options("a.csv")
	want, killed := p.build(o, "whole"), errors.New("killed")
	for life := int64(0); ; life++ {
		folder := fmt.Sprint("out-", life)
		var writes, shardWrites atomic.Int64
		until := func(limit int64) store.Store {
			return watched{p.Sub(folder), func(verb, key string) error {
				if writes.Add(1) > limit {
					return killed
				}
				if verb == "put" && strings.HasPrefix(key, "shard-") {
					shardWrites.Add(1)
				}
				return nil
			}}
		}
		err := runSharded(t.Context(), o, until(life), shards)
		if err == nil && life > 2*shards {
			return
		} else if !errors.Is(err, killed) {
			t.Fatalf("after %d writes: %v", life, err)
		}
		if _, err := revision.Verify(t.Context(), p.Sub(folder)); err != nil && fault.ReasonOf(err) != fault.NotFound {
			t.Errorf("after %d writes, a broken revision looks finished: %v", life, err)
		}
		check(t, runSharded(t.Context(), o, until(1000), shards))
		p.wantOnly(folder, want)
		if n := shardWrites.Load(); n != shards {
			t.Errorf("killed after %d writes, %d shards were computed", life, n)
		}
	}
}

// A pod on an unreachable node may end long after its replacement.
func testLateDuplicateJobLeavesNothing(p place) {
	p.put("a.csv", ratings)
	o := p.options("a.csv")
	want := p.build(o, "whole")
	for _, late := range []string{"draft", "shard-1", "table"} {
		out := p.Sub(late)
		check(p.T, runSharded(p.Context(), o, watched{out, func(verb, key string) error {
			if verb == "put" && strings.HasPrefix(key, late) {
				return runSharded(p.Context(), o, watched{out, func(string, string) error { return nil }}, 2)
			}
			return nil
		}}, 2))
		p.wantOnly(late, want)
		check(p.T, Shard(p.Context(), out, revision.Shard{Index: 0, Count: 2}, o))
		_, err := Publish(p.Context(), out, 2, o)
		check(p.T, err)
		p.wantOnly(late, want)
	}
}

func TestDamageBetweenStepsIsMended(t *testing.T) {
	p := inFake(t)
	p.put("a.csv", ratings)
	o := p.options("a.csv")
	want := p.build(o, "whole")
	prepare := func(folder string, shards int, o Options) {
		_, err := p.plan(o).Prepare(t.Context(), p.Sub(folder))
		check(t, err)
		for i := range shards {
			check(t, Shard(t.Context(), p.Sub(folder), revision.Shard{Index: i, Count: shards}, o))
		}
	}
	for _, damaged := range []string{"shard-1", "draft"} {
		prepare(damaged, 2, o)
		p.spoil(damaged, damaged)
		_, err := Publish(t.Context(), p.Sub(damaged), 2, o)
		faulttest.Want(t, err, fault.DamagedRevision, damaged)
		check(t, runSharded(t.Context(), o, p.Sub(damaged), 2))
		p.wantOnly(damaged, want)
	}

	// Shards of another count, or of another version, may divide the rows otherwise.
	older := o
	older.Builder = "older"
	prepare("mixed", 3, o)
	prepare("mixed", 2, older)
	_, err := Publish(t.Context(), p.Sub("mixed"), 2, o)
	faulttest.Want(t, err, fault.DamagedRevision, "is missing")
	check(t, runSharded(t.Context(), o, p.Sub("mixed"), 2))
	p.wantOnly("mixed", want)

	for _, damaged := range []string{"by-user", "table"} {
		p.spoil("mixed", damaged)
		check(t, runSharded(t.Context(), o, p.Sub("mixed"), 2))
		p.wantOnly("mixed", want)
	}
}
