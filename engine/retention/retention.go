// Package retention finds the revisions at a model's location, and removes those that are no longer wanted.
package retention

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// entry is one of the revisions at a model's location, each of which has a folder there.
type entry struct {
	name string
	// manifest is nil if the revision is unfinished, damaged or of a newer format.
	manifest *revision.Manifest
	newer    bool
}

// list returns the revisions directly in a model's location, newest first.
func list(ctx context.Context, location store.Store) ([]entry, error) {
	objects, err := location.List(ctx)
	if err != nil {
		return nil, err
	}
	var entries []entry
	folders, _ := revisionFolders(objects)
	for _, name := range folders {
		if name != "" {
			entries = append(entries, entry{name: name})
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range entries {
		group.Go(func() (err error) {
			entry := &entries[i]
			entry.manifest, err = revision.ReadManifest(ctx, location.Sub(entry.name))
			entry.newer = fault.ReasonOf(err) == revision.NewerFormat
			return fault.Ignore(err, revision.NewerFormat, fault.NotFound, fault.DamagedRevision)
		})
	}
	err = group.Wait()
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.created(), a.created()) })
	return entries, err
}

func (e entry) created() int64 {
	if e.manifest == nil {
		return 0
	}
	return e.manifest.Created.UnixNano()
}

// Newest returns the latest finished revision at a model's location that accept passes, or nil.
func Newest(ctx context.Context, location store.Store, accept func(*revision.Manifest) bool) (*revision.Manifest, error) {
	entries, err := list(ctx, location)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.manifest != nil && accept(entry.manifest) {
			return entry.manifest, nil
		}
	}
	return nil, nil
}

// Policy says which revisions a clean-up keeps.
type Policy struct {
	// Keep names those that stay whatever their state.
	Keep []string
	// Spare is how many of the newest others stay, of those that Accept passes.
	Spare  int
	Accept func(*revision.Manifest) bool
	// Log, unless nil, is cleaned of what none of those needs.
	Log *live.Log
}

// Clean removes the other revisions, finished or not, and returns their names.
// It leaves those of a newer format, which it cannot read. No build may be
// running at the location.
func Clean(ctx context.Context, location store.Store, r Policy) (removed []string, err error) {
	entries, err := list(ctx, location)
	if err != nil {
		return nil, err
	}
	var kept []entry
	for _, entry := range entries {
		switch {
		case entry.newer, slices.Contains(r.Keep, entry.name):
		case r.Spare > 0 && entry.manifest != nil && r.Accept(entry.manifest):
			r.Spare--
		default:
			if found, err := revision.Remove(ctx, location.Sub(entry.name)); err != nil {
				return removed, err
			} else if found {
				removed = append(removed, entry.name)
			}
			continue
		}
		kept = append(kept, entry)
	}
	if r.Log == nil {
		return removed, nil
	}
	return removed, r.Log.Clean(ctx, builtIn(kept))
}

// builtIn says what each revision has of the live log. One that cannot be read has none of it.
func builtIn(entries []entry) []live.BuiltIn {
	all := make([]live.BuiltIn, len(entries))
	for i, entry := range entries {
		if entry.manifest != nil {
			all[i] = entry.manifest.BuiltIn()
		}
	}
	return all
}

// Purge removes every revision at a model's location and its live log, or the one revision that the
// location itself holds, and returns where they were. It refuses a location
// that is above a model's, so that a typing mistake cannot empty a whole bucket.
func Purge(ctx context.Context, location store.Store, dryRun bool) (removed []string, err error) {
	objects, err := location.List(ctx)
	if err != nil {
		return nil, err
	}
	folders, deeper := revisionFolders(slices.DeleteFunc(objects, func(o store.Object) bool { return live.IsObject(o.Key) }))
	if len(folders) == 0 && deeper != "" {
		return nil, fault.New(fault.InvalidSettings, "%s is no one model's location: name one, such as %s", location.URI(""), location.URI(deeper))
	}
	remove := revision.Remove
	if dryRun {
		remove = revision.Exists
	}
	for _, folder := range folders {
		s := location.Sub(folder)
		if found, err := remove(ctx, s); err != nil {
			return removed, err
		} else if found {
			removed = append(removed, s.URI(""))
		}
	}
	log := location.Sub(live.Folder)
	found, err := live.Purge(ctx, log, dryRun)
	if found && err == nil {
		removed = append(removed, log.URI(""))
	}
	return removed, err
}

// revisionFolders returns the folders in a listing that may hold a revision: ""
// for the top, and those directly in it that are named as revisions are. If
// there are models further down, it also returns the location of one.
func revisionFolders(objects []store.Object) (folders []string, deeper string) {
	for _, object := range objects {
		folder, own := revision.FolderOf(object.Key)
		if !own {
			if path.Base(object.Key) != revision.ManifestKey {
				continue
			}
			folder = strings.TrimSuffix(object.Key, revision.ManifestKey)
		}
		switch folder = strings.TrimSuffix(folder, "/"); {
		case folder == "", revision.IsName(folder):
			folders = append(folders, folder)
		case own && revision.IsName(path.Base(folder)):
			deeper = path.Dir(folder) + "/"
		case own:
			deeper = folder + "/"
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders), deeper
}
