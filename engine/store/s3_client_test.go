package store

import (
	"errors"
	"net/http"
	"testing"
)

// hostRecorder notes a request's host, and dials nothing.
type hostRecorder struct{ host string }

func (r *hostRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.host = request.URL.Host
	return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
}

func TestEndpointIsUsedAsGiven(t *testing.T) {
	for _, test := range []struct{ endpoint, region, bucket, want string }{
		{"https://s3.eu-west-1.amazonaws.com", "eu-west-1", "data", "data.s3.eu-west-1.amazonaws.com"},
		{"https://s3.eu-west-1.amazonaws.com", "", "data", "data.s3.eu-west-1.amazonaws.com"},
		{"https://s3.eu-west-1.amazonaws.com", "eu-west-1", "my.data", "s3.eu-west-1.amazonaws.com"},
		{"https://s3-eu-west-1.amazonaws.com", "eu-west-1", "data", "data.s3-eu-west-1.amazonaws.com"},
		{"https://s3.xx-later-1.amazonaws.com", "xx-later-1", "data", "data.s3.xx-later-1.amazonaws.com"},
		{"https://s3.dualstack.eu-west-1.amazonaws.com", "eu-west-1", "data", "data.s3.dualstack.eu-west-1.amazonaws.com"},
		{"https://s3.dualstack.eu-west-1.amazonaws.com", "eu-west-1", "my.data", "s3.dualstack.eu-west-1.amazonaws.com"},
		{"https://s3-fips.us-east-2.amazonaws.com", "us-east-2", "data", "data.s3-fips.us-east-2.amazonaws.com"},
		{"https://s3.amazonaws.com", "us-east-1", "data", "data.s3.amazonaws.com"},
		{"https://s3.amazonaws.com", "eu-west-1", "data", "data.s3.eu-west-1.amazonaws.com"},
		{"", "eu-west-1", "data", "data.s3.dualstack.eu-west-1.amazonaws.com"},
	} {
		c, err := newClient(S3Config{Endpoint: test.endpoint, Region: test.region, Auth: Anonymous}, test.bucket)
		if err != nil {
			t.Fatal(err)
		}
		recorder := &hostRecorder{}
		c.options.Transport = recorder
		err = errors.Join(c.setRegion(test.region), bucket{client: c, name: test.bucket}.Delete(t.Context(), "x"))
		if err != nil || recorder.host != test.want {
			t.Errorf("%v: asked %s, %v", test, recorder.host, err)
		}
	}
}
