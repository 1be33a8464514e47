package live

import (
	"hash/maphash"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// The limits of the events that a pod holds. Past either, the oldest leave its memory, and wait in the log for a build.
const (
	MaxHeldEvents = 1_100_000
	MaxHeldBytes  = 96 << 20
	// maxUserEvents bounds those that are read for one user.
	maxUserEvents = 10_000
)

const (
	chunkBits = 20
	// An entry is the address of the user's previous one, a byte that is 1 for a duplicate, and the record.
	duplicateAt = 8
	recordAt    = 9
)

// recent is a queue of the newest events, in which each user's form a linked list.
// It has few pointers, so its size does not slow the garbage collector.
type recent struct {
	maxEvents, maxBytes int

	chunks [][]byte
	// first is the number of chunks[0]. An address is a chunk's number and an offset, and is never 0.
	first uint64
	count int
	// byUser has the address of each user's last entry, and byID that of the first event with an id, by 64-bit hashes.
	byUser, byID map[uint64]uint64
	seed         maphash.Seed
}

func newRecent() *recent {
	return &recent{maxEvents: MaxHeldEvents, maxBytes: MaxHeldBytes, first: 1, byUser: map[uint64]uint64{}, byID: map[uint64]uint64{}, seed: maphash.MakeSeed()}
}

func (q *recent) hash(text string) uint64 { return maphash.String(q.seed, text) }

// entry returns the bytes from an address on, or nil if they have left the queue.
func (q *recent) entry(address uint64) []byte {
	if address>>chunkBits < q.first {
		return nil
	}
	return q.chunks[address>>chunkBits-q.first][address&(1<<chunkBits-1):]
}

func (q *recent) hasID(id string) bool { return id != "" && q.byID[q.hash(id)] != 0 }

// add takes a copy of an event. Of those with one id, all but the earliest are duplicates.
func (q *recent) add(r record) {
	if n := len(q.chunks); n == 0 || len(q.chunks[n-1])+recordAt+len(r) > 1<<chunkBits {
		q.chunks = append(q.chunks, make([]byte, 0, 1<<chunkBits))
	}
	chunk := &q.chunks[len(q.chunks)-1]
	address := (q.first+uint64(len(q.chunks)-1))<<chunkBits | uint64(len(*chunk))
	event, id := r.event()
	user, duplicate := q.hash(matrix.Undotted(event.User)), byte(0)
	if id != "" {
		other := q.entry(q.byID[q.hash(id)])
		if other != nil && oldestFirst(other[recordAt:], r) < 0 {
			duplicate = 1
		} else if q.byID[q.hash(id)] = address; other != nil {
			other[duplicateAt] = 1
		}
	}
	*chunk = append(append(order.AppendUint64(*chunk, q.byUser[user]), duplicate), r...)
	q.byUser[user] = address
	if q.count++; q.count > q.maxEvents || len(q.chunks)<<chunkBits > q.maxBytes {
		q.dropChunk()
	}
}

func (q *recent) dropChunk() {
	for chunk := q.chunks[0]; len(chunk) > 0; q.count-- {
		r := firstRecord(chunk[recordAt:])
		event, id := r.event()
		if user := q.hash(matrix.Undotted(event.User)); q.byUser[user]>>chunkBits == q.first {
			delete(q.byUser, user)
		}
		if q.byID[q.hash(id)]>>chunkBits == q.first {
			delete(q.byID, q.hash(id))
		}
		chunk = chunk[recordAt+len(r):]
	}
	q.chunks, q.first = slices.Delete(q.chunks, 0, 1), q.first+1
}

// of appends a user's events that a revision lacks, oldest first. They never change.
func (q *recent) of(user string, built *BuiltIn, records []record) []record {
	// A build may have read a retry, and not the first attempt, which was slower to arrive.
	var builtIDs map[string]bool
	entry := q.entry(q.byUser[q.hash(matrix.Undotted(user))])
	for left := maxUserEvents; entry != nil && left > 0; entry, left = q.entry(order.Uint64(entry)), left-1 {
		r := firstRecord(entry[recordAt:])
		switch has, duplicate := built.hasEvent(r), entry[duplicateAt] == 1; {
		case !has && !duplicate:
			records = append(records, r)
		case has && duplicate:
			if builtIDs == nil {
				builtIDs = map[string]bool{}
			}
			_, id := r.event()
			builtIDs[id] = true
		}
	}
	if builtIDs != nil {
		records = slices.DeleteFunc(records, func(r record) bool { _, id := r.event(); return builtIDs[id] })
	}
	slices.Reverse(records)
	slices.SortFunc(records, oldestFirst)
	return records
}
