package client

import (
	"net/url"
	"time"
)

// Arm is one side of a canary. With no canary, the one revision answers both.
type Arm string

// The arms.
const (
	Pinned Arm = "pinned"
	Canary Arm = "canary"
)

func (a Arm) query() url.Values {
	if a == "" {
		return url.Values{}
	}
	return url.Values{"arm": {string(a)}}
}

// Request holds the options of a list, as docs/api.md describes them. Zero values leave the server's
// defaults. The server refuses an option that the list does not take.
type Request struct {
	User string `json:"user,omitempty"`
	// History holds the latest interactions, oldest first.
	History []Interaction `json:"history,omitempty"`

	N       int      `json:"n,omitempty"`
	Offset  int      `json:"offset,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Only leaves out all other ids. Nil allows every id, and an empty slice allows none.
	Only   []string `json:"only,omitzero"`
	Filter []string `json:"filter,omitempty"`
	Cap    []string `json:"cap,omitempty"`
	Boost  []string `json:"boost,omitempty"`
	Fields []string `json:"fields,omitempty"`

	Repeats      *bool    `json:"repeats,omitempty"`
	Fallback     *bool    `json:"fallback,omitempty"`
	Explain      bool     `json:"explain,omitempty"`
	MinDeviation *float64 `json:"minDeviation,omitempty"`
	New          int      `json:"new,omitempty"`
	// By is together, next or alike.
	By string `json:"by,omitempty"`

	Arm Arm `json:"arm,omitempty"`
	// Key chooses a canary's arm where there is no user. A session's id will do.
	Key string `json:"key,omitempty"`
}

// Interaction is something that a user did with an item. Only Item is needed.
type Interaction struct {
	Item  string    `json:"item"`
	Value *float64  `json:"value,omitempty"`
	Kind  string    `json:"event,omitempty"`
	Time  time.Time `json:"time,omitzero"`
}

// Event is an interaction for the live log.
type Event struct {
	User string `json:"user"`
	Interaction
	// ID makes a retry safe: events with the same id count once.
	ID string `json:"id,omitempty"`
	// Revision is that of the list that led to the event.
	Revision string `json:"revision,omitempty"`
}

// ItemChange adds an item or changes it. What it leaves nil stays as it is.
type ItemChange struct {
	ID         string              `json:"id"`
	Title      *string             `json:"title,omitempty"`
	Available  *bool               `json:"available,omitempty"`
	Attributes map[string][]string `json:"attributes,omitempty"`
}

// Written says what a write stored.
type Written struct {
	Revision   string `json:"revision"`
	Accepted   int    `json:"accepted"`
	Duplicates int    `json:"duplicates,omitempty"`
}

// List is a page of results, and the revision that gave them.
type List struct {
	Revision string   `json:"revision"`
	Items    []Result `json:"items"`
}

// Item is an id, with those of the catalogue's fields that were asked for.
type Item struct {
	ID         string              `json:"id"`
	Title      string              `json:"title,omitempty"`
	Attributes map[string][]string `json:"attributes,omitempty"`
}

// Result is an item of a list, or a user.
type Result struct {
	Item
	Score       float64      `json:"score"`
	Source      string       `json:"source"`
	Explanation *Explanation `json:"explanation,omitempty"`
}

// Explanation divides a score among the history's items, and under a blend among its signals.
type Explanation struct {
	Because   []Reason           `json:"because"`
	Remainder float64            `json:"remainder"`
	Signals   map[string]float64 `json:"signals,omitempty"`
}

// Reason is an item of the history, and what it adds to a score.
type Reason struct {
	Item
	Value        float64 `json:"value"`
	Contribution float64 `json:"contribution"`
}

// Prediction is a predicted rating.
type Prediction struct {
	Revision string  `json:"revision"`
	User     string  `json:"user"`
	Item     string  `json:"item"`
	Rating   float64 `json:"rating"`
	Raw      float64 `json:"raw"`
	Support  int     `json:"support"`
}

// Model says what a revision holds, and what its server offers.
type Model struct {
	Revision     string    `json:"revision"`
	Created      time.Time `json:"created"`
	Users        int       `json:"users"`
	Items        int       `json:"items"`
	Interactions int       `json:"interactions"`
	// Evaluation is nil if the revision's quality was not measured.
	Evaluation *Evaluation `json:"evaluation,omitempty"`
	// Fields are the catalogue's.
	Fields    []string `json:"fields"`
	Trending  bool     `json:"trending"`
	ListUsers bool     `json:"listUsers"`
	Live      bool     `json:"live,omitempty"`
	// Canary is nil unless one is served.
	Canary *CanaryInfo `json:"canary,omitempty"`
}

// Evaluation is a revision's quality on held-out data, beside that of recommending popular items.
type Evaluation struct {
	Protocol   string             `json:"protocol"`
	Users      int                `json:"users"`
	Metrics    map[string]float64 `json:"metrics"`
	Popularity map[string]float64 `json:"popularity"`
}

// CanaryInfo names the revision that answers a share of the users.
type CanaryInfo struct {
	Revision string `json:"revision"`
	Percent  int    `json:"percent"`
}
