// Package parse reads numbers, dates and durations as people and exports write them.
package parse

// Hint is what the spelling of one cell says about the format of its column.
type Hint uint8

// The hints.
const (
	NoHint Hint = iota
	// WholeNumber has no mark.
	WholeNumber
	DecimalPoint
	DecimalComma
	// PointOrThousands is like 1.234, and CommaOrThousands like 1,234.
	PointOrThousands
	CommaOrThousands
	DayFirst
	MonthFirst
	// DayOrMonth is like 01/02/2024.
	DayOrMonth
	// HintCount is the number of hints.
	HintCount
)
