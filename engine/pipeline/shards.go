package pipeline

import (
	"context"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/sizing"
	"kindred.dev/kindred/engine/store"
)

// A sharded build is Prepare, then Shard for each part, then Publish. They share
// nothing but out. Each may be killed and run again, or run twice at once.

// Prepare reads, tunes, evaluates and fits the blend, and leaves a draft in out for the shards,
// unless a whole one is there. It returns a manifest only if no shard is needed:
// a duplicate Job has published meanwhile, the table is an earlier revision's, or only the data of a revision was damaged.
func (p *Plan) Prepare(ctx context.Context, out store.Store) (*revision.Manifest, error) {
	draft, err := revision.ReadDraft(ctx, out)
	if err == nil && draft.Manifest.Revision == p.Revision {
		if err = draft.Verify(ctx); err == nil {
			return nil, nil
		}
	}
	if err := ignoreMissingOrDamaged(err); err != nil {
		return nil, err
	}
	m, manifest, err := p.prepare(ctx)
	if err != nil {
		return nil, err
	}
	if m.Table != nil {
		manifest.Describe(m)
		return manifest, revision.Write(ctx, out, m, manifest, exports(ctx, m, manifest.Revision, p.options.Exports)...)
	}
	if err := revision.WriteDraft(ctx, out, m, manifest); err != nil {
		return nil, err
	}
	return tidyIfFinished(ctx, out)
}

// Shard computes one part of the table of the draft in out, unless it is stored.
func Shard(ctx context.Context, out store.Store, shard revision.Shard, o Options) error {
	if shard.Index < 0 || shard.Index >= shard.Count {
		return fault.New(fault.InvalidSettings, "there is no shard %d among %d", shard.Index, shard.Count)
	}
	_, err := withDraft(ctx, out, o, func(draft *revision.Draft) error {
		if stored, err := draft.HasShard(ctx, shard); stored || err != nil {
			return err
		}
		data, err := draft.OpenInteractions(ctx)
		if err != nil {
			return err
		}
		defer data.Close()
		trainer := model.NewTrainer(data.Model, model.Options{Shard: shard.Index, Shards: shard.Count, MaxWork: o.MaxWork})
		table, err := trainer.TrainTable(ctx, data.Model.Settings)
		if err != nil {
			return err
		}
		if err := draft.PutShard(ctx, shard, table); err != nil {
			return err
		}
		_, err = tidyIfFinished(ctx, out) // a pod that outlived its Job must leave no shard behind
		return err
	})
	return err
}

// Publish merges the shards of the draft in out, and finishes the revision.
func Publish(ctx context.Context, out store.Store, shards int, o Options) (*revision.Manifest, error) {
	return withDraft(ctx, out, o, func(draft *revision.Draft) error {
		table, err := draft.MergeShards(ctx, shards, neighbours.Merge)
		if err != nil {
			return err
		}
		if len(o.Exports) == 0 {
			return draft.Finish(ctx, table)
		}
		data, err := draft.Open(ctx)
		if err != nil {
			return err
		}
		defer data.Close()
		data.Model.Table = table
		return draft.Finish(ctx, table, exports(ctx, data.Model, draft.Manifest.Revision, o.Exports)...)
	})
}

// tableMemory estimates what a draft's main table takes to build in memory.
func tableMemory(m *revision.Manifest) int64 {
	settings := m.Settings
	settings.Ranking = model.SumRanking
	return sizing.Of(dataset.Extent{Rows: int64(m.Counts.Interactions), Users: int64(m.Counts.Users), Items: int64(m.Counts.Items)}, settings, sizing.NoSplit).Memory
}

// withDraft runs a step. If the draft or its shards vanish because a duplicate Job has
// published them, the step has succeeded all the same.
func withDraft(ctx context.Context, out store.Store, o Options, step func(*revision.Draft) error) (*revision.Manifest, error) {
	draft, err := revision.ReadDraft(ctx, out)
	if err == nil {
		draft.Manifest.Builder = o.Builder
		memory.Expect(tableMemory(draft.Manifest))
		if err = step(draft); err == nil {
			return draft.Manifest, nil
		}
	}
	if ignoreMissingOrDamaged(err) == nil {
		if manifest, err := tidyIfFinished(ctx, out); manifest != nil {
			return manifest, err
		}
	}
	return nil, err
}
