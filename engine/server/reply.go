package server

import (
	"strconv"

	"github.com/go-faster/jx"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/recommend"
)

// reply is a response body, whose lists are written without reflection or allocation.
// With encoding/json, a whole request with fields=* takes 1.3 (n=10) to 2 (n=100) times the CPU.
type reply struct{ jx.Writer }

// element writes text, after a comma unless an array or object has just begun.
func (r *reply) element(text string) {
	if last := r.Buf[len(r.Buf)-1]; last != '[' && last != '{' {
		r.Buf = append(r.Buf, ',')
	}
	r.raw(text)
}

func (r *reply) raw(text string) { r.Buf = append(r.Buf, text...) }

func (r *reply) number(before string, number float32) {
	r.Buf = strconv.AppendFloat(append(r.Buf, before...), float64(number), 'g', -1, 32)
}

// beginResult begins a list's next object.
func (r *reply) beginResult(id string, score float32, source recommend.Source) {
	r.element(`{"id":`)
	r.StrEscape(id)
	r.number(`,"score":`, score)
	r.Buf = append(append(append(r.Buf, `,"source":"`...), source...), '"')
}

// itemFields adds an item's title and attributes, as far as they are among fields and exist.
func (r *reply) itemFields(item int32, fields []*catalog.Field) {
	for _, field := range fields {
		if codes := field.Of(item); field.Name == catalog.Title && len(codes) > 0 {
			r.raw(`,"title":`)
			r.StrEscape(field.Values.At(codes[0]))
		}
	}
	opened := false
	for _, field := range fields {
		if field.Name == catalog.Title {
			continue
		}
		if !opened {
			r.raw(`,"attributes":{`)
			opened = true
		}
		r.element("")
		r.StrEscape(field.Name)
		r.raw(":[")
		for _, code := range field.Of(item) {
			r.element("")
			r.StrEscape(field.Values.At(code))
		}
		r.raw("]")
	}
	if opened {
		r.raw("}")
	}
}

func (c *call) list(results []recommend.Result, err error) error {
	if err == nil {
		c.writeList(results, nil)
	}
	return err
}

// writeList writes results, and after them ids that the model lacks.
func (c *call) writeList(results []recommend.Result, unknown []string) {
	idAt, r := c.recommender.ItemID, &c.reply
	if c.listsUsers {
		idAt = c.model.Interactions.Users.At
	}
	r.raw(`{"revision":`)
	r.StrEscape(c.manifest.Revision)
	r.raw(`,"items":[`)
	for _, result := range results {
		r.beginResult(idAt(result.Index), result.Score, result.Source)
		r.itemFields(result.Index, c.fields)
		if result.Why != nil {
			c.writeExplanation(result.Why)
		}
		r.raw("}")
	}
	for _, id := range unknown {
		r.beginResult(id, 0, "unknown")
		r.raw("}")
	}
	r.raw("]}\n")
}

func (c *call) writeExplanation(why *recommend.Explanation) {
	r := &c.reply
	r.raw(`,"explanation":{"because":[`)
	for _, reason := range why.Reasons {
		r.element(`{"id":`)
		r.StrEscape(c.recommender.ItemID(reason.Item))
		r.number(`,"value":`, reason.Value)
		r.number(`,"contribution":`, reason.Contribution)
		r.itemFields(reason.Item, c.fields)
		r.raw("}")
	}
	r.number(`],"remainder":`, why.Remainder)
	if why.Signals != nil {
		r.raw(`,"signals":{`)
		for _, part := range why.Signals {
			r.element("")
			r.StrEscape(part.Name)
			r.number(":", part.Contribution)
		}
		r.raw("}")
	}
	r.raw("}")
}
