package revision

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/store"
)

// Draft is a revision that lacks only its table, which shards compute. Its data
// objects are the finished revision's own, so they are written once.
type Draft struct {
	Manifest *Manifest
	store    store.Store
}

// Shard is one of Count parts of a table, numbered from 0.
type Shard struct{ Index, Count int }

// WriteDraft stores all of m but its table.
func WriteDraft(ctx context.Context, s store.Store, m *model.Model, manifest *Manifest) error {
	manifest.Describe(m)
	if err := manifest.putParts(ctx, s, dataParts(m)); err != nil {
		return err
	}
	return manifest.put(ctx, s, draftKey)
}

// ReadDraft finds the draft in s. Where there is none, the error is a fault.NotFound.
func ReadDraft(ctx context.Context, s store.Store) (*Draft, error) {
	manifest, err := readManifest(ctx, s, draftKey)
	if err != nil {
		return nil, err
	}
	if manifest.Format != Format { // its objects cannot be part of a revision that is written now
		return nil, fault.New(fault.NotFound, "%s holds data that an older Kindred prepared, so the build must start again", s.URI(""))
	}
	return &Draft{manifest, s}, nil
}

// Verify checks that the draft's data would open.
func (d *Draft) Verify(ctx context.Context) error {
	return verify(ctx, d.store, d.Manifest, false)
}

// Open maps the draft's data, as a model without a table.
func (d *Draft) Open(ctx context.Context) (*Revision, error) {
	return open(ctx, d.store, d.Manifest, false)
}

// OpenInteractions maps only what a shard reads, which leaves out the log and the blend.
func (d *Draft) OpenInteractions(ctx context.Context) (*Revision, error) {
	return open(ctx, d.store, d.Manifest, false, usersPart, itemsPart, byUserPart, byItemPart, trendPart)
}

// part ties a shard to the data, the settings and the program that divided the
// rows, so that one from another attempt is never merged with the rest.
func (d *Draft) part(shard Shard) string {
	settings, _ := json.Marshal(d.Manifest.Settings) // it was read from JSON
	inputs := checksum(fmt.Append(settings, d.Manifest.Builder, d.Manifest.Objects))
	return fmt.Sprintf("%s%d-of-%d-%s", shardPrefix, shard.Index, shard.Count, inputs[:16])
}

// PutShard stores a table in which only the shard's rows are filled.
func (d *Draft) PutShard(ctx context.Context, shard Shard, table *matrix.CSR) error {
	_, err := putPart(ctx, d.store, d.part(shard), encode(sparseArrays(table)...))
	return err
}

// HasShard reports whether a shard is stored and whole.
func (d *Draft) HasShard(ctx context.Context, shard Shard) (bool, error) {
	listing, err := d.store.ListTop(ctx)
	if err != nil {
		return false, err
	}
	object, err := d.find(listing, shard)
	if err == nil {
		err = object.verify(ctx, d.store)
	}
	if fault.ReasonOf(err) == fault.DamagedRevision {
		return false, nil
	}
	return err == nil, err
}

func (d *Draft) find(listing []store.Object, shard Shard) (Object, error) {
	part := d.part(shard)
	i := slices.IndexFunc(listing, func(o store.Object) bool { return strings.HasPrefix(o.Key, part+"-") && isObjectKey(o.Key) })
	if i < 0 {
		return Object{}, damaged(d.store, part, "is missing")
	}
	sum := strings.TrimSuffix(listing[i].Key[len(part)+1:], ".kindred")
	return Object{Part: part, Key: listing[i].Key, Size: listing[i].Size, Checksum: sum}, nil
}

// MergeShards returns what merge makes of all the shards, which it must copy.
func (d *Draft) MergeShards(ctx context.Context, count int, merge func([]*matrix.CSR) *matrix.CSR) (*matrix.CSR, error) {
	listing, err := d.store.ListTop(ctx)
	if err != nil {
		return nil, err
	}
	mapped := Revision{Manifest: d.Manifest}
	defer mapped.Close()
	tables := make([]*matrix.CSR, count)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i := range tables {
		group.Go(func() error {
			object, err := d.find(listing, Shard{i, count})
			if err != nil {
				return err
			}
			return mapped.load(ctx, d.store, object, func(from *decoder) { tables[i] = from.table(d.Manifest.rows()) })
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	d.Manifest.Seconds.Neighbours = shardSeconds(listing)
	return merge(tables), nil
}

// shardSeconds is the time from the draft to the last shard, by the store's clock.
func shardSeconds(listing []store.Object) (seconds float64) {
	draft := slices.IndexFunc(listing, func(o store.Object) bool { return o.Key == draftKey })
	for _, object := range listing {
		if draft >= 0 && isIntermediate(object.Key) {
			seconds = max(seconds, object.Modified.Sub(listing[draft].Modified).Seconds())
		}
	}
	return seconds
}

// Finish adds the table and writes the manifest, then removes the draft and its shards.
func (d *Draft) Finish(ctx context.Context, table *matrix.CSR, exports ...Export) error {
	return commit(ctx, d.store, d.Manifest, map[string]pieces{tablePart: encode(sparseArrays(table)...)}, exports)
}
