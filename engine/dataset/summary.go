package dataset

import (
	"time"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
)

// Kind is what a data set's values mean.
type Kind string

// The kinds of data.
const (
	// Ratings are opinions on a scale.
	Ratings Kind = "ratings"
	// Counts add up: quantities, plays, weighted events.
	Counts Kind = "counts"
	// Events have no value. Each is a 1.
	Events Kind = "events"
)

// Summary says how the input was understood.
type Summary struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// Form describes the first file, as in "comma-separated text with a header, gzip".
	Form string `json:"form"`
	// Columns holds the first file's name, or else position, of each column in use.
	Columns Columns  `json:"columns"`
	Reading Reading  `json:"reading"`
	Unused  []string `json:"unusedColumns,omitempty"`

	Kind       Kind             `json:"kind"`
	Duplicates Duplicates       `json:"duplicates"`
	Values     matrix.Transform `json:"values"`
	// RawScale is the range of the values before their transform.
	RawScale matrix.Scale `json:"rawScale"`
	Oldest   time.Time    `json:"oldest,omitzero"`
	Newest   time.Time    `json:"newest,omitzero"`

	// Rows is the number of rows read. It is the sum of Interactions,
	// DuplicateRows and the counts in Skipped.
	Rows          int64  `json:"rows"`
	DuplicateRows int64  `json:"duplicateRows"`
	Skipped       []Skip `json:"skipped,omitempty"`
	// Found is the size once duplicates are merged, before any pair is dropped.
	Found Size `json:"found"`
	Size
	// NewestRow is the time of the files' own newest row, and LiveEvents counts the later events of Options.Live.
	NewestRow, LiveEvents int64 `json:"-"`
	// Rules made the matrix of the rows. Log holds those, if Options.KeepEvents asks for it.
	Rules  *events.Rules `json:"-"`
	Log    *events.Log   `json:"-"`
	Extent Extent        `json:"-"`

	// Warnings are sentences for the user. They cover Skipped and DuplicateRows.
	Warnings []string `json:"warnings,omitempty"`
}

// Extent is what decides the memory that a data set takes.
type Extent struct {
	// Rows counts those that are kept, before duplicates are merged. LiveEvents are among them.
	Rows, LiveEvents int64
	Users, Items     int64
	// IDBytes is the length of all ids, and EventBytes the size of a row in an events.Log.
	IDBytes, EventBytes int64
}

// Size is the extent of a matrix, without its empty rows and columns.
type Size struct {
	Users        int   `json:"users"`
	Items        int   `json:"items"`
	Interactions int64 `json:"interactions"`
}

// Skip counts the rows or pairs that were left out for one reason.
type Skip struct {
	// Reason is one word, such as "noUser".
	Reason string `json:"reason"`
	Count  int64  `json:"count"`
	// Text follows the count in a sentence, as in "rows with no user".
	Text string `json:"text"`
}
