package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
)

// The suites in this file run benchmarks that live beside their packages, and
// print their own results.

func goCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

func goBenchmark(ctx context.Context, pkg, name, benchtime string, args ...string) *exec.Cmd {
	return goCommand(ctx, append([]string{"test", pkg, "-run", "^$", "-bench", name, "-benchtime", benchtime, "-timeout", "1h", "-args"}, args...)...)
}

// buildModels builds the small and the large input under some rankings, and returns their folders.
func buildModels(ctx context.Context, rankings ...string) (folders []string, err error) {
	for _, in := range []input{small, large} {
		name, path, err := in.file()
		if err != nil {
			return nil, err
		}
		for _, ranking := range rankings {
			out := modelOf(name + "-" + ranking)
			if _, err := timeProgram(ctx, io.Discard, *kindred, "build", path, "--out", out, "--ranking", ranking); err != nil {
				return nil, err
			}
			folders = append(folders, out)
		}
	}
	return folders, nil
}

func serving(ctx context.Context, rankings []string, flags ...string) error {
	models, err := buildModels(ctx, rankings...)
	if err != nil {
		return err
	}
	return goCommand(ctx, slices.Concat([]string{"run", "./hack/bench/serving", "-kindred", *kindred}, flags, models)...).Run()
}

func routes(ctx context.Context) error {
	models, err := buildModels(ctx, "blend")
	if err != nil {
		return err
	}
	for _, model := range models {
		cmd := goBenchmark(ctx, "./engine/server", "Routes", "500ms")
		cmd.Env = append(os.Environ(), "KINDRED_BENCH_MODEL="+model)
		if err := cmd.Run(); err != nil {
			return err
		}
	}
	return nil
}

func shards(ctx context.Context) error {
	_, path, err := large.file()
	if err != nil {
		return err
	}
	return goBenchmark(ctx, "./engine/pipeline", "Shards", "1x", "-data", path).Run()
}

// spill runs a test on a cluster, whose kubelet enforces the memory limit.
func spill(ctx context.Context) error {
	_, path, err := huge.file()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "hack/e2e/run.sh")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), "REQUIRE_CLUSTER=true", "RUN=MoreDataThanMemory", "TIMEOUT=2h", "LARGE_DATA="+path)
	return cmd.Run()
}

func reading(ctx context.Context) error {
	return goBenchmark(ctx, "./engine/dataset", "Forms", "3x").Run()
}

func fleet(ctx context.Context) error {
	return goBenchmark(ctx, "./controllers/cmd/kindred-operator", "Fleet", "1x").Run()
}
