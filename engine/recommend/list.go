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
	// Open lacks only what is unavailable or closed, unless narrowed is set.
	closed   []int32
	narrowed bool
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
	l.openAll()
	if o.Only != nil {
		clear(l.Open)
		l.MaxOpen, l.narrowed = len(o.Only), true
	}
	for _, id := range o.Only {
		if i, ok := s.Find(id); ok && s.available.Has(i) {
			l.Open.Add(i)
		}
	}
	for _, id := range o.Exclude {
		if i, ok := s.Find(id); ok {
			l.close(i)
		}
	}
	l.Filters = slices.DeleteFunc(l.Filters, l.narrowIfRare)
	return l, nil
}

// openAll undoes what the last use ruled out. For most requests, that is a few words of a large set.
func (l *list) openAll() {
	if l.narrowed {
		copy(l.Open, l.corpus.available)
	}
	for _, i := range l.closed {
		l.Open[i/64] = l.corpus.available[i/64]
	}
	l.MaxOpen, l.closed, l.narrowed = l.Size, l.closed[:0], false
}

// close rules out some candidates.
func (l *list) close(candidates ...int32) {
	l.Open.RemoveEach(candidates)
	if l.narrowed = l.narrowed || len(l.closed)+len(candidates) > len(l.Open)/8; !l.narrowed {
		l.closed = append(l.closed, candidates...)
	}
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
	l.MaxOpen, l.narrowed = min(l.MaxOpen, matches), true
	return true
}

func (l *list) release() { l.corpus.lists.Put(l) }

func (l *list) excludeSeen(seen []int32) {
	if !l.repeats {
		l.close(seen...)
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
				l.close(i)
			} else if !l.full() && l.HasRoom(i) {
				l.Count(i)
				l.close(i)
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
			l.close(items...)
		}
		l.MaxOpen = l.Open.Count()
	}
}

func (l *list) page() []Result {
	return slices.Clone(l.results[min(l.offset, len(l.results)):])
}
