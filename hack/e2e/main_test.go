//go:build e2e

// Package e2e tests Kindred as its users meet it: installed by its chart, on a cluster with a kubelet
// and MinIO. The tests run on the cluster's node, from the checkout's root; see run.sh.
package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"kindred.dev/kindred/api/v1alpha1"
)

// patience bounds each wait. It is long, since a busy machine must not fail a test.
var patience = 4 * time.Minute

var (
	kube      client.Client
	clientset *kubernetes.Clientset

	nodeIP     = os.Getenv("NODE_IP")
	s3Endpoint = os.Getenv("S3_ENDPOINT")
	accessKey  = os.Getenv("AWS_ACCESS_KEY_ID")
	secretKey  = os.Getenv("AWS_SECRET_ACCESS_KEY")
)

func TestMain(m *testing.M) {
	var err error
	pluginFolder, err = os.MkdirTemp("", "plugin")
	if err := errors.Join(err, os.Setenv("PATH", pluginFolder+":"+os.Getenv("PATH")), connect()); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(pluginFolder)
	m.Run()
}

func connect() error {
	// These tests stop operators and kill pods, so they must never meet the cluster of a user's kubeconfig.
	if nodeIP == "" || s3Endpoint == "" {
		return fmt.Errorf("these tests run on a cluster of their own: use make test-e2e")
	}
	ctrllog.SetLogger(logr.Discard())
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		return err
	}
	config.QPS = -1
	if err := v1alpha1.AddToScheme(scheme.Scheme); err != nil {
		return err
	}
	if clientset, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	kube, err = client.New(config, client.Options{})
	return err
}

// needMinIO skips a test that the store of a machine without micromamba cannot serve, since that checks no key.
func needMinIO(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("minio"); err != nil {
		t.Skip("this test needs MinIO, which comes with micromamba")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until attempt returns no error.
func eventually(t *testing.T, attempt func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(300 * time.Millisecond) {
		err := attempt()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", patience, err)
		}
	}
}

func expect(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func mentions(text string, phrases ...string) error {
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			return fmt.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
	return nil
}

// try runs a program, and returns its standard output.
func try(input, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(output), err
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := try("", program, args...)
	check(t, err)
	return output
}
