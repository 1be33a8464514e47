package store

import (
	"cmp"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7"

	"kindred.dev/kindred/engine/fault"
)

// client reaches one bucket, and is shared by the stores of all its prefixes.
type client struct {
	config   S3Config
	endpoint *url.URL
	bucket   string
	options  minio.Options
	// current is replaced when the store names another region.
	current atomic.Pointer[regionalClient]
}

type regionalClient struct {
	*minio.Core
	region string
}

func newClient(config S3Config, bucket string) (*client, error) {
	creds, profile, err := config.credentials()
	if err != nil {
		return nil, err
	}
	config.Endpoint = cmp.Or(config.Endpoint, profile.endpoint)
	config.Backoff = cmp.Or(config.Backoff, 200*time.Millisecond)
	endpoint, err := config.endpoint()
	if err != nil {
		return nil, err
	}
	transport, err := config.transport()
	if err != nil {
		return nil, err
	}
	c := &client{config: config, endpoint: endpoint, bucket: bucket}
	// minio-go's own retries skip the first request, and their waits cannot be set for one client.
	c.options = minio.Options{Creds: creds, Secure: endpoint.Scheme == "https", Transport: classifier{transport}, MaxRetries: 1}
	if config.PathStyle != nil {
		c.options.BucketLookup = minio.BucketLookupDNS
		if *config.PathStyle {
			c.options.BucketLookup = minio.BucketLookupPath
		}
	}
	return c, c.setRegion(cmp.Or(config.Region, profile.region))
}

// setRegion makes later requests sign for a region. If it is empty, minio-go asks the store.
func (c *client) setRegion(region string) error {
	options, host := c.options, c.endpoint.Host
	options.Region = region
	s3, err := minio.NewCore(host, &options)
	if err != nil {
		return fault.New(fault.InvalidSettings, "the S3 endpoint: %w", err)
	}
	// minio-go replaces any AWS endpoint with the region's dual-stack one, which a private
	// network may not route. Only its setting for acceleration keeps a host as it is given.
	// That setting takes no bucket with a dot, and the global host does not serve every region.
	if c.config.Endpoint != "" {
		s3.SetS3EnableDualstack(strings.Contains(host, ".dualstack."))
		if !strings.Contains(c.bucket, ".") && (host != globalAWSHost || region == "us-east-1") {
			s3.SetS3TransferAccelerate(host)
		}
	}
	c.current.Store(&regionalClient{s3, region})
	return nil
}
