package input

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/store"
)

func spoolPipe(ctx context.Context, name string) (Listing, error) {
	pipe, err := os.Open(name)
	if err != nil {
		return Listing{}, fault.New(fault.InvalidData, "%w", err)
	}
	defer pipe.Close()
	return spool(ctx, name, pipe)
}

// spool copies a stream to a temporary file, since readers open theirs many
// times. No two streams count as the same data.
func spool(ctx context.Context, name string, stream io.Reader) (Listing, error) {
	file, err := memory.TempFile()
	if err != nil {
		return Listing{}, err
	}
	// A read from a pipe cannot be interrupted, so a cancelled copy is left behind.
	var size int64
	copied := make(chan error, 1)
	go func() {
		var err error
		size, err = io.Copy(file, stream)
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return Listing{}, fmt.Errorf("reading %s: %w", name, err)
	}
	open := func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(file, offset, length)), nil
	}
	return Listing{
		Objects: []store.Object{{Key: name, Size: size, ETag: rand.Text()}},
		Files:   []table.File{{Name: name, Size: size, Open: open}},
	}, nil
}
