package store_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"kindred.dev/kindred/engine/store"
)

// observedContent calls observe before each read.
type observedContent struct {
	*bytes.Reader
	observe func()
}

func (c observedContent) ReadAt(buffer []byte, offset int64) (int, error) {
	c.observe()
	return c.Reader.ReadAt(buffer, offset)
}

// What a folder holds during a write is what a kill at that moment would leave.
func TestUnfinishedWriteHasNoName(t *testing.T) {
	s := store.Folder(t.TempDir())
	probe, err := os.OpenFile(string(s), os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		t.Skip("this file system lacks O_TMPFILE")
	}
	check(t, probe.Close())
	check(t, s.Put(t.Context(), "x", observedContent{bytes.NewReader(noise(1 << 20)), func() {
		if got := keys(t, s); len(got) > 0 {
			t.Errorf("a kill would leave %q", got)
		}
	}}))
	if got := keys(t, s); !slices.Equal(got, []string{"x"}) {
		t.Errorf("the write left %q", got)
	}
}
