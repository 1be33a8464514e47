package table

import (
	"bytes"
	"context"
	"io"
)

// File is one object or local file.
type File struct {
	// Name is shown in messages. The form is told from the content alone.
	Name string
	Size int64
	// Open streams length bytes from offset; length is never 0. It may be called
	// many times, and from many goroutines.
	Open func(ctx context.Context, offset, length int64) (io.ReadCloser, error)
	// Constants become columns after the file's own, unless it has one of the same name.
	Constants []Constant
}

// Bytes returns a file that is held in memory.
func Bytes(name string, content []byte) File {
	open := func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(bytes.NewReader(content), offset, length)), nil
	}
	return File{Name: name, Size: int64(len(content)), Open: open}
}
