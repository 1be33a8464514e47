package store

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"kindred.dev/kindred/engine/fault"
)

// Auth says where credentials come from. There is no chain: one is chosen.
type Auth string

// The ways to sign requests. The empty one is Keys.
const (
	Keys Auth = "secret"
	// WorkloadIdentity exchanges the pod's own token, and never asks for the node's role.
	WorkloadIdentity Auth = "workloadIdentity"
	Anonymous        Auth = "anonymous"
)

// S3Config says how to reach a bucket.
type S3Config struct {
	// Endpoint is a URL such as http://minio:9000. Empty means AWS.
	Endpoint string
	// Region is found out from the bucket if it is empty.
	Region string
	// PathStyle puts the bucket in the path, or if false in the host name.
	// If nil, only the large clouds get it in the host name.
	PathStyle *bool
	// CAFile holds PEM certificates to trust beside the system's.
	CAFile string
	Auth   Auth

	AccessKeyID, SecretAccessKey, SessionToken string
	// Profile names the profile in ~/.aws that is used if no key is given. If it is empty, none is.
	Profile string

	// Stall is how long a connection may move no byte. The default is 30 seconds.
	Stall time.Duration
	// Backoff is the wait before a first retry, which later ones double. The default is 200 ms.
	Backoff time.Duration
}

const globalAWSHost = "s3.amazonaws.com"

func (c S3Config) endpoint() (*url.URL, error) {
	endpoint, err := url.Parse(cmp.Or(c.Endpoint, "https://"+globalAWSHost))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" ||
		endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" || endpoint.RawQuery != "" {
		return nil, fault.New(fault.InvalidSettings, "the S3 endpoint must be http://host:port or https://host, with no password, bucket or path")
	}
	return endpoint, nil
}
