package progress

import (
	"testing"
	"time"
)

func FuzzLine(f *testing.F) {
	for _, line := range []Line{{"reading a: b.csv", 40, false, 65 * time.Second}, {"tuning", Unknown, false, 0}, {"fitting", Unknown, true, time.Hour}} {
		if got, ok := ParseLine(line.String()); !ok || got != line {
			f.Errorf("%q was read as %#v", line, got)
		}
		f.Add(line.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		if line, ok := ParseLine(text); ok && (line.Percent < Unknown || line.Percent > 100) {
			t.Errorf("%q was read as %#v", text, line)
		}
	})
}
