package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/minio/minio-go/v7"

	"kindred.dev/kindred/engine/fault"
)

func (c S3Config) transport() (*http.Transport, error) {
	transport, err := minio.DefaultTransport(false)
	if err != nil {
		return nil, err
	}
	dialer, stall := net.Dialer{Timeout: 5 * time.Second}, cmp.Or(c.Stall, 30*time.Second)
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return stallTimeoutConn{conn, stall}, nil
	}
	transport.IdleConnTimeout = stall / 2
	transport.WriteBufferSize = 256 << 10
	if c.CAFile == "" {
		return transport, nil
	}
	certificates, err := os.ReadFile(c.CAFile)
	if err != nil {
		return nil, fault.New(fault.InvalidSettings, "the S3 CA bundle: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fault.New(fault.InvalidSettings, "the S3 CA bundle %s holds no PEM certificate", c.CAFile)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	return transport, nil
}

// stallTimeoutConn gives bodies the time-out that minio-go does not. Traffic either
// way extends both deadlines, since a read waits throughout an upload.
type stallTimeoutConn struct {
	net.Conn
	stall time.Duration
}

func (c stallTimeoutConn) Read(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall)) // fails only where the read will
	return c.Conn.Read(buffer)
}

func (c stallTimeoutConn) Write(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall)) // fails only where the write will
	return c.Conn.Write(buffer)
}
