package store

import (
	"context"
	"crypto/tls"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// attempts bounds the tries of a request, and of a body that keeps breaking.
	attempts = 5
	// throttledAttempts bounds those of a request that the store asks to slow down.
	throttledAttempts = 10
	// maxBackoffFactor caps a wait, as a multiple of the first.
	maxBackoffFactor = 50
	maxRetryAfter    = 30 * time.Second
)

// retry repeats a request after transient failures, with exponential back-off
// and jitter. Unless a region was set, it also follows the one that a refusal names.
func (c *client) retry(ctx context.Context, request func(*minio.Core) error) error {
	for attempt := 1; ; attempt++ {
		s3 := c.current.Load()
		err := request(s3.Core)
		if region := namedRegion(err); region != "" && region != s3.region && c.config.Region == "" && attempt < throttledAttempts {
			if err := c.setRegion(region); err != nil {
				return err
			}
			continue
		}
		limit, wait := attempts, c.config.Backoff*time.Duration(min(1<<(attempt-1), maxBackoffFactor))
		wait -= rand.N(wait/2 + 1)
		if busy, ok := errors.AsType[*unavailableError](err); ok {
			wait = max(wait, busy.retryAfter)
		}
		if response, _ := errors.AsType[minio.ErrorResponse](err); isThrottling(response) {
			limit = throttledAttempts
		}
		if !isTransient(err) || attempt >= limit {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}

// namedRegion returns the bucket's region if a refusal, which may be for that reason, gives it.
func namedRegion(err error) string {
	response := minio.ToErrorResponse(err)
	if response.StatusCode < 300 || response.StatusCode > http.StatusForbidden || !regionName.MatchString(response.Region) {
		return ""
	}
	return response.Region
}

var (
	throttlingCodes = []string{"SlowDown", "SlowDownRead", "SlowDownWrite", "Throttling", "ThrottlingException", "RequestLimitExceeded", "RequestThrottled"}
	transientCodes  = []string{"InternalError", "RequestTimeout", "BadDigest", "OperationAborted", "IDPCommunicationError"}
	// 499 is nginx's, and 520 Cloudflare's.
	transientStatuses = []int{http.StatusRequestTimeout, 499, http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout, 520}
)

func isThrottling(r minio.ErrorResponse) bool {
	return r.StatusCode == http.StatusTooManyRequests || r.StatusCode == http.StatusServiceUnavailable || slices.Contains(throttlingCodes, r.Code)
}

// isTransient reports whether the same request may succeed later.
func isTransient(err error) bool {
	if r, ok := errors.AsType[minio.ErrorResponse](err); ok {
		return isThrottling(r) || slices.Contains(transientCodes, r.Code) || slices.Contains(transientStatuses, r.StatusCode)
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || err == nil || isSchemeMismatch(err) {
		return false
	}
	_, inRequest := errors.AsType[*url.Error](err)
	_, inBody := errors.AsType[*net.OpError](err)
	return inRequest || inBody || errors.Is(err, io.ErrUnexpectedEOF)
}

func isSchemeMismatch(err error) bool {
	return strings.Contains(err.Error(), http.ErrSchemeMismatch.Error())
}

// unavailableError is a reply, from a store or a token service, that asks for another try.
type unavailableError struct {
	response   minio.ErrorResponse
	retryAfter time.Duration
}

// Error quotes nothing of the reply, which may echo a credential.
func (e *unavailableError) Error() string { return fmt.Sprint("HTTP ", e.response.StatusCode) }

func (e *unavailableError) Unwrap() error { return e.response }

// classifier turns such replies into errors before minio-go sees them, since it
// drops Retry-After, and the status of a token service's reply.
type classifier struct{ http.RoundTripper }

func (c classifier) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := c.RoundTripper.RoundTrip(request)
	if err != nil || !isTransient(minio.ErrorResponse{StatusCode: reply.StatusCode}) {
		return reply, err
	}
	defer reply.Body.Close()
	var body struct{ Code string }
	_ = xml.NewDecoder(io.LimitReader(reply.Body, 1<<16)).Decode(&body) // a proxy's page has no code
	seconds, _ := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 16)
	return nil, &unavailableError{
		response:   minio.ErrorResponse{StatusCode: reply.StatusCode, Code: body.Code},
		retryAfter: min(time.Duration(seconds)*time.Second, maxRetryAfter),
	}
}
