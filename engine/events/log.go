// Package events holds what users did, row by row, and the rules by which those rows
// become the interactions that a model learns from.
package events

import (
	"slices"

	"kindred.dev/kindred/engine/memory"
)

// Log holds each user's events, oldest first. Events at one time are a basket, and are
// in item order, which says nothing about them. Like a matrix, it is a few flat slices.
type Log struct {
	// Offsets holds each user's start in the other slices, and then their end.
	Offsets []int64
	// Ends, unless nil, holds an earlier end for each user. The log is then a view
	// of a longer one, and must be read through History.
	Ends  []int64
	Items []int32
	// Values are as the data gave them, before event weights. It is nil if the data has none.
	Values []float32
	// Times are Unix microseconds, and 0 for an event without one. It is nil if the data has none.
	Times []int64
	// Kinds index Rules.Kinds. It is nil if the data has no kinds of event.
	Kinds []uint8
}

// Second is a second in the unit of a log's times.
const Second = 1_000_000

// History is the events of one user, laid out as in a Log.
type History struct {
	Items  []int32
	Values []float32
	Times  []int64
	Kinds  []uint8
}

// Len is the number of events.
func (h History) Len() int { return len(h.Items) }

// Slice returns the events from start up to end.
func (h History) Slice(start, end int) History {
	return History{h.Items[start:end:end], slice(h.Values, start, end), slice(h.Times, start, end), slice(h.Kinds, start, end)}
}

func slice[T any](column []T, start, end int) []T {
	if column == nil {
		return nil
	}
	return column[start:end:end]
}

// Before is the number of events that are earlier than a time, or have none.
func (h History) Before(time int64) int {
	if h.Times == nil {
		return h.Len()
	}
	count, _ := slices.BinarySearch(h.Times, time)
	return count
}

// Append adds copies of other's events, which must have the same columns.
func (h *History) Append(other History) {
	h.Items, h.Values = append(h.Items, other.Items...), append(h.Values, other.Values...)
	h.Times, h.Kinds = append(h.Times, other.Times...), append(h.Kinds, other.Kinds...)
}

// AppendIf adds copies of other's events whose items keep accepts. It visits them in order.
func (h *History) AppendIf(other History, keep func(item int32) bool) {
	start := 0
	for i, item := range other.Items {
		if !keep(item) {
			if start < i {
				h.Append(other.Slice(start, i))
			}
			start = i + 1
		}
	}
	h.Append(other.Slice(start, other.Len()))
}

// Time returns the time of event i, or 0.
func (h *History) Time(i int) int64 {
	if h.Times == nil {
		return 0
	}
	return h.Times[i]
}

// Kind returns the kind of event i, or NoKind.
func (h *History) Kind(i int) uint8 {
	if h.Kinds == nil {
		return NoKind
	}
	return h.Kinds[i]
}

// Users is the number of histories.
func (l *Log) Users() int { return max(0, len(l.Offsets)-1) }

// Len counts the events.
func (l *Log) Len() (events int) {
	for user := range int32(l.Users()) {
		events += l.Size(user)
	}
	return events
}

// Size is the number of a user's events.
func (l *Log) Size(user int32) int {
	if l.Ends != nil {
		return int(l.Ends[user] - l.Offsets[user])
	}
	return int(l.Offsets[user+1] - l.Offsets[user])
}

// History returns a user's events, which share the log's memory. A nil log has none.
func (l *Log) History(user int32) History {
	if l == nil {
		return History{}
	}
	start := int(l.Offsets[user])
	return l.columns().Slice(start, start+l.Size(user))
}

func (l *Log) columns() History { return History{l.Items, l.Values, l.Times, l.Kinds} }

// Prefixes returns a view with the first length(user, history) events of each user.
// It shares the log's memory.
func (l *Log) Prefixes(length func(user int32, h History) int) *Log {
	view := *l
	view.Ends = make([]int64, l.Users())
	for user := range int32(l.Users()) {
		view.Ends[user] = l.Offsets[user] + int64(length(user, l.History(user)))
	}
	return &view
}

// Before returns a view of the events that are earlier than a time, or have none.
func (l *Log) Before(time int64) *Log {
	return l.Prefixes(func(_ int32, h History) int { return h.Before(time) })
}

// Compact returns a copy of a view's events.
func (l *Log) Compact() *Log { return l.Filter(func(_, _ int32) bool { return true }) }

// Filter returns a copy with the events that keep accepts. It visits them in order.
func (l *Log) Filter(keep func(user, item int32) bool) *Log {
	n := l.Len()
	kept := History{roomLike(l.Items, n), roomLike(l.Values, n), roomLike(l.Times, n), roomLike(l.Kinds, n)}
	offsets := make([]int64, l.Users()+1)
	for user := range int32(l.Users()) {
		kept.AppendIf(l.History(user), func(item int32) bool { return keep(user, item) })
		offsets[user+1] = int64(kept.Len())
	}
	return &Log{Offsets: offsets, Items: kept.Items, Values: kept.Values, Times: kept.Times, Kinds: kept.Kinds}
}

// roomLike returns an empty column with room for n events, or nil if the given one is.
func roomLike[T any](column []T, n int) []T {
	if column == nil {
		return nil
	}
	return memory.Spillable[T](n)[:0]
}
