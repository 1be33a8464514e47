// Package progress reports the progress of long steps from the engine to a
// display. The display travels in the context, as a logger would.
package progress

import "context"

// Display shows steps as they advance.
type Display interface {
	// Start begins a step of total units; a total of 0 is unknown.
	Start(name string, total int64) Step
}

// Step is one running step. Add may be called from many goroutines.
type Step interface {
	Add(units int64)
	Done()
}

type displayKey struct{}

// With returns a context whose steps are shown on display; nil hides them.
func With(ctx context.Context, display Display) context.Context {
	return context.WithValue(ctx, displayKey{}, display)
}

// Start begins a step on the context's display, if it has one.
func Start(ctx context.Context, name string, total int64) Step {
	if display, ok := ctx.Value(displayKey{}).(Display); ok {
		return display.Start(name, total)
	}
	return hidden{}
}

type hidden struct{}

func (hidden) Add(int64) {}
func (hidden) Done()     {}
