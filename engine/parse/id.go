package parse

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// ListSeparator stands between the elements of a JSON or Parquet list in a cell.
const ListSeparator = "\x1f"

// MaxID is the limit on the length of an id, in bytes.
const MaxID = 1024

var (
	errLongID    = fmt.Errorf("is longer than the %d bytes that an id may have", MaxID)
	errRoundedID = errors.New("is a number that has lost its last digits, so different ids may look alike; export the column as text, or set dataset.ids to text")
	errListID    = errors.New("is a list; write a row for each of its elements")

	// roundedID is how a spreadsheet or a data frame writes a long number.
	roundedID = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d\d$`)
	// guestIDs are what shops write in place of a user.
	guestIDs = map[string]bool{"guest": true, "anonymous": true, "unknown": true, "(not set)": true, "-": true}
)

// IsNull reports whether a cell is what an export writes for a missing value.
func IsNull(cell string) bool {
	switch cell {
	case "", `\N`, "NULL", "null", "(null)", "NaN", "nan", "NaT", "None", "NA", "N/A", "n/a", "<NA>", "undefined",
		"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!":
		return true
	}
	return false
}

// IDRules says which texts can be ids, in a data set's files and in a request alike.
type IDRules struct {
	// Users says that the ids are those of users, and not of items.
	Users bool
	// Exact takes every id as it stands, as where dataset.ids is text.
	Exact bool
}

// IsMissing reports whether an id stands for none.
func (r IDRules) IsMissing(id string) bool {
	if r.Exact {
		return id == ""
	}
	const longestGuestID = 9
	return IsNull(id) || strings.TrimSpace(id) == "" || r.Users && len(id) <= longestGuestID && guestIDs[strings.ToLower(id)]
}

// CheckForm says what makes an id malformed, if anything.
func (r IDRules) CheckForm(id string) error {
	switch {
	case len(id) > MaxID:
		return errLongID
	case strings.Contains(id, ListSeparator):
		return errListID
	case !r.Exact && len(id) > 4 && id[len(id)-3] == '+' && roundedID.MatchString(id):
		return errRoundedID
	}
	return nil
}

// Check says why a build would not use the rows of an id, if it would not.
func (r IDRules) Check(id string) error {
	switch {
	case !utf8.ValidString(id):
		return errors.New("is not UTF-8")
	case r.IsMissing(id):
		return errors.New("stands for none, unless dataset.ids is text")
	}
	return r.CheckForm(id)
}
