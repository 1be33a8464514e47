package revision

import (
	"context"

	"kindred.dev/kindred/engine/store"
)

// Audit is a quick check that Open would still succeed: every object that it reads must have its
// size, and one that was written later than the manifest must have its checksum.
func Audit(ctx context.Context, s store.Store) error {
	manifest, err := ReadManifest(ctx, s)
	if err != nil {
		return err
	}
	finished, err := s.Stat(ctx, ManifestKey)
	if err != nil {
		return err
	}
	for _, object := range manifest.Objects {
		if object.Part == exportPart {
			continue
		}
		err := object.read(ctx, s, func(stored store.Object) error {
			if stored.Modified.After(finished.Modified) {
				return object.verify(ctx, s)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
