package revision

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/store"
)

// Revision is a stored model, mapped into memory. It needs its store no longer.
type Revision struct {
	Manifest *Manifest
	// Model, and every id taken from it, is read-only and valid until Close.
	Model *model.Model

	mutex    sync.Mutex
	mappings [][]byte
}

// Open verifies the revision in s and maps a copy of it, which no later change
// to s affects. A bucket's objects are copied into the temporary folder.
func Open(ctx context.Context, s store.Store) (*Revision, error) {
	return withManifest(ctx, s, func(manifest *Manifest) (*Revision, error) { return open(ctx, s, manifest, true) })
}

// Verify makes all of Open's checks, and checks the exports too.
func Verify(ctx context.Context, s store.Store) (*Manifest, error) {
	return withManifest(ctx, s, func(manifest *Manifest) (*Manifest, error) { return manifest, verify(ctx, s, manifest, true) })
}

// withManifest calls read with the manifest in s, and again if it failed while a
// rebuild in place replaced the manifest and took its objects away.
func withManifest[T any](ctx context.Context, s store.Store, read func(*Manifest) (*T, error)) (*T, error) {
	manifest, err := ReadManifest(ctx, s)
	for err == nil {
		result, problem := read(manifest)
		if problem == nil {
			return result, nil
		}
		tried := manifest.Checksum
		if manifest, err = ReadManifest(ctx, s); err == nil && manifest.Checksum == tried {
			err = problem
		}
	}
	return nil, err
}

