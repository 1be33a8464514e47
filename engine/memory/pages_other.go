//go:build !linux

package memory

// mapTemporary leaves the paging to the system's swap, which a Mac always has.
func mapTemporary(size int64) ([]byte, error) { return make([]byte, size), nil }

func unmap([]byte) {}

func preferHugePages([]byte) {}

func populate([]byte) {}

func preferSmallPages([]byte) (restore func()) { return func() {} }

func discard([]byte) {}
