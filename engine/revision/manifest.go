// Package revision stores a model as immutable, checksummed objects that are
// used in place once mapped. docs/format.md describes the bytes.
package revision

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/store"
)

const (
	// Format is the version of the format that this package writes.
	Format = 2
	// ManifestKey names the object whose presence makes a revision finished.
	ManifestKey = "manifest.json"
	// NewerFormat is the reason for refusing what a later Kindred wrote.
	NewerFormat fault.Reason = "NewerFormat"

	manifestKind    = "kindred.dev/revision"
	maxManifestSize = 1 << 20
)

// Manifest describes a revision and lists its objects.
type Manifest struct {
	Kind     string `json:"kind"`
	Format   int    `json:"format"`
	Checksum string `json:"checksum"`

	Summary
	Created time.Time `json:"created"`
	// Builder is the version of Kindred that wrote the revision.
	Builder   string           `json:"builder,omitempty"`
	Settings  model.Settings   `json:"settings"`
	Scale     matrix.Scale     `json:"scale"`
	Transform matrix.Transform `json:"transform"`
	Least     *float32         `json:"least,omitempty"`
	// Dataset holds the data set's settings as text; see DatasetSettings.
	Dataset map[string]string `json:"dataset,omitempty"`
	// Rules says how events became interactions. Format 1 has Least in its place.
	Rules events.Rules `json:"rules,omitzero"`
	// Inactive counts the users and items that have an id but no interaction, and so are not in Counts.
	Inactive Counts `json:"inactive,omitzero"`
	// Blend says how the blend was fitted, under that ranking.
	Blend *blend.Summary `json:"blend,omitempty"`
	// Live says what the build read of the live log, if it had one.
	Live *live.Mark `json:"live,omitempty"`
	// NotEvaluated says why there is no Evaluation.
	NotEvaluated string `json:"notEvaluated,omitempty"`
	// TablesFrom names the revision of the same interactions whose tables were reused, if any.
	TablesFrom string `json:"tablesFrom,omitempty"`
	// Tuned says that a search chose some of the settings.
	Tuned bool `json:"tuned,omitempty"`
	// Previous is the revision that was served when this one was built.
	Previous *Summary `json:"previous,omitempty"`
	// Operator is what a Job in a cluster adds for later Jobs; see package resource.
	Operator json.RawMessage `json:"operator,omitempty"`
	Source   Source          `json:"source"`
	Seconds  Seconds         `json:"seconds"`
	Objects  []Object        `json:"objects"`
}

// Summary is what one revision is compared with another by.
type Summary struct {
	Revision   string          `json:"revision"`
	Counts     Counts          `json:"counts"`
	Evaluation *quality.Result `json:"evaluation,omitempty"`
	// ReadingDigest covers the data's location and how it was read.
	ReadingDigest string `json:"readingDigest,omitempty"`
	// SettingsDigest covers that and every other setting.
	SettingsDigest string `json:"settingsDigest,omitempty"`
	// SuccessMarker says that _SUCCESS files marked the data as complete.
	SuccessMarker bool `json:"successMarker,omitempty"`
}

// Counts is the size of a data set.
type Counts struct {
	Users        int `json:"users"`
	Items        int `json:"items"`
	Interactions int `json:"interactions"`
}

