package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const bucket = "data"

const secretManifest = `apiVersion: v1
kind: Secret
metadata: {name: s3}
stringData: {AWS_ACCESS_KEY_ID: %q, AWS_SECRET_ACCESS_KEY: %q}
`

const modelManifest = `apiVersion: kindred.dev/v1alpha1
kind: RecommenderModel
metadata: {name: demo}
spec:
%s  s3: {endpoint: "http://minio.storage:9000", secretRef: {name: s3}}
  live: {}
  serving: {listUsers: true}
`

func (d *demo) onCluster(ctx context.Context) error {
	// An earlier demo's model would judge this one's data against its own.
	if _, err := kubectl(ctx, "", "delete", "rec", "demo", "--ignore-not-found", "--cascade=foreground"); err != nil {
		return err
	}
	sources, err := d.fillBucket(ctx)
	if err != nil {
		return err
	}
	secret := fmt.Sprintf(secretManifest, os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"))
	if _, err := kubectl(ctx, secret, "apply", "-f", "-"); err != nil {
		return err
	}

	manifest := fmt.Sprintf(modelManifest, sources)
	for _, s := range d.settings {
		manifest += fmt.Sprintf("  %s: %s\n", s.name, s.value)
	}
	fmt.Printf("\nApplying:\n\n%s\n", manifest)
	began := time.Now()
	if _, err := kubectl(ctx, manifest, "apply", "-f", "-"); err != nil {
		return err
	}
	if err := awaitReady(ctx); err != nil {
		return err
	}
	took := time.Since(began)
	table, err := kubectl(ctx, "", "get", "rec", "demo")
	if err != nil {
		return err
	}
	fmt.Printf("Ready %.1f s after apply.\n\n%s", took.Seconds(), table)

	service, err := findService(ctx)
	if err != nil {
		return err
	}
	return d.show(ctx, service)
}

// fillBucket replaces what the bucket holds with the demo's files, and returns the lines of a spec that name them.
func (d *demo) fillBucket(ctx context.Context) (string, error) {
	s3, err := minio.New(strings.TrimPrefix(os.Getenv("S3_ENDPOINT"), "http://"), &minio.Options{Creds: credentials.NewEnvAWS()})
	if err != nil {
		return "", err
	}
	err = s3.RemoveBucketWithOptions(ctx, bucket, minio.RemoveBucketOptions{ForceDelete: true})
	if err != nil && minio.ToErrorResponse(err).Code != minio.NoSuchBucket {
		return "", err
	}
	if err := s3.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}); err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, source := range []struct{ field, path string }{{"dataset", d.dataset}, {"catalog", d.catalog}} {
		if source.path == "" {
			continue
		}
		key, err := upload(ctx, s3, source.path)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&lines, "  %s:\n    uri: %q\n", source.field, "s3://"+bucket+"/"+key)
		if d.encoding != "" {
			fmt.Fprintf(&lines, "    encoding: %q\n", d.encoding)
		}
	}
	return lines.String(), nil
}

// upload copies a file or a folder to the top of the bucket, and returns its key or prefix.
func upload(ctx context.Context, s3 *minio.Client, path string) (string, error) {
	parent, top := filepath.Split(path)
	key := top
	err := fs.WalkDir(os.DirFS(parent), top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			key = top + "/"
			return err
		}
		_, err = s3.FPutObject(ctx, bucket, name, filepath.Join(parent, name), minio.PutObjectOptions{})
		return err
	})
	return key, err
}

// awaitReady prints each change of the Ready condition, until it is true or the model is stalled.
func awaitReady(ctx context.Context) error {
	const ready, stalled = `.status.conditions[?(@.type=="Ready")]`, `.status.conditions[?(@.type=="Stalled")]`
	for last := ""; ; time.Sleep(300 * time.Millisecond) {
		text, err := kubectl(ctx, "", "get", "rec", "demo",
			fmt.Sprintf("-o=jsonpath={%[1]s.status} {%[2]s.status}|{%[1]s.reason}: {%[1]s.message}", ready, stalled))
		if err != nil {
			return err
		}
		switch state, message, _ := strings.Cut(text, "|"); {
		case state == "True False":
			return nil
		case state == "False True":
			return fmt.Errorf("%s\nSee: hack/cluster exec kubectl describe rec demo", message)
		case state == "False False" && message != last:
			fmt.Println("  " + message)
			last = message
		}
	}
}

func findService(ctx context.Context) (api, error) {
	address, err := kubectl(ctx, "", "get", "service", "demo", "-o=jsonpath={.spec.clusterIP}")
	if err != nil {
		return api{}, err
	}
	encoded, err := kubectl(ctx, "", "get", "secret", "demo-token", "-o=jsonpath={.data.token}")
	if err != nil {
		return api{}, err
	}
	token, err := base64.StdEncoding.DecodeString(encoded)
	return api{"http://" + address, string(token)}, err
}

func kubectl(ctx context.Context, input string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "kubectl", args...)
	command.Stdin, command.Stderr = strings.NewReader(input), os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %s: %w", args[0], err)
	}
	return string(output), nil
}
