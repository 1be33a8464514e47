package server

import (
	"cmp"
	"net/http"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/recommend"
)

func (c *call) recommendationsByID() error {
	c.user = c.ids[0]
	return c.recommendations()
}

func (c *call) recommendations() error {
	results, err := c.personal(c.options)
	if err == nil {
		c.metrics.countList(results, &c.series)
	}
	return c.list(results, err)
}

func (c *call) personal(o recommend.Options) ([]recommend.Result, error) {
	user, _, err := c.findUser()
	if err != nil {
		return nil, err
	}
	if err := c.queueIf(c.recommender.Costly(user, o)); err != nil {
		return nil, err
	}
	return c.recommender.Recommend(c.r.Context(), user, o)
}

// anyUser is findUser for a route that takes no history, and so cannot fail.
func (c *call) anyUser() recommend.User {
	user, _, _ := c.findUser()
	return user
}

func (c *call) knownUser() (recommend.User, error) {
	c.user = c.ids[0]
	user, known, err := c.findUser()
	if !known {
		return user, refuse(http.StatusNotFound, "the model has no user %q", c.user)
	}
	return user, err
}

func (c *call) knownItem(id string) (int32, error) {
	item, known := c.recommender.FindItem(id)
	if !known {
		c.metrics.unknownItems.Inc()
		return 0, refuse(http.StatusNotFound, "the model has no item %q", id)
	}
	return item, nil
}

// rank orders the given items. Those that the model lacks come last, as given,
// so that a page of search results loses no new product.
func (c *call) rank() error {
	o := c.options
	switch {
	case o.Only == nil:
		return badParameter("items", "is missing; send the ids to put in order")
	case len(o.Only) > maxN:
		return badParameter("items", "%d are more than the limit of %d", len(o.Only), maxN)
	}
	o.N, o.Offset = o.Offset+cmp.Or(o.N, maxN), 0
	results, err := c.personal(o)
	if err != nil {
		return err
	}
	unknown := c.unknownItems(o)
	c.metrics.unknownItems.Add(float64(len(unknown)))
	if o.NoFallback || len(o.Filter) > 0 {
		unknown = nil
	}
	from, known := c.options.Offset, len(results)
	unknown = unknown[:min(len(unknown), o.N-known)]
	c.writeList(results[min(from, known):], unknown[min(max(0, from-known), len(unknown)):])
	return nil
}

// unknownItems returns each id to rank that the model lacks, once, unless it is excluded.
func (c *call) unknownItems(o recommend.Options) (unknown []string) {
	skip := map[string]bool{}
	for _, id := range o.Exclude {
		skip[id] = true
	}
	for _, id := range o.Only {
		if _, known := c.recommender.FindItem(id); !known && !skip[id] {
			unknown, skip[id] = append(unknown, id), true
		}
	}
	return unknown
}

func (c *call) similarItems() error {
	item, err := c.knownItem(c.ids[0])
	if err != nil {
		return err
	}
	by := recommend.Relation(c.relation)
	if err := c.queueIf(c.model.Settings.Mode != matrix.ItemMode && by != recommend.ByNext && by != recommend.ByAlike); err != nil {
		return err
	}
	return c.list(c.recommender.SimilarItems(item, by, c.options))
}

func (c *call) similarUsers() error {
	user, err := c.knownUser()
	if err != nil {
		return err
	}
	if err := c.queueIf(c.model.Settings.Mode != matrix.UserMode || c.recommender.Costly(user, c.options)); err != nil {
		return err
	}
	return c.list(c.recommender.SimilarUsers(user, c.options))
}

func (c *call) audience() error {
	item, err := c.knownItem(c.ids[0])
	if err == nil {
		err = c.queueIf(true)
	}
	if err != nil {
		return err
	}
	return c.list(c.recommender.Audience(item, c.options))
}

func (c *call) popular() error { return c.list(c.recommender.Popular(c.anyUser(), c.options)) }

func (c *call) trending() error { return c.list(c.recommender.Trending(c.anyUser(), c.options)) }

func (c *call) searchItems() error {
	if err := c.queueIf(true); err != nil {
		return err
	}
	return c.list(c.recommender.Search(c.search, c.options))
}

func (c *call) userHistory() error {
	user, err := c.knownUser()
	if err != nil {
		return err
	}
	return c.list(c.recommender.History(user, c.options))
}

func (c *call) prediction() error {
	c.user = c.ids[0]
	item, err := c.knownItem(c.ids[1])
	if err == nil {
		err = c.queueIf(true)
	}
	if err != nil {
		return err
	}
	predictions, err := c.recommender.Predictor().Items(c.r.Context(), c.anyUser().Query, []int32{item})
	if err != nil {
		return err
	}
	p := predictions[0]
	return c.encode(struct {
		Revision string  `json:"revision"`
		User     string  `json:"user"`
		Item     string  `json:"item"`
		Rating   float64 `json:"rating"`
		Raw      float64 `json:"raw"`
		Support  int     `json:"support"`
	}{c.manifest.Revision, c.user, c.ids[1], p.Rating, p.Raw, p.Support})
}
