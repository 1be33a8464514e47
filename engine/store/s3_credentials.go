package store

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"

	"kindred.dev/kindred/engine/fault"
)

const credentialsAdvice = "provide AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or choose the auth anonymous or workloadIdentity"

// credentials also returns the settings of the profile that they come from, if any.
func (c S3Config) credentials() (*credentials.Credentials, profileSettings, error) {
	var none profileSettings
	switch c.Auth {
	case Keys, "":
		// A Secret made from a file or with echo ends in a line break, which no key has.
		id, secret := strings.TrimSpace(c.AccessKeyID), strings.TrimSpace(c.SecretAccessKey)
		if id == "" && secret == "" && c.Profile != "" {
			settings := readProfile(c.Profile)
			return credentials.New(profile{&credentials.FileAWSCredentials{Profile: c.Profile}, settings.role}), settings, nil
		}
		if id == "" || secret == "" {
			return nil, none, fault.New(fault.AccessDenied, "no S3 credentials: "+credentialsAdvice)
		}
		return credentials.NewStaticV4(id, secret, strings.TrimSpace(c.SessionToken)), none, nil
	case Anonymous:
		return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), none, nil
	case WorkloadIdentity:
		if !hasOwnToken() {
			return nil, none, fault.New(fault.AccessDenied,
				"workloadIdentity needs the pod's own token, but neither AWS_WEB_IDENTITY_TOKEN_FILE nor AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE is set: bind the service account to a role")
		}
		return credentials.New(identity{&credentials.IAM{Endpoint: os.Getenv("AWS_ENDPOINT_URL_STS")}}), none, nil
	default:
		return nil, none, fault.New(fault.InvalidSettings, "unknown S3 auth %q: use %s, %s or %s", c.Auth, Keys, WorkloadIdentity, Anonymous)
	}
}

// profileSettings are the keys of a profile that minio-go does not read.
type profileSettings struct{ endpoint, region, role string }

// readProfile leaves it to minio-go to find a file missing or malformed.
func readProfile(name string) profileSettings {
	home, _ := os.UserHomeDir()
	file, err := ini.LooseLoad(
		cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config")),
		cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(home, ".aws", "credentials")))
	if err != nil {
		return profileSettings{}
	}
	value := func(key string) string {
		return cmp.Or(file.Section(name).Key(key).String(), file.Section("profile "+name).Key(key).String())
	}
	return profileSettings{endpoint: value("endpoint_url"), region: value("region"), role: value("role_arn")}
}

// profile gives a profile's keys, its SSO session's or its credential_process's.
// minio-go's errors are not passed on, since they may quote a line that holds a key.
type profile struct {
	*credentials.FileAWSCredentials
	role string
}

func (p profile) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	if p.role != "" {
		return credentials.Value{}, fault.New(fault.AccessDenied,
			"the AWS profile %q assumes a role, which Kindred cannot: set the variables that `aws configure export-credentials --format env` prints", p.Profile)
	}
	value, err := p.FileAWSCredentials.RetrieveWithCredContext(cc)
	if failure := serviceFailure(err); failure != nil {
		return value, failure
	}
	if err != nil || value.AccessKeyID == "" || value.SecretAccessKey == "" {
		return value, fault.New(fault.AccessDenied,
			"no S3 credentials: the AWS profile %q is missing, gives no keys, or needs `aws sso login`: set AWS_PROFILE, or %s", p.Profile, credentialsAdvice)
	}
	return value, nil
}

// hasOwnToken guards minio-go's IAM provider, which otherwise takes the node's
// role from the cloud's metadata address.
func hasOwnToken() bool {
	set := func(name string) bool { return os.Getenv(name) != "" }
	return set("AWS_WEB_IDENTITY_TOKEN_FILE") ||
		set("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE") && set("AWS_CONTAINER_CREDENTIALS_FULL_URI") && !set("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")
}

// identity keeps the token service's replies, which may quote the token, out of errors.
type identity struct{ *credentials.IAM }

func (i identity) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	value, err := i.IAM.RetrieveWithCredContext(cc)
	if failure := serviceFailure(err); failure != nil {
		return value, failure
	}
	if err != nil || value.AccessKeyID == "" {
		return value, fault.New(fault.AccessDenied, "the pod's token was not exchanged for S3 credentials: check that the role exists and trusts the service account")
	}
	return value, nil
}

// serviceFailure returns the error of a token service that gave no verdict, and else nil.
func serviceFailure(err error) error {
	if sts, ok := errors.AsType[credentials.ErrorResponse](err); ok { // STS throttles with a 400
		err = &unavailableError{response: minio.ErrorResponse{StatusCode: http.StatusBadRequest, Code: sts.STSError.Code}}
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.New(fault.InvalidSettings, "the token service is not trusted (%w): for a private CA, give its certificate as s3.caRef or --s3-ca", untrusted.Err)
	}
	if !isTransient(err) {
		return nil
	}
	if busy, ok := errors.AsType[*unavailableError](err); ok {
		return fault.New(fault.StorageUnavailable, "the token service is throttled or failing (%w): try again later", busy)
	}
	return fault.New(fault.StorageUnavailable, "the token service cannot be reached: %w", err)
}
