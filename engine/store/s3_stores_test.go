package store_test

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/store/storetest"
)

// Each mock here follows one behaviour of a real store. docs/stores.md lists them.

// mock is an S3 in memory whose requests all go to handle.
func mock(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, s3 http.Handler)) store.S3Config {
	s3 := storetest.Handler(t)
	return storetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, s3) }))
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

func readsObject(r *http.Request) bool {
	return (r.Method == http.MethodGet || r.Method == http.MethodHead) && r.URL.RawQuery == ""
}

func compressed(content []byte) []byte {
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	_, _ = w.Write(content)
	_ = w.Close()
	return buffer.Bytes()
}

// transcode sends other bytes than the stored ones, whatever the Range, and with no length.
func transcode(w http.ResponseWriter, r *http.Request, s3 http.Handler, etagPrefix string, content []byte) {
	stored := httptest.NewRecorder()
	r.Header.Del("Range")
	s3.ServeHTTP(stored, r)
	maps.Copy(w.Header(), stored.Header())
	w.Header().Del("Content-Length")
	w.Header().Set("ETag", etagPrefix+stored.Header().Get("ETag"))
	w.(http.Flusher).Flush()
	_, _ = w.Write(content)
}

func TestGoogleSendsGzipObjectsAsStored(t *testing.T) {
	text := []byte(strings.Repeat("ann,tea,5\n", 4000))
	want := compressed(text)
	s := bucket(t, mock(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if readsObject(r) && r.Header.Get("Accept-Encoding") != "gzip" {
			transcode(w, r, s3, "W/", text)
			return
		} else if readsObject(r) {
			w.Header().Set("Content-Encoding", "gzip")
		}
		s3.ServeHTTP(w, r)
	}))
	object := put(t, s, "x.csv", want)
	if got := read(t, s, object, 0, object.Size); !bytes.Equal(got, want) {
		t.Errorf("read %d bytes that are not the %d stored", len(got), len(want))
	}
	if got := read(t, s, object, 10, 20); !bytes.Equal(got, want[10:30]) {
		t.Error("a range differs")
	}
}

func TestProxyThatCompresses(t *testing.T) {
	want := noise(1000)
	s := bucket(t, mock(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if readsObject(r) && r.Header.Get("Accept-Encoding") == "gzip" {
			transcode(w, r, s3, "W/", compressed(want))
		} else if readsObject(r) {
			transcode(w, r, s3, "", want)
		} else {
			s3.ServeHTTP(w, r)
		}
	}))
	if got := read(t, s, put(t, s, "x", want), 7, 900); !bytes.Equal(got, want[7:907]) {
		t.Error("the content differs")
	}
}

func TestBodyOfAnotherLengthIsRefused(t *testing.T) {
	for name, send := range map[string]func(http.ResponseWriter, *http.Request, http.Handler){
		"longer, with no length":  func(w http.ResponseWriter, r *http.Request, s3 http.Handler) { transcode(w, r, s3, "", noise(101)) },
		"shorter, with no length": func(w http.ResponseWriter, r *http.Request, s3 http.Handler) { transcode(w, r, s3, "", noise(99)) },
		"with a length": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
			_, _ = w.Write(noise(500))
		},
		"as a range": func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			r.Header.Del("If-Match")
			http.ServeContent(w, r, "", time.Now(), bytes.NewReader(noise(500)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := bucket(t, intercepted(t, http.MethodGet, send))
			reader, err := s.Open(t.Context(), put(t, s, "x", noise(100)), 10, 20)
			if err == nil {
				defer reader.Close()
				_, err = io.ReadFull(reader, make([]byte, 20))
			}
			faulttest.Want(t, err, fault.InvalidData, "listed with 100 bytes")
		})
	}
}

func TestCephHidesMissingKeys(t *testing.T) {
	root := bucket(t, mock(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		reply := httptest.NewRecorder()
		s3.ServeHTTP(reply, r)
		allowed := strings.HasPrefix(r.URL.Path, "/data/mine/") || strings.HasPrefix(r.URL.Query().Get("prefix"), "mine/")
		if !allowed || reply.Code == http.StatusNotFound || readsObject(r) && strings.HasSuffix(r.URL.Path, "/secret") {
			refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}))
	s := root.Sub("mine")
	conform(t, s)

	check(t, s.Put(t.Context(), "secret", strings.NewReader("x")))
	_, err := s.Stat(t.Context(), "secret")
	faulttest.Want(t, err, fault.AccessDenied, "may read it")
	_, err = root.Stat(t.Context(), "theirs/absent")
	faulttest.Want(t, err, fault.AccessDenied, "may read it")
}

