package task

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	// Port is where a serving pod answers the API, /healthz and /readyz.
	Port = 8080
	// MetricsPort is where it answers /metrics.
	MetricsPort = 9090
	// DrainDelay is how long a serving pod goes on accepting requests after
	// SIGTERM, while its endpoint is being removed.
	DrainDelay = 5 * time.Second
)

// Serve describes a serving pod's command line.
type Serve struct {
	// Model is the revision's own folder: s3://bucket/.../revision/.
	Model string
	// TokenFile holds the bearer token, and is read again while serving. If it
	// vanishes the last token stays in force. Empty means that no token is asked for.
	TokenFile string
	ListUsers bool
	// Live is the prefix of the live log, or empty.
	Live string
	// Canary is the folder of the revision that answers CanaryPercent of the users, or empty.
	Canary        string
	CanaryPercent int32
}

// Args returns the arguments of Program, escaped against Kubernetes' expansion of $(VAR).
func (s Serve) Args() []string {
	args := []string{
		"serve", strings.ReplaceAll(s.Model, "$", "$$"),
		"--listen=:" + strconv.Itoa(Port), "--metrics-listen=:" + strconv.Itoa(MetricsPort), "--drain-delay=" + DrainDelay.String(),
	}
	if s.TokenFile == "" {
		args = append(args, "--no-auth")
	} else {
		args = append(args, "--token-file="+s.TokenFile)
	}
	if s.Live != "" {
		args = append(args, "--live="+strings.ReplaceAll(s.Live, "$", "$$"))
	}
	if s.Canary != "" {
		args = append(args, "--canary="+strings.ReplaceAll(s.Canary, "$", "$$"), fmt.Sprint("--canary-percent=", s.CanaryPercent))
	}
	if s.ListUsers {
		args = append(args, "--list-users")
	}
	return args
}

// StorageFromEnv returns how a serving pod reaches its revision, or nil outside such a pod.
func StorageFromEnv() (*Access, error) {
	value, ok := os.LookupEnv(StorageEnv)
	if !ok {
		return nil, nil
	}
	var access Access
	if err := json.Unmarshal([]byte(value), &access); err != nil {
		return nil, fmt.Errorf("read %s, which the operator sets: %w", StorageEnv, err)
	}
	return &access, nil
}
