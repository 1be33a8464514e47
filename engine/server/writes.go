package server

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parse"
)

// The limits of a write.
const (
	maxBatch = 10_000
	// maxName bounds the bytes of a kind of event, of an attribute's name and of a revision's.
	maxName = 256
	// maxAttribute bounds the bytes of one attribute's values.
	maxAttribute = 16 << 10
	// maxFuture is how far ahead an event's time may be. A later one would move every build's window.
	maxFuture = 24 * time.Hour
)

// writes holds the parameters of the routes that write.
type writes struct {
	events []live.Event
	// revisions holds the revision that each event names, if any.
	revisions []string
	changes   []catalog.Change
}

var writeParameters = map[string]parameter{"events": {json: readLiveEvents}, "items": {json: readItemChanges}}

// readBatch reads an array of objects. An error names the one at fault by its place.
func readBatch(d *jx.Decoder, noun string, read func() error) error {
	if d.Next() != jx.Array {
		return fmt.Errorf("must be an array, but is a JSON %s", d.Next())
	}
	count := 0
	for elements, _ := d.ArrIter(); elements.Next(); {
		if count++; count > maxBatch {
			return fmt.Errorf("has more than the limit of %d; send several batches", maxBatch)
		}
		if err := read(); err != nil {
			return fmt.Errorf("%s %d %w; nothing of the batch was kept", noun, count, err)
		}
	}
	return nil
}

func readLiveEvents(c *call, d *jx.Decoder) error {
	c.events = []live.Event{}
	latest := time.Now().Add(maxFuture)
	return readBatch(d, "event", func() error {
		var e live.Event
		var revision string
		sent, err := readEvent(d, func(name []byte) *string {
			switch string(name) {
			case "user":
				return &e.User
			case "id":
				return &e.ID
			case "revision":
				return &revision
			}
			return nil
		})
		if err == nil {
			err = cmp.Or(c.checkID("user", e.User, matrix.UserMode), c.checkID("item", sent.Item, matrix.ItemMode),
				checkText("kind of event", sent.Kind, maxName), checkText("revision", revision, maxName), checkText("id", e.ID, parse.MaxID),
				c.checkValue(sent.Value), checkTime(sent.Time, latest))
		}
		e.Event = sent.Of(e.User)
		c.events, c.revisions = append(c.events, e), append(c.revisions, revision)
		return err
	})
}

func (c *call) checkID(name, id string, mode matrix.Mode) error {
	if id == "" {
		return errors.New("has no " + name)
	}
	rules := parse.IDRules{Users: mode == matrix.UserMode, Exact: c.manifest.Dataset["ids"] == "text"}
	if err := rules.Check(id); err != nil {
		return fmt.Errorf("has the %s %.40q, which %w", name, id, err)
	}
	return nil
}

func checkText(name, text string, limit int) error {
	if len(text) > limit || !utf8.ValidString(text) {
		return fmt.Errorf("has the %s %.40q, which must be UTF-8 of at most %d bytes", name, text, limit)
	}
	return nil
}

func (c *call) checkValue(value *float64) error {
	scale := cmp.Or(c.model.Rules.Scale, &matrix.Scale{Min: -events.MaxValue, Max: events.MaxValue})
	if value != nil && (math.IsNaN(*value) || *value < scale.Min || *value > scale.Max) {
		return fmt.Errorf("has the value %g, which is outside the scale from %g to %g", *value, scale.Min, scale.Max)
	}
	return nil
}

func checkTime(at, latest time.Time) error {
	if !at.IsZero() && (at.UnixMicro() <= 0 || at.After(latest)) {
		return fmt.Errorf("has the time %s, which is before 1970 or more than a day ahead", at.UTC().Format(time.RFC3339))
	}
	return nil
}

func readItemChanges(c *call, d *jx.Decoder) error {
	c.changes = []catalog.Change{}
	return readBatch(d, "item", func() error {
		change, err := readItemChange(d)
		if err == nil {
			err = c.checkID("id", change.ID, matrix.ItemMode)
		}
		c.changes = append(c.changes, change)
		return err
	})
}

