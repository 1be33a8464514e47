package parse_test

import (
	"fmt"
	"testing"

	"kindred.dev/kindred/engine/parse"
)

func TestNumbersOfAColumn(t *testing.T) {
	for want, values := range map[string][]string{"[1234 12.5 NaN]": {"1.234", "12,5", "free"}, "[1234 1.234]": {"1,234", "1.234"}, "[NaN 1299 12.5]": {"$$", "$1,299.00", "12.5 €"}} {
		if got := fmt.Sprint(parse.Numbers(values)); got != want {
			t.Errorf("%q are %s, want %s", values, got, want)
		}
	}
}
