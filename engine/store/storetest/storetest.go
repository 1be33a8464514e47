// Package storetest starts S3 servers on loopback for tests.
package storetest

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"kindred.dev/kindred/engine/store"
)

// Bucket exists, empty, on each server.
const Bucket = "data"

// Config returns the settings and the keys for a server of this package.
func Config(endpoint string) store.S3Config {
	return store.S3Config{Endpoint: endpoint, AccessKeyID: "TESTACCESSKEY", SecretAccessKey: "test-secret-key", Backoff: time.Millisecond}
}

// Handler is an S3 in memory, which checks no signature.
func Handler(t testing.TB) http.Handler {
	backend := s3mem.New()
	if err := backend.CreateBucket(Bucket); err != nil {
		t.Fatal(err)
	}
	return gofakes3.New(backend).Server()
}

// Serve runs a handler until the test ends.
func Serve(t testing.TB, handler http.Handler) store.S3Config {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Config(server.URL)
}

// MinIO runs a real server until the test ends, and skips it if there is no minio on PATH.
func MinIO(t testing.TB) store.S3Config {
	program, err := exec.LookPath("minio")
	if err != nil {
		t.Skip("minio is not on PATH")
	}
	folder, address := t.TempDir(), freeAddress(t)
	if err := os.MkdirAll(filepath.Join(folder, "disk", Bucket), 0o700); err != nil {
		t.Fatal(err)
	}
	config := Config("http://" + address)
	server := exec.CommandContext(t.Context(), program, "server", "--quiet", "--address", address, filepath.Join(folder, "disk"))
	server.Env = []string{
		"HOME=" + folder, "MINIO_BROWSER=off", "MINIO_UPDATE=off",
		"MINIO_ROOT_USER=" + config.AccessKeyID, "MINIO_ROOT_PASSWORD=" + config.SecretAccessKey,
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
	s, err := store.At("s3://"+Bucket, config)
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if _, err := s.List(t.Context()); err == nil {
			return config
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
