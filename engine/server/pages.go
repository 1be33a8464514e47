package server

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/revision"
)

//go:embed openapi.yaml
var openAPIText []byte

var openAPIJSON = sync.OnceValues(func() ([]byte, error) {
	var document map[string]any
	if err := yaml.Unmarshal(openAPIText, &document); err != nil {
		return nil, err
	}
	return json.Marshal(document)
})

func (c *call) openAPI() error {
	document, err := openAPIJSON()
	c.reply.Raw(document)
	return err
}

func (c *call) scrape() error {
	if c.SeparateMetrics {
		return refuse(http.StatusNotFound, "the metrics have a port of their own")
	}
	c.metrics.handler.ServeHTTP(c.w, c.r)
	return nil
}

func (c *call) healthy() error {
	return c.encode(map[string]string{"revision": c.manifest.Revision, "status": "ok"})
}

func (c *call) ready() error {
	if c.draining.Load() {
		return refuse(http.StatusServiceUnavailable, "the server is shutting down")
	}
	return c.healthy()
}

func (c *call) notFound() error {
	return refuse(http.StatusNotFound, "there is no such route; /openapi.json lists them, and a slash in an id is written %%2F")
}

// modelCard describes the model. It leaves out where the data is kept.
func (c *call) modelCard() error {
	m, fields := c.manifest, []string{}
	if described := c.recommender.Catalog(); described != nil {
		for _, field := range described.Fields {
			fields = append(fields, field.Name)
		}
	}
	return c.encode(struct {
		Revision string    `json:"revision"`
		Created  time.Time `json:"created"`
		revision.Counts
		Settings     model.Settings    `json:"settings"`
		Tuned        bool              `json:"tuned,omitempty"`
		Dataset      map[string]string `json:"dataset"`
		Scale        matrix.Scale      `json:"scale"`
		Evaluation   *quality.Result   `json:"evaluation,omitempty"`
		NotEvaluated string            `json:"notEvaluated,omitempty"`
		Blend        *blend.Summary    `json:"blend,omitempty"`
		Fields       []string          `json:"fields"`
		Trending     bool              `json:"trending"`
		ListUsers    bool              `json:"listUsers"`
		Live         bool              `json:"live,omitempty"`
		Canary       *canaryCard       `json:"canary,omitempty"`
	}{m.Revision, m.Created, m.Counts, c.model.Settings, m.Tuned, m.DatasetSettings(), c.model.Interactions.Scale, m.Evaluation, m.NotEvaluated, m.Blend, fields, c.model.Interactions.Trend != nil, c.ListUsers, c.live != nil, c.describeCanary()})
}
