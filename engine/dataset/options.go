package dataset

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parse"
)

// None, given for a column, says that no column has that role.
const None = "none"

// Columns chooses columns by header name, or by position from 1. Those left
// empty are found by their names or, without a header, by their positions.
type Columns struct {
	User  string `json:"user,omitempty"`
	Item  string `json:"item,omitempty"`
	Value string `json:"value,omitempty"`
	Time  string `json:"time,omitempty"`
	Event string `json:"event,omitempty"`
}

// Limits drop bots and near-empty users, and then near-empty items.
type Limits = events.Limits

// Options says how files are read and how their rows become a matrix. The zero
// value suits most files. Its JSON is part of a revision's name, so a field that
// is not set must never appear in it.
type Options struct {
	Columns Columns `json:"columns,omitzero"`
	table.Dialect
	// IDs is "auto", "text" to take every id as it stands, or "integer" to
	// drop ".0" even where only some ids have it.
	IDs        string `json:"ids,omitempty"`
	MaxBadRows int64  `json:"maxBadRows,omitempty"`

	// Exclude and ExcludeUsers list the items and the users to leave out.
	Exclude      []string `json:"exclude,omitempty"`
	ExcludeUsers []string `json:"excludeUsers,omitempty"`
	// Window, such as "90d", keeps only the rows that near to the newest one.
	Window       string             `json:"window,omitempty"`
	EventWeights map[string]float64 `json:"eventWeights,omitempty"`
	// SeenEvents lists the kinds of event that hide an item from its user. Empty means all.
	SeenEvents []string `json:"seenEvents,omitempty"`
	// HalfLife, such as "30d", halves a value for each such span before the newest row.
	HalfLife   string           `json:"halfLife,omitempty"`
	Duplicates Duplicates       `json:"duplicates,omitempty"`
	MinValue   *float64         `json:"minValue,omitempty"`
	Limits     Limits           `json:"limits,omitzero"`
	Values     matrix.Transform `json:"values,omitempty"`
	Scale      *matrix.Scale    `json:"scale,omitempty"`

	// Live, unless nil, adds events and erases users. The files may then be empty, or none.
	Live *Live `json:"-"`
	// KeepEvents fills Summary.Log.
	KeepEvents bool `json:"-"`
	// KeepRaw leaves the values raw. Summary.Values is the transform left out.
	KeepRaw bool `json:"-"`
	// Counted, unless nil, is told the data's extent before its rows are sorted. Its error ends the reading.
	Counted func(Extent) error `json:"-"`
}

// Duplicates is how the rows of one user and item become one value.
type Duplicates = events.Duplicates

// The ways to merge rows.
const (
	Latest = events.Latest
	Sum    = events.Sum
	Max    = events.Max
)

// Validate checks all that can be checked without the data.
func (o Options) Validate() error {
	_, windowErr := seconds("window", o.Window)
	_, halfLifeErr := seconds("halfLife", o.HalfLife)
	return cmp.Or(o.format().Validate(), windowErr, halfLifeErr,
		oneOf("ids", o.IDs, "auto", "text", "integer"),
		oneOf("duplicates", o.Duplicates, Latest, Sum, Max),
		oneOf("values", o.Values, matrix.Raw, matrix.Binary, matrix.Log),
		o.validateNumbers())
}

func (o Options) format() table.Format {
	return table.Format{Section: section, Dialect: o.Dialect, KeepSpaces: o.IDs == "text"}
}

func (o Options) validateNumbers() error {
	for event, weight := range o.EventWeights {
		if !(math.Abs(weight) <= maxValue) {
			return fault.New(fault.InvalidSettings, "dataset.eventWeights: the weight of %q must be a number within ±%g", event, maxValue)
		}
	}
	switch limits := o.Limits; {
	case o.Columns.User == None || o.Columns.Item == None:
		return fault.New(fault.InvalidSettings, "dataset.columns: the user and the item cannot be %q", None)
	case len(o.EventWeights)+len(o.SeenEvents) >= maxNamedKinds:
		return fault.New(fault.InvalidSettings, "dataset.eventWeights and dataset.seenEvents must have fewer than %d entries between them", maxNamedKinds)
	case o.MaxBadRows < 0:
		return fault.New(fault.InvalidSettings, "dataset.maxBadRows cannot be negative")
	case min(limits.MaxItemsPerUser, limits.MinItemsPerUser, limits.MinUsersPerItem) < 0:
		return fault.New(fault.InvalidSettings, "dataset.limits cannot be negative")
	case o.MinValue != nil && math.IsNaN(*o.MinValue):
		return fault.New(fault.InvalidSettings, "dataset.minValue must be a number")
	case o.Scale != nil && !(-maxValue <= o.Scale.Min && o.Scale.Min < o.Scale.Max && o.Scale.Max <= maxValue):
		return fault.New(fault.InvalidSettings, "dataset.scale is %g:%g; its minimum must be below its maximum, and both within ±%g", o.Scale.Min, o.Scale.Max, maxValue)
	}
	return nil
}

const maxValue = events.MaxValue

func oneOf[T ~string](setting string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fault.New(fault.InvalidSettings, "dataset.%s is %q; it must be one of %q", setting, value, choices)
}

const day = 24 * 60 * 60

// seconds reads a span such as "90d" or "1h30m". The empty one is 0.
func seconds(setting, span string) (float64, error) {
	total, ok := parse.Seconds(strings.TrimSpace(span))
	if !ok || span != "" && total == 0 {
		return 0, fault.New(fault.InvalidSettings, "dataset.%s is %q; write a span such as 12h, 90d, 8w or 2y", setting, span)
	}
	return total, nil
}
