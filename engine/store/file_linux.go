package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// createFile writes an O_TMPFILE, and gives it its name once it is complete.
func createFile(name string, write func(*os.File) error) error {
	file, err := os.OpenFile(filepath.Dir(name), os.O_WRONLY|unix.O_TMPFILE, 0o666)
	if err != nil {
		return createNamed(name, write) // NFS and FUSE mounts lack O_TMPFILE
	}
	if err := write(file); err != nil {
		return errors.Join(err, file.Close())
	}
	linkErr := unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", file.Fd()), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
	if err := file.Close(); linkErr == nil || err != nil {
		return err
	}
	return createNamed(name, write) // /proc is not mounted
}

// preferHugePages saves most of the page faults of filling memory. It is only advice.
func preferHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
