package memory

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// limit is the whole process's, as the collector's is. It is nil where nothing may spill.
var limit atomic.Pointer[budget]

type budget struct {
	bytes    int64
	fail     func(error)
	spilling atomic.Bool
	// mappings holds the spilled arrays, oldest first.
	mappings [][]byte
	mutex    sync.Mutex
}

// Limit lets the process spill once it expects to need more than some bytes. If the disk has no
// room for an array, fail is called, and must not return.
func Limit(bytes int64, fail func(error)) (restore func()) {
	before := limit.Swap(&budget{bytes: bytes, fail: fail})
	return func() { limit.Store(before) }
}

// Expect says how many bytes the work would take in memory. If that is past the limit, the process spills from now on.
func Expect(bytes int64) {
	if b := limit.Load(); b != nil && bytes > b.bytes {
		b.spilling.Store(true)
	}
}

// Spilling reports whether large arrays go to temporary files.
func Spilling() bool { return spillingBudget() != nil }

func spillingBudget() *budget {
	if b := limit.Load(); b != nil && b.spilling.Load() {
		return b
	}
	return nil
}

// spilled returns an array in a temporary file, or nil if it belongs in memory.
func spilled[T any](n int) []T {
	var one T
	b, size := spillingBudget(), int64(n)*int64(unsafe.Sizeof(one))
	if b == nil || size < min(hugePage, b.bytes/64+1) {
		return nil
	}
	bytes, err := mapTemporary(size)
	if err != nil {
		b.fail(fmt.Errorf("the data does not fit in %d MiB of memory, and %s cannot take %d MiB more of it: %w; allow more memory, or set TMPDIR to a folder on a larger disk",
			b.bytes>>20, os.TempDir(), size>>20, err))
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.mappings = append(b.mappings, bytes)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), n)
}

// Mark returns a function that unmaps every array that has spilled since, anywhere in the process.
// It suits a trial whose results are small, while no other work runs. A later use of those arrays crashes.
func Mark() (release func()) {
	b := spillingBudget()
	if b == nil {
		return func() {}
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	before := len(b.mappings)
	return func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		for _, bytes := range b.mappings[before:] {
			unmap(bytes)
		}
		b.mappings = b.mappings[:before]
	}
}

// Room is the number of bytes that a loop may read at random: half of what the heap leaves of
// the limit. The other half is for garbage, and for what the loop reads and writes in order.
func Room() int {
	b := spillingBudget()
	if b == nil {
		return math.MaxInt
	}
	var heap runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&heap)
	return int(max(b.bytes/8, (b.bytes-int64(heap.HeapAlloc))/2))
}

// Band is the elements from From up to To.
type Band struct{ From, To int32 }

// Has reports whether an element is in the band.
func (b Band) Has(i int32) bool { return uint32(i-b.From) < uint32(b.To-b.From) }

// Bands cuts n elements of the given sizes into runs that each fit the Room, unless one element
// alone does not. There is always at least one, and only one unless the process is spilling.
func Bands(n int, bytes func(i int32) int) []Band {
	bands := []Band{{0, int32(n)}}
	room, used := Room(), 0
	for i := int32(0); int(i) < n && room < math.MaxInt; i++ {
		size := bytes(i)
		if used > 0 && used+size > room {
			bands[len(bands)-1].To = i
			bands, used = append(bands, Band{i, int32(n)}), 0
		}
		used += size
	}
	return bands
}

// TempFile returns an empty file without a name, which not even a crash leaves behind.
func TempFile() (*os.File, error) {
	file, err := os.CreateTemp("", "kindred-")
	if err != nil {
		return nil, fmt.Errorf("%w: set TMPDIR to a writable folder", err)
	}
	return file, os.Remove(file.Name())
}
