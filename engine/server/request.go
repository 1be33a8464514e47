package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/recommend"
)

// request holds the parameters of every route, from the query or from a JSON body.
type request struct {
	ids     pathIDs
	options recommend.Options
	user    string
	history []recommend.Event
	writes
	relation string
	search   string
	// arm is the arm that the request asks for, and key stands for its user in the choice of one.
	arm, key string
	// choosingArm is set during the pass that reads only what chooses the arm.
	choosingArm bool
	// listsUsers says that the list holds users.
	listsUsers bool
	// fieldNames are as the request gave them.
	fieldNames []string
	fields     []*catalog.Field
	// given has a bit for each of the route's parameters that the request has set.
	given uint32
}

// parse reads the route's parameters.
func (c *call) parse(route *route) (err error) {
	c.options, c.listsUsers = route.defaults, route.listsUsers
	var body []byte
	if route.method == http.MethodPost {
		if body, err = c.readBody(); err != nil {
			return err
		}
	}
	if err := c.queueIf(len(body) >= largeMessage); err != nil {
		return err
	}
	c.chooseArm(route, body)
	if err := c.parseParameters(route, body); err != nil {
		return err
	}
	if c.fields, err = c.recommender.Fields(c.fieldNames); err != nil {
		return err
	}
	return c.queueIf(c.options.Offset+c.options.N > longList)
}

func (c *call) parseParameters(route *route, body []byte) error {
	if err := c.parseQuery(route); err != nil || len(body) == 0 {
		return err
	}
	return c.parseBody(route, body)
}

func (c *call) parseQuery(route *route) error {
	for pair := range strings.SplitSeq(c.r.URL.RawQuery, "&") {
		if pair == "" {
			continue
		}
		escapedName, escaped, _ := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(escapedName)
		text, textErr := url.QueryUnescape(escaped)
		if err := cmp.Or(nameErr, textErr); err != nil {
			return badParameter(escapedName, "%v; write a percent sign as %%25", err)
		}
		p, err := c.parameter(route, name)
		if err != nil {
			return err
		}
		if p.text == nil {
			return badParameter(name, "belongs in the JSON body")
		}
		if err := p.text(c, text); err != nil {
			return badParameter(name, "%v", err)
		}
	}
	return nil
}

func (c *call) parseBody(route *route, body []byte) error {
	d := jx.DecodeBytes(body)
	if err := d.Validate(); err != nil {
		clearer := json.Unmarshal(body, new(json.RawMessage))
		return refuse(http.StatusBadRequest, "the body is not JSON: %v", cmp.Or(clearer, err))
	}
	d.ResetBytes(body)
	members, err := d.ObjIter()
	if err != nil {
		return refuse(http.StatusBadRequest, `the body must be a JSON object, such as {"user": "196"}`)
	}
	for members.Next() {
		name := string(members.Key())
		p, err := c.parameter(route, name)
		if err != nil {
			return err
		}
		if d.Next() == jx.Null {
			err = d.Skip()
		} else {
			err = p.json(c, d)
		}
		if err != nil {
			return badParameter(name, "%v", err)
		}
	}
	return nil
}

// parameter returns the parser of a parameter, and notes that the request has set it.
func (c *call) parameter(route *route, name string) (parameter, error) {
	at, p := slices.Index(route.parameters, name), parameters[name]
	if write, ok := writeParameters[name]; ok && route.writes {
		p = write
	}
	switch {
	case c.choosingArm && !choosesArm(name):
		return skippedParameter, nil
	case at < 0:
		return p, badParameter(name, "unknown parameter; %s takes %s", route.path, strings.Join(route.parameters, ", "))
	case !p.repeats && c.given&(1<<at) != 0:
		return p, badParameter(name, "is given more than once")
	}
	c.given |= 1 << at
	return p, nil
}

var errBodyTooLarge = refuse(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d bytes", maxBody)

// readBody reserves memory for the whole of a large body at once. Piece by piece, many
// requests would each get a part of the budget, and none enough.
func (c *call) readBody() ([]byte, error) {
	size := c.r.ContentLength
	if size > maxBody {
		return nil, errBodyTooLarge
	}
	body := bytes.NewBuffer(c.reply.Buf) // free until the body is parsed
	_, err := io.CopyN(body, c.r.Body, largeMessage)
	if err == nil {
		if size < 0 {
			size = maxBody
		}
		if c.bodyMemory, err = reserve(c.bodies, size); err != nil {
			return nil, err
		}
		body.Grow(int(size))
		_, err = io.CopyN(body, c.r.Body, maxBody+1-largeMessage)
	}
	switch {
	case body.Len() > maxBody:
		return nil, errBodyTooLarge
	case !errors.Is(err, io.EOF):
		return nil, refuse(http.StatusBadRequest, "the body could not be read: %v", err)
	}
	return bytes.TrimPrefix(body.Bytes(), []byte("\ufeff")), nil
}
