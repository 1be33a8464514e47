// Package blend ranks items by what a user is likely to want next.
//
// Each signal is a table with a row for each item. A candidate c scores
//
//	multiplier(c) × Σ weight(signal, h) × table(signal)[h][c]  +  base(c)
//
// summed over the signals and the items h of the history. The weight of h is log-linear
// in features such as its recency, and the multiplier and the base are log-linear in
// features of c, such as its trend. Train fits those coefficients by maximum likelihood.
// The score stays a sum over the history, so it is quick to find and can be explained.
//
// A like is an event that shows interest, and a basket is a user's events at one time.
// An entry is an item that a history likes, and an unsold item is one that nobody has liked.
//
// Train goes through these steps:
//
//  1. split.go holds out the latest events, and cases.go makes requests that should predict them.
//  2. holdout.go builds a model of the other events, with the default weights.
//  3. examples.go samples the candidates of each case, and fit.go fits the weights to those with Adam.
//  4. likes.go reads all the events, and tables.go builds the tables that the weights use.
//
// To answer a request, a Ranker makes a Query: history.go describes the user's entries,
// and query.go adds up their rows. docs/blend.md is the manual.
//
// A conversion such as float32(a*b) is never needless here. It forbids a fused
// multiply-add, so that every processor gives the same bits.
package blend

import (
	"unsafe"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
)

// Signal is one reason to recommend an item.
type Signal uint8

// The signals. Those up to Alike have a table in a Model.
const (
	// Together is the cosine of the items' users, with heavy users damped.
	Together Signal = iota
	// Learned is Together with learned weights, as in EASE.
	Learned
	// Next counts how often an item came soon after another.
	Next
	// Near is Next in both directions, and within a basket.
	Near
	// TwoSteps is the square of Near or, without times, of Together.
	TwoSteps
	// Alike is the cosine of the items' attributes and titles, weighted by IDF.
	Alike
	// Main is the model's main table, which the user's own settings describe.
	Main
	// Repeat recommends the items of the history again. Its table would be the identity.
	Repeat
	// Popular and Trending do not depend on the history. They only name parts of an explanation.
	Popular
	Trending
)

const (
	// Tables is the number of signals that have a table in a Model.
	Tables = Alike + 1
	// historySignals is the number of signals that start from the history.
	historySignals = Repeat + 1
	// Signals is the number of signals.
	Signals = Trending + 1
)

var signalNames = [Signals]string{"together", "learned", "next", "near", "twoSteps", "alike", "main", "repeat", "popular", "trending"}

func (s Signal) String() string { return signalNames[s] }

// Data is what a model is built from.
type Data struct {
	Interactions *matrix.Interactions
	// Log holds the events that Rules merged into Interactions.
	Log   *events.Log
	Rules *events.Rules
	// Catalog may be nil.
	Catalog *catalog.Catalog

	// soldOnly leaves unsold items without a row of Alike, which a fit would not read.
	soldOnly bool
}

// Model is a fitted blend. Like a matrix, it can be mapped from disk and used in place.
type Model struct {
	// Tables holds each item's row, best first. It is nil where the data gives no such
	// table, or where the table added too little to be worth building.
	Tables [Tables]*matrix.CSR
	// Items describes each item.
	Items []ItemFeatures
	// Weights has the coefficients for lists without repeats at 0, and for lists with them at 1.
	Weights [2]Weights
	Summary Summary
}

// Summary says how a model was fitted.
type Summary struct {
	// Cases is the number of examples that fitted the weights. With 0, they are the defaults.
	Cases int `json:"cases"`
	// Shares holds each signal's part in the scores of the best items for those examples.
	Shares map[string]float64 `json:"shares,omitempty"`
	// RepeatShares is the same for lists with repeats, if the data has any.
	RepeatShares map[string]float64 `json:"repeatShares,omitempty"`
}

// Floats returns the numbers of the items or the weights, for storing.
func Floats[T ItemFeatures | Weights](list []T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(list))), len(list)*Width[T]())
}

// FromFloats undoes Floats.
func FromFloats[T ItemFeatures | Weights](numbers []float32) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)/Width[T]())
}

// Width is the count of numbers in a T.
func Width[T ItemFeatures | Weights]() int {
	var one T
	return int(unsafe.Sizeof(one) / 4)
}
