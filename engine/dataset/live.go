package dataset

import (
	"cmp"
	"slices"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
)

// Live is what a live log adds to a data set, and takes from it.
type Live struct {
	// Events returns at least the events from a time on, in the order of their arrival. Each has a time.
	Events func(from int64) ([]events.Event, error)
	// Erased, unless nil, returns the time up to which a user's rows are erased.
	Erased func(user string) (through int64, erased bool)
}

// startsEmpty reports whether the files have no rows, and a log is to take their place.
func (l *loaded) startsEmpty(s *Summary) bool { return l.options.Live != nil && s.Rows == 0 }

// liveLayout gives the columns of a data set that has no file: those that its events fill.
func liveLayout(o Options, all []events.Event) *layout {
	names := []string{"user", "item", cmp.Or(o.Columns.Value, "value"), "time", "event"}
	l := &layout{head: &table.Head{File: "the live log", Form: "live events", Names: names, Width: len(names), Stored: len(names)}}
	l.at = [roleCount]int{userRole, itemRole, valueRole, timeRole, eventRole, heading.Absent}
	if o.Columns.Value == None || !slices.ContainsFunc(all, func(e events.Event) bool { return e.Value == e.Value }) {
		l.at[valueRole] = heading.Absent
	}
	if len(o.EventWeights)+len(o.SeenEvents) == 0 && !slices.ContainsFunc(all, func(e events.Event) bool { return e.Kind != "" }) {
		l.at[eventRole] = heading.Absent
	}
	return l
}

// joinLive erases rows, and adds the later events as if they were the files' last rows. That
// comes after all that is judged by the bulk of the rows, so an event can change no such judgement.
func (l *loaded) joinLive(ids *[2]ranked, s *Summary) error {
	s.NewestRow = microsOf(l.stamps.hi)
	logged, err := l.options.Live.Events(s.NewestRow)
	if err != nil {
		return err
	}
	if l.layout == nil {
		l.layout = liveLayout(l.options, logged)
		s.Form, s.Columns = l.layout.head.String(), l.layout.columns()
	}
	later := l.laterEvents(logged, ids)
	if len(later) > 0 && len(l.blocks) > 0 && s.NewestRow == 0 {
		s.warn("the data set has no times, so all %s were added to it; an export that holds them too must have a time column", Count(len(later), "live event"))
	}
	if l.options.Live.Erased != nil {
		l.erase(ids[userRole])
	}
	s.Rows, s.LiveEvents = s.Rows+int64(len(later)), int64(len(later))
	l.addEvents(later, ids)
	s.Oldest, s.Newest = timeOf(l.stamps.lo), timeOf(l.stamps.hi)
	return nil
}

func stampOfMicros(micros int64) uint64 { return stampOf(micros/events.Second, micros%events.Second) }

// laterEvents returns the events that are later than the newest row. An export that has only whole
// seconds or days may hold some of those too, which are known by their user and item.
func (l *loaded) laterEvents(logged []events.Event, ids *[2]ranked) []events.Event {
	newest, tick := microsOf(l.stamps.hi), int64(day*events.Second)
	exported := map[[2]int32]int{}
	var cells [roleCount][]uint64
	for i := 0; i < len(l.blocks) && newest > 0 && !l.fractions; i++ {
		b := &l.blocks[i]
		cells[timeRole] = b.unpack(timeRole, cells[timeRole])
		if tick > events.Second && slices.ContainsFunc(cells[timeRole], func(stamp uint64) bool { return stamp>>stampBits%day != 0 }) {
			tick = events.Second
		}
		if !slices.Contains(cells[timeRole], l.stamps.hi) {
			continue
		}
		users, items := b.unpack(userRole, cells[userRole]), b.unpack(itemRole, cells[itemRole])
		for row, stamp := range cells[timeRole] {
			if stamp == l.stamps.hi {
				exported[[2]int32{int32(ids[userRole].index[users[row]]), int32(ids[itemRole].index[items[row]])}]++
			}
		}
	}
	later := logged[:0]
	for _, e := range logged {
		if len(exported) > 0 && newest <= e.Time && e.Time < newest+tick {
			user, knownUser := ids[userRole].Lookup(e.User)
			item, knownItem := ids[itemRole].Lookup(e.Item)
			if pair := [2]int32{user, item}; knownUser && knownItem && exported[pair] > 0 {
				exported[pair]--
				continue
			}
		}
		if e.Time > newest {
			later = append(later, e)
		}
	}
	return later
}

// erase drops each erased user's rows up to the erasure, and those without a time.
func (l *loaded) erase(users ranked) {
	through := map[uint32]uint64{}
	for user := range int32(users.Len()) {
		if time, erased := l.options.Live.Erased(users.At(user)); erased {
			through[uint32(user)] = stampOfMicros(time)
		}
	}
	if len(through) == 0 {
		return
	}
	w := worker{findings: l.newFindings()}
	for _, b := range l.blocks {
		for role := range w.cells {
			w.cells[role] = b.unpack(role, w.cells[role])
		}
		w.dropped, w.drops = resize(w.dropped, b.rows), 0
		clear(w.dropped)
		for row, code := range w.cells[userRole] {
			if last, erased := through[users.index[code]]; erased && w.cells[timeRole][row] <= last {
				w.skip(row, erasedUser)
			}
		}
		if w.drops > 0 {
			memory.Free(b.data)
			w.closeGaps()
			b = newBlock(b.order, &w.cells, &w.space)
		}
		if w.surveyTimes(); b.rows > 0 {
			w.blocks = append(w.blocks, b)
		}
	}
	l.blocks, l.stamps, l.fractions, l.skipped[erasedUser] = w.blocks, w.stamps, w.fractions, w.skipped[erasedUser]
}