// open maps the parts that are named, or else all.
func open(ctx context.Context, s store.Store, manifest *Manifest, withTable bool, parts ...string) (*Revision, error) {
	m := new(model.Model)
	decoders, err := manifest.decoders(s, m, withTable)
	if err != nil {
		return nil, err
	}
	r := &Revision{Manifest: manifest, Model: m}
	group, ctx := errgroup.WithContext(ctx)
	for object, decode := range decoders {
		if len(parts) == 0 || slices.Contains(parts, object.Part) {
			group.Go(func() error { return r.load(ctx, s, object, decode) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if manifest.Format == 1 {
		m.Rules = format1Rules(manifest, m.Interactions)
	}
	return r, nil
}

// decoders returns, for each object that opening reads, the function that checks it and puts it into a model.
// None of them looks at another's part.
func (m *Manifest) decoders(s store.Store, into *model.Model, withTable bool) (_ map[Object]func(*decoder), err error) {
	if err := m.Settings.Validate(); err != nil {
		return nil, fault.New(NewerFormat, "%s has settings that this Kindred does not know, so upgrade Kindred: %w", s.URI(""), err)
	}
	data, n := &matrix.Interactions{Scale: m.Scale, Transform: m.Transform}, m.shape()
	into.Settings, into.Interactions, into.Rules = m.Settings, data, m.Rules
	decoders := map[Object]func(*decoder){}
	part := func(name string, required bool, decode func(*decoder)) {
		if i := slices.IndexFunc(m.Objects, func(o Object) bool { return o.Part == name }); i >= 0 {
			decoders[m.Objects[i]] = decode
		} else if required {
			err = damaged(s, ManifestKey, "lists no "+name)
		}
	}
	part(usersPart, true, func(d *decoder) { data.Users = d.countedIDs(n.Users) })
	part(itemsPart, true, func(d *decoder) { data.Items = d.countedIDs(n.Items) })
	part(byUserPart, true, func(d *decoder) { data.ByUser = d.interactions(n.Users, n.Items, n.Interactions) })
	part(byItemPart, true, func(d *decoder) { data.SetByItem(d.interactions(n.Items, n.Users, n.Interactions)) })
	part(tablePart, withTable, func(d *decoder) { into.Table = d.table(m.rows()) })
	part(trendPart, false, func(d *decoder) { data.Trend = d.numbers(next[float32](d), n.Items) })
	part(catalogPart, false, func(d *decoder) { into.Catalog = d.catalog(n.Items) })
	part(seenPart, false, func(d *decoder) { data.Seen = d.seen(n.Users, n.Items) })
	blends := m.Settings.Ranking == model.BlendRanking
	part(logPart, blends, func(d *decoder) { into.Log = d.log(n.Users, n.Items, len(m.Rules.Kinds)) })
	if blends {
		into.Blend = &blend.Model{}
		part(blendPart, true, func(d *decoder) { d.blend(into.Blend, n.Items) })
		for signal := range blend.Tables {
			part(signalPart(signal), false, func(d *decoder) { into.Blend.Tables[signal] = d.signal(n.Items) })
		}
	}
	return decoders, err
}

// format1Rules returns the rules that format 1 applied to a request's history: the
// latest value counts, and an event without one stands for a high stored value.
func format1Rules(manifest *Manifest, stored *matrix.Interactions) events.Rules {
	rules := events.Rules{Transform: manifest.Transform}
	liked := manifest.Transform.Invert(rules.RatingsOf(stored).Liked)
	if manifest.Least != nil {
		rules.MinValue, liked = new(float64(*manifest.Least)), max(liked, *manifest.Least)
	}
	rules.Ratings = &events.Ratings{Liked: liked}
	return rules
}

// shape counts the ids, with those that have no interaction.
func (m *Manifest) shape() Counts {
	return Counts{m.Counts.Users + m.Inactive.Users, m.Counts.Items + m.Inactive.Items, m.Counts.Interactions}
}

func (m *Manifest) rows() int {
	if m.Settings.Mode == matrix.UserMode {
		return m.shape().Users
	}
	return m.shape().Items
}

func (r *Revision) load(ctx context.Context, s store.Store, object Object, decode func(*decoder)) error {
	if object.Size <= 0 {
		return damaged(s, object.Key, "is empty")
	}
	var content []byte
	err := object.read(ctx, s, func(stored store.Object) (err error) {
		content, err = store.Map(ctx, s, stored)
		return err
	})
	if err != nil {
		return err
	}
	r.mutex.Lock()
	r.mappings = append(r.mappings, content)
	r.mutex.Unlock()

	if checksum(content) != object.Checksum {
		return damaged(s, object.Key, "fails its checksum")
	}
	d := newDecoder(content, r.Manifest.Format)
	if decode(d); d.err != nil {
		return damaged(s, object.Key, d.err.Error())
	}
	return nil
}

// Close unmaps the model.
func (r *Revision) Close() (err error) {
	for _, mapping := range r.mappings {
		err = errors.Join(err, unix.Munmap(mapping))
	}
	r.mappings = nil
	return err
}

// verify makes Open's checks, and checksums the objects that opening does not read. It holds one
// object at a time, so that a small pod can check a large revision.
func verify(ctx context.Context, s store.Store, manifest *Manifest, withTable bool) error {
	decoders, err := manifest.decoders(s, new(model.Model), withTable)
	if err != nil {
		return err
	}
	for _, object := range manifest.Objects {
		if decode, ok := decoders[object]; ok {
			r := Revision{Manifest: manifest}
			err = r.load(ctx, s, object, decode)
			err = errors.Join(err, r.Close())
		} else {
			err = object.verify(ctx, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o Object) verify(ctx context.Context, s store.Store) error {
	return o.read(ctx, s, func(stored store.Object) error {
		reader, err := s.Open(ctx, stored, 0, stored.Size)
		if err != nil {
			return err
		}
		defer reader.Close()
		hash := xxh3.New()
		if _, err := io.CopyBuffer(hash, reader, make([]byte, 256<<10)); err != nil {
			return err
		}
		if hexOf(hash.Sum128()) != o.Checksum {
			return damaged(s, o.Key, "fails its checksum")
		}
		return nil
	})
}

// read calls use with the stored object, and again if a duplicate Job writes it anew meanwhile.
func (o Object) read(ctx context.Context, s store.Store, use func(store.Object) error) error {
	return store.WhileChanged(func() error {
		stored, err := s.Stat(ctx, o.Key)
		switch {
		case fault.ReasonOf(err) == fault.NotFound:
			return damaged(s, o.Key, "is missing")
		case err != nil:
			return err
		case stored.Size != o.Size:
			return damaged(s, o.Key, fmt.Sprintf("has %d bytes in place of %d", stored.Size, o.Size))
		}
		return use(stored)
	})
}
