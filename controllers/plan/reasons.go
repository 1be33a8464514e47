package plan

import (
	"fmt"

	"kindred.dev/kindred/engine/fault"
)

// The reasons of conditions and events, beside those of package fault, which pods report.
const (
	ReasonServing      = "Serving"
	ReasonPinned       = "Pinned"
	ReasonUpToDate     = "UpToDate"
	ReasonQueued       = "Queued"
	ReasonBuilding     = "Building"
	ReasonBuilt        = "Built"
	ReasonVerifying    = "Verifying"
	ReasonRollingOut   = "RollingOut"
	ReasonSuspended    = "Suspended"
	ReasonNoPods       = "NoPods"
	ReasonScaledToZero = "ScaledToZero"
	ReasonResized      = "Resized"

	ReasonRejected                 = "Rejected"
	ReasonDataTooOld               = "DataTooOld"
	ReasonLimited                  = "Limited"
	ReasonBelowPopularity          = "BelowPopularity"
	ReasonServiceAccountNotAllowed = "ServiceAccountNotAllowed"
	ReasonMissingSecret            = "MissingSecret"
	ReasonOutOfMemory              = "OutOfMemory"
	ReasonTimedOut                 = "TimedOut"
	ReasonNameConflict             = "NameConflict"
	ReasonRefused                  = "Refused"
	ReasonPodRefused               = "PodRefused"
	ReasonUnschedulable            = "Unschedulable"
	ReasonCannotStart              = "CannotStart"
	ReasonInterrupted              = "Interrupted"
	ReasonPodFailed                = "PodFailed"
)

// ConditionDetail is a cause in one word, and in a sentence that says what to do.
type ConditionDetail struct {
	Reason, Message string
}

func failure(reason, format string, args ...any) *ConditionDetail {
	return &ConditionDetail{reason, fmt.Sprintf(format, args...)}
}

// isTerminal reports whether a failure that has come count times in a row needs a person's attention.
func isTerminal(reason string, count int32) bool {
	switch {
	case reason == string(fault.DataNotReady):
		return count >= 18 // About an hour of the default back-off, for an export to finish.
	case fault.Reason(reason).Transient(), reason == ReasonInterrupted, reason == ReasonPodFailed, reason == ReasonPodRefused:
		return count >= 3
	default:
		return count >= 1
	}
}
