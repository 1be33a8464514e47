//go:build !linux

package store

import "os"

func createFile(name string, write func(*os.File) error) error { return createNamed(name, write) }

func preferHugePages([]byte) {}
