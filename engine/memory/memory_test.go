package memory_test

import (
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/memory/memorytest"
)

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func needFiles(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("arrays go to files only on Linux")
	}
}

func TestArraysLeaveTheHeapOnlyPastTheLimit(t *testing.T) {
	needFiles(t)
	const size = 32 << 20
	defer memory.Limit(1<<30, func(err error) { t.Fatal(err) })()
	for _, expected := range []int64{1 << 30, 1<<30 + 1, 0} {
		memory.Expect(expected)
		before := heapBytes()
		array := memory.Spillable[byte](size)
		array[size-1] = 7
		if inHeap := heapBytes()-before > size/2; inHeap != (expected == 1<<30) || array[size-1] != 7 || array[0] != 0 {
			t.Errorf("expecting %d bytes, the array is in the heap: %v", expected, inHeap)
		}
	}
}

func TestShrinkKeepsWhatIsLeft(t *testing.T) {
	want := rand.New(rand.NewPCG(1, 1)).Perm(100_000)
	for range 2 {
		for _, length := range []int{0, 1, 30_001, 70_001, len(want)} {
			if got := memory.Shrink(memory.Clone(want), length); !slices.Equal(got, want[:length]) {
				t.Errorf("spilling %v: the first %d elements have changed", memory.Spilling(), length)
			}
		}
		memorytest.Spill(t, 1<<16)
	}
}

func TestBandsCoverAllAndFitTheRoom(t *testing.T) {
	sizes := []int{60, 40, 1, 500, 0, 100, 0}
	bytes := func(i int32) int { return sizes[i] }
	if got := memory.Bands(len(sizes), bytes); !slices.Equal(got, []memory.Band{{0, 7}}) || memory.Room() != math.MaxInt {
		t.Errorf("without a limit, got %v", got)
	}
	memorytest.Spill(t, 800)
	if got := memory.Bands(len(sizes), bytes); !slices.Equal(got, []memory.Band{{0, 2}, {2, 3}, {3, 4}, {4, 7}}) {
		t.Errorf("with room for %d bytes, got %v", memory.Room(), got)
	}
}

func TestReleaseUnmapsOnlyWhatSpilledSinceTheMark(t *testing.T) {
	needFiles(t)
	t.Setenv("TMPDIR", t.TempDir())
	memorytest.Spill(t, 1<<16)
	mapped := func() int {
		maps, err := os.ReadFile("/proc/self/maps")
		if err != nil {
			t.Fatal(err)
		}
		return strings.Count(string(maps), os.TempDir())
	}
	kept := memory.Clone(make([]int, 1<<16))
	release := memory.Mark()
	memory.Spillable[int](1 << 16)
	before := mapped()
	if release(); before != 2 || mapped() != 1 || kept[0] != 0 {
		t.Errorf("%d arrays were mapped, and %d are", before, mapped())
	}
}

func TestFullDiskIsExplained(t *testing.T) {
	needFiles(t)
	defer memory.Limit(1<<20, func(err error) { panic(err) })()
	memory.Expect(1 << 30)
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
			t.Errorf("got %v", err)
		}
	}()
	memory.Spillable[byte](1 << 62) // which no file system allows, so none is filled
}
