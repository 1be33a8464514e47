//go:build !amd64

package kernel

func vectorSets() []*Set { return nil }

func prefetch([]int64, []int32, []float32, []int32) {}
