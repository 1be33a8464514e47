package recommend

import (
	"sync"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/filter"
	"kindred.dev/kindred/engine/idtable"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
)

// corpus is what a list is drawn from: the items or the users.
type corpus struct {
	idtable.Table
	attributes *filter.Index
	lists      sync.Pool
}

func newCorpus(ids matrix.IDs, c *catalog.Catalog) *corpus {
	s := &corpus{Table: idtable.Table{IDs: ids}, attributes: filter.NewIndex(c)}
	s.lists.New = func() any {
		return &list{corpus: s, Selection: selection.New(ids.Len()), spare: selection.NewBitset(ids.Len())}
	}
	return s
}

// parseRules binds a list's filters, boosts and caps to the catalogue.
func (s *corpus) parseRules(o Options) (rules filter.Rules, err error) {
	if rules.Filters, err = parseEach("filter", o.Filter, s.attributes.ParseCondition); err != nil {
		return rules, err
	}
	if rules.Boosts, err = parseEach("boost", o.Boost, s.attributes.ParseBoost); err != nil {
		return rules, err
	}
	rules.Caps, err = parseEach("cap", o.Cap, s.attributes.ParseCap)
	return rules, err
}

func parseEach[Rule any](option string, texts []string, parse func(string) (Rule, error)) (rules []Rule, err error) {
	for _, text := range texts {
		rule, err := parse(text)
		if err != nil {
			return nil, invalid(option, "%v", err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// Fields returns the named fields of the catalogue; "*" stands for all.
func (r *Recommender) Fields(names []string) ([]*catalog.Field, error) {
	fields, err := r.items.attributes.Fields(names)
	if err != nil {
		return nil, invalid("fields", "%v", err)
	}
	return fields, nil
}