func readItemChange(d *jx.Decoder) (change catalog.Change, err error) {
	if d.Next() != jx.Object {
		return change, fmt.Errorf("is a JSON %s", d.Next())
	}
	readAttribute := func(d *jx.Decoder, name string) error {
		values, err := readValues(d)
		if err != nil {
			return fmt.Errorf("has an attribute %.40q that %w", name, err)
		}
		if change.Attributes = append(change.Attributes, catalog.Attribute{Name: name, Values: values}); name == "" {
			return errors.New("has an attribute with no name")
		}
		return checkText("attribute", name, maxName)
	}
	for members, _ := d.ObjIter(); err == nil && members.Next(); {
		switch name, kind := string(members.Key()), d.Next(); {
		case name == "id" && kind == jx.String:
			change.ID, err = d.Str()
		case name == "available" && kind == jx.Bool:
			change.Available = new(rawValue(d) == "true")
		case name == catalog.Title && kind == jx.String:
			err = readAttribute(d, name)
		case name == "attributes" && kind == jx.Object:
			for attributes, _ := d.ObjIter(); err == nil && attributes.Next(); {
				err = readAttribute(d, string(attributes.Key()))
			}
		case kind == jx.Null && (name == "available" || name == catalog.Title || name == "attributes"):
			err = d.Skip()
		default:
			err = fmt.Errorf("has %.40q as a JSON %s", name, kind)
		}
	}
	return change, err
}

// readValues takes an array of values, or one. Null and empty text are none, as in a catalogue.
func readValues(d *jx.Decoder) (values []string, err error) {
	size := 0
	readOne := func(d *jx.Decoder) error {
		var value string
		switch kind := d.Next(); kind {
		case jx.String:
			value, _ = d.Str() // the document is valid
		case jx.Number, jx.Bool:
			value = rawValue(d)
		case jx.Null:
			return d.Skip()
		default:
			return fmt.Errorf(`must be like ["9.5"], but holds a JSON %s`, kind)
		}
		if size += len(value); size > maxAttribute || !utf8.ValidString(value) {
			return fmt.Errorf("must be UTF-8 of at most %d bytes", maxAttribute)
		}
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
		return nil
	}
	if d.Next() != jx.Array {
		err = readOne(d)
		return values, err
	}
	for elements, _ := d.ArrIter(); err == nil && elements.Next(); {
		err = readOne(d)
	}
	return values, err
}

// written is the reply to a write.
type written struct {
	Revision string `json:"revision"`
	Accepted int    `json:"accepted"`
	// Duplicates counts the accepted events that the pod knew by their ids.
	Duplicates int `json:"duplicates,omitempty"`
}

// write stores something. It waits for the store and not for a thread, so it gives up its place in the work queue.
func (c *call) write(store func(*live.Replica) error) error {
	c.releaseSlot()
	err := store(c.live.replica)
	if fault.ReasonOf(err) == fault.StorageUnavailable {
		return refuse(http.StatusServiceUnavailable, "the live log could not be written; send the same request again, and see the server's log for the cause")
	}
	return err
}

func (c *call) addEvents() error {
	if c.events == nil {
		return badParameter("events", `is missing; send {"events": [{"user": "196", "item": "50"}]}`)
	}
	var retries []bool
	err := c.write(func(r *live.Replica) (err error) {
		retries, err = r.AddEvents(c.events)
		return err
	})
	if err != nil {
		return err
	}
	reply := written{Revision: c.manifest.Revision, Accepted: len(c.events)}
	for i, revision := range c.revisions {
		if retries[i] {
			reply.Duplicates++
		} else if revision != "" {
			c.liveMetrics.countResult(revision)
		}
	}
	c.liveMetrics.events.Add(float64(reply.Accepted - reply.Duplicates))
	return c.encode(reply)
}

func (c *call) setItems() error {
	if c.changes == nil {
		return badParameter("items", `is missing; send {"items": [{"id": "50", "available": false}]}`)
	}
	if err := c.write(func(r *live.Replica) error { return r.SetItems(c.changes) }); err != nil {
		return err
	}
	c.eachArm(func(arm *Snapshot) { arm.live.updateItems() })
	return c.encode(written{Revision: c.manifest.Revision, Accepted: len(c.changes)})
}

// erase succeeds for an unknown user too, since the next export may have them.
func (c *call) erase() error {
	id := c.ids[0]
	// An export in local time can have rows that seem later than now.
	var last int64
	c.eachArm(func(arm *Snapshot) {
		user, _ := arm.recommender.FindUser(id)
		last = max(last, user.LastStored())
	})
	if err := c.write(func(r *live.Replica) error { return r.Erase(id, last) }); err != nil {
		return err
	}
	return c.encode(written{Revision: c.manifest.Revision, Accepted: 1})
}
