package dataset

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/memory"
)

// MaxIDs is the limit on the number of users, and on that of items.
const MaxIDs = 1_000_000_000

// dictionary is a hash table with linear probing that gives ids codes, in the order
// in which the workers meet them. An id that comes as text and as a Parquet number
// gets two, which ranking unites.
type dictionary struct {
	mutex sync.RWMutex
	slots []slot
	hash
	// text holds the ids back to back, and ends the end of each after a 0.
	text []byte
	ends []int64
}

// slot holds a key and 1 + its code, or two zeros.
type slot struct{ key, code uint64 }

// hash finds a key's first slot. Its multiplier is random, so that no file collides by design.
type hash struct {
	multiplier uint64
	shift      uint8
}

// A key's top byte is 1 + the length of a short id, which its other bytes hold,
// or else one of these. Only hashed keys may be equal for different ids.
const (
	keyBits           = 56
	keyMask           = 1<<keyBits - 1
	integerKey uint64 = 0xfd << keyBits
	realKey    uint64 = 0xfe << keyBits
	hashedKey  uint64 = 0xff << keyBits
)

// unknown is the code of an id that is not in the dictionary.
const unknown = math.MaxUint64

var hashSeed = maphash.MakeSeed()

func newDictionary() *dictionary {
	const firstBits = 8
	return &dictionary{slots: make([]slot, 1<<firstBits), hash: hash{rand.Uint64() | 1, 64 - firstBits}, ends: []int64{0}}
}

func (d *dictionary) size() int { return len(d.ends) - 1 }

func (d *dictionary) id(code uint64) []byte { return d.text[d.ends[code]:d.ends[code+1]] }

func (h hash) home(key uint64) uint64 {
	hi, lo := bits.Mul64(key, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * h.multiplier >> (h.shift & 63)
}

// shortKey returns the key of a cell that starts with the bytes of word, or 0 if it is long.
func shortKey(word uint64, span table.Span) uint64 {
	length := uint64(span.End - span.Start)
	if length >= 8 {
		return 0
	}
	return word&(1<<(8*length)-1) | (length+1)<<keyBits
}

// keysOf fills in the key of each cell, and reports whether any is hashed. That
// of a null is 0.
func keysOf(column *table.Column, keys []uint64) (hashed bool) {
	long := func(row int) uint64 {
		hashed = true
		return hashedKey | maphash.Bytes(hashSeed, column.Cell(row))
	}
	switch column.Kind {
	case table.Text:
		data := column.Data
		for row, span := range column.Spans[:len(keys)] {
			if keys[row] = shortKey(binary.LittleEndian.Uint64(data[span.Start:span.Start+8]), span); keys[row] == 0 {
				keys[row], hashed = hashedKey|maphash.Bytes(hashSeed, data[span.Start:span.End]), true
			}
		}
	case table.Integer:
		for row, number := range column.Ints {
			if keys[row] = integerKey | uint64(number); uint64(number) > keyMask {
				keys[row] = long(row)
			}
		}
	default:
		for row := range keys {
			if column.Kind == table.Real && column.Reals[row] == float64(uint32(column.Reals[row])) {
				keys[row] = realKey | uint64(column.Reals[row])
			} else {
				keys[row] = long(row)
			}
		}
	}
	for _, row := range column.Nulls {
		keys[row] = 0
	}
	return hashed
}

// lookUp fills in codes, and appends the rows whose code is unknown to missed.
// Each loop is short and has few branches, so that its cache misses overlap.
func (d *dictionary) lookUp(column *table.Column, keys, codes []uint64, missed []int32) []int32 {
	hashed := keysOf(column, keys)
	d.mutex.RLock()
	defer d.mutex.RUnlock()
	d.firstProbes(keys, codes)
	slots := d.slots
	for row, code := range codes {
		if code != unknown {
			continue
		}
		for at := d.home(keys[row]); slots[at].key != 0; at = (at + 1) & uint64(len(slots)-1) {
			if slots[at].key == keys[row] {
				codes[row] = slots[at].code - 1
				break
			}
		}
		if codes[row] == unknown && !hashed {
			missed = append(missed, int32(row))
		}
	}
	if hashed {
		for row, code := range codes {
			if code == unknown || keys[row] >= hashedKey && !bytes.Equal(d.id(code), column.Cell(row)) {
				missed = append(missed, int32(row))
			}
		}
	}
	return missed
}

func (d *dictionary) firstProbes(keys, codes []uint64) {
	slots, hash := d.slots, d.hash
	for row, key := range keys[:len(codes)] {
		s := slots[hash.home(key)]
		if s.key != key {
			s.code = 0
		}
		codes[row] = s.code - 1
	}
}

// add fills in the codes of some rows, whose ids may be new.
func (d *dictionary) add(column *table.Column, keys, codes []uint64, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.size() > MaxIDs {
		return fault.New(fault.TooLarge, "the data set has more than %d users or items; check dataset.columns", MaxIDs)
	}
	for _, row := range rows {
		codes[row] = d.intern(keys[row], column, int(row))
	}
	return nil
}

func (d *dictionary) intern(key uint64, column *table.Column, row int) uint64 {
	at := d.home(key)
	for ; d.slots[at].key != 0; at = (at + 1) & uint64(len(d.slots)-1) {
		if s := d.slots[at]; s.key == key && (key < hashedKey || bytes.Equal(d.id(s.code-1), column.Cell(row))) {
			return s.code - 1
		}
	}
	code := uint64(d.size())
	d.slots[at] = slot{key, code + 1}
	d.text = append(d.text, column.Cell(row)...)
	d.ends = append(d.ends, int64(len(d.text)))
	// A small table is kept emptier, since a second probe is a mispredicted branch.
	if 2*d.size() > len(d.slots) || 8*d.size() > len(d.slots) && len(d.slots) < 1<<18 {
		d.grow()
	}
	return code
}

func (d *dictionary) grow() {
	old := d.slots
	defer memory.Free(old)
	d.slots, d.shift = memory.Alloc[slot](2*len(old)), d.shift-1
	for _, s := range old {
		if s.key != 0 {
			at := d.home(s.key)
			for d.slots[at].key != 0 {
				at = (at + 1) & uint64(len(d.slots)-1)
			}
			d.slots[at] = s
		}
	}
}
