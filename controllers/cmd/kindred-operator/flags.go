package main

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"kindred.dev/kindred/controllers"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/controllers/workload"
)

type options struct {
	config         plan.Config
	namespaces     []string
	limits         controllers.Concurrency
	leaderElect    bool
	metricsAddress string
	healthAddress  string
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.config.Pods.Image.Name, "image", "", "the image of the build and serving pods")
	flags.StringVar((*string)(&o.config.Pods.Image.PullPolicy), "image-pull-policy", string(corev1.PullIfNotPresent), "the pull policy of those pods")
	flags.StringSliceVar(&o.config.Pods.Image.PullSecrets, "image-pull-secrets", nil, "pull secrets, looked for in each model's namespace")
	flags.StringVar(&o.config.Cluster, "cluster-name", "", "this cluster's folder in shared storage (default: the UID of kube-system)")
	flags.StringSliceVar(&o.config.AllowedServiceAccounts, "allowed-service-accounts", nil,
		"service accounts that models may use beside the default, as NAME or NAMESPACE/NAME; * matches any text")
	flags.DurationVar(&o.config.MaxRetryDelay, "max-retry-delay", o.config.MaxRetryDelay, "the cap of the back-off between attempts")
	flags.StringSliceVar(&o.namespaces, "namespaces", nil, "the namespaces to watch (default: all)")
	flags.IntVar(&o.limits.Builds, "max-concurrent-builds", 4, "how many models may build at once; 0 for any number")
	flags.IntVar(&o.limits.BuildsPerNamespace, "max-builds-per-namespace", 0, "how many of those may be of one namespace (default: all but one)")
	flags.IntVar(&o.limits.Upgrades, "max-concurrent-upgrades", 4, "how many models' pods are replaced at once after an upgrade; 0 for any number")
	o.addLimitFlags(flags)
	flags.StringVar(&o.config.Pods.Proxy.HTTP, "http-proxy", "", "HTTP_PROXY for the models' pods")
	flags.StringVar(&o.config.Pods.Proxy.HTTPS, "https-proxy", "", "HTTPS_PROXY for the models' pods")
	flags.StringVar(&o.config.Pods.Proxy.NoProxy, "no-proxy", "", "NO_PROXY for the models' pods")
	flags.BoolVar(&o.leaderElect, "leader-elect", false, "act only while holding a lease, so that several replicas can run")
	flags.StringVar(&o.metricsAddress, "metrics-address", ":8080", "where to serve /metrics; 0 for nowhere")
	flags.StringVar(&o.healthAddress, "health-address", ":8081", "where to serve /healthz and /readyz; 0 for nowhere")
}

// addLimitFlags adds the defaults and the limits of what a model may ask for.
func (o *options) addLimitFlags(flags *pflag.FlagSet) {
	c := &o.config
	for pods, policy := range map[string]workload.ResourcePolicy{"build": c.Pods.Build, "serving": c.Pods.Serving} {
		flags.Var(amounts(policy.Requests), pods+"-requests", "the default requests of "+pods+" pods")
		flags.Var(amounts(policy.Limits), pods+"-limits", "the default limits of "+pods+" pods")
		flags.Var(amounts(policy.Max), "max-"+pods+"-resources", "the most that a "+pods+" pod may have")
	}
	flags.DurationVar(&c.BuildTimeout, "build-timeout", c.BuildTimeout, "the default of build.timeout")
	flags.DurationVar(&c.MaxBuildTimeout, "max-build-timeout", c.MaxBuildTimeout, "the longest build.timeout")
	flags.Int32Var(&c.Shards, "build-shards", c.Shards, "the default of build.shards")
	flags.Int32Var(&c.MaxShards, "max-build-shards", c.MaxShards, "the most build.shards")
	flags.DurationVar(&c.MinRefreshInterval, "min-refresh-interval", c.MinRefreshInterval, "the shortest time between a model's scheduled checks for new data")
}

// amounts is a flag such as cpu=500m,memory=1Gi. What it leaves out keeps its default.
type amounts corev1.ResourceList

func (a amounts) Set(text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, "=")
		amount, err := resource.ParseQuantity(value)
		if err != nil || name == "" || amount.Sign() <= 0 {
			return errors.New("write amounts above zero, such as cpu=500m,memory=1Gi")
		}
		a[corev1.ResourceName(name)] = amount
	}
	return nil
}

func (a amounts) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(a)) {
		pairs = append(pairs, fmt.Sprintf("%s=%v", name, new(a[name])))
	}
	return strings.Join(pairs, ",")
}

func (amounts) Type() string { return "amounts" }

// concurrency by default keeps one slot from any namespace, so that no team can block the others.
func (o *options) concurrency() controllers.Concurrency {
	limits := o.limits
	if limits.BuildsPerNamespace == 0 && limits.Builds > 1 {
		limits.BuildsPerNamespace = limits.Builds - 1
	}
	return limits
}

func (o *options) validate() error {
	switch name := o.config.Cluster; {
	case o.config.Pods.Image.Name == "":
		return errors.New("--image is needed: give the image that this program came in")
	case min(o.limits.Builds, o.limits.BuildsPerNamespace, o.limits.Upgrades) < 0:
		return errors.New("--max-concurrent-builds, --max-builds-per-namespace and --max-concurrent-upgrades cannot be negative")
	case o.config.BuildTimeout <= 0 || o.config.BuildTimeout > o.config.MaxBuildTimeout:
		return errors.New("--build-timeout must be above zero, and at most --max-build-timeout")
	case o.config.Shards < 1 || o.config.Shards > o.config.MaxShards:
		return errors.New("--build-shards must be from 1 to --max-build-shards")
	case o.config.MaxRetryDelay < time.Second:
		return errors.New("--max-retry-delay must be at least 1s")
	case len(validation.IsValidLabelValue(name)) > 0:
		return fmt.Errorf("--cluster-name %q names a folder: use up to 63 letters, digits, hyphens, underscores and dots", name)
	}
	for _, pattern := range o.config.AllowedServiceAccounts {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("--allowed-service-accounts %q: %w", pattern, err)
		}
	}
	return nil
}
