package recommend

import (
	"hash/maphash"
	"math/bits"
	"strings"
	"sync"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/filter"
	"kindred.dev/kindred/engine/matrix"
)

// space is what a list is drawn from: the items or the users.
type space struct {
	ids matrix.IDs
	// slots, unless nil, is a hash table of each id's index plus one. It holds no
	// pointers, where a map would have the collector visit every id.
	slots      []int32
	seed       maphash.Seed
	attributes *filter.Index
	lists      sync.Pool
}

func newSpace(ids matrix.IDs, c *catalog.Catalog) *space {
	s := &space{ids: ids, attributes: filter.NewIndex(c)}
	s.lists.New = func() any {
		return &list{space: s, selection: newSelection(ids.Len()), spare: newBitset(ids.Len())}
	}
	return s
}

// hashIDs makes find quicker. It must not run beside it.
func (s *space) hashIDs() {
	s.slots, s.seed = make([]int32, 2<<bits.Len(uint(s.ids.Len()))), maphash.MakeSeed()
	for i := range int32(s.ids.Len()) {
		*s.slot(s.ids.At(i)) = i + 1
	}
}

// slot returns the slot that holds an id, or the empty one that would.
func (s *space) slot(id string) *int32 {
	for at := maphash.String(s.seed, id); ; at++ {
		if slot := &s.slots[at&uint64(len(s.slots)-1)]; *slot == 0 || s.ids.At(*slot-1) == id {
			return slot
		}
	}
}

func (s *space) find(id string) (int32, bool) {
	if s.slots != nil {
		if found := *s.slot(id); found > 0 {
			return found - 1, true
		}
	}
	return s.ids.Lookup(id) // which also knows other spellings
}

func (s *space) split(text string) []string {
	if _, ok := s.find(text); ok {
		return []string{text}
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

// parseRules binds a list's filters, boosts and caps to the catalogue.
func (s *space) parseRules(o Options) (rules filter.Rules, err error) {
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
