package recommend

import (
	"slices"

	"kindred.dev/kindred/engine/filter"
	"kindred.dev/kindred/engine/selection"
)

// scorer offers every candidate that may still matter to a selection. It may be
// called again, and must then give the same scores.
type scorer func(*selection.Selection)

// list is a ranked list in the making. It is filled from one source after another.
type list struct {
	*selection.Selection
	corpus  *corpus
	offset  int
	length  int
	repeats bool
	results []Result
	// spare is scratch space as large as Open.
	spare selection.Bitset
}

func (s *corpus) newList(o Options) (*list, error) {
	if err := o.checkLimits(); err != nil {
		return nil, err
	}
	rules, err := s.parseRules(o)
	if err != nil {
		return nil, err
	}
	l := s.lists.Get().(*list)
	l.Rules, l.repeats, l.results = rules, o.Repeats, l.results[:0]
	l.offset = min(o.Offset, l.Size)
	l.length = l.offset + min(o.N, l.Size)
	if o.Only == nil {
		l.Open.Fill(l.Size)
		l.MaxOpen = l.Size
	} else {
		clear(l.Open)
		l.MaxOpen = len(o.Only)
	}
	for _, id := range o.Only {
		if i, ok := s.Find(id); ok {
			l.Open.Add(i)
		}
	}
	for _, id := range o.Exclude {
		if i, ok := s.Find(id); ok {
			l.Open.Remove(i)
		}
	}
	for word, closed := range s.closed {
		l.Open[word] &^= closed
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
	if condition.Negated || matches > l.MaxOpen/8 {
		return false
	}
	clear(l.spare)
	for _, items := range condition.Matches {
		for _, item := range items {
			l.spare.Add(item)
		}
	}
	for word := range l.Open {
		l.Open[word] &= l.spare[word]
	}
	l.MaxOpen = l.Open.Count()
	return true
}

func (l *list) release() { l.corpus.lists.Put(l) }

func (l *list) excludeSeen(seen []int32) {
	if !l.repeats {
		l.Open.RemoveEach(seen)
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
		l.closeFullCaps()
		want := min(l.MaxOpen, (l.length-len(l.results))*spare)
		if want == 0 {
			return
		}
		l.Begin(want)
		score(l.Selection)
		best := l.Best.Sorted()
		for _, key := range best {
			if i := key.Index(); l.corpus.hidden != nil && l.corpus.hidden(l.corpus.At(i)) {
				l.Open.Remove(i)
			} else if !l.full() && l.HasRoom(i) {
				l.Count(i)
				l.Open.Remove(i)
				l.MaxOpen--
				l.results = append(l.results, Result{Index: i, Score: key.Score(), Source: source})
			}
		}
		if len(best) < want {
			return
		}
	}
}

// closeFullCaps rules out the items that have a value whose cap is reached.
func (l *list) closeFullCaps() {
	if capped := l.TakeCapped(); len(capped) > 0 {
		for _, items := range capped {
			l.Open.RemoveEach(items)
		}
		l.MaxOpen = l.Open.Count()
	}
}

func (l *list) page() []Result {
	return slices.Clone(l.results[min(l.offset, len(l.results)):])
}
