// Package fault marks the errors that a user can act on, so that the command
// and the operator can name their cause.
package fault

import (
	"errors"
	"fmt"
	"slices"
)

// Reason is a cause in one word. It becomes a condition's reason in a cluster.
type Reason string

// The reasons shared by all packages.
const (
	InvalidSettings    Reason = "InvalidSettings"
	InvalidData        Reason = "InvalidData"
	NotFound           Reason = "NotFound"
	AccessDenied       Reason = "AccessDenied"
	TooLarge           Reason = "TooLarge"
	DamagedRevision    Reason = "DamagedRevision"
	DataChanged        Reason = "DataChanged"
	DataNotReady       Reason = "DataNotReady"
	StorageUnavailable Reason = "StorageUnavailable"
	CanaryFailed       Reason = "CanaryFailed"
)

// Transient reports whether the same attempt may succeed if it is repeated.
func (r Reason) Transient() bool {
	return r == DataChanged || r == DataNotReady || r == StorageUnavailable
}

type reasonError struct {
	error
	reason Reason
}

func (e reasonError) Unwrap() error { return e.error }

// New formats an error as fmt.Errorf does, and gives it a reason.
func New(reason Reason, format string, args ...any) error {
	return reasonError{fmt.Errorf(format, args...), reason}
}

// ReasonOf returns the outermost reason in err's chain, or "" if it has none.
func ReasonOf(err error) Reason {
	e, _ := errors.AsType[reasonError](err)
	return e.reason
}

// IsInput reports whether err says that the input or the settings are wrong.
func IsInput(err error) bool {
	reason := ReasonOf(err)
	return reason != "" && !reason.Transient()
}

// Ignore returns nil if err has one of the reasons, and otherwise err.
func Ignore(err error, reasons ...Reason) error {
	if slices.Contains(reasons, ReasonOf(err)) {
		return nil
	}
	return err
}
