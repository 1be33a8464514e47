package sanitize

import "testing"

func TestUsersTextCannotSteerATerminal(t *testing.T) {
	for text, want := range map[string]string{
		"Café 映画":         "Café 映画",
		"a\x1b[2Jb":       `a\x1b[2Jb`,
		"a\tb\r\n":        `a\tb\r\n`,
		"a\u202eb\u009b":  `a\u202eb\u009b`,
		"broken \x9b end": "broken \ufffd end",
	} {
		if got := Text(text); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
}
