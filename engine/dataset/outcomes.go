package dataset

import (
	"regexp"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/parse"
)

// negativeWord shows no interest.
const negativeWord = `(dislike|un ?(like|fav(ou?rite)?|follow|subscribe|save)|not ?(interested|like)|thumbs? ?down|down ?vote|swipe ?left|hate|negative|` +
	`refund|return|cancel|charge ?back|remov(e|al)|delete|hide|hidden|dismiss|skip|reject|decline|fail|impression|shown|` +
	`storn(o|iert)|retoure|annul(é|ée|ado|lato)|rembours(é|ée)|cancelad[oa]|devuelto|devolución)([lp]?ed|[sd]|lation)?`

// These match heading.Words.
var (
	// negativeEvent allows for words that are run together, as in "removefromcart"; negativeText takes only whole ones.
	negativeEvent = regexp.MustCompile(`(^| )` + negativeWord + `|` + negativeWord + `( |$)`)
	negativeText  = regexp.MustCompile(`(^| )` + negativeWord + `( |$|from)`)
	// interestEvent has a word of the usual events in shops, players and feeds.
	interestEvent = regexp.MustCompile(`view|click|cart|basket|bag|purchas|buy|bought|order|checkout|transaction|sale|paid|pay|like|love|fav|wish|save|bookmark|star|` +
		`play|watch|listen|stream|read|visit|open|detail|select|search|share|comment|follow|subscri|download|install|rat(e|ing)|add|book|apply|complet|success|positive|^pv$`)
	// positiveOutcome is a status or a reaction that shows interest.
	positiveOutcome = regexp.MustCompile(`^(paid|completed?|confirmed|pending|processing|shipped|dispatched|delivered|fulfilled|success|likes?|liked|loved?|favou?rite)$`)
	// undoneName is that of a time or a quantity which only the rows that were undone have.
	undoneName = regexp.MustCompile(`^(order )?(cancell?(ed|ation)?|refund(ed)?|return(ed)?|deleted|removed) (at|on|date|qty|quantity)$`)
	// typeName may name the kind of event, or that of the item; saleEvent shows which.
	typeName  = regexp.MustCompile(`^((transaction|order|line) )?(type|kind)$`)
	saleEvent = regexp.MustCompile(`^(sale|order|purchase|buy|view|click|like|play)$`)
)

// flagCell is a cell of a column that says yes or no.
var flagCell = regexp.MustCompile(`(?i)^(true|false|yes|no|ja|nein|nee|oui|non|s[iíì]|sim|não|wahr|falsch|vrai|faux|[tfyn]|[01](\.0)?)$`)

// matching counts the kinds whose words match.
func matching(words *regexp.Regexp, kinds ...string) (count int) {
	for _, kind := range kinds {
		if words.MatchString(heading.Words(kind)) {
			count++
		}
	}
	return count
}

// inDoubt reports whether some kinds in the event's column may show no interest. Where most are
// codes or words of another language, a refund could not be told from a purchase.
func inDoubt(name string, kinds []string) bool {
	switch {
	case matching(negativeEvent, kinds...) > 0:
		return true
	case len(kinds) < 2:
		return false
	case heading.IsOutcome(name):
		return matching(positiveOutcome, kinds...) < len(kinds)
	}
	named := slices.DeleteFunc(slices.Clone(kinds), parse.IsNull)
	return len(named) > 1 && 2*matching(interestEvent, named...) < len(named)
}

// seemOutcomes tells kinds such as "sale" and "Order Refunded" from categories such as "Hidden Object".
func seemOutcomes(kinds []string) bool {
	return len(kinds) > 1 && slices.ContainsFunc(kinds, func(kind string) bool {
		return matching(negativeText, kind) > 0 && (!strings.Contains(heading.Words(kind), " ") || matching(interestEvent, kinds...) > 0)
	})
}

// sampledKinds returns the texts in a column's first rows, unless they are too many to be kinds.
func sampledKinds(head *table.Head, column int) []string {
	const most = 8
	kinds := slices.Compact(slices.Sorted(slices.Values(head.Cells(column))))
	if len(kinds) > most {
		return nil
	}
	return kinds
}

func isFilled(cell string) bool { return !parse.IsNull(cell) && strings.Trim(cell, "0.-: ") != "" }

// findOutcome takes a column such as "status" or "liked" for the event, if there is no
// other, so that all its rows are checked and dataset.eventWeights can weigh them.
func (l *layout) findOutcome(o Options) error {
	weighted := len(o.EventWeights) > 0
	if o.Columns.Event != "" || l.has(eventRole) && weighted || l.rated() && !weighted {
		return nil
	}
	found := slices.DeleteFunc(l.unused(), func(column int) bool {
		name := l.head.Names[column]
		return !heading.IsOutcome(name) && (heading.Of(name).Role != "" || l.head.Numeric(column) || !seemOutcomes(sampledKinds(l.head, column)))
	})
	if l.has(eventRole) {
		found = append(found, l.at[eventRole])
	}
	for _, column := range l.unused() {
		name := l.head.Names[column]
		if matching(undoneName, name) > 0 && slices.ContainsFunc(l.head.Cells(column), isFilled) {
			return l.invalid("column %s marks rows that were undone, which would count as interest; export the data without them, or set dataset.columns.event to a column that tells them apart, or to none to count every row", l.head.Labels(column))
		}
		// The first rows may be all sales, and a later one a refund.
		if len(found) == 0 && matching(typeName, name) > 0 && l.head.Every(column, func(cell string) bool { return matching(saleEvent, cell) > 0 }) {
			found = append(found, column)
		}
	}
	if len(found) > 1 {
		return l.invalid("any of the columns %s could tell which rows show interest; choose one with dataset.columns.event, and weigh its kinds with dataset.eventWeights", l.head.Labels(found...))
	}
	if len(found) == 1 {
		l.at[eventRole] = found[0]
	}
	return nil
}

// checkPartNames refuses a part such as returns.csv beside orders.csv, where only its name tells its rows from the others.
func (l *loaded) checkPartNames(files []File) error {
	if l.options.Columns.Event != "" || l.layout.has(eventRole) || l.layout.rated() || l.values.stats().negatives > 0 {
		return nil
	}
	negative := slices.DeleteFunc(slices.Clone(files), func(file File) bool { return matching(negativeText, file.Name) == 0 })
	if len(negative) == 0 || len(negative) == len(files) {
		return nil
	}
	return fault.New(fault.InvalidData, "%s is named as if its rows showed no interest, but they would count like the others; move it away, or put each kind in a folder such as event=return/ and set dataset.eventWeights, or set dataset.columns.event to none to count every row", negative[0].Name)
}

// checkOutcomes refuses to count a dislike or a refund as interest.
func (l *loaded) checkOutcomes() error {
	var kinds []string
	for _, kind := range l.kinds.found.Kinds {
		kinds = append(kinds, kind.Name)
	}
	if !l.layout.has(eventRole) || len(l.options.EventWeights) > 0 || l.layout.rated() || !inDoubt(l.layout.head.Label(l.layout.at[eventRole]), kinds) {
		return nil
	}
	return l.layout.invalid("column %s holds %s, which would all count as interest; give each a weight in dataset.eventWeights (0 for none, or below 0 to take interest back), or set dataset.columns.event to none to count every row",
		l.layout.label(eventRole), table.QuoteAll(l.events))
}
