package evaluate

import (
	"cmp"
	"fmt"
	"slices"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
)

// Given returns the split that trains on all of data, and scores on test. Both are
// models without a table that have their logs, each with ids of its own.
func Given(data, test *model.Model, o Options) (*Split, error) {
	if o.Protocol == TopRated || o.Split != "" || o.Fraction != 0 || o.From != "" {
		return nil, invalid("a test set is a split of its own; leave out the split, the fraction, the cut-off and the %s protocol", TopRated)
	}
	unbounded := o
	unbounded.RelevantFrom = nil // it applies to the values of the test set
	if err := cmp.Or(unbounded.check(data.Interactions), o.checkRelevant(test.Interactions)); err != nil {
		return nil, err
	}
	o = o.WithDefaults()
	c := newCaseMaker(data, data.Log, o)
	c.hiddenRules.Window, c.hiddenRules.Ratings = 0, cmp.Or(data.Rules.Ratings, test.Rules.Ratings)
	t := newTranslator(data, test)
	if !t.sharesItems {
		return nil, fault.New(fault.InvalidData, "the test set shares no item with the training data; check that both have the same ids and columns")
	}
	for _, user := range newHashes(test.Interactions, o.Seed).order() {
		if c.full() {
			break
		}
		future := t.translate(test.Log.History(user))
		if own, known := data.Interactions.Users.Find(test.Interactions.Users.At(user)); known {
			c.add(own, data.Log.History(own), future)
		} else {
			c.add(visitor, events.History{}, future)
		}
	}
	s := &Split{Train: data, Notes: c.notes(), options: o, protocol: o.describe("split=file"), rounds: []round{c.round}}
	switch {
	case c.users > 0:
	case c.repeaters > 0: // every list misses, and that is the figure
		s.rounds[0].users = c.repeaters
	case len(c.cases) == 0:
		return nil, fault.New(fault.InvalidData, "the test set shares no user with the training data, and has no user with events at two times; check that both have the same ids and columns")
	default:
		return nil, c.whyNobody()
	}
	return s, nil
}

// notes tells how the users of a test set were treated.
func (c *caseMaker) notes() (notes []string) {
	if c.visitors > 0 {
		notes = append(notes, fmt.Sprintf("the data set lacks %d of the test set's users; they are scored as visitors, whose history is their earlier test events", c.visitors))
	}
	if c.strangers > 0 {
		notes = append(notes, fmt.Sprintf("%d of the test set's users are not scored, since nothing is known of them before their last events", c.strangers))
	}
	if c.repeaters > 0 {
		notes = append(notes, fmt.Sprintf("%d of the test set's users have only items that they had seen, which their lists leave out; --repeats scores the lists that allow those", c.repeaters))
	}
	return notes
}

// translator gives the events of a test set the numbers that items and kinds have in training.
type translator struct {
	items       []int32
	kinds       []uint8
	sharesItems bool
	timed       bool
}

func newTranslator(data, test *model.Model) *translator {
	known, items := data.Interactions.Items, test.Interactions.Items
	t := &translator{items: make([]int32, items.Len()), timed: test.Rules.Timed()}
	for item := range int32(items.Len()) {
		t.items[item] = indexOr(known, items.At(item), int32(known.Len())+item)
		t.sharesItems = t.sharesItems || int(t.items[item]) < known.Len()
	}
	for _, kind := range test.Rules.Kinds {
		t.kinds = append(t.kinds, data.Rules.FindKind(kind.Name))
	}
	return t
}

func indexOr(ids matrix.IDs, id string, otherwise int32) int32 {
	if index, found := ids.Find(id); found {
		return index
	}
	return otherwise
}

func (t *translator) translate(h events.History) events.History {
	h.Items, h.Kinds = slices.Clone(h.Items), slices.Clone(h.Kinds)
	for i, item := range h.Items {
		h.Items[i] = t.items[item]
	}
	for i, kind := range h.Kinds {
		h.Kinds[i] = t.kinds[kind]
	}
	if !t.timed {
		h.Times = nil
	}
	return h
}
