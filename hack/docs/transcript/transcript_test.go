package transcript

import "testing"

func TestRunNoticesDifferences(t *testing.T) {
	const first, second, a, b = "r000000000000001", "r000000000000002", "raaaaaaaaaaaaaaa", "rbbbbbbbbbbbbbbb"
	session := Session{Dir: t.TempDir()}
	for _, c := range []struct {
		command, shown string
		agrees         bool
	}{
		{"echo one \\\n  two", "one   two", true},
		{"seq 5", "1\n…\n5", true},
		{"seq 5", "1\n…\n4", false},
		{"echo more", "", false},
		{"false | cat", "", false},
		{"echo " + a, first, true},
		{"echo " + b, first, false},
		{"echo " + a, second, false},
		{"echo " + b + " " + a, second + " " + first, true},
	} {
		err := session.Run(t.Context(), Steps("```console\n$ " + c.command + "\n" + c.shown + "\n```")[0])
		if (err == nil) != c.agrees {
			t.Errorf("%q, shown as %q: %v", c.command, c.shown, err)
		}
	}
}
