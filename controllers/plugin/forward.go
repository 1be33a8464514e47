package plugin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"kindred.dev/kindred/api/client"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/controllers/workload"
)

// tunnel is a port on the loopback that leads to a serving pod.
type tunnel struct {
	client.Client
	// ctx ends when the tunnel is closed, at either end.
	ctx   context.Context
	close context.CancelFunc
}

// forward opens a tunnel to a model, at most until ctx ends.
func (c *cluster) forward(ctx context.Context, name string) (*tunnel, error) {
	m, err := c.get(ctx, name)
	if err != nil {
		return nil, err
	}
	pod, err := c.servingPod(ctx, m)
	if err != nil {
		return nil, err
	}
	token, err := c.token(ctx, m)
	if err != nil {
		return nil, err
	}
	dialer, err := c.dialer(pod)
	if err != nil {
		return nil, err
	}
	t := &tunnel{Client: client.Client{Token: token}}
	t.ctx, t.close = context.WithCancel(ctx)
	ready, ended := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesForStreamingWithContext(t.ctx, dialer, []string{"127.0.0.1"},
		[]string{fmt.Sprintf("0:%d", task.Port)}, ready, io.Discard, io.Discard)
	if err != nil {
		return nil, err
	}
	go func() {
		defer t.close()
		ended <- forwarder.ForwardPorts()
	}()
	select {
	case err := <-ended:
		return nil, fmt.Errorf("forward a port to pod %s: %w", pod.Name, cmp.Or(err, ctx.Err()))
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return nil, err
	}
	t.URL = fmt.Sprintf("http://127.0.0.1:%d", ports[0].Local)
	return t, nil
}

// servingPod returns the newest pod that answers, which a rollout is the least likely to stop.
func (c *cluster) servingPod(ctx context.Context, m *model) (*corev1.Pod, error) {
	pods, err := c.pods(ctx, m.Namespace, workload.Selector(m))
	if err != nil {
		return nil, err
	}
	for _, pod := range slices.Backward(pods) {
		if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }) {
			return &pod, nil
		}
	}
	return nil, fmt.Errorf("no pod of %s answers; see %s", m.Name, commandFor("status", m))
}

// token returns the first of the model's tokens, or "" if it asks for none.
func (c *cluster) token(ctx context.Context, m *model) (string, error) {
	if m.Status.TokenSecret == "" {
		return "", nil
	}
	secret, err := c.core.Secrets(m.Namespace).Get(ctx, m.Status.TokenSecret, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("read the API's token: %w", err)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(string(secret.Data[workload.TokenKey]), "\ufeff")), "\n")
	return strings.TrimSpace(first), nil
}

// dialer tries WebSockets and then SPDY, as kubectl does.
func (c *cluster) dialer(pod *corev1.Pod) (httpstream.Dialer, error) {
	url := c.core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("portforward").URL()
	transport, upgrader, err := spdy.RoundTripperFor(c.config)
	if err != nil {
		return nil, err
	}
	websockets, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, c.config)
	if err != nil {
		return nil, err
	}
	return portforward.NewFallbackDialerForStreaming(websockets, spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url),
		func(err error) bool { return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err) }), nil
}
