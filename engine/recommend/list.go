package recommend

import (
	"slices"

	"kindred.dev/kindred/engine/filter"
)

// scorer offers every candidate that may still matter to a selection. It may be
// called again, and must then give the same scores.
type scorer func(*selection)

// list is a ranked list in the making. It is filled from one source after another.
type list struct {
	selection
	space   *space
	offset  int
	length  int
	repeats bool
	results []Result
	// spare is scratch space as large as open.
	spare bitset
}

func (s *space) newList(o Options) (*list, error) {
	if err := o.checkLimits(); err != nil {
		return nil, err
	}
	rules, err := s.parseRules(o)
	if err != nil {
		return nil, err
	}
	l := s.lists.Get().(*list)
	l.Rules, l.repeats, l.results = rules, o.Repeats, l.results[:0]
	l.offset = min(o.Offset, l.size)
	l.length = l.offset + min(o.N, l.size)
	if o.Only == nil {
		l.open.fill(l.size)
		l.most = l.size
	} else {
		clear(l.open)
		l.most = len(o.Only)
	}
	for _, id := range o.Only {
		if i, ok := s.find(id); ok {
			l.open.add(i)
		}
	}
	for _, id := range o.Exclude {
		if i, ok := s.find(id); ok {
			l.open.remove(i)
		}
	}
	l.Filters = slices.DeleteFunc(l.Filters, l.narrowIfRare)
	return l, nil
}

// narrowIfRare applies a filter at once if few items meet it. A common one is
// quicker to try on the few candidates that score high enough.
func (l *list) narrowIfRare(condition filter.Condition) bool {
	matches := 0
	for _, items := range condition.Matches {
		matches += len(items)
	}
	if condition.Negated || matches > l.most/8 {
		return false
	}
	clear(l.spare)
	for _, items := range condition.Matches {
		for _, item := range items {
			l.spare.add(item)
		}
	}
	for word := range l.open {
		l.open[word] &= l.spare[word]
	}
	l.most = l.open.count()
	return true
}

func (l *list) release() { l.space.lists.Put(l) }

func (l *list) leaveOutSeen(seen []int32) {
	if !l.repeats {
		l.open.removeEach(seen)
	}
}

func (l *list) full() bool { return len(l.results) == l.length }

// fill appends a scorer's best candidates until the list is full or they run out.
// Caps can refuse any number of them, so each further round asks for more.
func (l *list) fill(source Source, score scorer) {
	spare := 1
	if len(l.Caps) > 0 {
		spare = 2
	}
	for ; !l.full(); spare *= 4 {
		l.closeFullQuotas()
		want := min(l.most, (l.length-len(l.results))*spare)
		if want == 0 {
			return
		}
		l.begin(want)
		score(&l.selection)
		best := l.sorted()
		for _, key := range best {
			if i := key.index(); !l.full() && l.HasRoom(i) {
				l.Count(i)
				l.open.remove(i)
				l.most--
				l.results = append(l.results, Result{Index: i, Score: key.score(), Source: source})
			}
		}
		if len(best) < want {
			return
		}
	}
}

// closeFullQuotas rules out the items that have a value whose cap is reached.
func (l *list) closeFullQuotas() {
	if capped := l.TakeCapped(); len(capped) > 0 {
		for _, items := range capped {
			l.open.removeEach(items)
		}
		l.most = l.open.count()
	}
}

func (l *list) page() []Result {
	return slices.Clone(l.results[min(l.offset, len(l.results)):])
}
