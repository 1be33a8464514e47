package plugin

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/spf13/cobra"
)

func (a *app) exploreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explore NAME",
		Short: "Open the model's explorer in a browser",
		Long: `Explore serves the model's explorer on this machine until it is interrupted, and follows the model through rollouts.
It adds the token to each request itself. Its address holds a random part, without which it answers nothing.`,
		Args: oneModel,
	}
	port := cmd.Flags().Uint16("port", 0, "the local `port` (default: a free one)")
	open := cmd.Flags().Bool("open", true, "start a browser, when run from a terminal")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		p := &proxy{open: func() (*tunnel, error) { return a.forward(ctx, args[0]) }}
		if _, err := p.tunnel(); err != nil {
			return err
		}
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
		if err != nil {
			return fmt.Errorf("%w; choose another port with --port", err)
		}
		prefix := "/" + rand.Text()
		server := &http.Server{Handler: http.StripPrefix(prefix, p), ReadHeaderTimeout: time.Minute}
		context.AfterFunc(ctx, func() { server.Close() })
		address := "http://" + listener.Addr().String() + prefix + "/"
		if err := a.print(map[string]string{"url": address}, func() { fmt.Fprintln(a.out, address) }); err != nil {
			return err
		}
		a.note("The explorer is at that address until you press Ctrl-C.")
		if *open && isTerminal(a.out) {
			go openBrowser(address)
		}
		if err := server.Serve(listener); ctx.Err() == nil {
			return err
		}
		return nil
	}
	return cmd
}

// openBrowser may fail without a word, since the address has been printed.
func openBrowser(address string) {
	program := "xdg-open"
	if runtime.GOOS == "darwin" {
		program = "open"
	}
	_ = exec.Command(program, address).Run()
}

// proxy passes requests on through a tunnel, with the token, which the browser so never sees.
type proxy struct {
	open    func() (*tunnel, error)
	mutex   sync.Mutex
	current *tunnel
}

// tunnel returns the current tunnel, or a new one if that is closed.
func (p *proxy) tunnel() (_ *tunnel, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.current == nil || p.current.ctx.Err() != nil {
		p.current, err = p.open()
	}
	return p.current, err
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	forwarding := httputil.ReverseProxy{
		Rewrite:   func(*httputil.ProxyRequest) {},
		Transport: p,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	forwarding.ServeHTTP(w, r)
}

// RoundTrip repeats a request with no body once, through a new tunnel, since only a request shows that a pod has gone.
func (p *proxy) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := p.send(r)
	if err != nil && r.Body == nil && r.Context().Err() == nil {
		return p.send(r)
	}
	return response, err
}

func (p *proxy) send(r *http.Request) (*http.Response, error) {
	t, err := p.tunnel()
	if err != nil {
		return nil, err
	}
	target, err := url.Parse(t.URL)
	if err != nil {
		return nil, err
	}
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = target.Scheme, target.Host
	r.Header.Set("Authorization", "Bearer "+t.Token)
	response, err := http.DefaultTransport.RoundTrip(r)
	// A new tunnel also reads the token anew.
	if err != nil && r.Context().Err() == nil || err == nil && response.StatusCode == http.StatusUnauthorized {
		t.close()
	}
	return response, err
}
