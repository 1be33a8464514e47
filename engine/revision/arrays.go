package revision

import (
	"encoding/binary"
	"errors"
	"io"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// An object is a header, the size of each array, and then the arrays, each padded to start
// at a multiple of alignment. docs/format.md has the diagram.
const (
	// The header is the magic, and then the format and the number of arrays, in 32 bits each.
	magic      = "KINDRED\x00"
	headerSize = 16
	alignment  = 64
)

// element is what an array may hold. All of Kindred's platforms are
// little-endian, so an array's memory is its encoding.
type element interface {
	byte | int32 | int64 | float32
}

func bytesOf[T element](array []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(array))), len(array)*int(unsafe.Sizeof(T(0))))
}

// pieces is an object as the slices that it is made of, so that writing copies nothing.
// It is a store.Content.
type pieces [][]byte

// encode lays out an object of some arrays.
func encode(arrays ...[]byte) pieces {
	header := binary.LittleEndian.AppendUint32([]byte(magic), Format)
	header = binary.LittleEndian.AppendUint32(header, uint32(len(arrays)))
	for _, array := range arrays {
		header = binary.LittleEndian.AppendUint64(header, uint64(len(array)))
	}
	object, size := pieces{header}, len(header)
	for _, array := range arrays {
		gap := make([]byte, padding(size))
		object, size = append(object, gap, array), size+len(gap)+len(array)
	}
	return object
}

// padding is the number of bytes from size up to the next multiple of alignment.
func padding(size int) int { return -size & (alignment - 1) }

func (p pieces) Size() (size int64) {
	for _, piece := range p {
		size += int64(len(piece))
	}
	return size
}

func (p pieces) ReadAt(buffer []byte, offset int64) (n int, err error) {
	for _, piece := range p {
		skip := min(offset, int64(len(piece)))
		n += copy(buffer[n:], piece[skip:])
		offset -= skip
	}
	if n < len(buffer) {
		return n, io.EOF
	}
	return n, nil
}

func (p pieces) checksum() string {
	hash := xxh3.New()
	for _, piece := range p {
		_, _ = hash.Write(piece) // never fails
	}
	return hexOf(hash.Sum128())
}

// decoder hands out an object's arrays in order, and keeps its first error.
type decoder struct {
	arrays [][]byte
	err    error
}

// newDecoder cuts an object into its arrays. It must be aligned in memory, as a mapping is.
func newDecoder(object []byte, format int) *decoder {
	d := &decoder{}
	if !d.require(len(object) >= headerSize && string(object[:len(magic)]) == magic, "is not a Kindred object") ||
		!d.require(int(binary.LittleEndian.Uint32(object[8:])) == format, "is of another format than its manifest") {
		return d
	}
	count := int(binary.LittleEndian.Uint32(object[12:]))
	at := headerSize + 8*count
	for i := range count {
		at += padding(at)
		if !d.require(at <= len(object), "is cut short") {
			return d
		}
		size := binary.LittleEndian.Uint64(object[headerSize+8*i:])
		if !d.require(size <= uint64(len(object)-at), "is cut short") {
			return d
		}
		d.arrays = append(d.arrays, object[at:at+int(size)])
		at += int(size)
	}
	d.require(at == len(object), "has bytes after its last array")
	return d
}

// require notes a problem unless ok, and reports whether all is well so far.
func (d *decoder) require(ok bool, problem string) bool {
	if !ok && d.err == nil {
		d.err = errors.New(problem)
	}
	return d.err == nil
}

// next returns the next array, in place. It is nil if that is empty, or after an error.
func next[T element](d *decoder) []T {
	size := int(unsafe.Sizeof(T(0)))
	if !d.require(len(d.arrays) > 0 && len(d.arrays[0])%size == 0, "lacks an array") {
		return nil
	}
	array := d.arrays[0]
	d.arrays = d.arrays[1:]
	if len(array) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&array[0])), len(array)/size)
}
