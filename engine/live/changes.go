package live

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

// The limits of the changes, all of which each pod holds.
const (
	// MaxErasures bounds the users who were ever erased.
	MaxErasures = 1_000_000
	// MaxItemBytes bounds the changes of items. Each value or flag counts as its text and entryBytes.
	MaxItemBytes = 64 << 20
	// MaxAttributes bounds the names of the attributes that they set.
	MaxAttributes = 64

	entryBytes = 128
)

// changes is the state that the stream of changes adds up to. The last writer wins, for each
// user and for each attribute of an item, so the order in which records arrive does not matter.
type changes struct {
	erasures   map[digest]erasure
	items      map[itemKey]record
	itemBytes  int
	attributes map[string]bool
	// itemsVersion counts the updates of items.
	itemsVersion uint64
}

type erasure struct {
	position
	// rowsThrough is the time up to which a data set's rows are erased.
	rowsThrough int64
}

// itemKey is what a record sets.
type itemKey struct {
	kind            recordKind
	item, attribute string
}

func newChanges() *changes {
	return &changes{erasures: map[digest]erasure{}, items: map[itemKey]record{}, attributes: map[string]bool{}}
}

func (r record) itemKey() itemKey {
	t := r.texts()
	return itemKey{r.kind(), matrix.Undotted(t.next()), t.next()}
}

func (r record) erased() digest {
	t := r.texts()
	return asDigest(t.next())
}

func (c *changes) add(r record) {
	if r.kind() == erasureRecord {
		if last, ok := c.erasures[r.erased()]; !ok || last.compare(r.position()) < 0 {
			c.erasures[r.erased()] = erasure{r.position(), max(r.time(), r.received())}
		}
		return
	}
	if last := c.items[r.itemKey()]; last == nil || oldestFirst(last, r) < 0 {
		c.itemBytes += c.growth(r)
		r = bytes.Clone(r)
		key := r.itemKey()
		delete(c.items, key) // the old key holds the old record's memory
		if c.items[key] = r; key.kind == attributeRecord {
			c.attributes[key.attribute] = true
		}
		c.itemsVersion++
	}
}

func (c *changes) growth(r record) int {
	if last := c.items[r.itemKey()]; last != nil {
		return len(r) - len(last)
	}
	return len(r) - textsAt + entryBytes
}

// isCurrent reports whether no later record is known to replace r.
func (c *changes) isCurrent(r record) bool {
	if r.kind() == erasureRecord {
		return c.erasures[r.erased()].compare(r.position()) <= 0
	}
	last := c.items[r.itemKey()]
	return last == nil || oldestFirst(last, r) <= 0
}

// erasureOf returns a user's last erasure.
func (c *changes) erasureOf(user string) (e erasure, ok bool) {
	if len(c.erasures) > 0 {
		e, ok = c.erasures[digestOf(matrix.Undotted(user))]
	}
	return e, ok
}

// erases reports whether an event came before an erasure of its user.
func (c *changes) erases(r record) bool {
	event, _ := r.event()
	e, erased := c.erasureOf(event.User)
	return erased && r.position().compare(e.position) < 0
}

// admit refuses records that would take the changes past a limit.
func (c *changes) admit(records []record) error {
	growth, attributes := 0, maps.Clone(c.attributes)
	for _, r := range records {
		if r.kind() == erasureRecord {
			if _, again := c.erasures[r.erased()]; !again && len(c.erasures) >= MaxErasures {
				return fault.New(fault.TooLarge, "%d users have been erased, which is the limit; remove them from the export, and start a new live log", MaxErasures)
			}
			continue
		}
		if growth += c.growth(r); r.kind() == attributeRecord {
			attributes[r.itemKey().attribute] = true
		}
	}
	switch {
	case len(attributes) > max(MaxAttributes, len(c.attributes)):
		return fault.New(fault.TooLarge, "live changes can set at most %d different attributes; put the others in the catalogue", MaxAttributes)
	case growth > 0 && c.itemBytes+growth > MaxItemBytes:
		return fault.New(fault.TooLarge, "the changes of items have reached their limit of %d MiB; build a new catalogue in, and they are cleaned up", MaxItemBytes>>20)
	}
	return nil
}

// itemChanges joins records into one change for each item, in the order of the ids.
func itemChanges(records []record) (all []catalog.Change) {
	type keyed struct {
		itemKey
		record
	}
	sorted := make([]keyed, len(records))
	for i, r := range records {
		sorted[i] = keyed{r.itemKey(), r}
	}
	slices.SortFunc(sorted, func(a, b keyed) int {
		return cmp.Or(cmp.Compare(a.item, b.item), cmp.Compare(a.attribute, b.attribute))
	})
	for _, k := range sorted {
		if len(all) == 0 || all[len(all)-1].ID != k.item {
			all = append(all, catalog.Change{ID: k.item})
		}
		change := &all[len(all)-1]
		switch k.itemKey.kind {
		case availableRecord:
			change.Available = new(k.value() != 0)
		case attributeRecord:
			t, attribute := k.texts(), catalog.Attribute{Name: k.attribute}
			for _, _ = t.next(), t.next(); len(t) > 0; {
				attribute.Values = append(attribute.Values, t.next())
			}
			change.Attributes = append(change.Attributes, attribute)
		default:
		}
	}
	return all
}

// itemRecords is the inverse of itemChanges.
func itemRecords(all []catalog.Change) (records []record) {
	for _, change := range all {
		if change.Available != nil && *change.Available {
			records = append(records, newRecord(availableRecord, 0, 1, change.ID))
		} else if change.Available != nil {
			records = append(records, newRecord(availableRecord, 0, 0, change.ID))
		} else if len(change.Attributes) == 0 {
			records = append(records, newRecord(itemRecord, 0, 0, change.ID))
		}
		for _, attribute := range change.Attributes {
			records = append(records, newRecord(attributeRecord, 0, 0, append([]string{change.ID, attribute.Name}, attribute.Values...)...))
		}
	}
	return records
}

// readChanges returns the state of the stream of changes, or of its erasures alone, and the cursor that covers it.
func (l *Log) readChanges(ctx context.Context, withItems bool) (*changes, Cursor, error) {
	listed, err := l.changes.listTwice(ctx)
	if err != nil {
		return nil, nil, err
	}
	c := newChanges()
	return c, listed.reach, l.changes.scan(ctx, listed, nil, listed.reach, func(r record) error {
		if withItems || r.kind() == erasureRecord {
			c.add(r)
		}
		return nil
	})
}
