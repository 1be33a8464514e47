package filter

// Rules are one list's filters, boosts and caps. Caps count what is listed, so lists cannot share them.
type Rules struct {
	Filters []Condition
	Boosts  []Boost
	Caps    []Cap
}

// Boost multiplies the scores of the items that meet a condition.
type Boost struct {
	Condition
	factor float64
}

// Cap limits the results that share a value of a field.
type Cap struct {
	*attribute
	limit int
	used  map[int32]int
	// filled holds the values that have reached the limit since the last call of TakeCapped.
	filled []int32
}

// Passes reports whether an item meets every filter.
func (r *Rules) Passes(item int32) bool {
	for i := range r.Filters {
		if !r.Filters[i].Holds(item) {
			return false
		}
	}
	return true
}

// Factor is the product of the boosts that an item earns.
func (r *Rules) Factor(item int32) float64 {
	factor := 1.0
	for i := range r.Boosts {
		if r.Boosts[i].Holds(item) {
			factor *= r.Boosts[i].factor
		}
	}
	return factor
}

// MaxFactor bounds Factor over all items.
func (r *Rules) MaxFactor() float64 {
	factor := 1.0
	for _, boost := range r.Boosts {
		factor *= max(1, boost.factor)
	}
	return factor
}

// HasRoom reports whether every value of an item is below its cap.
func (r *Rules) HasRoom(item int32) bool {
	for _, c := range r.Caps {
		for _, code := range c.Of(item) {
			if c.used[code] >= c.limit {
				return false
			}
		}
	}
	return true
}

// Count charges a listed item to its caps.
func (r *Rules) Count(item int32) {
	for i := range r.Caps {
		c := &r.Caps[i]
		for _, code := range c.Of(item) {
			if c.used[code]++; c.used[code] == c.limit {
				c.filled = append(c.filled, code)
			}
		}
	}
}

// TakeCapped returns, for each value that has reached its cap since the last call, the items that have it.
func (r *Rules) TakeCapped() (postings [][]int32) {
	for i := range r.Caps {
		c := &r.Caps[i]
		for _, code := range c.filled {
			postings = append(postings, c.items().Row(code).Index)
		}
		c.filled = nil
	}
	return postings
}
