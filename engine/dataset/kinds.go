package dataset

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
)

const (
	// otherKinds is the one name of all the kinds that no setting names, where a
	// column has too many of them to tell apart.
	otherKinds = "(other)"
	// maxNamedKinds leaves a code for otherKinds.
	maxNamedKinds = events.MaxKinds - 1
	maxKindName   = 256
)

// kindSet numbers the kinds of event as workers meet them.
type kindSet struct {
	options Options
	mutex   sync.Mutex
	// found has the kinds that the settings name, and then the others.
	found events.Rules
	named int
	// met says which kinds some row has.
	met      [events.MaxKinds]bool
	overflow bool
}

func newKindSet(o Options) *kindSet {
	s := &kindSet{options: o}
	for _, name := range slices.Sorted(maps.Keys(o.EventWeights)) {
		s.found.Kinds = append(s.found.Kinds, events.Kind{Name: name, Weight: o.EventWeights[name], Seen: len(o.SeenEvents) == 0})
	}
	for _, name := range o.SeenEvents {
		if s.found.FindKind(name) == events.OtherKind {
			s.found.Kinds = append(s.found.Kinds, s.unnamed(events.KindKey(name)))
		}
		s.found.Kinds[s.found.FindKind(name)].Seen = true
	}
	s.named = len(s.found.Kinds)
	return s
}

func (s *kindSet) unnamed(name string) events.Kind {
	kind := events.Kind{Name: name, Seen: len(s.options.SeenEvents) == 0}
	if len(s.options.EventWeights) == 0 {
		kind.Weight = 1
	}
	return kind
}

// hasWeight reports whether dataset.eventWeights lists a kind, or lists none.
func (s *kindSet) hasWeight(code uint8) bool {
	return len(s.options.EventWeights) == 0 || int(code) < len(s.options.EventWeights)
}

func (s *kindSet) code(name string) uint8 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	name = strings.ToValidUTF8(name, "\uFFFD")
	code := s.found.FindKind(name)
	if code == events.OtherKind {
		if len(s.found.Kinds) == maxNamedKinds || len(name) > maxKindName {
			s.overflow = true
			return code
		}
		code = uint8(len(s.found.Kinds))
		s.found.Kinds = append(s.found.Kinds, s.unnamed(strings.Clone(events.KindKey(name))))
	}
	s.met[code] = true
	return code
}

// sorted returns the kinds in the order of their names, which that of the rows
// cannot change, and the place in it of each code.
func (s *kindSet) sorted() (kinds []events.Kind, places [events.NoKind + 1]uint8) {
	kinds = slices.Clone(s.found.Kinds)
	if s.overflow {
		kinds = append(kinds[:s.named], s.unnamed(otherKinds))
	}
	slices.SortStableFunc(kinds, func(a, b events.Kind) int { return strings.Compare(a.Name, b.Name) })
	for code := range places {
		name := otherKinds
		if code < s.named || code < len(s.found.Kinds) && !s.overflow {
			name = s.found.Kinds[code].Name
		}
		places[code] = uint8(slices.IndexFunc(kinds, func(k events.Kind) bool { return k.Name == name }))
	}
	return kinds, places
}

// readKinds fills in the codes of the kinds of event.
func (w *worker) readKinds() error {
	column, cells := &w.batch.Columns[w.slots[eventRole]], w.cells[eventRole]
	for row := range cells {
		if w.dropped[row] {
			continue
		}
		name := view(column.Cell(row))
		if column.IsNull(row) {
			name = ""
		}
		code, known := w.kindCodes[name]
		if !known {
			code = w.kinds.code(name)
			if !w.kinds.hasWeight(code) && !utf8.ValidString(name) {
				return w.batch.NotUTF8(row, w.slots[eventRole], section)
			}
			if int(code) >= len(w.options.EventWeights) {
				w.events.add(name)
			}
			if len(w.kindCodes) < 4*events.MaxKinds {
				w.kindCodes[strings.Clone(name)] = code
			}
		}
		if cells[row] = uint64(code); !w.kinds.hasWeight(code) {
			w.unlisted.note(w.batch, row, w.slots[eventRole])
		}
	}
	return nil
}

// checkEvents refuses what looks like a misspelt kind.
func (l *loaded) checkEvents() error {
	kinds, o := l.kinds, l.options
	if unmet := slices.Index(kinds.met[:len(o.EventWeights)], false); unmet >= 0 && l.unlisted.found() {
		return fault.New(fault.InvalidSettings, "%s has no weight, while dataset.eventWeights has one for %s, which never occurs; give a weight to each of %s (0 leaves a kind out)",
			l.unlisted.text, table.Quote(kinds.found.Kinds[unmet].Name), table.QuoteAll(l.events))
	}
	for _, name := range o.SeenEvents {
		if code := kinds.found.FindKind(name); !kinds.met[code] && int(code) >= len(o.EventWeights) && len(l.blocks) > 0 {
			return fault.New(fault.InvalidSettings, "dataset.seenEvents lists %s, which never occurs; correct it, or list it in dataset.eventWeights too if it is only rare", table.Quote(name))
		}
	}
	return nil
}
