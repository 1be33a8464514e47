package cli

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressInALog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		d := &display{out: &out, interval: 5 * time.Second}
		d.Start("quick", 10).Done()
		long := d.Start("long", 10)
		inner := d.Start("inner", 0)
		for range 2 {
			long.Add(4)
			time.Sleep(6 * time.Second)
		}
		inner.Done()
		long.Done()
		time.Sleep(time.Minute)
		if want := "long: 40% after 5s\nlong: 80% after 10s\nlong: ended after 12s\n"; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
		hour := d.Start("hour", 10)
		time.Sleep(time.Hour)
		hour.Done()
		if lines := strings.Count(out.String(), "hour:"); lines < 60 || lines > 80 {
			t.Errorf("an hour gave %d lines", lines)
		}
	})
}

func TestProgressOnATerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		s := (&display{out: &out, terminal: true, interval: time.Second}).Start("read", 10)
		s.Add(3)
		time.Sleep(1500 * time.Millisecond)
		s.Done()
		drawn := out.String()
		last := drawn[strings.LastIndex(strings.TrimSuffix(drawn, "\r"), "\r"):]
		if !strings.Contains(drawn, "read  30%") || strings.Contains(drawn, "\n") || strings.TrimSpace(last) != "" {
			t.Errorf("the bar is not drawn in place and then wiped: %q", drawn)
		}
	})
}
