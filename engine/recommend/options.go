package recommend

import (
	"fmt"

	"kindred.dev/kindred/engine/fault"
)

// The limits of a list's options.
const (
	// MaxIDs bounds Exclude and Only.
	MaxIDs = 10_000
	// MaxRules bounds Filter, Cap and Boost.
	MaxRules = 32
	// maxPagesWithNew bounds Offset where New is set, since each earlier page is then a search of its own.
	maxPagesWithNew = 100
)

// Options shape a list. All of them apply before the cut to N, and to the fallback.
type Options struct {
	// N is the size of the page, and Offset the number of results before it.
	N, Offset int
	// Exclude leaves these ids out. Unknown ones are ignored.
	Exclude []string
	// Only, unless nil, leaves out all other ids.
	Only []string
	// Repeats lets what is already in the history be listed.
	Repeats bool
	// NoFallback ends the list where the model's own results end.
	NoFallback bool
	// New keeps the last so many places of each page for items with few or no users.
	New int
	// Filter holds conditions on the catalogue that must all be met, such as
	// "genre:Comedy|Drama", "brand!=Acme" or "price<20".
	Filter []string
	// Cap holds limits on the results that share a value, such as "brand:2".
	Cap []string
	// Boost holds conditions with a factor for the score, such as "genre:Comedy^1.5".
	Boost []string
	// MinDeviation, with ranking by prediction, lists only the items predicted
	// more than this above the row's mean, and so no fallback.
	MinDeviation *float64
	// Explain has Recommend say why each result is listed.
	Explain bool
}

// OptionError says which option of a request is wrong.
type OptionError struct {
	// Name is the option's name in the HTTP API.
	Name    string
	Problem string
}

func (e *OptionError) Error() string { return e.Name + ": " + e.Problem }

func invalid(name, format string, args ...any) error {
	return fault.New(fault.InvalidSettings, "%w", &OptionError{name, fmt.Sprintf(format, args...)})
}

func (o *Options) checkLimits() error {
	if o.N < 1 {
		return invalid("n", "must be at least 1")
	}
	if o.Offset < 0 {
		return invalid("offset", "must not be negative")
	}
	if o.New < 0 || o.New > o.N {
		return invalid("new", "must be from 0 to n, which is %d", o.N)
	}
	if o.New > 0 && o.Offset/o.N >= maxPagesWithNew {
		return invalid("new", "it applies to the first %d pages", maxPagesWithNew)
	}
	for _, option := range [...]struct {
		name         string
		count, limit int
	}{
		{"exclude", len(o.Exclude), MaxIDs}, {"only", len(o.Only), MaxIDs},
		{"filter", len(o.Filter), MaxRules}, {"cap", len(o.Cap), MaxRules}, {"boost", len(o.Boost), MaxRules},
	} {
		if option.count > option.limit {
			return invalid(option.name, "%d are more than the limit of %d", option.count, option.limit)
		}
	}
	return nil
}
