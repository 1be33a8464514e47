// Package memory allocates large arrays, and lets a build work on more data than its memory holds.
//
// A build that expects to pass its limit starts to spill: its arrays with an element for each
// event are then mapped from temporary files, which the kernel pages in and out. That is quick only
// if they are read in order, so a loop that reads at random works on one of its [Bands] at a time.
// Spilling changes no result.
package memory

import "unsafe"

const (
	hugePage = 2 << 20
	// worthACall is the size below which advice to the kernel costs more than it saves.
	worthACall = 64 << 10
)

// Alloc is make for large arrays without pointers. It asks for huge pages, which
// spare most of the page faults and address misses of scattered access.
func Alloc[T any](n int) []T {
	array := make([]T, n)
	bytes := bytesOf(array)
	if len(bytes) >= hugePage {
		preferHugePages(bytes)
	}
	// A page that is read before it is written takes two faults. The threads that fill a larger array share its faults.
	if len(bytes) >= worthACall && len(bytes) <= 2*hugePage {
		populate(bytes)
	}
	return array
}

// Spillable is Alloc, but the array is in a temporary file if it is large and the process is
// spilling. The collector does not see such an array, so it takes up disk until it is freed or released.
func Spillable[T any](n int) []T {
	if array := spilled[T](n); array != nil {
		return array
	}
	return Alloc[T](n)
}

// Scatter readies a new array to be filled at thousands of places at once, until done is
// called. It then comes in small pages, and takes up memory only where it is written.
func Scatter[T any](array []T) (done func()) { return preferSmallPages(bytesOf(array)) }

// Fill lets fill write all of a band of a Spillable array, in any order. It stages that in memory,
// since the kernel would write a file's page out again each time that it changed.
func Fill[T any](band []T, fill func(into []T)) {
	if !Spilling() {
		fill(band)
		return
	}
	staged := Alloc[T](len(band))
	defer Free(staged)
	fill(staged)
	copy(band, staged)
}

// Clone returns a Spillable copy.
func Clone[T any](array []T) []T {
	return append(Spillable[T](len(array))[:0], array...)
}

// Free returns the memory or the disk of an array, or of a part of one, to the system at
// once. The collector would do so only after the peak. What it held is lost.
func Free[T any](array []T) {
	if bytes := bytesOf(array); len(bytes) >= worthACall {
		discard(bytes)
	}
}

// Shrink cuts an array to a length, and frees the rest.
func Shrink[T any](array []T, length int) []T {
	Free(array[length:])
	if length > len(array)/2 {
		return array[:length:length]
	}
	defer Free(array)
	return Clone(array[:length]) // so that the collector knows of it too
}

func bytesOf[T any](array []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(array))), len(array)*int(unsafe.Sizeof(array[0])))
}

// Scope holds the spilled arrays of one piece of work, so that they can be freed together.
// It is not safe for concurrent use. The zero value is ready.
type Scope struct{ arrays [][]byte }

// In is Spillable for an array that lasts until its scope is freed.
func In[T any](s *Scope, n int) []T {
	array := spilled[T](n)
	if array == nil {
		return Alloc[T](n)
	}
	s.arrays = append(s.arrays, bytesOf(array))
	return array
}

// Free frees the arrays so far.
func (s *Scope) Free() {
	for _, array := range s.arrays {
		Free(array)
	}
	s.arrays = nil
}
