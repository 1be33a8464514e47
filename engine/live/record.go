package live

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"unsafe"

	"kindred.dev/kindred/engine/events"
)

// record is one entry of the log, as it is stored. docs/live.md describes the bytes.
type record []byte

// The offsets of a record's fixed fields, after which its texts follow.
const (
	lengthAt   = 2
	checksumAt = 4
	kindAt     = 8
	writerAt   = 9
	stampAt    = 17
	receivedAt = 25
	timeAt     = 33
	valueAt    = 41
	textsAt    = 45

	maxRecord = math.MaxUint16
	// marker begins each record. No UTF-8 text holds it, so a reader can find the next record after damage.
	marker = "\xff\x01"
)

type recordKind byte

const (
	// eventRecord has the digest of its id or nothing, the user, the item and the kind of event.
	eventRecord recordKind = iota + 1
	// itemRecord has an item, and says that it exists.
	itemRecord
	// attributeRecord has an item, an attribute and its values.
	attributeRecord
	// availableRecord has an item, and the value 1 or 0.
	availableRecord
	// erasureRecord has the digest of a user, and the time up to which their rows are erased.
	erasureRecord
	// cursorRecord is an entry of a checkpoint's cursor. These come first.
	cursorRecord
	// endRecord ends each object, so that one that was cut short is noticed.
	endRecord
)

var (
	order      = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	end        = newRecord(endRecord, 0, 0).seal(position{}, 0)
)

// newRecord returns a record that is yet to be sealed. It may be longer than maxRecord.
func newRecord(kind recordKind, time int64, value float32, texts ...string) record {
	size := textsAt
	for _, text := range texts {
		size += 2 + len(text)
	}
	r := make(record, textsAt, size)
	for _, text := range texts {
		r = append(binary.AppendUvarint(r, uint64(len(text))), text...)
	}
	copy(r, marker)
	r[kindAt] = byte(kind)
	order.PutUint16(r[lengthAt:], uint16(len(r)))
	order.PutUint64(r[timeAt:], uint64(time))
	order.PutUint32(r[valueAt:], math.Float32bits(value))
	return r
}

// seal sets a record's place in the log, and its checksum.
func (r record) seal(at position, received int64) record {
	order.PutUint64(r[writerAt:], at.writer)
	order.PutUint64(r[stampAt:], uint64(at.stamp))
	order.PutUint64(r[receivedAt:], uint64(received))
	order.PutUint32(r[checksumAt:], crc32.Checksum(r[kindAt:], castagnoli))
	return r
}

// firstRecord returns the record that trusted bytes begin with.
func firstRecord(data []byte) record { return data[:order.Uint16(data[lengthAt:])] }

func (r record) kind() recordKind { return recordKind(r[kindAt]) }
func (r record) received() int64  { return int64(order.Uint64(r[receivedAt:])) }
func (r record) time() int64      { return int64(order.Uint64(r[timeAt:])) }
func (r record) value() float32   { return math.Float32frombits(order.Uint32(r[valueAt:])) }

func (r record) position() position {
	return position{order.Uint64(r[writerAt:]), int64(order.Uint64(r[stampAt:]))}
}

// happened is the time that an event gave, or else the time at which it was received.
func (r record) happened() int64 { return cmp.Or(r.time(), r.received()) }

func oldestFirst(a, b record) int { return a.position().compare(b.position()) }

// texts reads a record's texts in turn. They share its memory.
type texts []byte

func (r record) texts() texts { return texts(r[textsAt:]) }

// next returns "" past the last text.
func (t *texts) next() string {
	length, n := binary.Uvarint(*t)
	if n <= 0 || length > uint64(len(*t)-n) {
		*t = nil
		return ""
	}
	text := (*t)[n : n+int(length)]
	*t = (*t)[n+int(length):]
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// event also returns the digest of the event's id, or "".
func (r record) event() (e events.Event, id string) {
	t := r.texts()
	id = t.next()
	return events.Event{User: t.next(), Item: t.next(), Kind: t.next(), Value: r.value(), Time: r.time()}, id
}

// digest stands for an id of any length, and does not spell it out.
type digest [16]byte

func digestOf(text string) digest {
	sum := sha256.Sum256([]byte(text))
	return digest(sum[:])
}

func asDigest(stored string) (d digest) {
	copy(d[:], stored)
	return d
}

// errStop ends a reading early.
var errStop = errors.New("enough records were read")

// readRecords visits each intact record of an object, and reports whether that was all of it.
// A record is valid during the call.
func readRecords(from io.Reader, size int64, visit func(record) error) (whole bool, err error) {
	buffered := bufio.NewReaderSize(from, int(min(size, 4*maxRecord))+textsAt)
	for skipped, ended := false, false; ; {
		r, err := peekRecord(buffered)
		switch {
		case errors.Is(err, io.EOF):
			return ended && !skipped, nil
		case err != nil:
			return false, err
		case r == nil:
			skipped = true
		default:
			if ended = r.kind() == endRecord; !ended {
				if err := visit(r); err != nil {
					return !skipped, err
				}
			}
		}
		_, _ = buffered.Discard(max(1, len(r))) // these bytes are buffered
	}
}

// peekRecord returns nil if the next byte begins no intact record, and io.EOF if there is no byte.
func peekRecord(from *bufio.Reader) (record, error) {
	r, err := from.Peek(textsAt)
	if err == nil && string(r[:len(marker)]) == marker {
		length := int(order.Uint16(r[lengthAt:]))
		if length < textsAt || length > from.Size() {
			return nil, nil
		}
		if r, err = from.Peek(length); err == nil && order.Uint32(r[checksumAt:]) == crc32.Checksum(r[kindAt:], castagnoli) {
			return r, nil
		}
	}
	if errors.Is(err, io.EOF) && len(r) > 0 {
		return nil, nil
	}
	return nil, err
}

// slab copies records into large blocks, which cost the garbage collector little.
type slab struct {
	records []record
	bytes   int
	free    []byte
}

func (s *slab) add(r record) {
	if len(r) > len(s.free) {
		s.free = make([]byte, len(r)+min(s.bytes, 1<<20))
	}
	copy(s.free, r)
	s.records, s.free, s.bytes = append(s.records, s.free[:len(r):len(r)]), s.free[len(r):], s.bytes+len(r)
}
