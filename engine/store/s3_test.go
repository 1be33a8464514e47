package store_test

import (
	"bytes"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/store/storetest"
)

// intercepted is an S3 in memory whose requests of one method go to handle.
func intercepted(t *testing.T, method string, handle func(w http.ResponseWriter, r *http.Request, s3 http.Handler)) store.S3Config {
	config := mock(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if r.Method == method {
			handle(w, r, s3)
		} else {
			s3.ServeHTTP(w, r)
		}
	})
	config.Region = "us-east-1"
	return config
}

// sendPart answers with at most size bytes of the body that it announces.
func sendPart(w http.ResponseWriter, r *http.Request, s3 http.Handler, size int) {
	whole := httptest.NewRecorder()
	s3.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Next(size))
	w.(http.Flusher).Flush()
}

func TestReadsSurvive(t *testing.T) {
	for name, handle := range map[string]func(http.ResponseWriter, *http.Request, http.Handler){
		"broken bodies": func(w http.ResponseWriter, r *http.Request, s3 http.Handler) { sendPart(w, r, s3, 100) },
		"stalled bodies": func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
			sendPart(w, r, s3, 600)
			<-r.Context().Done()
		},
		"an ignored Range": func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
			r.Header.Del("Range")
			s3.ServeHTTP(w, r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := intercepted(t, http.MethodGet, handle)
			config.Stall = 500 * time.Millisecond
			s, want := bucket(t, config), noise(1000)
			if got := read(t, s, put(t, s, "x", want), 7, 990); !bytes.Equal(got, want[7:997]) {
				t.Error("the content differs")
			}
		})
	}
}

func TestBodyThatNeverComes(t *testing.T) {
	s := bucket(t, intercepted(t, http.MethodGet, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) { sendPart(w, r, s3, 0) }))
	put(t, s, "x", noise(10))
	_, err := store.ReadAll(t.Context(), s, "x", 10)
	faulttest.Want(t, err, fault.StorageUnavailable, "broke off")
}

func TestResumeNeverMixesVersions(t *testing.T) {
	s := bucket(t, intercepted(t, http.MethodGet, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		r.Header.Del("If-Match")
		sendPart(w, r, s3, 2)
	}))
	reader, err := s.Open(t.Context(), put(t, s, "x", []byte("older")), 0, 5)
	check(t, err)
	defer reader.Close()
	put(t, s, "x", []byte("newer"))
	_, err = io.ReadAll(reader)
	faulttest.Want(t, err, fault.DataChanged, "s3://data/x")
}

func TestUploadIsRetried(t *testing.T) {
	var requests atomic.Int32
	s := bucket(t, intercepted(t, http.MethodPut, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if r.Header.Get("X-Amz-Trailer") != "" {
			t.Error("a checksum trailer was sent, which some stores refuse")
		}
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		s3.ServeHTTP(w, r)
	}))
	if got := read(t, s, put(t, s, "x", []byte("whole")), 0, 5); string(got) != "whole" {
		t.Errorf("stored %q", got)
	}
}

func TestCancelledUploadLeavesNoParts(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config := intercepted(t, http.MethodPut, func(http.ResponseWriter, *http.Request, http.Handler) { cancel() })
	if err := bucket(t, config).Put(ctx, "x", bytes.NewReader(noise(17<<20))); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	reply, err := http.Get(config.Endpoint + "/data?uploads")
	check(t, err)
	defer reply.Body.Close()
	if uploads, _ := io.ReadAll(reply.Body); !bytes.Contains(uploads, []byte("ListMultipartUploadsResult")) || bytes.Contains(uploads, []byte("<Upload>")) {
		t.Errorf("uploads: %s", uploads)
	}
}

func TestErrorsQuoteNoCredential(t *testing.T) {
	for _, body := range []string{"%[1]v", "<Error><Code>%[1]v</Code><Message>%[1]v</Message><Region>%[1]v</Region></Error>"} {
		config := storetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-Amz-Security-Token") != "test-session" {
				t.Error("the session token was not sent")
			}
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, body, r.Header)
		}))
		config.SessionToken, config.Region = "test-session", "us-east-1"
		_, err := bucket(t, config).List(t.Context())
		faulttest.Want(t, err, fault.InvalidSettings, "HTTP 400")
		if text := err.Error(); strings.Contains(text, config.AccessKeyID) || strings.Contains(text, config.SessionToken) {
			t.Errorf("%q shows a credential", text)
		}
	}
}

func TestConnectionFaults(t *testing.T) {
	plain := httptest.NewServer(storetest.Handler(t))
	config := storetest.Config(strings.Replace(plain.URL, "http", "https", 1))
	_, err := bucket(t, config).List(t.Context())
	faulttest.Want(t, err, fault.InvalidSettings, "begin the endpoint with http://")

	plain.Close()
	_, err = bucket(t, storetest.Config(plain.URL)).List(t.Context())
	faulttest.Want(t, err, fault.StorageUnavailable, "connection refused")
}

func TestPrivateCA(t *testing.T) {
	server := httptest.NewUnstartedServer(storetest.Handler(t))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	config := storetest.Config(server.URL)
	_, err := bucket(t, config).List(t.Context())
	faulttest.Want(t, err, fault.InvalidSettings, "private CA")

	config.CAFile = tempFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	put(t, bucket(t, config), "x", []byte("x"))
}

func TestSettingsAreRefusedBeforeAnyRequest(t *testing.T) {
	withoutIdentity(t)
	for text, change := range map[string]func(*store.S3Config){
		"no S3 credentials": func(c *store.S3Config) { c.SecretAccessKey = "" },
		"pod's own token":   func(c *store.S3Config) { c.Auth = store.WorkloadIdentity },
		"unknown S3 auth":   func(c *store.S3Config) { c.Auth = "node" },
		"no password":       func(c *store.S3Config) { c.Endpoint = "http://me:hunter2@127.0.0.1:1" },
		"http://host:port":  func(c *store.S3Config) { c.Endpoint = "127.0.0.1:1" },
		"no PEM":            func(c *store.S3Config) { c.CAFile = tempFile(t, []byte("x")) },
	} {
		config := storetest.Config("http://127.0.0.1:1")
		change(&config)
		if _, err := store.At("s3://data", config); !fault.IsInput(err) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}

func tempFile(t *testing.T, content []byte) string {
	name := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(name, content, 0o600))
	return name
}
