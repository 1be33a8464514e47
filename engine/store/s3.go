package store

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"kindred.dev/kindred/engine/fault"
)

type bucket struct {
	*client
	name string
	// prefix is empty or ends in a slash.
	prefix string
}

func newBucket(location string, config S3Config) (Store, error) {
	name, prefix, _ := strings.Cut(strings.TrimPrefix(location, s3Scheme), "/")
	if err := s3utils.CheckValidBucketName(name); err != nil {
		return nil, fault.New(fault.InvalidSettings, "%s: %w", location, err)
	}
	client, err := newClient(config, name)
	if err != nil {
		return nil, err
	}
	return bucket{client: client, name: name}.Sub(prefix), nil
}

func (b bucket) URI(key string) string { return s3Scheme + b.name + "/" + b.prefix + key }

func (b bucket) Sub(folder string) Store {
	if folder != "" {
		b.prefix += strings.TrimSuffix(folder, "/") + "/"
	}
	return b
}

func (b bucket) Stat(ctx context.Context, key string) (Object, error) {
	var info minio.ObjectInfo
	err := b.retry(ctx, func(s3 *minio.Core) (err error) {
		info, err = s3.StatObject(ctx, b.name, b.prefix+key, minio.StatObjectOptions{})
		if err == nil && info.Size < 0 { // the store would decompress it on the way
			info, err = s3.StatObject(ctx, b.name, b.prefix+key, accepting("gzip"))
		}
		if status := minio.ToErrorResponse(err).StatusCode; status < 300 || status >= 500 {
			return err
		}
		// Only a reply with a body can tell a wrong access key from a missing
		// right, or a missing bucket from a missing object.
		body, _, _, detailed := s3.GetObject(ctx, b.name, b.prefix+key, minio.GetObjectOptions{})
		if detailed != nil {
			return detailed
		}
		_ = body.Close() // it has appeared since
		return err
	})
	if err == nil && info.Size < 0 {
		info, err = b.find(ctx, key)
	}
	if err != nil {
		return Object{}, b.explain(ctx, "read", key, b.absentOrForbidden(ctx, key, err))
	}
	return objectFromInfo(key, info), nil
}

func objectFromInfo(key string, info minio.ObjectInfo) Object {
	return Object{Key: key, Size: info.Size, ETag: info.ETag, Modified: info.LastModified}
}

// absentOrForbidden turns a 403 into NoSuchKey if a listing lacks the key. Ceph
// answers 403 for a missing key to those who may list only a prefix.
func (b bucket) absentOrForbidden(ctx context.Context, key string, err error) error {
	if minio.ToErrorResponse(err).StatusCode != http.StatusForbidden {
		return err
	}
	if _, listErr := b.find(ctx, key); isAbsent(listErr) || isTransient(listErr) {
		return listErr
	}
	return err
}

// find describes an object by a listing, in which a key comes before all that begin with it.
func (b bucket) find(ctx context.Context, key string) (found minio.ObjectInfo, err error) {
	err = b.retry(ctx, func(s3 *minio.Core) error {
		found = minio.ObjectInfo{}
		for found = range s3.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + key, Recursive: true, MaxKeys: 1}) {
			break
		}
		return cmp.Or(ctx.Err(), found.Err)
	})
	if err == nil && found.Key != b.prefix+key {
		err = minio.ErrorResponse{StatusCode: http.StatusNotFound, Code: minio.NoSuchKey}
	}
	return found, err
}

func (b bucket) List(ctx context.Context) ([]Object, error) { return b.list(ctx, true) }

func (b bucket) ListTop(ctx context.Context) ([]Object, error) { return b.list(ctx, false) }

// list resumes after its last object when a page fails, so each page has its own attempts.
func (b bucket) list(ctx context.Context, deep bool) ([]Object, error) {
	var objects []Object
	options := minio.ListObjectsOptions{Prefix: b.prefix, Recursive: deep}
	for complete := false; !complete; {
		err := b.retry(ctx, func(s3 *minio.Core) error {
			start := options.StartAfter
			for info := range s3.ListObjectsIter(ctx, b.name, options) {
				switch {
				case info.Err != nil && options.StartAfter == start:
					return info.Err
				case info.Err != nil:
					return nil
				case !strings.HasSuffix(info.Key, "/") && info.Key > start:
					objects = append(objects, objectFromInfo(strings.TrimPrefix(info.Key, b.prefix), info))
					options.StartAfter = max(options.StartAfter, info.Key)
				}
			}
			complete = true
			return ctx.Err() // a cancelled listing just ends
		})
		if err != nil {
			return nil, b.explain(ctx, "list", "", err)
		}
	}
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	return objects, nil
}

func (b bucket) Delete(ctx context.Context, key string) error {
	err := b.retry(ctx, func(s3 *minio.Core) error {
		return s3.RemoveObject(ctx, b.name, b.prefix+key, minio.RemoveObjectOptions{})
	})
	if err = b.absentOrForbidden(ctx, key, err); isAbsent(err) {
		return nil
	}
	return b.explain(ctx, "delete", key, err)
}
