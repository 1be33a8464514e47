// Package memorytest makes tests spill.
package memorytest

import (
	"testing"

	"kindred.dev/kindred/engine/memory"
)

// Spill has the whole process spill under a limit, until the test ends. A band then has an eighth of that.
func Spill(t testing.TB, limit int64) {
	t.Cleanup(memory.Limit(limit, func(err error) { panic(err) }))
	memory.Expect(limit + 1)
}
