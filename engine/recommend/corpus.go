package recommend

import (
	"strings"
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
	// added holds the ids that follow the table's, and size also counts the room for more.
	added      []string
	addedIndex map[string]int32
	size       int
	attributes *filter.Index
	// A list holds only what is available, and nothing that hidden names. Hidden may be nil.
	available selection.Bitset
	hidden    func(id string) bool
	lists     sync.Pool
}

func newCorpus(ids idtable.Table, size int, attributes *filter.Index) *corpus {
	s := &corpus{Table: ids, size: size, attributes: attributes, available: selection.NewBitset(size)}
	s.available.Fill(size)
	s.lists.New = func() any {
		return &list{corpus: s, Selection: selection.New(size), spare: selection.NewBitset(size), narrowed: true}
	}
	return s
}

// Find returns the index of an id, in either spelling of an integer.
func (s *corpus) Find(id string) (int32, bool) {
	i, found := s.Table.Find(id)
	if found || len(s.added) == 0 {
		return i, found
	}
	i, found = s.addedIndex[matrix.Undotted(id)]
	return i, found
}

// At returns the id at an index, or "" for spare room.
func (s *corpus) At(i int32) string {
	switch added := int(i) - s.IDs.Len(); {
	case added < 0:
		return s.IDs.At(i)
	case added < len(s.added):
		return s.added[added]
	}
	return ""
}

// Split returns the ids in a list separated by commas. Text that is itself an id is one id, whatever it holds.
func (s *corpus) Split(text string) []string {
	if _, ok := s.Find(text); ok {
		return []string{text}
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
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
