// Package parse reads ids, numbers, dates and durations as people and exports write them.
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

// Hints counts the cells of a column that give each hint.
type Hints [HintCount]int64

// shows reports whether enough cells give a hint to decide how the others are read.
// A single cell among twenty, or 1% of a larger column, could be a mistake.
func (h *Hints) shows(hint, opposite Hint, ambiguous int64) bool {
	others := ambiguous + h[opposite]
	return h[hint] > others/100 && (h[hint] > 1 || others < 20)
}

// Decimal returns the mark that the column shows, "point" or "comma". If it shows
// neither or both, each cell may be read alone, unless doubt is the hint of
// cells that could be read in two ways. Beside whole numbers, 1.234 is in doubt
// only if the column is of a kind in which points often group digits.
func (h *Hints) Decimal(pointsGroup bool) (mark string, doubt Hint) {
	ambiguous := h[PointOrThousands] + h[CommaOrThousands]
	point, comma := h.shows(DecimalPoint, DecimalComma, ambiguous), h.shows(DecimalComma, DecimalPoint, ambiguous)
	switch {
	case point && !comma:
		return "point", NoHint
	case comma && !point:
		return "comma", NoHint
	case h[CommaOrThousands] > 0:
		return "", CommaOrThousands
	case h[PointOrThousands] > 0 && (h[DecimalComma] > 0 || pointsGroup && h[WholeNumber] > 0):
		return "", PointOrThousands
	}
	return "", NoHint
}

// DateOrder returns the order that the column shows, "dmy" or "mdy". Otherwise doubt
// is DayFirst if it shows both, and DayOrMonth if it shows neither but needs one.
func (h *Hints) DateOrder() (order string, doubt Hint) {
	switch day, month := h.shows(DayFirst, MonthFirst, h[DayOrMonth]), h.shows(MonthFirst, DayFirst, h[DayOrMonth]); {
	case day && month:
		return "", DayFirst
	case day:
		return "dmy", NoHint
	case month:
		return "mdy", NoHint
	case h[DayOrMonth] > 0:
		return "", DayOrMonth
	}
	return "", NoHint
}
