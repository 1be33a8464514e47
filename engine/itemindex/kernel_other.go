//go:build !amd64 && !arm64

package itemindex

const hasVectors = false
