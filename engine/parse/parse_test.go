package parse_test

import (
	"math"
	"strconv"
	"testing"
	"time"

	"kindred.dev/kindred/engine/parse"
)

// FuzzDate holds Date to the standard library on the layouts that both read.
func FuzzDate(f *testing.F) {
	f.Add(int64(1_706_704_215_250_000), int16(-330), "31-JAN-24 12:30 PM")
	f.Add(int64(-86_400_000_001), int16(480), "2021-01-30 07:01:00 +0800 CST m=+1")
	f.Fuzz(func(t *testing.T, micros int64, minutesEast int16, text string) {
		if date, _, err := parse.Date([]byte(text), ""); err != nil && !date.IsZero() {
			t.Errorf("%q gave both %v and %v", text, date, err)
		}
		want := time.UnixMicro(micros % 3e16).In(time.FixedZone("XYZ", 60*int(minutesEast%(14*60))))
		for _, layout := range []string{time.RFC3339Nano, "2006-01-02 15:04:05.999999 -0700 MST", "Jan 2, 2006 3:04:05.000000 PM -07:00"} {
			if got, _, err := parse.Date([]byte(want.Format(layout)), ""); err != nil || !got.Equal(want) {
				t.Errorf("%q gave %v and %v", want.Format(layout), got, err)
			}
		}
	})
}

// FuzzNumber holds Number to the standard library on the text that both read.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"4.5", "-0.125", "1e3", "(1 000,5)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _, err := parse.Number([]byte(text), "point")
		if want, stdErr := strconv.ParseFloat(text, 64); err == nil && stdErr == nil && got != want && !math.IsNaN(want) {
			t.Errorf("%q gave %v, want %v", text, got, want)
		}
	})
}

func TestSeconds(t *testing.T) {
	for text, want := range map[string]float64{"": 0, "90d": 7_776_000, "1h30m": 5400, "1.5w": 907_200, "90": -1, "d": -1, "-1d": -1, "1d 2h": -1} {
		if got, ok := parse.Seconds(text); ok != (want >= 0) || ok && got != want {
			t.Errorf("%q gave %v and %v, want %v", text, got, ok, want)
		}
	}
}
