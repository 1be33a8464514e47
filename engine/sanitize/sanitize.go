// Package sanitize makes users' text safe to show on a terminal or in a status.
package sanitize

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text escapes whatever in users' text could steer a terminal or break a table.
func Text(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if isControl(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Lines is Text for a message, whose line breaks and indents stay.
func Lines(message string) string {
	lines := strings.Split(strings.ReplaceAll(message, "\n\t", "\n  "), "\n")
	for i, line := range lines {
		lines[i] = Text(line)
	}
	return strings.Join(lines, "\n")
}