func TestRegionIsTakenFromARefusal(t *testing.T) {
	for code, status := range map[string]int{"PermanentRedirect": 301, "AuthorizationHeaderMalformed": 400, "IllegalLocationConstraintException": 400} {
		t.Run(code, func(t *testing.T) {
			config := mock(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
				switch {
				case r.URL.Query().Has("location"):
					refuse(w, http.StatusForbidden, "AccessDenied")
				case !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/"):
					w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
					refuse(w, status, code)
				default:
					s3.ServeHTTP(w, r)
				}
			})
			// Each kind of request is a new client's first.
			check(t, bucket(t, config).Put(t.Context(), "x", strings.NewReader("x")))
			object, err := bucket(t, config).Stat(t.Context(), "x")
			check(t, err)
			read(t, bucket(t, config), object, 0, 1)
			keys(t, bucket(t, config))

			config.Region = "us-west-2"
			_, err = bucket(t, config).Stat(t.Context(), "x")
			faulttest.Want(t, err, fault.InvalidSettings, "set the region to eu-north-1")
		})
	}
}

func TestFirstRequestIsRetried(t *testing.T) {
	for name, test := range map[string]struct {
		failures int32
		fail     func(http.ResponseWriter)
	}{
		"SlowDown":       {9, func(w http.ResponseWriter) { refuse(w, http.StatusServiceUnavailable, "SlowDown") }},
		"a bare 429":     {9, func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) }},
		"a proxy's page": {4, func(w http.ResponseWriter) { http.Error(w, "<html>", http.StatusBadGateway) }},
		"no reply":       {4, func(http.ResponseWriter) { panic(http.ErrAbortHandler) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var failures atomic.Int32
			config := mock(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
				if failures.Add(-1) >= 0 {
					test.fail(w)
				} else {
					s3.ServeHTTP(w, r)
				}
			})
			failures.Store(test.failures + 1)
			_, err := bucket(t, config).List(t.Context())
			faulttest.Want(t, err, fault.StorageUnavailable, "s3://data/")
			failures.Store(test.failures)
			keys(t, bucket(t, config))
		})
	}
}

func TestBackoffDoublesAndHonoursRetryAfter(t *testing.T) {
	var arrivals []time.Time
	config := mock(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if arrivals = append(arrivals, time.Now()); len(arrivals) == 1 {
			w.Header().Set("Retry-After", "1")
		}
		if len(arrivals) <= 4 {
			refuse(w, http.StatusServiceUnavailable, "SlowDown")
		} else {
			s3.ServeHTTP(w, r)
		}
	})
	config.Backoff = 20 * time.Millisecond
	keys(t, bucket(t, config))
	// Only least waits are checked, which a busy machine cannot break.
	for i, least := range []time.Duration{time.Second, 20 * time.Millisecond, 40 * time.Millisecond, 80 * time.Millisecond} {
		if waited := arrivals[i+1].Sub(arrivals[i]); waited < least {
			t.Errorf("retry %d came after %s", i+1, waited)
		}
	}
}

func TestListingResumesAfterAFailedPage(t *testing.T) {
	s := bucket(t, intercepted(t, http.MethodGet, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if r.URL.Query().Has("continuation-token") {
			refuse(w, http.StatusInternalServerError, "InternalError")
			return
		}
		r.URL.RawQuery += "&max-keys=1"
		s3.ServeHTTP(w, r)
	}))
	want := strings.Fields("a b c/d e f g h")
	for _, key := range want {
		put(t, s, key, nil)
	}
	if got := keys(t, s); !slices.Equal(got, want) {
		t.Errorf("listed %q", got)
	}
}

func TestObjectLockGetsAChecksum(t *testing.T) {
	testSizes(t, bucket(t, intercepted(t, http.MethodPut, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if sum := md5.Sum(body); r.Header.Get("Content-MD5") != base64.StdEncoding.EncodeToString(sum[:]) {
			refuse(w, http.StatusBadRequest, "InvalidRequest")
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		s3.ServeHTTP(w, r)
	})))
}

func TestObjectLockOnMinIO(t *testing.T) {
	config := storetest.MinIO(t)
	admin, err := minio.New(strings.TrimPrefix(config.Endpoint, "http://"), &minio.Options{Creds: credentials.NewStaticV4(config.AccessKeyID, config.SecretAccessKey, "")})
	check(t, err)
	check(t, admin.MakeBucket(t.Context(), "locked", minio.MakeBucketOptions{ObjectLocking: true}))
	check(t, admin.SetBucketObjectLockConfig(t.Context(), "locked", new(minio.Compliance), new(uint(1)), new(minio.Days)))
	s, err := store.At("s3://locked", config)
	check(t, err)
	conform(t, s)
}
