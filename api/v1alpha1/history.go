package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Measurement holds the figures that the gate compares.
type Measurement struct {
	// How many items it knows.
	// +optional
	Items int64 `json:"items,omitempty"`

	// How many pairs of user and item it holds.
	// +optional
	Interactions int64 `json:"interactions,omitempty"`

	// How many pairs of item and attribute have a value in its catalogue.
	// +optional
	CatalogValues int64 `json:"catalogValues,omitempty"`

	// Its quality on held-out data.
	// +optional
	Metrics map[string]float64 `json:"metrics,omitempty"`

	// How many users the metrics rest on.
	// +optional
	EvaluatedUsers int64 `json:"evaluatedUsers,omitempty"`

	// How the metrics were measured. Only those of equal protocols are compared.
	// +optional
	Protocol string `json:"protocol,omitempty"`
}

// Comparison tells what new data did to a revision from what an edit did.
type Comparison struct {
	// Whether new data played no part: the files are those of `previous`, or `dataset.uri` was edited.
	// +optional
	SameData bool `json:"sameData,omitempty"`

	// The same for the catalogue.
	// +optional
	SameCatalog bool `json:"sameCatalog,omitempty"`

	// The figures of the settings of `previous` on this revision's data.
	// +optional
	Control *Measurement `json:"control,omitempty"`

	// The figures of `previous`, measured again by a random split, as `control` then is. Absent where its own figures can be compared.
	// +optional
	Baseline *Measurement `json:"baseline,omitempty"`

	// Where `previous` has another protocol: the metrics of `control`, measured again as this revision's are.
	// +optional
	Remeasured map[string]float64 `json:"remeasured,omitempty"`
}

// Summary is what the gate needs to know of a revision.
type Summary struct {
	// The revision's name.
	// +required
	Revision string `json:"revision"`

	// How many users it knows.
	// +optional
	Users int64 `json:"users,omitempty"`

	Measurement `json:",inline"`

	// A digest of `dataset`: its address and how it is read.
	// +optional
	ReadingDigest string `json:"readingDigest,omitempty"`

	// A digest of all that names the revision, except the data itself and `rebuild`.
	// +optional
	SettingsDigest string `json:"settingsDigest,omitempty"`

	// Whether the data had a `_SUCCESS` file beside it.
	// +optional
	SuccessMarker bool `json:"successMarker,omitempty"`
}

// RevisionInfo is what a revision's manifest says of it.
type RevisionInfo struct {
	Summary `json:",inline"`

	// When it was built.
	// +optional
	Time metav1.Time `json:"time,omitzero"`

	// How long the build took.
	// +optional
	BuildSeconds float64 `json:"buildSeconds,omitempty"`

	// The size of what a serving pod loads.
	// +optional
	Bytes int64 `json:"bytes,omitempty"`

	// The metrics of recommending the most popular items to everyone.
	// +optional
	Popularity map[string]float64 `json:"popularity,omitempty"`

	// The settings that tuning chose, named as in the spec. `values` is `dataset.values`.
	// +optional
	Tuned *Tuned `json:"tuned,omitempty"`

	// The names of the exported files in the revision's folder.
	// +listType=atomic
	// +optional
	Exports []string `json:"exports,omitempty"`

	// What the build skipped or doubted.
	// +listType=atomic
	// +optional
	Warnings []string `json:"warnings,omitempty"`

	// The name, counts and metrics of the revision that was served when this one was last built or reused.
	// +optional
	Previous *Summary `json:"previous,omitempty"`

	// What the gate needs to tell the effect of new data from that of an edit.
	// +optional
	Comparison *Comparison `json:"comparison,omitempty"`
}

// Tuned holds the settings that tuning chose, as they would be written in the spec.
type Tuned struct {
	Algorithm `json:",inline"`

	// The choice for dataset.values.
	// +optional
	Values string `json:"values,omitempty"`
}

// Verdict is what the gate says of a revision.
type Verdict string

// The verdicts.
const (
	Accepted Verdict = "Accepted"
	Rejected Verdict = "Rejected"
	// Overridden marks a revision that fails the gate now, but was served or accepted before.
	Overridden Verdict = "Overridden"
)

// HistoryEntry is a kept revision.
type HistoryEntry struct {
	RevisionInfo `json:",inline"`

	// The prefix that holds the revision's folder.
	// +required
	Location string `json:"location"`

	// Accepted or Rejected by the gate; Overridden if it fails the gate now, but was served or accepted before.
	// +required
	Verdict Verdict `json:"verdict"`

	// Why it fails the gate, or that it does no better than popularity.
	// +optional
	Message string `json:"message,omitempty"`

	// Whether the gate has ever accepted it. Only such a revision takes the place of a damaged one.
	// +optional
	WasAccepted bool `json:"wasAccepted,omitempty"`

	// Which of its files is missing or changed, if one is.
	// +optional
	Damage string `json:"damage,omitempty"`

	// When it was last found whole after damage.
	// +optional
	RepairedAt *metav1.Time `json:"repairedAt,omitempty"`
}

// Entry returns a revision's entry in the history, or nil.
func (s *Status) Entry(revision string) *HistoryEntry {
	for i := range s.History {
		if s.History[i].Revision == revision {
			return &s.History[i]
		}
	}
	return nil
}

// Unpinned returns what is served with no pin: the latest accepted revision, unless the one that is
// served now is later still. It is empty if the history has neither.
func (s *Status) Unpinned(served string) string {
	for _, entry := range s.History {
		if entry.Verdict == Accepted || entry.Revision == served {
			return entry.Revision
		}
	}
	return ""
}
