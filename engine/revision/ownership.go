package revision

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"golang.org/x/sync/errgroup"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/store"
)

// ownedFiles is what Kindred has written in a store. Nothing else is ever deleted.
type ownedFiles struct {
	// manifest is nil if there is none, or if it is another program's.
	manifest *store.Object
	objects  []store.Object
	// conflict is set if another program's file has the manifest's name.
	conflict error
}

// list looks only where a revision has objects: its folder may be a home
// directory or a whole bucket.
func list(ctx context.Context, s store.Store) ([]store.Object, error) {
	objects, err := s.ListTop(ctx)
	if err != nil || slices.ContainsFunc(objects, func(o store.Object) bool { return o.Key == exportsFolder }) {
		return objects, err
	}
	exports, err := s.Sub(exportsFolder).List(ctx)
	for _, object := range exports {
		object.Key = exportsFolder + "/" + object.Key
		objects = append(objects, object)
	}
	return objects, err
}

// listOwned finds Kindred's own files in s.
func listOwned(ctx context.Context, s store.Store) (owned ownedFiles, err error) {
	listing, err := list(ctx, s)
	for _, object := range listing {
		if folder, own := FolderOf(object.Key); own && folder == "" {
			owned.objects = append(owned.objects, object)
		} else if object.Key == ManifestKey {
			owned.manifest = &object
		}
	}
	if err != nil || owned.manifest == nil {
		return owned, err
	}
	text, err := store.ReadAll(ctx, s, ManifestKey, maxManifestSize)
	if err != nil && fault.ReasonOf(err) != fault.TooLarge {
		return owned, err
	}
	// What is not even JSON counts as a damaged manifest only among Kindred's objects.
	if err != nil || !bytes.Contains(text, []byte(`"`+manifestKind+`"`)) && (len(owned.objects) == 0 || json.Valid(text)) {
		owned.manifest = nil
		owned.conflict = fault.New(fault.InvalidSettings, "%s was not written by Kindred and would be lost: choose another folder, or move the file", s.URI(ManifestKey))
	}
	return owned, nil
}

// Exists reports whether s holds a revision, even an unfinished or a damaged one.
func Exists(ctx context.Context, s store.Store) (bool, error) {
	owned, err := listOwned(ctx, s)
	return err == nil && !owned.empty(), err
}

func (f ownedFiles) empty() bool { return f.manifest == nil && len(f.objects) == 0 }

// Writable refuses, as Write would, a store that holds another program's manifest.json.
func Writable(ctx context.Context, s store.Store) error {
	owned, err := listOwned(ctx, s)
	return cmp.Or(err, owned.conflict)
}

// Remove deletes the revision in s, finished or not, and reports whether there was one.
func Remove(ctx context.Context, s store.Store) (bool, error) {
	owned, err := listOwned(ctx, s)
	if err != nil || owned.empty() {
		return false, err
	}
	// The manifest goes first, so that a half-removed revision never looks finished.
	if owned.manifest != nil {
		if err := s.Delete(ctx, ManifestKey); err != nil {
			return true, err
		}
	}
	return true, deleteAll(ctx, s, owned.objects)
}

// Tidy deletes what lies beside the whole revision in s: from a build that was
// killed just after writing the manifest, or from a duplicate Job that ended late.
func Tidy(ctx context.Context, s store.Store, manifest *Manifest) error {
	owned, err := listOwned(ctx, s)
	if err != nil || owned.manifest == nil {
		return err
	}
	// Another manifest, or a later part, belongs to another build into the same folder.
	if current, err := ReadManifest(ctx, s); err != nil || current.Checksum != manifest.Checksum {
		return err
	}
	later := func(o store.Object) bool { return o.Modified.After(owned.manifest.Modified) && !isIntermediate(o.Key) }
	return manifest.deleteUnlisted(ctx, s, slices.DeleteFunc(owned.objects, later))
}

func (m *Manifest) deleteUnlisted(ctx context.Context, s store.Store, objects []store.Object) error {
	return deleteAll(ctx, s, slices.DeleteFunc(objects, func(stored store.Object) bool {
		return slices.ContainsFunc(m.Objects, func(o Object) bool { return o.Key == stored.Key })
	}))
}

func deleteAll(ctx context.Context, s store.Store, objects []store.Object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, object := range objects {
		group.Go(func() error { return s.Delete(ctx, object.Key) })
	}
	return group.Wait()
}
