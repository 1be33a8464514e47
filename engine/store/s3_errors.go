package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"

	"github.com/minio/minio-go/v7"

	"kindred.dev/kindred/engine/fault"
)

// ErrNoBucket tells a missing bucket from a missing object, which is a fault.NotFound too.
var ErrNoBucket = errors.New("check the bucket's name and the endpoint")

// explain says in Kindred's own words why a request failed. It quotes no reply
// beyond its code: stores echo keys and signatures, and proxies whole requests.
func (b bucket) explain(ctx context.Context, action, key string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case fault.ReasonOf(err) != "":
		return fmt.Errorf("cannot %s %s: %w", action, b.URI(key), err)
	case minio.ToErrorResponse(err).Code == minio.NoSuchBucket:
		return fault.New(fault.NotFound, "cannot %s %s: the bucket %q does not exist at %s: %w", action, b.URI(key), b.name, b.endpoint, ErrNoBucket)
	}
	reason, cause := b.transportCause(err)
	if response, ok := errors.AsType[minio.ErrorResponse](err); ok && response.StatusCode != 0 {
		reason, cause = b.responseCause(action, response)
	}
	return fault.New(reason, "cannot %s %s: %s", action, b.URI(key), cause)
}

var (
	errorCode  = regexp.MustCompile(`^([A-Z]+[a-z]+)+[A-Z]*$`)
	regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)*-?[0-9]{0,3}$`)
)

func (b bucket) responseCause(action string, response minio.ErrorResponse) (fault.Reason, string) {
	code := fmt.Sprint("HTTP ", response.StatusCode)
	if errorCode.MatchString(response.Code) {
		code = response.Code
	}
	switch code {
	case minio.NoSuchKey:
		return fault.NotFound, "the object does not exist: check its name, or end the location with / for a prefix"
	case "InvalidAccessKeyId":
		return fault.AccessDenied, "the store does not know the access key (InvalidAccessKeyId): check AWS_ACCESS_KEY_ID and the endpoint"
	case "SignatureDoesNotMatch":
		return fault.AccessDenied, "the secret key is wrong (SignatureDoesNotMatch): check AWS_SECRET_ACCESS_KEY"
	case "ExpiredToken", "InvalidToken", "InvalidTokenId":
		return fault.AccessDenied, "the session token is expired or wrong (" + code + "): renew AWS_SESSION_TOKEN and its keys"
	case "BadDigest":
		return fault.StorageUnavailable, "the upload was damaged on its way (BadDigest): check the network, and try again"
	case "RequestTimeTooSkewed":
		return fault.AccessDenied, "this machine's clock is far from the store's (RequestTimeTooSkewed): set it right"
	case "AuthorizationHeaderMalformed", "InvalidRegion", "PermanentRedirect", "IllegalLocationConstraintException":
		if regionName.MatchString(response.Region) {
			return fault.InvalidSettings, "the bucket is in another region (" + code + "): set the region to " + response.Region + ", and the endpoint too if it names one"
		}
		return fault.InvalidSettings, "the store refused the request's region or key (" + code + "): check both"
	}
	switch status := response.StatusCode; {
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		cause := "access denied (" + code + "): check that the credentials may " + action + " it"
		if action == "read" {
			cause += ", and that it exists"
		}
		return fault.AccessDenied, cause
	case isThrottling(response):
		return fault.StorageUnavailable, "the store is overloaded or limits the rate of requests (" + code + "): try again later"
	case status >= 500, isTransient(response), code == "NoSuchUpload":
		return fault.StorageUnavailable, "the store is failing (" + code + "): check its health and free space, and try again"
	default:
		return fault.InvalidSettings, fmt.Sprintf("%s refused the request (%s): check that this is the S3 API, with the right scheme, port and region", b.endpoint, code)
	}
}

func (b bucket) transportCause(err error) (fault.Reason, string) {
	endpoint := b.endpoint.String()
	if failure, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.InvalidSettings, fmt.Sprintf("%s is not trusted (%v): for a private CA, give its certificate as s3.caRef or --s3-ca", endpoint, failure.Err)
	}
	if isSchemeMismatch(err) {
		return fault.InvalidSettings, endpoint + " speaks plain HTTP: begin the endpoint with http://"
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return fault.StorageUnavailable, fmt.Sprintf("%s cannot be reached (%v): check the endpoint and the network", endpoint, failure.Err)
	}
	return fault.StorageUnavailable, endpoint + " broke off, or did not answer as S3 does: check the endpoint and the store's health"
}

func isAbsent(err error) bool { return minio.ToErrorResponse(err).Code == minio.NoSuchKey }
