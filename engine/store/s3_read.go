package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/minio/minio-go/v7"

	"kindred.dev/kindred/engine/fault"
)

func (b bucket) Open(ctx context.Context, object Object, offset, length int64) (io.ReadCloser, error) {
	r := &rangeReader{ctx: ctx, bucket: b, object: object, offset: offset, end: offset + length}
	if length == 0 {
		r.body = http.NoBody // no Range header can ask for nothing
		return r, nil
	}
	if err := r.request(); err != nil {
		return nil, err
	}
	return r, nil
}

// rangeReader resumes a body that breaks, for as long as it makes progress.
type rangeReader struct {
	ctx         context.Context
	bucket      bucket
	object      Object
	offset, end int64
	body        io.ReadCloser
	// unwanted counts the bytes before offset, from a gateway that ignores Range.
	unwanted int64
	// unsized says that the body is the whole object, and that no header gave its length.
	unsized bool
}

// request asks for the bytes as they are stored. Google decompresses an object
// that has Content-Encoding: gzip unless the client accepts gzip. A proxy may
// take that as permission to compress any object, and is then asked again without it.
func (r *rangeReader) request() error {
	err := r.requestAs("gzip")
	if reason := fault.ReasonOf(err); reason == fault.DataChanged || reason == fault.InvalidData {
		return r.requestAs("identity")
	}
	return err
}

func accepting(encoding string) (options minio.GetObjectOptions) {
	options.Set("Accept-Encoding", encoding)
	return options
}

func (r *rangeReader) requestAs(encoding string) error {
	b, key, options := r.bucket, r.object.Key, accepting(encoding)
	err := options.SetRange(r.offset, r.end-1)
	if r.object.ETag != "" {
		err = errors.Join(err, options.SetMatchETag(r.object.ETag))
	}
	if err != nil {
		return err
	}
	var (
		body   io.ReadCloser
		info   minio.ObjectInfo
		header http.Header
	)
	err = b.retry(r.ctx, func(s3 *minio.Core) (err error) {
		body, info, header, err = s3.GetObject(r.ctx, b.name, b.prefix+key, options)
		return err
	})
	err = b.absentOrForbidden(r.ctx, key, err)
	switch status := minio.ToErrorResponse(err).StatusCode; {
	case isAbsent(err), status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return changed(b.URI(key))
	case err != nil:
		return b.explain(r.ctx, "read", key, err)
	case info.ETag != "" && info.ETag != r.object.ETag: // a gateway that ignores If-Match
		return errors.Join(changed(b.URI(key)), body.Close())
	}
	start, size := int64(0), info.Size
	if contentRange := header.Get("Content-Range"); contentRange != "" {
		size = r.object.Size // which stays if the header has * for the total
		_, _ = fmt.Sscanf(contentRange, "bytes %d-%d/%d", &start, new(int64), &size)
	}
	if start > r.offset || size >= 0 && size != r.object.Size {
		return errors.Join(r.wrongLength(), body.Close())
	}
	r.body, r.unwanted, r.unsized = body, r.offset-start, size < 0
	return nil
}

func (r *rangeReader) wrongLength() error {
	return fault.New(fault.InvalidData, "%s is listed with %d bytes, but the store sends another number: store it without a Content-Encoding, and let no proxy alter it",
		r.bucket.URI(r.object.Key), r.object.Size)
}

func (r *rangeReader) Read(buffer []byte) (int, error) {
	if r.offset == r.end {
		return 0, io.EOF
	}
	for attempt := 1; ; attempt++ {
		n, err := r.readBody(buffer[:min(int64(len(buffer)), r.end-r.offset)])
		if r.offset += int64(n); n > 0 || err == nil {
			return n, nil // a broken body fails the next read too
		}
		_ = r.body.Close() // it is broken already
		if attempt == attempts || fault.IsInput(err) {
			return 0, r.bucket.explain(r.ctx, "read", r.object.Key, err)
		}
		if err := r.request(); err != nil {
			return 0, err
		}
	}
}

func (r *rangeReader) readBody(buffer []byte) (int, error) {
	if r.unwanted > 0 {
		skipped, err := io.CopyN(io.Discard, r.body, r.unwanted)
		if r.unwanted -= skipped; err != nil {
			return 0, err
		}
	}
	n, err := r.body.Read(buffer)
	if r.unsized && r.offset+int64(n) == r.end {
		// The range's last bytes are withheld unless the body ends where the object should.
		rest := r.object.Size - r.end
		if found, err := io.Copy(io.Discard, io.LimitReader(r.body, rest+1)); err != nil {
			return 0, err
		} else if found != rest {
			return 0, r.wrongLength()
		}
	}
	return n, err
}

func (r *rangeReader) Close() error { return r.body.Close() }
