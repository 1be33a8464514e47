// Package events holds what users did, row by row, and the rules by which those rows
// become the interactions that a model learns from.
package events

// Log holds each user's events, oldest first. Events at one time are a basket, and are
// in item order, which says nothing about them. Like a matrix, it is a few flat slices.
type Log struct {
	// Offsets holds each user's start in the other slices, and then their end.
	Offsets []int64
	Items   []int32
	// Values are as the data gave them, before event weights. It is nil if the data has none.
	Values []float32
	// Times are Unix microseconds, and 0 for an event without one. It is nil if the data has none.
	Times []int64
	// Kinds index KindNames. It is nil if the data has no kinds of event.
	Kinds     []uint8
	KindNames []string
}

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

// Users is the number of histories.
func (l *Log) Users() int { return max(0, len(l.Offsets)-1) }

// History returns a user's events, which share the log's memory.
func (l *Log) History(user int32) History {
	return History{l.Items, l.Values, l.Times, l.Kinds}.Slice(int(l.Offsets[user]), int(l.Offsets[user+1]))
}
