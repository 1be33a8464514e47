package events

import (
	"math"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/matrix"
)

// Rules says how events become interactions. A build, an evaluation and a request
// follow the same ones, so a revision stores them. The zero value keeps each pair's
// latest value.
type Rules struct {
	// Kinds describes the kinds of event, by their codes in a Log.
	Kinds []Kind `json:"kinds,omitempty"`
	// Other, unless nil, describes every kind that Kinds lacks.
	Other      *Kind      `json:"otherKinds,omitempty"`
	Duplicates Duplicates `json:"duplicates,omitempty"`

	// Oldest and Newest are the range of the times of the events that have a weight.
	Oldest int64 `json:"oldest,omitempty"`
	Newest int64 `json:"newest,omitempty"`
	// Window and HalfLife are in seconds, and count back from Newest. 0 is none.
	Window   float64 `json:"window,omitempty"`
	HalfLife float64 `json:"halfLife,omitempty"`

	// Counts says that values are quantities, so that a pair must be above 0.
	Counts   bool     `json:"counts,omitempty"`
	MinValue *float64 `json:"minValue,omitempty"`
	Limits   Limits   `json:"limits,omitzero"`
	// Scale, unless nil, is the declared range of the values.
	Scale     *matrix.Scale    `json:"scale,omitempty"`
	Transform matrix.Transform `json:"transform,omitempty"`
	// Ratings is nil unless the values are opinions on a scale.
	Ratings *Ratings `json:"ratings,omitempty"`
}

// Kind is a kind of event, such as a view or a purchase.
type Kind struct {
	Name string `json:"name"`
	// Weight multiplies an event's value. With 0, the model learns nothing from the event.
	Weight float64 `json:"weight"`
	// Seen says that the event hides its item from its user's lists.
	Seen bool `json:"seen"`
}

// The codes of kinds that are not in Rules.Kinds.
const (
	// MaxKinds is the limit on the length of Rules.Kinds.
	MaxKinds = 254
	// OtherKind is a kind that the data did not have.
	OtherKind = MaxKinds
	// NoKind is for an event that names none. It weighs 1, and is seen.
	NoKind = MaxKinds + 1
)

// Duplicates is how the events of one user and item become one value.
type Duplicates string

// The ways to merge events. The empty one is Latest.
const (
	Latest Duplicates = "latest"
	Sum    Duplicates = "sum"
	Max    Duplicates = "max"
)

// Limits drop bots and near-empty users, and then near-empty items. 0 is no limit.
type Limits struct {
	MaxItemsPerUser int `json:"maxItemsPerUser,omitempty"`
	MinItemsPerUser int `json:"minItemsPerUser,omitempty"`
	MinUsersPerItem int `json:"minUsersPerItem,omitempty"`
}

// Ratings says what the raw values of a rating scale mean.
type Ratings struct {
	// Liked is what an event without a value stands for.
	Liked float32 `json:"liked"`
	// Neutral is the highest rating that shows no interest.
	Neutral float32 `json:"neutral"`
}

// RatingsOf reads the meaning of a scale from the raw ratings that r merged. Liked is their
// upper quartile, which is 4 for typical stars. Neutral is half way from 0, or from a negative
// minimum, to the maximum, so that a file of only good ratings has no dislikes.
func (r *Rules) RatingsOf(raw *matrix.Interactions) *Ratings {
	values, scale := raw.ByUser.Values, raw.Scale
	const samples = 1024
	sample := make([]float32, min(samples, len(values)))
	for i := range sample {
		sample[i] = values[i*len(values)/len(sample)]
	}
	slices.Sort(sample)
	ratings := &Ratings{Liked: 1, Neutral: float32(min(0, scale.Min)+scale.Max) / 2}
	if r.HalfLife > 0 { // only the newest ratings still have the size that they were given
		ratings.Liked = float32(scale.Max)
	} else if quartile := len(sample) * 3 / 4; len(sample) > 0 && sample[quartile] > 0 {
		ratings.Liked = sample[quartile]
	}
	if ratings.Neutral >= ratings.Liked {
		ratings.Neutral = 0 // a long tail, as of minutes watched, and so no scale of opinions
	}
	return ratings
}

// MaxValue keeps the squares of values, and their sums, within a float32.
const MaxValue = 1e12

// NoValue stands in a request's History.Values for an event that gives none.
var NoValue = float32(math.NaN())

// KindKey is the spelling by which the names of kinds are matched.
func KindKey(name string) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".0")
}

// FindKind returns the code of the kind with a name, or else OtherKind.
func (r *Rules) FindKind(name string) uint8 {
	code := slices.IndexFunc(r.Kinds, func(k Kind) bool { return k.Name == name })
	if code < 0 {
		key := KindKey(name)
		code = slices.IndexFunc(r.Kinds, func(k Kind) bool { return KindKey(k.Name) == key })
	}
	if code < 0 {
		return OtherKind
	}
	return uint8(code)
}

var plainKind = Kind{Weight: 1, Seen: true}

// Kind describes the kind with a code.
func (r *Rules) Kind(code uint8) *Kind {
	switch {
	case int(code) < len(r.Kinds):
		return &r.Kinds[code]
	case code == NoKind || r.Other == nil:
		return &plainKind
	}
	return r.Other
}

// Value returns the value of event i times the weight of its kind, before any decay
// or transform. It is negative for a return, or for a kind that stands for dislike.
func (r *Rules) Value(h *History, i int) float32 {
	value := float32(1)
	if h.Values != nil && h.Values[i] == h.Values[i] {
		value = h.Values[i]
	} else if r.Ratings != nil {
		value = r.Ratings.Liked
	}
	if weight := r.Kind(h.Kind(i)).Weight; weight != 1 {
		return float32(max(-MaxValue, min(MaxValue, weight*float64(value)))) + 0 // adding 0 turns -0 into 0
	}
	return value
}

// Likes reports whether the Value of an event shows interest. A return, a dislike,
// a low rating and an event without weight do not.
func (r *Rules) Likes(value float32) bool {
	if r.Ratings == nil {
		return value > 0
	}
	return value > r.Ratings.Neutral && value >= r.minValue()
}

func (r *Rules) keepsLatest() bool { return r.Duplicates != Sum && r.Duplicates != Max }

func (r *Rules) minValue() float32 {
	if r.MinValue == nil {
		return float32(math.Inf(-1))
	}
	return float32(*r.MinValue)
}

// WindowStart is the time of the oldest event that counts, or 0 if all do.
func (r *Rules) WindowStart() int64 {
	if r.Window == 0 || r.Window >= float64(r.Newest/Second) {
		return 0
	}
	return r.Newest - int64(r.Window)*Second
}

// Timed reports whether times tell any events apart.
func (r *Rules) Timed() bool { return r.Oldest < r.Newest }

// observe widens the range from Oldest to Newest by some events, in any order.
func (r *Rules) observe(h History) {
	for i, time := range h.Times {
		if time > 0 && (time > r.Newest || time < r.Oldest) && r.Kind(h.Kind(i)).Weight != 0 {
			if r.Newest = max(r.Newest, time); r.Oldest == 0 || time < r.Oldest {
				r.Oldest = time
			}
		}
	}
}

// For returns the rules that a build would have if its data were l.
func (r Rules) For(l *Log) Rules {
	r.Oldest, r.Newest = 0, 0
	for user := range int32(l.Users()) {
		r.observe(l.History(user))
	}
	return r
}
