package matrix

import "strings"

// Lookup returns the index of id. Where an integer is absent as written, its other
// spelling is tried, so that 17850 and 17850.0 find each other.
func (s IDs) Lookup(id string) (int32, bool) {
	if index, ok := s.Find(id); ok {
		return index, true
	}
	if other, ok := OtherSpelling(id); ok {
		return s.Find(other)
	}
	return 0, false
}

// OtherSpelling adds or drops the ".0" of an id, and reports whether the id is an integer.
func OtherSpelling(id string) (string, bool) {
	if IsDotted(id) {
		return strings.TrimSuffix(id, ".0"), true
	}
	return id + ".0", isInteger(id)
}

// Undotted returns an id without the ".0" that a data frame adds to an integer.
func Undotted(id string) string {
	if IsDotted(id) {
		return strings.TrimSuffix(id, ".0")
	}
	return id
}

// IsDotted reports whether id is an integer as a data frame writes it.
func IsDotted(id string) bool {
	whole, dotted := strings.CutSuffix(id, ".0")
	return dotted && isInteger(whole)
}

func isInteger(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return digits != "" && !strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' })
}
