package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/input"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// s3Flags say how to reach a bucket. Keys come only from the environment or a
// profile, since other users can see a command line.
type s3Flags struct {
	endpoint, region, auth, caFile string
	pathStyle                      *bool
}

func (f *s3Flags) register(into *pflag.FlagSet) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringVar(&f.endpoint, "s3-endpoint", "", "`URL` of the S3 store (default: $AWS_ENDPOINT_URL, or AWS)")
	flags.StringVar(&f.region, "s3-region", "", "the bucket's `region` (default: $AWS_REGION, or asked of the store)")
	flags.StringVar(&f.auth, "s3-auth", "", "`way` to sign: secret ($AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY, or else $AWS_PROFILE), workloadIdentity or anonymous")
	flags.StringVar(&f.caFile, "s3-ca", "", "`file` of further certificates to trust (default: $AWS_CA_BUNDLE)")
	flags.BoolFunc("s3-path-style", "name the bucket in the path, not in the host (default: by the endpoint)", func(text string) error {
		pathStyle, err := strconv.ParseBool(text)
		f.pathStyle = &pathStyle
		return err
	})
	flags.VisitAll(func(flag *pflag.Flag) { listUnder(s3Heading, flag) })
	into.AddFlagSet(flags)
}

// over returns the S3 settings. Flags override the environment, which overrides the manifest.
func (f *s3Flags) over(manifest v1alpha1.S3) store.S3Config {
	config := resource.S3Config(task.Access{
		Endpoint:  cmp.Or(f.endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), manifest.Endpoint),
		Region:    cmp.Or(f.region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), manifest.Region),
		PathStyle: cmp.Or(f.pathStyle, manifest.PathStyle),
		Auth:      cmp.Or(f.auth, manifest.Auth),
		CAFile:    cmp.Or(f.caFile, os.Getenv("AWS_CA_BUNDLE")),
	})
	config.Profile = cmp.Or(os.Getenv("AWS_PROFILE"), "default")
	return config
}

// modelStore returns the store at MODEL.
func (a *app) modelStore(location string) (store.Store, error) {
	return store.At(location, a.s3.over(v1alpha1.S3{}))
}

// servedStore is modelStore, but a serving pod reaches it as the operator says.
func (a *app) servedStore(location string) (store.Store, error) {
	access, err := task.StorageFromEnv()
	if err != nil {
		return nil, err
	}
	if access == nil {
		return a.modelStore(location)
	}
	return store.At(location, resource.S3Config(*access))
}

// openModel verifies and maps MODEL. The caller closes it.
func (a *app) openModel(ctx context.Context, location string) (*revision.Revision, error) {
	return a.openCached(ctx, location, os.Getenv(task.CacheEnv))
}

// openCached keeps a copy of the model in dir, unless that is empty.
func (a *app) openCached(ctx context.Context, location, dir string) (*revision.Revision, error) {
	s, err := a.servedStore(location)
	if err != nil {
		return nil, err
	}
	if dir != "" {
		return revision.OpenCached(ctx, s, dir)
	}
	return revision.Open(ctx, s)
}

// files lists a DATASET that no manifest describes, such as a file of pairs.
func (a *app) files(ctx context.Context, location string) ([]dataset.File, error) {
	return input.Files(ctx, location, a.s3.over(v1alpha1.S3{}))
}

// fileAt returns the store and the key of a file to write, at a local path or an s3:// address.
func (a *app) fileAt(location string) (store.Store, string, error) {
	if info, err := os.Stat(location); location == "-" || err == nil && !info.Mode().IsRegular() {
		return nil, "", invalid("%s is not a plain file: give the name of the file to write", location)
	}
	s, key, err := store.Parent(location, a.s3.over(v1alpha1.S3{}))
	if err == nil && key == "" {
		err = invalid("%s is a folder: give the name of the file to write", location)
	}
	return s, key, err
}

// checkWritable writes and deletes an empty file beside location, so that long work is not done in vain.
func (a *app) checkWritable(ctx context.Context, location string) error {
	s, _, err := a.fileAt(location)
	if err != nil {
		return err
	}
	probe := ".kindred-" + rand.Text() + ".tmp"
	if err := s.Put(ctx, probe, strings.NewReader("")); err != nil {
		return fmt.Errorf("%s cannot be written: %w", location, err)
	}
	_ = s.Delete(ctx, probe) // a key may be allowed to write and not to delete
	return nil
}

// writeFile makes a file, whole or not at all.
func (a *app) writeFile(ctx context.Context, location string, write func(io.Writer) error) error {
	s, key, err := a.fileAt(location)
	if err != nil {
		return err
	}
	if folder, ok := s.(store.Folder); ok {
		folder.RemoveAbandoned(ctx)
	}
	return store.Spool(write, func(content store.Content) error { return s.Put(ctx, key, content) })
}
