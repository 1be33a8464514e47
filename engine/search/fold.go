package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plainLetters spells out what Unicode does not decompose into a letter and an accent.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ", "’", "'")

// tokens returns the words and the punctuation marks of a text, each after a space, in lower case and
// without accents. An opening bracket comes after nameEnd, so that "Her (2013)" is also named "Her".
func tokens(text string) string { return string(appendTokens(nil, text)) }

func appendTokens(out []byte, text string) []byte {
	inWord := false
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = plainLetters.Replace(strings.ToLower(norm.NFKD.String(text)))
	}
	for _, r := range text {
		switch r = unicode.ToLower(r); {
		case r >= 0x300 && r <= 0x36f: // Other combining marks, such as Devanagari's vowels, tell words apart.
		case unicode.IsSpace(r):
			inWord = false
		default:
			if r == '(' {
				out = append(out, nameEnd...)
			}
			letter := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
			if !letter || !inWord {
				out = append(out, ' ')
			}
			out, inWord = utf8.AppendRune(out, r), letter
		}
	}
	return out
}
