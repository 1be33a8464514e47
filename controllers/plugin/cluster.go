package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"kindred.dev/kindred/api/v1alpha1"
)

const resource = "recommendermodels"

type model = v1alpha1.RecommenderModel

// cluster is the API server, as the user's kubeconfig and flags reach it.
type cluster struct {
	config    *rest.Config
	namespace string
	core      coreclient.CoreV1Interface
	models    rest.Interface
}

func connect(flags *genericclioptions.ConfigFlags) (c *cluster, err error) {
	c = &cluster{}
	if c.config, err = flags.ToRESTConfig(); err != nil {
		return nil, err
	}
	c.config.QPS = -1 // A build may have hundreds of shards, whose logs are read one by one.
	if c.namespace, _, err = flags.ToRawKubeConfigLoader().Namespace(); err != nil {
		return nil, err
	}
	if c.core, err = coreclient.NewForConfig(c.config); err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config := rest.CopyConfig(c.config)
	config.APIPath, config.GroupVersion, config.NegotiatedSerializer = "/apis", &v1alpha1.GroupVersion, serializer.NewCodecFactory(scheme).WithoutConversion()
	c.models, err = rest.RESTClientFor(config)
	return c, err
}

func (c *cluster) get(ctx context.Context, name string) (*model, error) {
	m := &model{}
	err := c.models.Get().Namespace(c.namespace).Resource(resource).Name(name).Do(ctx).Into(m)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("namespace %s has no model %q; kubectl kindred status -A lists them all", c.namespace, name)
	}
	return m, err
}

// list returns the models of a namespace, or of all if it is empty.
func (c *cluster) list(ctx context.Context, namespace string) ([]model, error) {
	var list v1alpha1.RecommenderModelList
	err := c.models.Get().Namespace(namespace).Resource(resource).Do(ctx).Into(&list)
	if apierrors.IsNotFound(err) {
		err = fmt.Errorf("this cluster has no Kindred installed: %w", err)
	}
	return list.Items, err
}

// patch applies a JSON merge patch.
func (c *cluster) patch(ctx context.Context, name string, patch any) (*model, error) {
	body, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	m := &model{}
	return m, c.models.Patch(types.MergePatchType).Namespace(c.namespace).Resource(resource).Name(name).
		Param("fieldManager", "kubectl-kindred").Body(body).Do(ctx).Into(m)
}

// pods returns the pods that match a selector, oldest first, less those that are being deleted.
func (c *cluster) pods(ctx context.Context, namespace, selector string) ([]corev1.Pod, error) {
	pods, err := c.allPods(ctx, namespace, selector)
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }), err
}

// allPods is pods with those that are being deleted.
func (c *cluster) allPods(ctx context.Context, namespace, selector string) ([]corev1.Pod, error) {
	list, err := c.core.Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(list.Items, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return list.Items, nil
}

// condition returns a condition of the model, which is Unknown if it has none.
func condition(m *model, kind string) metav1.Condition {
	if c := meta.FindStatusCondition(m.Status.Conditions, kind); c != nil {
		return *c
	}
	return metav1.Condition{Type: kind, Status: metav1.ConditionUnknown}
}

func is(m *model, kind string) bool { return condition(m, kind).Status == metav1.ConditionTrue }

// observed reports whether the status speaks of the current spec.
func observed(m *model) bool { return m.Status.ObservedGeneration == m.Generation }

// findRevision returns the kept revision that has the given name, or the only one whose name begins so.
func findRevision(m *model, prefix string) (*v1alpha1.HistoryEntry, error) {
	var found []*v1alpha1.HistoryEntry
	for i, entry := range m.Status.History {
		if strings.HasPrefix(entry.Revision, prefix) {
			found = append(found, &m.Status.History[i])
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%d kept revisions begin with %q; see %s", len(found), prefix, commandFor("history", m))
	}
	return found[0], nil
}

// commandFor returns a command of the plugin for the user to copy.
func commandFor(verb string, m *model) string {
	return fmt.Sprintf("kubectl kindred %s %s -n %s", verb, m.Name, m.Namespace)
}
