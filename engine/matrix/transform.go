package matrix

import (
	"math"

	"kindred.dev/kindred/engine/memory"
)

// Transform flattens values, so that a few large counts do not drown the rest.
type Transform string

// The transforms. The empty one is Raw.
const (
	Raw    Transform = "raw"
	Binary Transform = "binary"
	// Log is ln(1 + value), mirrored for negative values.
	Log Transform = "log"
)

// Apply transforms one value.
func (t Transform) Apply(value float32) float32 {
	switch t {
	case Binary:
		return 1
	case Log:
		return float32(math.Copysign(math.Log1p(math.Abs(float64(value))), float64(value)))
	default:
		return value
	}
}

// Invert returns a value that Apply turns into the given one.
func (t Transform) Invert(value float32) float32 {
	if t == Log {
		return float32(math.Copysign(math.Expm1(math.Abs(float64(value))), float64(value)))
	}
	return value
}

// ApplyTransform transforms raw values in place, and so before r is in use.
func (r *Interactions) ApplyTransform(t Transform) {
	if t == "" || t == Raw {
		return
	}
	r.ByUser.EachRow(func(_ int32, row Row) {
		for i, value := range row.Values {
			row.Values[i] = t.Apply(value)
		}
	})
	r.Transform, r.Scale = t, Scale{float64(t.Apply(float32(r.Scale.Min))), float64(t.Apply(float32(r.Scale.Max)))}
}

// Transformed returns r, which must be raw, with t applied to a copy of its values.
func (r *Interactions) Transformed(t Transform) *Interactions {
	byUser := *r.ByUser
	byUser.Values = memory.Clone(byUser.Values)
	other := &Interactions{Users: r.Users, Items: r.Items, ByUser: &byUser, Seen: r.Seen, Scale: r.Scale, Transform: Raw, Trend: r.Trend}
	other.ApplyTransform(t)
	return other
}
