package resource

import (
	"encoding/json"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/revision"
)

// Record is what a Job keeps in a manifest, so that the gate's verdict outlives a model's
// status, and a later Job can read new data as this one read its own.
type Record struct {
	Dataset *v1alpha1.Dataset `json:"dataset,omitempty"`
	Catalog *v1alpha1.Catalog `json:"catalog,omitempty"`
	// DataDigest and CatalogDigest cover the names and versions of the files.
	DataDigest    string `json:"dataDigest,omitempty"`
	CatalogDigest string `json:"catalogDigest,omitempty"`

	// These are as in the status.
	CatalogValues int64                `json:"catalogValues,omitempty"`
	Previous      *v1alpha1.Summary    `json:"previous,omitempty"`
	Comparison    *v1alpha1.Comparison `json:"comparison,omitempty"`
}

// RecordOf returns a manifest's record. It is empty if the command or Kindred 0.1.0 built the revision.
func RecordOf(m *revision.Manifest) (record Record) {
	if json.Unmarshal(m.Operator, &record) != nil {
		return Record{}
	}
	return record
}
