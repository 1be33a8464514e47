// Package live keeps events, item changes and erasures between builds, in a log of
// immutable objects that any number of pods write and follow. docs/live.md is its manual.
//
// The log has two streams, events and changes, and each keeps these invariants.
//
//  1. A writer has a random name, and stores one segment at a time. A segment's name holds
//     the writer and the range of its stamps, which begins where the last one ended. After a
//     failed write, which may yet arrive, the pod takes a new name. So a writer's records
//     have no gaps, and a Cursor, which is a version vector, describes any set of them.
//  2. A write is acknowledged once its segment is stored.
//  3. An object is deleted only by someone who has stored one that covers it: a longer segment
//     of the same writer, or a checkpoint of all writers. Those keep each record's position,
//     so a record that is read twice is known.
//  4. Readers list everything and compare it with their cursor. Neither the order in which
//     objects appear nor any clock decides what they read.
//  5. Stamps come from a hybrid logical clock. A pod catches up before it writes a change, so
//     that follows all that was acknowledged before it, whatever the pods' clocks say.
//  6. A revision records the cursors that it was built from, and pods add what lies beyond them.
package live

import (
	"cmp"
	"maps"
	"time"
)

// position identifies a record, and orders it among all others.
type position struct {
	writer uint64
	stamp  int64
}

func (p position) compare(other position) int {
	if p.stamp != other.stamp {
		return cmp.Compare(p.stamp, other.stamp)
	}
	return cmp.Compare(p.writer, other.writer)
}

// Cursor holds each writer's last stamp, and so stands for all their records up to that.
type Cursor map[uint64]int64

const (
	// retired is the entry for all writers that have none. It keeps a cursor short, as pods come and go.
	retired = 0
	// retireAfter is the silence, in microseconds, after which a checkpoint drops a writer's entry.
	retireAfter = int64(7 * 24 * time.Hour / time.Microsecond)
)

// entryOf returns the key that stands for a writer.
func (c Cursor) entryOf(writer uint64) uint64 {
	if _, ok := c[writer]; ok {
		return writer
	}
	return retired
}

func (c Cursor) at(writer uint64) int64 {
	if stamp, ok := c[writer]; ok {
		return stamp
	}
	return c[retired]
}

func (c Cursor) covers(p position) bool { return p.stamp <= c.at(p.writer) }

func (c Cursor) advance(to position) {
	if !c.covers(to) {
		c[to.writer] = to.stamp
	}
}

// join makes c cover all that other does.
func (c Cursor) join(other Cursor) {
	for writer, stamp := range other {
		c.advance(position{writer, stamp})
	}
	maps.DeleteFunc(c, func(writer uint64, stamp int64) bool { return writer != retired && stamp <= c[retired] })
}

func (c Cursor) newest() (stamp int64) {
	for _, s := range c {
		stamp = max(stamp, s)
	}
	return stamp
}
