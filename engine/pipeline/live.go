package pipeline

import (
	"context"
	"time"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/input"
	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// Live says that a build reads a live log beside its data set, and compacts it.
type Live struct {
	// Store holds the log. Where that is does not change a result.
	Store store.Store `json:"-"`
}

// liveInput is the log as it was when a plan was made.
type liveInput struct {
	*live.Input
	// damage tells of the objects that could not be read whole.
	damage chan string
}

// maxDamageWarnings keeps a manifest small.
const maxDamageWarnings = 10

// listData lists the data set and the log. With a log, a data set may have no location, or be a folder that is still empty.
func (p *Plan) listData(ctx context.Context) (err error) {
	o := p.options
	if o.Data.URI != "" || o.Live == nil {
		if p.data, err = input.List(ctx, o.Data.URI, o.S3, o.Data.ReadyMarker); err != nil || o.Live == nil {
			return err
		}
	}
	if input.IsFolder(o.Data.URI) {
		p.data.Missing = nil
	}
	p.live = &liveInput{damage: make(chan string, maxDamageWarnings)}
	log := live.Open(o.Live.Store, func(problem string) {
		select {
		case p.live.damage <- problem:
		default:
		}
	})
	p.live.Input, err = log.Input(ctx)
	return err
}

// SameLog reports whether the plan reads the live log that a revision did, or like it none.
func (p *Plan) SameLog(other *revision.Manifest) bool {
	if p.live == nil || other.Live == nil {
		return other.Live == nil && (p.live == nil || len(p.live.Events) == 0)
	}
	return p.live.Digest == other.Live.Digest
}

// Written returns when the data set's files were last written or, if it has none, the live log's last event.
func (p *Plan) Written() time.Time {
	if p.live != nil && len(p.data.Files) == 0 {
		return p.live.LastEvent()
	}
	return store.LastModified(p.data.Objects)
}

// readLive returns nil for a build without a log.
func (p *Plan) readLive(ctx context.Context) (*dataset.Live, error) {
	if p.live == nil {
		return nil, nil
	}
	if e := p.earlier; len(p.data.Files) == 0 && e != nil && e.Source.Files > 0 && e.Source.URI == p.options.Data.URI {
		return nil, fault.New(fault.NotFound, "%s holds no data files, as it did for revision %s: check the export", e.Source.URI, e.Revision)
	}
	read := func(from int64) ([]events.Event, error) { return p.live.Read(ctx, from) }
	return &dataset.Live{Events: read, Erased: p.live.Erased()}, nil
}

// describeLive records what was read of the log.
func (p *Plan) describeLive(summary *dataset.Summary, manifest *revision.Manifest) {
	if p.live == nil {
		return
	}
	mark := p.live.Mark
	mark.NewestRow, mark.Exclude = summary.NewestRow, p.options.Data.Reading.Exclude
	manifest.Live, manifest.Source.LiveEvents = &mark, summary.LiveEvents
	if uri := p.options.Data.URI; summary.Files == 0 && uri != "" {
		manifest.Source.Warnings = append(manifest.Source.Warnings, uri+" holds no data files, so the model has only the live events")
	}
	for len(p.live.damage) > 0 {
		manifest.Source.Warnings = append(manifest.Source.Warnings, <-p.live.damage)
	}
}
