package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/live"
	"kindred.dev/kindred/engine/server"
	"kindred.dev/kindred/engine/store"
)

const (
	tokenEnv      = "KINDRED_TOKEN"
	tokenInterval = 2 * time.Second

	liveUsage = "folder or s3:// prefix of the live log of events, item changes and erasures, as `LOCATION`"

	tokenHelp = `On a loopback address no token is needed. Any other needs one, from --token-file
or $` + tokenEnv + `, unless --no-auth opens the API to all who can reach it.`
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Serve a model's HTTP API and explorer",
		Long:  "Serve verifies a model, and answers from it until it is interrupted.\n\n" + tokenHelp,
		Example: `  kindred serve model
  kindred serve model --live log
  kindred serve model --canary next --canary-percent 10
  kindred serve s3://models/shop/ --listen :8080 --token-file token`,
		Args: cobra.ExactArgs(1),
	}
	flags := addServeFlags(cmd)
	location := cmd.Flags().String("live", "", liveUsage)
	canary := cmd.Flags().String("canary", "", "a second `MODEL`, which answers a share of the users")
	cmd.Flags().IntVar(&flags.CanaryPercent, "canary-percent", 0, "the canary's `share` of users, from 0 to 100")
	cmd.MarkFlagsRequiredTogether("canary", "canary-percent")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.resolve(cmd); err != nil {
			return err
		}
		opened, err := a.openModel(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if *location != "" {
			if flags.liveStore, err = a.servedStore(*location); err != nil {
				return errors.Join(err, opened.Close())
			}
		}
		// The pinned revision is indexed first, so that a pod that cannot hold both ends while the canary is marked as the cause.
		snapshot := server.NewSnapshot(opened.Model, opened.Manifest, opened.Close)
		if *canary != "" {
			if flags.canary, err = a.loadCanary(cmd.Context(), *canary, cmd.ErrOrStderr()); err != nil {
				return errors.Join(err, opened.Close())
			}
		}
		return flags.serve(cmd, snapshot)
	}
	return cmd
}

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run DATASET",
		Short: "Build a model and serve it, with no cluster",
		Long:  "Run builds a model in memory, and serves it until it is interrupted. It writes no file,\nbut for the live log. With that, DATASET may be left out.\n\n" + tokenHelp,
		Example: `  kindred run ratings.csv
  kindred run ratings.csv --catalog movies.csv --list-users
  kindred run -f model.yaml`,
		Args: oneDataset,
	}
	flags, building := addServeFlags(cmd), a.addBuildFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.resolve(cmd); err != nil {
			return err
		}
		// A port that is taken should not cost a build.
		trial, err := flags.listen()
		if err != nil {
			return err
		}
		trial.Close()
		m, manifest, err := building.train(args)
		if err != nil {
			return err
		}
		if o, _ := building.options(args); o.Live != nil { // train has checked them
			flags.liveStore = o.Live.Store
		}
		return flags.serve(cmd, server.NewSnapshot(m, manifest, nil))
	}
	return cmd
}

type serveFlags struct {
	server.Options
	address, metricsAddress, tokenFile string
	noAuth                             bool
	// liveStore holds the live log, and is nil without one.
	liveStore store.Store
	// canary is nil without one.
	canary *server.Snapshot
}

func addServeFlags(cmd *cobra.Command) *serveFlags {
	f, flags := &serveFlags{}, cmd.Flags()
	flags.StringVar(&f.address, "listen", "127.0.0.1:8080", "`address` to listen on")
	flags.StringVar(&f.metricsAddress, "metrics-listen", "", "`address` for /metrics alone, with no token (default: they are beside the API)")
	flags.StringVar(&f.tokenFile, "token-file", "", "`file` of accepted bearer tokens, one a line; it is read again while serving")
	flags.BoolVar(&f.noAuth, "no-auth", false, "ask for no token, on any address")
	flags.BoolVar(&f.ListUsers, "list-users", false, "turn on the routes that list users or their histories")
	flags.DurationVar(&f.DrainDelay, "drain-delay", 0, "`time` to go on accepting requests after SIGTERM, such as 5s")
	cmd.MarkFlagsMutuallyExclusive("token-file", "no-auth")
	return f
}

// resolve chooses how requests are authenticated.
func (f *serveFlags) resolve(cmd *cobra.Command) (err error) {
	if _, _, err := net.SplitHostPort(f.address); err != nil {
		return invalid("--listen takes a host and a port, such as 127.0.0.1:8080 or :8080, and not %q", f.address)
	}
	if f.CanaryPercent < 0 || f.CanaryPercent > 100 {
		return invalid("--canary-percent is %d; it must be from 0 to 100", f.CanaryPercent)
	}
	f.SeparateMetrics = f.metricsAddress != ""
	switch token := os.Getenv(tokenEnv); {
	case f.noAuth:
	case cmd.Flags().Changed("token-file"):
		f.Tokens, err = server.WatchTokens(cmd.Context(), f.tokenFile, tokenInterval)
	case token != "":
		f.Tokens, err = server.NewTokens(token)
	case server.IsLoopback(f.address):
		f.LocalOnly = true
	default:
		return invalid("others can reach %s, and recommendations reveal what people did: give --token-file or $%s, or else --no-auth", f.address, tokenEnv)
	}
	return err
}

func (f *serveFlags) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", f.address)
	if err != nil {
		return nil, invalid("%w; choose another address with --listen", err)
	}
	return listener, nil
}

func (f *serveFlags) serve(cmd *cobra.Command, snapshot *server.Snapshot) (err error) {
	if f.liveStore != nil {
		if f.Live, err = live.NewReplica(cmd.Context(), f.liveStore); err != nil {
			return fmt.Errorf("the live log: %w", err)
		}
		// It follows until the last request is answered, which is after the command's context ends.
		ctx, stop := context.WithCancel(context.WithoutCancel(cmd.Context()))
		defer stop()
		go f.Live.Follow(ctx)
		go keepTuningGC(ctx)
	}
	api := server.New(snapshot, f.Options)
	defer api.Close()
	if api.SetCanary(f.canary); f.canary != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "revision %s answers %d%% of users as a canary\n", f.canary.Revision(), f.CanaryPercent)
	}
	if f.SeparateMetrics {
		listener, err := net.Listen("tcp", f.metricsAddress)
		if err != nil {
			return invalid("%w; choose another address with --metrics-listen", err)
		}
		defer listener.Close()
		fmt.Fprintf(cmd.ErrOrStderr(), "metrics are at http://%s/metrics\n", listener.Addr())
		go api.ServeMetrics(listener)
	}
	debug.FreeOSMemory() // the garbage of building and indexing
	tuneGC()
	listener, err := f.listen()
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "serving revision %s at http://%s/\n", snapshot.Revision(), listener.Addr())
	return api.Serve(cmd.Context(), listener)
}

// keepTuningGC follows a heap that grows with the live log.
func keepTuningGC(ctx context.Context) {
	for ctx.Err() == nil {
		time.Sleep(2 * time.Second)
		tuneGC()
	}
}

// tuneGC keeps the heap from doubling. Its bulk is indexes without pointers, which a collection skips.
func tuneGC() {
	const headroom = 16 << 20
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	debug.SetGCPercent(int(max(10, min(100, 100*headroom/heap.HeapAlloc))))
}
