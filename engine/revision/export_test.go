package revision

import (
	"bytes"
	"cmp"
	"context"

	"kindred.dev/kindred/engine/store"
)

// Patch overwrites some bytes of an object, and gives the manifest the new checksum. Both numbers wrap around.
func Patch(ctx context.Context, s store.Store, index, offset int, patch []byte) error {
	manifest, err := ReadManifest(ctx, s)
	if err != nil {
		return err
	}
	object := &manifest.Objects[index%len(manifest.Objects)]
	content, err := store.ReadAll(ctx, s, object.Key, object.Size)
	if err != nil {
		return err
	}
	copy(content[offset%len(content):], patch)
	object.Checksum = checksum(content)
	return cmp.Or(s.Put(ctx, object.Key, bytes.NewReader(content)), manifest.put(ctx, s, ManifestKey))
}
