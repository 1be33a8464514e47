package store

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
)

// Cache reads a store of immutable objects through copies in a folder that nothing else writes
// to. An object that was read once is read again without the store, even by another process.
type Cache struct {
	Store
	Dir string
}

// Stat describes the copy, if there is one.
func (c Cache) Stat(ctx context.Context, key string) (Object, error) {
	if info, err := os.Stat(c.path(key)); err == nil {
		return Object{Key: key, Size: info.Size()}, nil
	}
	return c.Store.Stat(ctx, key)
}

// Open reads a range of the copy, for which it first downloads the whole object if need be.
func (c Cache) Open(ctx context.Context, object Object, offset, length int64) (io.ReadCloser, error) {
	file, err := c.file(ctx, object)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, offset, length), file}, nil
}

func (c Cache) path(key string) string { return filepath.Join(c.Dir, url.PathEscape(key)) }

// file opens an object's copy, and first makes it if there is none.
func (c Cache) file(ctx context.Context, object Object) (*os.File, error) {
	name := c.path(object.Key)
	if file, err := os.Open(name); err == nil {
		return file, nil
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, err
	}
	// The copy gets its name only once it is whole, so a killed download is never read.
	file, err := os.Create(name + ".part")
	if err != nil {
		return nil, err
	}
	if err = download(ctx, c.Store, object, file); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
