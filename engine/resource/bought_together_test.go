package resource

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/store"
)

func TestBoughtTogetherSample(t *testing.T) {
	folder := os.Getenv("KINDRED_DATA")
	if folder == "" {
		t.Skip("KINDRED_DATA is not set")
	}
	spec, err := ReadManifest("../../config/samples/bought-together.yaml")
	if err != nil {
		t.Fatal(err)
	}
	o, err := Options(spec, store.S3Config{})
	if err != nil {
		t.Fatal(err)
	}
	o.Data.URI = filepath.Join(folder, "online-retail", "online-retail.csv.gz")
	o.Catalog.URI = o.Data.URI
	plan, err := pipeline.NewPlan(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	m, _, err := plan.Train(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, found := m.Interactions.Items.Find("POST"); found || len(m.Catalog.Fields) != 1 {
		t.Errorf("postage is an item (%v), or the catalogue's %d fields are more than titles", found, len(m.Catalog.Fields))
	}
	cakeStand, _ := m.Interactions.Items.Find("22423")
	titles := m.Catalog.Field(catalog.Title)
	for _, item := range m.Table.Row(cakeStand).Index[:3] {
		if title := titles.Values.At(titles.Of(item)[0]); !strings.Contains(title, "REGENCY TEACUP") {
			t.Errorf("the Regency cake stand goes with %q", title)
		}
	}
}
