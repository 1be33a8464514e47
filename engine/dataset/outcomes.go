package dataset

import (
	"maps"
	"regexp"
	"slices"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
)

// These match a heading.Key.
var (
	// negativeEvent is a kind of event that shows no interest, whatever its column is called.
	negativeEvent = regexp.MustCompile(`^(order|item|product|partially)?(dislike|unlike|unfav|unfollow|unsubscribe|notinterested|thumbs?down|downvote|swipeleft|` +
		`refund|return(ed|s|item|order|$)|cancel|chargeback|remove|delete|hide|hidden|dismiss|skip|reject|impression)`)
	// positiveOutcome is a status or a reaction that shows interest.
	positiveOutcome = regexp.MustCompile(`^(paid|completed?|confirmed|processing|shipped|delivered|fulfilled|success|likes?|liked|loved?|favou?rite)$`)
	// flagCell is a cell of a column that says yes or no.
	flagCell = regexp.MustCompile(`(?i)^(true|false|yes|no|[tfyn]|[01](\.0)?)$`)
)

func isNegative(event string) bool { return negativeEvent.MatchString(heading.Key(event)) }

// mixed reports whether some of a column's kinds may show no interest, while others do.
func mixed(name string, kinds []string) bool {
	return len(kinds) > 1 && slices.ContainsFunc(kinds, func(kind string) bool {
		return isNegative(kind) || heading.IsOutcome(name) && !positiveOutcome.MatchString(heading.Key(kind))
	})
}

// sampledKinds returns the texts in a column's first rows, unless they are too many to be kinds.
func sampledKinds(head *table.Head, column int) []string {
	const most = 8
	kinds := map[string]bool{}
	for _, row := range head.Sample {
		kinds[row[column]] = true
	}
	if len(kinds) > most {
		return nil
	}
	return slices.Sorted(maps.Keys(kinds))
}

// findOutcome takes a column such as "status" or "liked" for the event, if there is no
// other, so that all its rows are checked and dataset.eventWeights can weigh them.
func (l *layout) findOutcome(o Options) error {
	weighted := len(o.EventWeights) > 0
	if o.Columns.Event != "" || l.has(eventRole) && weighted || l.rated() && !weighted {
		return nil
	}
	found := slices.DeleteFunc(l.unused(), func(column int) bool {
		name := l.head.Names[column]
		return !heading.IsOutcome(name) && (heading.Of(name).Role != "" || !mixed(name, sampledKinds(l.head, column)))
	})
	if l.has(eventRole) {
		found = append(found, l.at[eventRole])
	}
	if len(found) > 1 {
		return l.invalid("any of the columns %s could tell which rows show interest; choose one with dataset.columns.event, and weigh its kinds with dataset.eventWeights", l.head.Labels(found...))
	}
	if len(found) == 1 {
		l.at[eventRole] = found[0]
	}
	return nil
}

// checkOutcomes refuses to count a dislike or a refund as interest.
func (l *loaded) checkOutcomes() error {
	var kinds []string
	for _, kind := range l.kinds.found.Kinds {
		kinds = append(kinds, kind.Name)
	}
	if !l.layout.has(eventRole) || len(l.options.EventWeights) > 0 || l.layout.rated() || !mixed(l.layout.head.Label(l.layout.at[eventRole]), kinds) {
		return nil
	}
	return l.layout.invalid("column %s holds %s, which would all count as interest; give each a weight in dataset.eventWeights (0 for none, or below 0 to take interest back), or set dataset.columns.event to none to count every row",
		l.layout.label(eventRole), table.QuoteAll(l.events))
}
