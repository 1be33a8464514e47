package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
)

// fieldReport tells how one field of the catalogue was read.
type fieldReport struct {
	Name    string `json:"name"`
	Items   int    `json:"items"`
	Values  int    `json:"values"`
	Example string `json:"example,omitempty"`
	// List holds the values of the first item that has several.
	List []string `json:"list,omitempty"`
	// Kind is what filters compare the values as. Min and Max bound those of that kind, and Others counts the rest.
	Kind         catalog.Kind `json:"kind"`
	Min          string       `json:"min,omitempty"`
	Max          string       `json:"max,omitempty"`
	Others       int          `json:"others,omitempty"`
	OtherExample string       `json:"otherExample,omitempty"`
}

func reportField(field catalog.Field) fieldReport {
	report := fieldReport{Name: field.Name, Values: field.Values.Len(), Kind: catalog.Text}
	for item := range int32(len(field.Offsets) - 1) {
		codes := field.Of(item)
		if len(codes) == 0 {
			continue
		}
		if report.Items++; report.Items == 1 {
			report.Example = field.Values.At(codes[0])
		}
		if len(codes) > 1 && report.List == nil {
			report.List = field.AppendValues(nil, item)
		}
	}
	if field.Name == catalog.Title {
		return report
	}
	if q := field.Quantities(); q.Kind != catalog.Text {
		if other := slices.IndexFunc(q.Values, math.IsNaN); other >= 0 {
			report.Others, report.OtherExample = report.Values-q.Count, field.Values.At(int32(other))
		}
		values := slices.DeleteFunc(q.Values, math.IsNaN)
		report.Kind, report.Min, report.Max = q.Kind, formatQuantity(q.Kind, slices.Min(values)), formatQuantity(q.Kind, slices.Max(values))
	}
	return report
}

func formatQuantity(kind catalog.Kind, value float64) string {
	if kind == catalog.Dates {
		return time.Unix(int64(value), 0).UTC().Format(time.DateOnly)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (f fieldReport) String() string {
	text := fmt.Sprintf("%s: %s for %s, such as %s", f.Name, dataset.Count(f.Values, "value"), dataset.Count(f.Items, "item"), table.Quote(f.Example))
	if f.List != nil {
		text += fmt.Sprintf("; lists such as [%s]", table.QuoteAll(f.List))
	}
	if f.Kind != catalog.Text {
		text += fmt.Sprintf("; %s from %s to %s", f.Kind, f.Min, f.Max)
	}
	if f.Others > 0 {
		text += fmt.Sprintf(", and %s such as %s that no comparison matches", dataset.Count(f.Others, "other value"), table.Quote(f.OtherExample))
	}
	return text
}
