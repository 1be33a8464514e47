package events

// Event is one thing that a user did, by the names that a data set or a request gives.
type Event struct {
	User, Item string
	// Kind is empty for an event that names none.
	Kind string
	// Value is NoValue for an event that gives none.
	Value float32
	// Time is in Unix microseconds, and 0 for what has just happened.
	Time int64
}
