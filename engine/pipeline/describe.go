package pipeline

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset"
)

// maxListed is the most entries of one setting that a manifest spells out.
const maxListed = 20

// DescribeReading returns the data set's settings as text, by their names in the
// resource. The API shows them, so users who were left out are only counted.
func DescribeReading(o dataset.Options, summary *dataset.Summary) map[string]string {
	o.Duplicates = summary.Duplicates
	var fields map[string]any
	decoder := json.NewDecoder(strings.NewReader(validJSON("data.reading", o)))
	decoder.UseNumber()
	_ = decoder.Decode(&fields) // it was just encoded
	texts := map[string]string{}
	for name, value := range fields {
		entries := entriesOf(value)
		texts[name] = strings.Join(entries, ",")
		if name == "excludeUsers" || len(entries) > maxListed {
			texts[name] = fmt.Sprintf("%d listed", len(entries))
		}
	}
	return texts
}

// entriesOf spells a decoded JSON value: an object as name=value, and an array element by element.
func entriesOf(value any) (entries []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			entries = append(entries, fmt.Sprintf("%s=%v", name, value[name]))
		}
	case []any:
		for _, element := range value {
			entries = append(entries, fmt.Sprint(element))
		}
	default:
		entries = []string{fmt.Sprint(value)}
	}
	return entries
}
