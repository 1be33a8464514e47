package store

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"io"
	"mime"
	"path"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"golang.org/x/sync/errgroup"
)

const (
	minPartSize = 16 << 20
	maxParts    = 10_000
)

// Put sends Content-MD5 with each request. Object Lock demands a checksum, and
// this is the one that every store takes: trailers have broken R2 and B2.
func (b bucket) Put(ctx context.Context, key string, content Content) error {
	options := minio.PutObjectOptions{ContentType: mime.TypeByExtension(path.Ext(key)), DisableContentSha256: true}
	// Google takes any size in one request, and asks for further rights for parts.
	if content.Size() > minPartSize && !s3utils.IsGoogleEndpoint(*b.endpoint) {
		return b.explain(ctx, "write", key, b.putParts(ctx, b.prefix+key, content, options))
	}
	err := b.upload(ctx, io.NewSectionReader(content, 0, content.Size()), func(s3 *minio.Core, body *io.SectionReader, sum string) error {
		_, err := s3.PutObject(ctx, b.name, b.prefix+key, body, body.Size(), sum, "", options)
		return err
	})
	return b.explain(ctx, "write", key, err)
}

// upload calls send, with retries, with a section from its start and its Content-MD5.
func (b bucket) upload(ctx context.Context, section *io.SectionReader, send func(s3 *minio.Core, body *io.SectionReader, sum string) error) error {
	hash := md5.New()
	if _, err := io.Copy(hash, section); err != nil {
		return err
	}
	sum := base64.StdEncoding.EncodeToString(hash.Sum(nil))
	return b.retry(ctx, func(s3 *minio.Core) error { return send(s3, io.NewSectionReader(section.Outer()), sum) })
}

// putParts makes a multipart upload. With checksums, minio-go's own would copy
// each part into memory, and one failed part would fail them all.
func (b bucket) putParts(ctx context.Context, name string, content Content, options minio.PutObjectOptions) (err error) {
	var id string
	err = b.retry(ctx, func(s3 *minio.Core) (err error) {
		id, err = s3.NewMultipartUpload(ctx, b.name, name, options)
		return err
	})
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
			defer cancel()
			// The first error says more.
			_ = b.retry(ctx, func(s3 *minio.Core) error { return s3.AbortMultipartUpload(ctx, b.name, name, id) })
		}
	}()

	size := max(minPartSize, content.Size()/maxParts+1)
	parts := make([]minio.CompletePart, (content.Size()+size-1)/size)
	group, partsCtx := errgroup.WithContext(ctx)
	group.SetLimit(connections)
	for i := 0; i < len(parts) && partsCtx.Err() == nil; i++ {
		offset, part, number := int64(i)*size, &parts[i], i+1
		section := io.NewSectionReader(content, offset, min(size, content.Size()-offset))
		group.Go(func() error {
			return b.upload(partsCtx, section, func(s3 *minio.Core, body *io.SectionReader, sum string) error {
				stored, err := s3.PutObjectPart(partsCtx, b.name, name, id, number, body, body.Size(), minio.PutObjectPartOptions{Md5Base64: sum, DisableContentSha256: true})
				*part = minio.CompletePart{PartNumber: number, ETag: stored.ETag}
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return b.retry(ctx, func(s3 *minio.Core) error {
		_, err := s3.CompleteMultipartUpload(ctx, b.name, name, id, parts, minio.PutObjectOptions{})
		return err
	})
}
