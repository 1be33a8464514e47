package store

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"kindred.dev/kindred/engine/memory"
)

const (
	// connections is the number of requests that move one large object at once.
	connections = 4
	minRange    = 4 << 20
)

// Map returns a read-only copy of an object, outside the Go heap. The object must
// not be empty, and the caller releases the copy with unix.Munmap.
//
// A folder's own file is never mapped: whoever overwrote or truncated it would
// change the bytes under their reader, or kill the process with SIGBUS.
func Map(ctx context.Context, s Store, object Object) ([]byte, error) {
	if _, local := s.(Folder); local && !memory.Spilling() {
		return copyToMemory(ctx, s, object)
	}
	file, err := localCopy(ctx, s, object)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mmap(int(file.Fd()), object, unix.PROT_READ, unix.MAP_SHARED)
}

func localCopy(ctx context.Context, s Store, object Object) (*os.File, error) {
	if cache, ok := s.(Cache); ok {
		return cache.file(ctx, object)
	}
	file, err := memory.TempFile()
	if err != nil {
		return nil, err
	}
	if err := download(ctx, s, object, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func download(ctx context.Context, s Store, object Object, file *os.File) error {
	return readRanges(ctx, s, object, func(offset, _ int64, from io.Reader) error { return copyTo(ctx, file, offset, from) })
}

func copyToMemory(ctx context.Context, s Store, object Object) ([]byte, error) {
	bytes, err := mmap(-1, object, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	preferHugePages(bytes)
	err = readRanges(ctx, s, object, func(offset, length int64, from io.Reader) error {
		_, err := io.ReadFull(from, bytes[offset:][:length])
		return err
	})
	if err = cmp.Or(err, ctx.Err(), unix.Mprotect(bytes, unix.PROT_READ)); err != nil {
		return nil, errors.Join(err, unix.Munmap(bytes))
	}
	return bytes, nil
}

func mmap(descriptor int, object Object, protection, flags int) ([]byte, error) {
	bytes, err := unix.Mmap(descriptor, 0, int(object.Size), protection, flags)
	if err != nil {
		return nil, fmt.Errorf("mapping the %d bytes of %s: %w", object.Size, object.Key, err)
	}
	return bytes, nil
}

// readRanges reads a whole object as several ranges at once.
func readRanges(ctx context.Context, s Store, object Object, read func(offset, length int64, from io.Reader) error) error {
	size := max(minRange, (object.Size+connections-1)/connections)
	group, ctx := errgroup.WithContext(ctx)
	for offset := int64(0); offset < object.Size; offset += size {
		group.Go(func() error {
			length := min(size, object.Size-offset)
			reader, err := s.Open(ctx, object, offset, length)
			if err != nil {
				return err
			}
			defer reader.Close()
			return read(offset, length, reader)
		})
	}
	return group.Wait()
}

// Spool hands use all that write writes, by way of a temporary file. An upload
// needs its size beforehand, and to be able to start again.
func Spool(write func(io.Writer) error, use func(Content) error) error {
	file, err := memory.TempFile()
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := bufio.NewWriterSize(file, 256<<10)
	if err := cmp.Or(write(buffer), buffer.Flush()); err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(file, 0, size))
}

func copyTo(ctx context.Context, file *os.File, offset int64, from io.Reader) error {
	to, buffer := io.NewOffsetWriter(file, offset), make([]byte, 256<<10)
	for ctx.Err() == nil {
		if n, err := io.CopyBuffer(to, io.LimitReader(from, minRange), buffer); n < minRange || err != nil {
			return err
		}
	}
	return ctx.Err()
}
