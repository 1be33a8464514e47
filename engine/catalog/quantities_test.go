package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/catalog"
)

func TestQuantities(t *testing.T) {
	for column, want := range map[string]string{
		"USD 1299.00|45.50 EUR|R$ 19.99|8 kr|Fr. 3|-$2|€-4|19,- €|$.50": "numbers [1299 45.5 19.99 8 3 -2 -4 19 0.5]",
		"1,299|$2.50|call us":                    "numbers [1299 2.5 NaN]",
		"1.299|2,50 €|1 000 zł":                  "numbers [1299 2.5 1000]",
		"22 LB|8 OZ|A4|all 3|5 stars":            "text [NaN NaN NaN NaN NaN]",
		"22 LB|8 OZ|7":                           "text [NaN NaN 7]",
		"1970-01-02|1970-01-01T01:00:00Z|never":  "dates [86400 3600 NaN]",
		"13/01/1970|02/01/1970|January 3rd 1970": "dates [1.0368e+06 86400 172800]",
	} {
		q := catalog.ReadQuantities(strings.Split(column, "|"))
		if got := fmt.Sprint(q.Kind, " ", q.Values); got != want {
			t.Errorf("%s: got %s, want %s", column, got, want)
		}
	}
}
