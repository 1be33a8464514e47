package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
)

// commandLines are timed in order. DATA, MODEL and OUT stand for paths.
var commandLines = []string{
	"inspect DATA",
	"build DATA --out MODEL --force",
	"build DATA --out MODEL",
	"inspect MODEL",
	"recommend MODEL --user 1",
	"recommend MODEL --history 1,2,3",
	"recommend MODEL --all",
	"similar MODEL --item 1",
	"similar MODEL --user 1",
	"similar MODEL --all",
	"predict MODEL --user 1 --item 1",
	"export MODEL neighbours --out OUT.parquet",
	"export MODEL neighbours --out OUT.csv",
	"export MODEL recommendations --out OUT.parquet",
	"evaluate DATA",
	"build DATA --out OUT --force --weights learned --k 200",
	"tune DATA",
}

// commands prints the time and the peak memory of every command.
func commands(ctx context.Context) error {
	titles, replacers := []string{"command"}, []*strings.Replacer{}
	for _, in := range []input{small, large} {
		name, path, err := in.file()
		if err != nil {
			return err
		}
		titles = append(titles, name)
		replacers = append(replacers, strings.NewReplacer("DATA", path, "MODEL", modelOf(name), "OUT", filepath.Join(*folder, "out")))
	}
	header(titles...)
	for _, line := range commandLines {
		cells := []string{"`" + line + "`"}
		for _, replacer := range replacers {
			args := strings.Fields(line)
			for i, arg := range args {
				args[i] = replacer.Replace(arg)
			}
			t, err := timeProgram(ctx, io.Discard, *kindred, args...)
			if err != nil {
				return err
			}
			cells = append(cells, fmt.Sprintf("%s s, %d MiB", figure(t.wall), t.peakMiB))
		}
		row(cells...)
	}
	return nil
}

// modelOf is the folder for the default model of a named input.
func modelOf(name string) string { return filepath.Join(*folder, name) }

// refused reports whether the command refused its input, by exit status 2.
func refused(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 2
}
