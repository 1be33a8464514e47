//go:build !amd64

package itemindex

const hasVectors = false
