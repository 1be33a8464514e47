package revision

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/store"
)

// Export is a file for other programs that is stored with a revision.
type Export struct {
	// Name is a file name in lower case, such as neighbours.parquet.
	Name  string
	Write func(io.Writer) error
}

// Write stores m in s, manifest last. The caller fills in what only it knows
// of the manifest, and Write the rest. A model that was in s stays whole until
// the new one is, and is then removed; no other file is touched.
func Write(ctx context.Context, s store.Store, m *model.Model, manifest *Manifest, exports ...Export) error {
	manifest.Describe(m)
	parts := dataParts(m)
	parts[tablePart] = encode(sparseArrays(m.Table)...)
	return commit(ctx, s, manifest, parts, exports)
}

func dataParts(m *model.Model) map[string]pieces {
	r := m.Interactions
	parts := map[string]pieces{
		usersPart:  encode(idArrays(r.Users)...),
		itemsPart:  encode(idArrays(r.Items)...),
		byUserPart: encode(sparseArrays(r.ByUser)...),
		byItemPart: encode(sparseArrays(r.ByItem())...),
	}
	if r.Seen != nil {
		parts[seenPart] = encode(bytesOf(r.Seen.Offsets), bytesOf(r.Seen.Index))
	}
	if m.Log != nil {
		parts[logPart] = encode(logArrays(m.Log)...)
	}
	if m.Blend != nil {
		addBlendParts(parts, m.Blend)
	}
	if r.Trend != nil {
		parts[trendPart] = encode(bytesOf(r.Trend))
	}
	if m.Catalog != nil {
		parts[catalogPart] = encode(catalogArrays(m.Catalog)...)
	}
	return parts
}

func commit(ctx context.Context, s store.Store, manifest *Manifest, parts map[string]pieces, exports []Export) error {
	if folder, ok := s.(store.Folder); ok {
		lock, err := folder.Lock()
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	// Listed first, so that what a duplicate Job writes meanwhile is never taken for old.
	old, err := listOwned(ctx, s)
	if err := cmp.Or(err, old.conflict); err != nil {
		return err
	}
	for _, export := range exports {
		if err := manifest.putExport(ctx, s, export); err != nil {
			return err
		}
	}
	if err := manifest.putParts(ctx, s, parts); err != nil {
		return err
	}
	manifest.Created = time.Now().UTC()
	if err := manifest.put(ctx, s, ManifestKey); err != nil {
		return err
	}
	return manifest.deleteUnlisted(ctx, s, old.objects)
}

func (m *Manifest) putParts(ctx context.Context, s store.Store, parts map[string]pieces) error {
	start, size := time.Now(), int64(0)
	for _, content := range parts {
		size += content.Size()
	}
	step := progress.Start(ctx, "write", size)
	defer step.Done()
	objects := make([]Object, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	for i, part := range slices.Sorted(maps.Keys(parts)) {
		group.Go(func() (err error) {
			objects[i], err = putPart(ctx, s, part, parts[part])
			step.Add(objects[i].Size)
			return err
		})
	}
	err := group.Wait()
	m.Objects = append(m.Objects, objects...)
	m.Seconds.Write += time.Since(start).Seconds()
	return err
}

func putPart(ctx context.Context, s store.Store, part string, content pieces) (Object, error) {
	sum := content.checksum()
	object := Object{Part: part, Key: arraysKey(part, sum), Size: content.Size(), Checksum: sum}
	return object, s.Put(ctx, object.Key, content)
}

func (m *Manifest) putExport(ctx context.Context, s store.Store, export Export) error {
	if !isObjectKey(exportKey(export.Name, blankChecksum)) {
		return fault.New(fault.InvalidSettings, "an export cannot be named %q: use a name such as neighbours.csv", export.Name)
	}
	start, hash := time.Now(), xxh3.New()
	write := func(w io.Writer) error { return export.Write(io.MultiWriter(w, hash)) }
	return store.Spool(write, func(content store.Content) error {
		sum := hexOf(hash.Sum128())
		object := Object{Part: exportPart, Key: exportKey(export.Name, sum), Size: content.Size(), Checksum: sum}
		m.Objects = append(m.Objects, object)
		m.Seconds.Export += time.Since(start).Seconds()
		return s.Put(ctx, object.Key, content)
	})
}
