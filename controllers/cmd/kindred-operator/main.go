// Kindred-operator builds and serves the RecommenderModels of a cluster.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"kindred.dev/kindred/controllers"
	"kindred.dev/kindred/controllers/plan"
)

var version = "dev"

// gcPercent trades a little CPU, of which the operator needs almost none, for memory.
const gcPercent = 40

func main() {
	debug.SetGCPercent(gcPercent)
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	if command().ExecuteContext(signals.SetupSignalHandler()) != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	o := options{config: plan.DefaultConfig()}
	cmd := &cobra.Command{
		Use:          "kindred-operator --image IMAGE",
		Short:        "Build and serve the RecommenderModels of a cluster",
		Version:      version,
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		PreRunE:      func(*cobra.Command, []string) error { return o.validate() },
		RunE:         func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	o.addFlags(cmd.Flags())
	return cmd
}

func (o *options) run(ctx context.Context) error {
	rest, err := config.GetConfig()
	if err != nil {
		return err
	}
	settings := controllers.ManagerOptions(o.namespaces)
	settings.Metrics.BindAddress, settings.HealthProbeBindAddress = o.metricsAddress, o.healthAddress
	settings.LeaderElection, settings.LeaderElectionID = o.leaderElect, "kindred-operator"
	settings.LeaderElectionReleaseOnCancel = true
	mgr, err := manager.New(rest, settings)
	if err != nil {
		return err
	}
	if o.config.Cluster == "" {
		var system corev1.Namespace
		if err := mgr.GetAPIReader().Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
			return fmt.Errorf("name the cluster, for which --cluster-name also serves: %w", err)
		}
		o.config.Cluster = string(system.UID)
	}
	err = errors.Join(
		controllers.Setup(ctx, mgr, o.config, o.concurrency()),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("ping", healthz.Ping),
	)
	if err != nil {
		return err
	}
	mgr.GetLogger().Info("starting", "version", version, "cluster", o.config.Cluster, "image", o.config.Pods.Image.Name)
	return mgr.Start(ctx)
}
