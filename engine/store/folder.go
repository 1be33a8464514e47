package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"kindred.dev/kindred/engine/fault"
)

// Folder is the store in a local directory, which Put creates if need be.
type Folder string

var unfinished = regexp.MustCompile(`(^|/)\.kindred-[A-Z2-7]{26,}\.tmp$`)

// IsUnfinished reports whether a key is what a killed Put left in a folder.
func IsUnfinished(key string) bool { return unfinished.MatchString(key) }

// URI returns the key's path.
func (f Folder) URI(key string) string { return cmp.Or(filepath.Join(string(f), key), ".") }

// Sub returns a subdirectory.
func (f Folder) Sub(folder string) Store { return Folder(f.URI(folder)) }

// Stat describes a regular file, through links.
func (f Folder) Stat(_ context.Context, key string) (Object, error) {
	var stat unix.Stat_t
	if err := unix.Stat(f.URI(key), &stat); err != nil {
		return Object{}, f.explain(key, err)
	}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return objectOf(key, &stat), nil
	case unix.S_IFDIR:
		return Object{}, fault.New(fault.NotFound, "%s is a folder, not a file", f.URI(key))
	default:
		return Object{}, fault.New(fault.InvalidData, "%s is a pipe or a device: save the data to a file first", f.URI(key))
	}
}

// The change time and the inode reveal even a copy that kept its size and date.
func objectOf(key string, stat *unix.Stat_t) Object {
	etag := fmt.Sprintf("%x-%x-%x", stat.Ino, stat.Mtim.Nano(), stat.Ctim.Nano())
	return Object{Key: key, Size: stat.Size, ETag: etag, Modified: time.Unix(stat.Mtim.Unix())}
}

// List returns the regular files, and follows links.
func (f Folder) List(ctx context.Context) ([]Object, error) {
	objects, err := f.walk(ctx, "", true, nil)
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	return objects, err
}

// ListTop returns the regular files in the directory itself.
func (f Folder) ListTop(ctx context.Context) ([]Object, error) { return f.walk(ctx, "", false, nil) }

func (f Folder) walk(ctx context.Context, folder string, deep bool, parents []fs.FileInfo) ([]Object, error) {
	self, err := os.Stat(f.URI(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, f.explain(folder, err)
	}
	if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, self) }) {
		return nil, nil // a link that leads back up
	}
	entries, err := os.ReadDir(f.URI(folder))
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, fault.New(fault.InvalidSettings, "%s is a file, where a folder is needed", f.URI(folder))
	} else if err != nil {
		return nil, f.explain(folder, err)
	}
	var objects []Object
	for _, entry := range entries {
		key := path.Join(folder, entry.Name())
		var stat unix.Stat_t
		err := unix.Stat(f.URI(key), &stat)
		switch {
		case errors.Is(err, fs.ErrNotExist) && entry.Type() != fs.ModeSymlink: // removed meanwhile
		case err != nil && (!deep || strings.HasPrefix(entry.Name(), ".")): // a broken link that cannot be meant as data
		case err != nil:
			return nil, f.explain(key, err)
		case stat.Mode&unix.S_IFMT == unix.S_IFREG:
			objects = append(objects, objectOf(key, &stat))
		case stat.Mode&unix.S_IFMT == unix.S_IFDIR && deep && entry.Name() != "lost+found": // which only root may read
			inside, err := f.walk(ctx, key, deep, append(parents, self))
			if err != nil {
				return nil, err
			}
			objects = append(objects, inside...)
		}
	}
	return objects, ctx.Err()
}

// Open opens a file whose reads fail once it has been written to.
func (f Folder) Open(_ context.Context, object Object, offset, length int64) (io.ReadCloser, error) {
	file, err := os.Open(f.URI(object.Key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, changed(f.URI(object.Key))
	} else if err != nil {
		return nil, f.explain(object.Key, err)
	}
	pinned := pinnedFile{file, object}
	if err := pinned.check(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(pinned, offset, length), file}, nil
}

type pinnedFile struct {
	file   *os.File
	object Object
}

func (p pinnedFile) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := p.file.ReadAt(buffer, offset)
	if err := p.check(); err != nil {
		return 0, err
	}
	return n, err
}

func (p pinnedFile) check() error {
	var stat unix.Stat_t
	if err := unix.Fstat(int(p.file.Fd()), &stat); err != nil {
		return fmt.Errorf("%s: %w", p.file.Name(), err)
	}
	if now := objectOf(p.object.Key, &stat); now.ETag != p.object.ETag || now.Size != p.object.Size {
		return changed(p.file.Name())
	}
	return nil
}

// Put writes a temporary file and renames it. Where the system allows, the file
// has no name until it is complete, so a killed process leaves nothing behind.
func (f Folder) Put(ctx context.Context, key string, content Content) error {
	folder := filepath.Dir(f.URI(key))
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return f.explain(key, err)
	}
	temporary := filepath.Join(folder, ".kindred-"+rand.Text()+".tmp")
	err := createFile(temporary, func(file *os.File) error {
		return copyTo(ctx, file, 0, io.NewSectionReader(content, 0, content.Size()))
	})
	if err == nil {
		err = os.Rename(temporary, f.URI(key))
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error says more
		return f.explain(key, err)
	}
	return nil
}

func createNamed(name string, write func(*os.File) error) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// RemoveAbandoned deletes the temporary files that killed writers left in the
// directory itself, as far as it may. A live Put writes to its file all the time.
func (f Folder) RemoveAbandoned(ctx context.Context) {
	objects, _ := f.ListTop(ctx) // a folder may be writable and not readable
	for _, object := range objects {
		if IsUnfinished(object.Key) && time.Since(object.Modified) > 10*time.Minute {
			_ = f.Delete(ctx, object.Key) // it may be another user's
		}
	}
}

// Delete removes a file, and the subdirectories that this leaves empty.
func (f Folder) Delete(_ context.Context, key string) error {
	if err := unix.Unlink(f.URI(key)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f.explain(key, err)
	}
	for folder := path.Dir(key); folder != "." && unix.Rmdir(f.URI(folder)) == nil; {
		folder = path.Dir(folder)
	}
	return nil
}

// Lock waits until no other process holds the folder's lock, and takes it.
func (f Folder) Lock() (io.Closer, error) {
	if err := os.MkdirAll(f.URI(""), 0o777); err != nil {
		return nil, f.explain("", err)
	}
	folder, err := os.Open(f.URI(""))
	if err != nil {
		return nil, f.explain("", err)
	}
	_ = unix.Flock(int(folder.Fd()), unix.LOCK_EX) // some network file systems have no locks
	return folder, nil
}

func (f Folder) explain(key string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(fault.NotFound, "%s does not exist: check the path", f.URI(key))
	case errors.Is(err, syscall.ENOTDIR):
		return fault.New(fault.NotFound, "%s: part of the path is a file, where a folder is needed", f.URI(key))
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fault.New(fault.AccessDenied, "%s: permission denied: change its permissions, or choose another path", f.URI(key))
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%s: the disk is full: free some space, or write elsewhere", f.URI(key))
	default:
		return fmt.Errorf("%s: %w", f.URI(key), err)
	}
}
