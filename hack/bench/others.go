package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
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
	return timeServers(ctx, append(flags, models...)...)
}

func timeServers(ctx context.Context, args ...string) error {
	return goCommand(ctx, append([]string{"run", "./hack/bench/serving", "-kindred", *kindred}, args...)...).Run()
}

func routes(ctx context.Context) error {
	models, err := buildModels(ctx, "blend")
	for i := 0; i < len(models) && err == nil; i++ {
		err = timeRoutes(ctx, models[i], "Routes", "500ms")
	}
	return err
}

// timeRoutes runs a benchmark of the server's package, which has no network.
func timeRoutes(ctx context.Context, model, name, benchtime string) error {
	cmd := goBenchmark(ctx, "./engine/server", name, benchtime)
	cmd.Env = append(os.Environ(), "KINDRED_BENCH_MODEL="+model)
	return cmd.Run()
}

// shopServing times all that a server of the large shop does.
func shopServing(ctx context.Context) error {
	name, path, err := largeShop.file()
	_, catalog, catalogErr := largeShopCatalog.file()
	if err := cmp.Or(err, catalogErr); err != nil {
		return err
	}
	model := modelOf(name)
	if _, err := timeProgram(ctx, io.Discard, *kindred, "build", path, "--catalog", catalog, "--out", model, "--no-evaluate"); err != nil {
		return err
	}
	return errors.Join(timeServers(ctx, model), timeServers(ctx, "-live", model),
		timeRoutes(ctx, model, "Routes", "500ms"), timeRoutes(ctx, model, "ItemChanges", "5x"))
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
