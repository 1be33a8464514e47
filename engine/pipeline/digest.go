package pipeline

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/fault"
)

// keyOrder fixes the order of each JSON object's keys in a digest, by the
// object's path within Options. Any other key follows in alphabetical order.
//
// Never edit it. Stored revisions hold digests that were made in this order, and
// the gate takes a changed digest for an edit by the user and relaxes its checks.
var keyOrder = map[string]string{
	"":     "data catalog settings tuning evaluation exports",
	"data": "uri reading",
	"data.reading": "columns delimiter header encoding quotes decimal dateOrder ids maxBadRows " +
		"exclude excludeUsers window eventWeights halfLife duplicates minValue limits values scale",
	"data.reading.columns":    "user item value time event",
	"data.reading.limits":     "maxItemsPerUser minItemsPerUser minUsersPerItem",
	"data.reading.scale":      "min max",
	"catalog":                 "uri reading",
	"catalog.reading":         "columns delimiter header encoding quotes separator",
	"catalog.reading.columns": "item title attributes",
	"settings":                "mode similarity k weights lambda dropout damping ranking predictor",
	"settings.similarity":     "name params",
	"settings.predictor":      "method k",
	"tuning":                  "metric trials",
	"evaluation":              "protocol split fraction seed at metrics relevantFrom users",
	"exports":                 "kind format n",
}

// SettingsDigest covers what the user set, and no default. It is the same for
// any data, and in every version of Kindred.
func (o Options) SettingsDigest() (string, error) { return digestOf("", o) }

// digestOf returns the digest of the part of Options at a path.
func digestOf[T any](path string, part T) (string, error) {
	text, err := json.Marshal(part)
	if err != nil {
		return "", fault.New(fault.InvalidSettings, "a setting is not a finite number: %w", err)
	}
	return digest(canonical(path, text)), nil
}

// validJSON returns the canonical JSON of a part of Options that already has a digest.
func validJSON[T any](path string, part T) string {
	text, _ := json.Marshal(part)
	return canonical(path, text)
}

// canonical rewrites compact JSON in keyOrder, so that the order of Go's fields does not matter.
func canonical(path string, text json.RawMessage) string {
	var (
		object  map[string]json.RawMessage
		array   []json.RawMessage
		members []string
	)
	switch {
	case text[0] == '{' && json.Unmarshal(text, &object) == nil:
		for _, key := range append(strings.Fields(keyOrder[path]), slices.Sorted(maps.Keys(object))...) {
			if value, ok := object[key]; ok {
				quoted, _ := json.Marshal(key)
				members = append(members, string(quoted)+":"+canonical(strings.TrimPrefix(path+"."+key, "."), value))
				delete(object, key)
			}
		}
		return "{" + strings.Join(members, ",") + "}"
	case text[0] == '[' && json.Unmarshal(text, &array) == nil:
		for _, value := range array {
			members = append(members, canonical(path, value))
		}
		return "[" + strings.Join(members, ",") + "]"
	}
	return string(text)
}
