package revision

import (
	"context"
	"errors"
	"os"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/store"
)

// OpenCached is Open for a pod, which keeps its copy in dir. A restarted container finds it there, and needs no store.
func OpenCached(ctx context.Context, s store.Store, dir string) (*Revision, error) {
	cache := store.Cache{Store: s, Dir: dir}
	_, err := os.Stat(dir)
	hadCopy := err == nil
	r, err := Open(ctx, cache)
	if fault.ReasonOf(err) != fault.DamagedRevision {
		return r, err
	}
	// Only the copy may be damaged, and the store may be repaired before the next start.
	if removal := os.RemoveAll(dir); removal != nil || !hadCopy {
		return nil, errors.Join(err, removal)
	}
	return OpenCached(ctx, s, dir)
}