// Source describes the data that a revision was built from.
type Source struct {
	URI   string `json:"uri,omitempty"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
	// Digest covers the data set's files, the live log and how they were read, but not the catalogue.
	Digest string `json:"digest,omitempty"`
	// LiveEvents counts the logged events that joined the files' rows.
	LiveEvents int64 `json:"liveEvents,omitempty"`
	// CatalogTime is when the catalogue's newest file was written.
	CatalogTime time.Time `json:"catalogTime,omitzero"`
	// Reading records what the columns and cells were taken to mean; see dataset.Reading.
	Reading map[string]string `json:"reading,omitempty"`
	// Warnings tell what the readers skipped, merged or doubted.
	Warnings []string `json:"warnings,omitempty"`
}

// Seconds holds the time that each step of the build took.
type Seconds struct {
	Read       float64 `json:"read"`
	Tune       float64 `json:"tune,omitempty"`
	Evaluate   float64 `json:"evaluate,omitempty"`
	Blend      float64 `json:"blend,omitempty"`
	Neighbours float64 `json:"neighbours"`
	Export     float64 `json:"export,omitempty"`
	Write      float64 `json:"write"`
}

// Total is the time of all steps.
func (s Seconds) Total() float64 {
	return s.Read + s.Tune + s.Evaluate + s.Blend + s.Neighbours + s.Export + s.Write
}

// Object is one file of a revision.
type Object struct {
	// Part says what the object holds.
	Part     string `json:"part"`
	Key      string `json:"key"`
	Size     int64  `json:"size"`
	Checksum string `json:"checksum"`
}

// Size is the number of bytes that Open maps.
func (m *Manifest) Size() (size int64) {
	for _, object := range m.Objects {
		if object.Part != exportPart {
			size += object.Size
		}
	}
	return size
}

// Exports returns the keys of the exported files.
func (m *Manifest) Exports() (keys []string) {
	for _, object := range m.Objects {
		if object.Part == exportPart {
			keys = append(keys, object.Key)
		}
	}
	return keys
}

// DatasetSettings returns the data set's settings by their names in the
// resource. Of a revision that 0.1.0 built, only the values are known.
func (m *Manifest) DatasetSettings() map[string]string {
	settings := map[string]string{}
	maps.Copy(settings, m.Dataset)
	settings["values"] = string(m.Transform)
	return settings
}

// Describe fills in what the model itself tells, and the time.
func (m *Manifest) Describe(of *model.Model) {
	r := of.Interactions
	users, items := r.Active()
	m.Counts = Counts{Users: users, Items: items, Interactions: r.ByUser.Entries()}
	m.Inactive, m.Rules = Counts{Users: r.Users.Len() - users, Items: r.Items.Len() - items}, of.Rules
	m.Settings, m.Scale, m.Transform = of.Settings, r.Scale, r.Transform
	if of.Blend != nil {
		m.Blend = &of.Blend.Summary
	}
	m.Created, m.Objects = time.Now().UTC(), nil
}

// ReadManifest returns the manifest of the revision in s, without reading its
// objects. Where there is none, the error is a fault.NotFound.
func ReadManifest(ctx context.Context, s store.Store) (*Manifest, error) {
	return readManifest(ctx, s, ManifestKey)
}

func readManifest(ctx context.Context, s store.Store, key string) (*Manifest, error) {
	text, err := store.ReadAll(ctx, s, key, maxManifestSize)
	switch reason := fault.ReasonOf(err); {
	case errors.Is(err, store.ErrNoBucket):
		return nil, err
	case reason == fault.NotFound && key == draftKey:
		return nil, fault.New(fault.NotFound, "%s holds no prepared data, so the build must start again", s.URI(""))
	case reason == fault.NotFound:
		return nil, fault.New(fault.NotFound,
			"%s holds no finished model, since it has no %s: name what kindred build wrote, or one revision's folder from a cluster", s.URI(""), key)
	case reason == fault.TooLarge:
		return nil, damaged(s, key, "is too large for a manifest")
	case err != nil:
		return nil, err
	}
	// A later format may give any other field another type.
	var head struct {
		Kind   string `json:"kind"`
		Format int    `json:"format"`
	}
	if json.Unmarshal(text, &head) != nil || head.Kind != manifestKind || head.Format < 1 {
		return nil, damaged(s, key, "is not the manifest of a Kindred model")
	}
	if head.Format > Format {
		return nil, fault.New(NewerFormat, "%s has format %d, and this Kindred reads up to format %d: upgrade Kindred", s.URI(""), head.Format, Format)
	}
	var m Manifest
	if json.Unmarshal(text, &m) != nil || m.Checksum != manifestChecksum(text, m.Checksum) {
		return nil, damaged(s, key, "fails its checksum")
	}
	for _, object := range m.Objects {
		if !isObjectKey(object.Key) {
			return nil, damaged(s, key, "lists a file that is no part of a revision")
		}
	}
	return &m, nil
}

func (m *Manifest) put(ctx context.Context, s store.Store, key string) error {
	m.Kind, m.Format, m.Checksum = manifestKind, Format, blankChecksum
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return fmt.Errorf("encoding the manifest: %w", err)
	}
	m.Checksum = manifestChecksum(text, blankChecksum)
	text = bytes.Replace(text, []byte(blankChecksum), []byte(m.Checksum), 1)
	return s.Put(ctx, key, bytes.NewReader(append(text, '\n')))
}

var blankChecksum = strings.Repeat("0", 32)

// manifestChecksum covers valid JSON apart from its spacing and its own checksum,
// so it holds for fields that this version does not know.
func manifestChecksum(text []byte, own string) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, text) // the caller has parsed or made it
	return checksum(bytes.Replace(compact.Bytes(), []byte(own), []byte(blankChecksum), 1))
}

func damaged(s store.Store, key, problem string) error {
	return fault.New(fault.DamagedRevision, "%s %s: the model is damaged, so build it again", s.URI(key), problem)
}
