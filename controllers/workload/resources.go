package workload

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"kindred.dev/kindred/api/v1alpha1"
)

const (
	mebibyte = 1 << 20
	// liveRequest and liveLimit are for the records of a live log: its events, and those with all else at its limit.
	liveRequest, liveLimit = 192 * mebibyte, 512 * mebibyte
	// smallJobMillicores caps the CPU of a Job that only lists, checks or deletes files.
	smallJobMillicores = 500
	// UnrequestedStorage is the ephemeral storage that a pod may use without a request. Some
	// nodes, such as a rootless kind's, do not count their disk, and take no pod that requests any.
	UnrequestedStorage = 256 * mebibyte
	// logStorage is for a container's log, which counts as its storage too.
	logStorage = 64 * mebibyte
)

// ResourcePolicy holds the default amounts of one kind of pod, and the most that a model can have.
type ResourcePolicy struct {
	Requests, Limits, Max corev1.ResourceList
}

// DefaultConfig limits every pod to one CPU, which a strict LimitRange allows.
func DefaultConfig() Config {
	return Config{
		Build:   ResourcePolicy{cpuAndMemory(250, 512), cpuAndMemory(1000, 2048), cpuAndMemory(32_000, 64<<10)},
		Serving: ResourcePolicy{cpuAndMemory(20, 64), cpuAndMemory(1000, 512), cpuAndMemory(32_000, 64<<10)},
	}
}

// BuildResources returns the resources of a build's pods. Unless the model sets a memory limit, they
// get the memory that the data needs, as a request too, so that they land on a node that has it.
func (c Config) BuildResources(model *v1alpha1.RecommenderModel, neededMemory, neededStorage v1alpha1.Quantity) corev1.ResourceRequirements {
	policy, storage := c.Build.clone(), neededStorage.Value()
	policy.requestStorage(storage.Value())
	if memory := neededMemory.Value(); !LimitsMemory(model.Spec.Build.Resources) && memory.Cmp(*policy.Limits.Memory()) > 0 {
		policy.Requests[corev1.ResourceMemory], policy.Limits[corev1.ResourceMemory] = memory, memory
	}
	return policy.apply(model.Spec.Build.Resources)
}

// LimitsMemory reports whether a model sets a memory limit of its own.
func LimitsMemory(given v1alpha1.Resources) bool {
	_, ok := given.Limits[corev1.ResourceMemory]
	return ok
}

// SetsStorage reports whether a model sets a request or a limit of ephemeral storage.
func SetsStorage(given v1alpha1.Resources) bool {
	return given.Requests[corev1.ResourceEphemeralStorage]+given.Limits[corev1.ResourceEphemeralStorage] != ""
}

// ServingResources returns the resources of the pods that serve a revision of the given size.
func (c Config) ServingResources(model *v1alpha1.RecommenderModel, revisionBytes int64) corev1.ResourceRequirements {
	policy := c.Serving.clone()
	policy.requestStorage(revisionBytes)
	policy.Requests[corev1.ResourceMemory] = *Mebibytes(policy.Requests.Memory().Value() + revisionBytes)
	// The half is for what some routes index on first use, such as similar users and predictions.
	policy.Limits[corev1.ResourceMemory] = *Mebibytes(policy.Limits.Memory().Value() + revisionBytes*3/2)
	if model.Spec.Live != nil {
		policy.Requests[corev1.ResourceMemory] = *Mebibytes(policy.Requests.Memory().Value() + liveRequest)
		policy.Limits[corev1.ResourceMemory] = *Mebibytes(policy.Limits.Memory().Value() + liveLimit)
	}
	return policy.apply(model.Spec.Serving.Resources)
}

// SmallJobResources are at most a serving pod's, for which a quota has room, or no rollout could add its one pod.
// The Job may copy a revision of the given size.
func (c Config) SmallJobResources(model *v1alpha1.RecommenderModel, revisionBytes int64) corev1.ResourceRequirements {
	c.Serving = c.Serving.clone()
	c.Serving.requestStorage(revisionBytes)
	resources := c.ServingResources(model, 0)
	capAt(resources, corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(smallJobMillicores, resource.DecimalSI)})
	return resources
}

// Mebibytes rounds a number of bytes up to whole MiB.
func Mebibytes(bytes int64) *resource.Quantity {
	return resource.NewQuantity((bytes+mebibyte-1)/mebibyte*mebibyte, resource.BinarySI)
}

func cpuAndMemory(millicores, mebibytes int64) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(millicores, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(mebibytes*mebibyte, resource.BinarySI),
	}
}

func (p ResourcePolicy) clone() ResourcePolicy {
	return ResourcePolicy{maps.Clone(p.Requests), maps.Clone(p.Limits), p.Max}
}

// requestStorage raises a clone's default request of ephemeral storage to what some files take, and its limit with it.
func (p ResourcePolicy) requestStorage(bytes int64) {
	if bytes <= UnrequestedStorage {
		return
	}
	amount := *Mebibytes(bytes + logStorage)
	if amount.Cmp(*p.Requests.StorageEphemeral()) > 0 {
		p.Requests[corev1.ResourceEphemeralStorage] = amount
	}
	if limit, limited := p.Limits[corev1.ResourceEphemeralStorage]; limited && amount.Cmp(limit) > 0 {
		p.Limits[corev1.ResourceEphemeralStorage] = amount
	}
}

// apply lays the given amounts over a clone's defaults. It always gives requests and limits of both CPU and
// memory, as a ResourceQuota may demand. A default yields where it would put a request above its limit.
func (p ResourcePolicy) apply(given v1alpha1.Resources) corev1.ResourceRequirements {
	for name, limit := range given.Limits {
		p.Limits[name] = limit.Value()
	}
	resources := corev1.ResourceRequirements{Requests: p.Requests, Limits: p.Limits}
	capAt(resources, p.Limits)
	for name, amount := range given.Requests {
		request := amount.Value()
		p.Requests[name] = request
		if limit, ok := p.Limits[name]; ok && given.Limits[name] == "" && request.Cmp(limit) > 0 {
			p.Limits[name] = request
		}
	}
	capAt(resources, p.Max)
	return resources
}

func capAt(resources corev1.ResourceRequirements, ceilings corev1.ResourceList) {
	for _, list := range []corev1.ResourceList{resources.Requests, resources.Limits} {
		for name, amount := range list {
			if ceiling, ok := ceilings[name]; ok && amount.Cmp(ceiling) > 0 {
				list[name] = ceiling
			}
		}
	}
}
