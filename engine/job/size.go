package job

import (
	"errors"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/sizing"
)

// spillAbove is the memory past which a build would rather spill than ask for more, since few nodes have more to spare.
const spillAbove = 6 << 30

var errResize = errors.New("the build needs a larger pod")

// memoryFor returns the memory that the build would ask for.
func (b *build) memoryFor(needs sizing.Needs) int64 {
	if b.ResizeAbove == 0 || needs.Memory > spillAbove {
		return needs.LeastMemory
	}
	return needs.Memory
}

// guessSize leaves an estimate in the termination message, where the operator finds it if the pod is killed.
func (b *build) guessSize() {
	var bytes int64
	data, _ := b.plan.Files()
	for _, file := range data {
		bytes += file.Size
	}
	_ = task.Report{Revision: b.plan.Revision, MemoryNeeded: b.memoryFor(b.options.Needs(sizing.Guess(bytes)))}.Write() // Without it, the operator doubles the limit.
}

// sized replaces the guess, and stops a build whose pod the operator would enlarge.
func (b *build) sized(needs sizing.Needs) error {
	b.needs, b.wanted = needs, task.Report{Revision: b.plan.Revision, MemoryNeeded: b.memoryFor(needs)}
	growsMemory := b.ResizeAbove > 0 && b.wanted.MemoryNeeded > b.ResizeAbove
	if memory.Spilling() && (!growsMemory || needs.Memory > b.wanted.MemoryNeeded) {
		b.wanted.DiskNeeded = needs.Disk
	}
	if s := b.served; s != nil && s.manifest != nil { // a comparison may copy it, and so may a build that reuses its tables
		b.wanted.DiskNeeded += s.manifest.Size()
	}
	if b.Kind == task.Prepare { // the later steps copy the new one
		b.wanted.DiskNeeded = max(b.wanted.DiskNeeded, needs.Revision)
	}
	_ = b.wanted.Write() // The guess then stands.
	if growsMemory || b.ResizeAboveDisk > 0 && b.wanted.DiskNeeded > b.ResizeAboveDisk {
		return errResize
	}
	b.sayIfSpilling(needs)
	return nil
}
