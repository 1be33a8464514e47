package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapTemporary reserves the disk first, since a full one would otherwise kill the process at some later write.
func mapTemporary(size int64) ([]byte, error) {
	file, err := TempFile()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := unix.Fallocate(int(file.Fd()), 0, 0, size); err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func unmap(bytes []byte) { _ = unix.Munmap(bytes) } // it fails only for bytes that Mmap did not return

func preferHugePages(bytes []byte) { advise(bytes, unix.MADV_HUGEPAGE) }

func populate(bytes []byte) { advise(bytes, unix.MADV_POPULATE_WRITE) }

// preferSmallPages also stops a file's read-ahead, until restore is called.
func preferSmallPages(bytes []byte) (restore func()) {
	advise(bytes, unix.MADV_NOHUGEPAGE)
	advise(bytes, unix.MADV_RANDOM)
	return func() { advise(bytes, unix.MADV_NORMAL) }
}

// discard punches a hole in a file. The heap refuses that, and takes the other advice.
func discard(bytes []byte) {
	advise(bytes, unix.MADV_REMOVE)
	advise(bytes, unix.MADV_DONTNEED)
}

// advise covers the pages that lie wholly within bytes.
func advise(bytes []byte, advice int) {
	page := os.Getpagesize()
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(bytes))) % uintptr(page))
	if length := (len(bytes) - skip) / page * page; length > 0 {
		_ = unix.Madvise(bytes[skip:skip+length], advice) // only a hint
	}
}
