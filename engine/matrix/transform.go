package matrix

import "math"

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

// Transformed returns r, which must be raw, with t applied to a copy of its values.
func (r *Interactions) Transformed(t Transform) *Interactions {
	byUser := *r.ByUser
	byUser.Values = Alloc[float32](byUser.Entries())
	for i, value := range r.ByUser.Values {
		byUser.Values[i] = t.Apply(value)
	}
	scale := Scale{float64(t.Apply(float32(r.Scale.Min))), float64(t.Apply(float32(r.Scale.Max)))}
	return &Interactions{Users: r.Users, Items: r.Items, ByUser: &byUser, Scale: scale, Transform: t, Least: r.Least, Times: r.Times, Trend: r.Trend}
}