// addEvents makes blocks of events, with the columns that the files have.
func (l *loaded) addEvents(all []events.Event, ids *[2]ranked) {
	values := l.valueRange
	if len(l.blocks) > 0 && l.guessesRatings() {
		values, _ = l.ratingRange()
	}
	all = slices.DeleteFunc(all, func(e events.Event) bool {
		why, skipped := l.skipsEvent(e, values)
		if skipped {
			l.skipped[why]++
		}
		return skipped
	})
	var firstCode [2]int
	for role := range ids {
		firstCode[role] = len(ids[role].index)
		ids[role].add(len(all), l.options.IDs == "text", func(i int) string { return [2]string{all[i].User, all[i].Item}[role] })
	}
	w, noValue := worker{findings: l.newFindings()}, cellOf(1)
	if rules := rulesFor(l, &Summary{}); l.layout.has(valueRole) && !rules.Counts {
		noValue = cellOf(float64(events.NoValue))
	}
	for some := range slices.Chunk(all, events.BatchSize) {
		w.cells = [roleCount][]uint64{}
		add := func(role int, cell uint64) { w.cells[role] = append(w.cells[role], cell) }
		for _, e := range some {
			for role := range ids {
				add(role, uint64(firstCode[role]))
				firstCode[role]++
			}
			if l.layout.has(valueRole) && e.Value == e.Value {
				add(valueRole, cellOf(float64(e.Value)))
			} else {
				add(valueRole, noValue)
				l.unrated = l.unrated || noValue != cellOf(1)
			}
			if l.layout.has(timeRole) {
				add(timeRole, stampOfMicros(e.Time))
			}
			if l.layout.has(eventRole) {
				add(eventRole, uint64(l.kinds.liveCode(e.Kind)))
			}
		}
		w.surveyTimes()
		l.blocks = append(l.blocks, newBlock(0, &w.cells, &w.space))
	}
	l.stamps.add(w.stamps)
	l.fractions = l.fractions || w.fractions
}

func (l *loaded) skipsEvent(e events.Event, values valueRange) (why reason, skipped bool) {
	for role, id := range [2]string{e.User, e.Item} {
		if i, excluded := l.ids[role].excluded[id]; excluded {
			l.excluded[role][i] = true
			return excludedUser + reason(role), true
		}
		if l.ids[role].IsMissing(id) {
			return noUser + reason(role), true
		}
	}
	return strayValue, l.layout.has(valueRole) && (e.Value < values.lowest || e.Value > values.highest)
}

// liveCode lets an event that names no kind count, as it does in a request, where the settings list the kinds that do.
func (s *kindSet) liveCode(name string) uint8 {
	if name == "" && s.named > 0 {
		return events.NoKind
	}
	return s.code(name)
}

// add gives the next codes to some ids. Unless they are exact, those in the set keep its spelling, and others lose a ".0".
func (r *ranked) add(count int, exact bool, id func(i int) string) {
	if count == 0 {
		return
	}
	spelled := make([]string, count)
	for i := range spelled {
		if spelled[i] = id(i); exact {
			continue
		}
		if known, found := r.Lookup(spelled[i]); found {
			spelled[i] = r.At(known)
		} else {
			spelled[i] = matrix.Undotted(spelled[i])
		}
	}
	more, index := Rank(spelled)
	union, places := r.Union(more)
	_, morePlaces := more.Union(r.IDs)
	for code, i := range r.index {
		r.index[code] = uint32(places[i])
	}
	for _, i := range index {
		r.index = append(r.index, uint32(morePlaces[i]))
	}
	r.IDs = union
}

// rateUnrated gives each event without a rating the one that its user gave the item before, or
// else a good one, as a request's history gets.
func rateUnrated(log *events.Log, rules *events.Rules) {
	given := slices.DeleteFunc(memory.Clone(log.Values), func(value float32) bool { return value != value })
	defer memory.Free(given)
	liked := rules.RatingsOf(&matrix.Interactions{ByUser: &matrix.CSR{Values: given}, Scale: matrix.ScaleOf(given)}).Liked
	for user := range int32(log.Users()) {
		h := log.History(user)
		if !slices.ContainsFunc(h.Values, func(value float32) bool { return value != value }) {
			continue
		}
		last := map[int32]float32{}
		for i, item := range h.Items {
			if h.Values[i] == h.Values[i] {
				last[item] = h.Values[i]
			} else if earlier, rated := last[item]; rated {
				h.Values[i] = earlier
			} else {
				h.Values[i] = liked
			}
		}
	}
}
