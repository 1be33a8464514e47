package server

import (
	"fmt"
	"strconv"
	"time"

	"github.com/go-faster/jx"

	"kindred.dev/kindred/engine/recommend"
)

func readHistory(c *call, d *jx.Decoder) error {
	const example = `must be like [{"item": "50", "value": 5}]`
	if d.Next() != jx.Array {
		return fmt.Errorf("%s, but is a JSON %s", example, d.Next())
	}
	for events, _ := d.ArrIter(); events.Next(); {
		event, err := readEvent(d, func([]byte) *string { return nil })
		if err != nil {
			return fmt.Errorf("%s, but event %d %w", example, len(c.history)+1, err)
		}
		c.history = append(c.history, event)
	}
	return nil
}

// readEvent also reads the further texts for which other has a place.
func readEvent(d *jx.Decoder, other func(name []byte) *string) (event recommend.Event, err error) {
	if d.Next() != jx.Object {
		return event, fmt.Errorf("is a JSON %s", d.Next())
	}
	for members, _ := d.ObjIter(); err == nil && members.Next(); {
		switch name, kind := members.Key(), d.Next(); {
		case string(name) == "item" && kind == jx.String:
			event.Item, err = d.Str()
		case string(name) == "value" && kind == jx.Number:
			value, _ := strconv.ParseFloat(rawValue(d), 64) // too great a number is infinite, and refused as such
			event.Value = &value
		case string(name) == "event" && kind == jx.String:
			event.Kind, err = d.Str()
		case string(name) == "time" && (kind == jx.String || kind == jx.Number):
			event.Time, err = readTime(d)
		case kind == jx.Null && (string(name) == "value" || string(name) == "event" || string(name) == "time" || other(name) != nil):
			err = d.Skip()
		case kind == jx.String && other(name) != nil:
			text := other(name)
			*text, err = d.Str()
		default:
			err = fmt.Errorf("has %.40q as a JSON %s", name, kind)
		}
	}
	return event, err
}

// readTime reads an RFC 3339 time, or Unix seconds.
func readTime(d *jx.Decoder) (time.Time, error) {
	const maxSeconds = 1e11 // more would be milliseconds, or the year 5000
	text := rawValue(d)
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 && seconds < maxSeconds {
		return time.UnixMicro(int64(seconds * 1e6)), nil
	}
	var at time.Time
	if at.UnmarshalJSON([]byte(text)) != nil {
		return at, fmt.Errorf(`has the time %.40s, which is neither like "2027-01-04T10:00:00Z" nor Unix seconds`, text)
	}
	return at, nil
}
