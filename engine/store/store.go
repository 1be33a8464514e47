// Package store reads and writes objects in a local folder or an S3 bucket,
// behind one interface. Its errors carry a fault.Reason, and never a credential.
package store

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"time"

	"kindred.dev/kindred/engine/fault"
)

// Store is a folder, or a prefix in a bucket. Keys are relative to it, with
// slashes. It is safe for concurrent use.
type Store interface {
	// URI is a key's address, for people. The empty key names the store itself.
	URI(key string) string
	// Sub returns the store of a folder inside this one.
	Sub(folder string) Store
	// Stat describes one object. A missing one is a fault.NotFound.
	Stat(ctx context.Context, key string) (Object, error)
	// List returns every object at any depth, in key order. A missing folder is empty.
	List(ctx context.Context) ([]Object, error)
	// ListTop is List without what lies in folders, into which it does not look.
	ListTop(ctx context.Context) ([]Object, error)
	// Open streams length bytes from offset, of exactly the version that Stat or
	// List described. If that has been replaced, Open or a read fails with
	// fault.DataChanged. Open several ranges to read faster.
	Open(ctx context.Context, object Object, offset, length int64) (io.ReadCloser, error)
	// Put creates or replaces an object. Readers see all of it or none.
	Put(ctx context.Context, key string, content Content) error
	// Delete removes an object, if it exists.
	Delete(ctx context.Context, key string) error
}

// Object is one version of a stored file.
type Object struct {
	Key  string
	Size int64
	// ETag changes when the content does. It is no checksum.
	ETag     string
	Modified time.Time
}

// LastModified returns when the newest of some objects was written, or the zero time.
func LastModified(objects []Object) (last time.Time) {
	for _, object := range objects {
		if object.Modified.After(last) {
			last = object.Modified
		}
	}
	return last.UTC()
}

// Content is what Put stores, such as a *bytes.Reader or an *io.SectionReader.
type Content interface {
	io.ReaderAt
	Size() int64
}

const s3Scheme = "s3://"

// IsS3 reports whether a location is in a bucket.
func IsS3(location string) bool { return strings.HasPrefix(location, s3Scheme) }

// At returns the store at a local path or at s3://bucket/prefix. It touches neither.
func At(location string, config S3Config) (Store, error) {
	if err := checkLocation(location); err != nil {
		return nil, err
	}
	if IsS3(location) {
		return newBucket(location, config)
	}
	return Folder(location), nil
}

// Parent returns the store that holds the object at a location, and its key there.
func Parent(location string, config S3Config) (Store, string, error) {
	if err := checkLocation(location); err != nil {
		return nil, "", err
	}
	folder, key := filepath.Split(location)
	if folder == s3Scheme {
		folder, key = location, ""
	}
	if folder == "" {
		return Folder(""), key, nil
	}
	parent, err := At(folder, config)
	return parent, key, err
}

// checkLocation does not quote what it refuses, since URLs may hold passwords.
func checkLocation(location string) error {
	scheme, rest, isURL := strings.Cut(location, "://")
	bucket, _, _ := strings.Cut(rest, "/")
	switch {
	case location == "":
		return fault.New(fault.InvalidSettings, "a location is empty: give a local path or s3://bucket/key")
	case isURL && !IsS3(location):
		return fault.New(fault.InvalidSettings, "%s:// locations are not supported: give a local path or s3://bucket/key", scheme)
	case isURL && strings.Contains(bucket, "@"), isURL && strings.Contains(bucket, ":"):
		return fault.New(fault.InvalidSettings, "write an S3 location as s3://bucket/key: the endpoint and the credentials have settings of their own")
	}
	return nil
}

// ReadAll returns a whole object of at most limit bytes, in one of its versions.
func ReadAll(ctx context.Context, s Store, key string, limit int64) (content []byte, err error) {
	err = WhileChanged(func() error {
		content, err = readAll(ctx, s, key, limit)
		return err
	})
	return content, err
}

// WhileChanged repeats a read, from its Stat on, if it finds its object replaced.
func WhileChanged(read func() error) error {
	for attempt := 1; ; attempt++ {
		if err := read(); fault.ReasonOf(err) != fault.DataChanged || attempt == 2*attempts {
			return err
		}
	}
}

func readAll(ctx context.Context, s Store, key string, limit int64) ([]byte, error) {
	object, err := s.Stat(ctx, key)
	if err != nil {
		return nil, err
	}
	if object.Size > limit {
		return nil, fault.New(fault.TooLarge, "%s has %d bytes, more than the %d expected of it", s.URI(key), object.Size, limit)
	}
	reader, err := s.Open(ctx, object, 0, object.Size)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

func changed(uri string) error {
	return fault.New(fault.DataChanged, "%s was replaced while it was being read: try again once it is complete", uri)
}
