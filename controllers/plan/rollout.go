package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// refusalRetry is how often a refused serving object is tried again. No watch tells when a quota or a name is freed.
const refusalRetry = 15 * time.Second

// rollout is how far the serving pods are from the target.
type rollout struct {
	done bool
	// trouble is what holds it up, if that is known, and stuck whether it needs attention.
	trouble *ConditionDetail
	stuck   bool
}

// followRollout keeps the serving objects as the target needs them.
func (p *planner) followRollout() {
	p.noteQuality()
	defer p.finishUpgrade()
	if refusal := p.observed.RefusedServing; refusal != nil {
		p.rollout = rollout{trouble: refusal, stuck: true}
		p.reached(p.now.Add(min(refusalRetry, p.config.MaxRetryDelay)))
		return
	}
	p.planToken()
	if p.Status.Target == nil {
		return
	}
	p.Status.URL = workload.URL(p.model)
	p.planNetworkPolicy()
	if service := workload.MergeService(workload.Service(p.model), p.observed.Service); service != nil {
		p.Serving = append(p.Serving, service)
	}
	want, have := p.config.Pods.Deployment(p.model, *p.Status.Target, canaryOf(&p.Status).Target, p.servedBytes()), p.observed.Deployment
	if merged := workload.MergeDeployment(want, have); merged != nil && !p.upgradeWaits(want, have) {
		p.Serving = append(p.Serving, merged)
	} else if have.Status.ObservedGeneration >= have.Generation {
		p.rollout = p.rolloutOf(have)
	}
	p.planBudget()
}

// servedBytes returns the size of what the pods are told to load.
func (p *planner) servedBytes() (size int64) {
	canary := canaryOf(&p.Status).Target
	for _, entry := range p.Status.History {
		if entry.Revision == p.targetRevision() || canary != nil && entry.Revision == canary.Revision {
			size += entry.Bytes
		}
	}
	return size
}

// planNetworkPolicy comes before the pods, so that none starts unguarded.
func (p *planner) planNetworkPolicy() {
	have := p.observed.Policy
	if p.model.Spec.Serving.NetworkPolicy != nil {
		if policy := workload.MergeNetworkPolicy(workload.NetworkPolicy(p.model), have); policy != nil {
			p.Serving = append(p.Serving, policy)
		}
	} else if have != nil {
		p.Delete = append(p.Delete, have)
	}
}

// planToken creates the token with a new model, so that its clients can start. It asks again before
// the first pod, since the Secret that was found may have been that of a deleted model of the same name.
func (p *planner) planToken() {
	token, generated := workload.TokenSecret(p.model)
	firstPod := p.Status.Target != nil && p.observed.Deployment == nil
	p.CreateToken = generated && (token != p.Status.TokenSecret || firstPod || p.podsLack(token))
	p.Status.TokenSecret = token
}

// planBudget gives a single pod no budget, which would either block a node's drain or protect nothing.
func (p *planner) planBudget() {
	have := p.observed.Budget
	if workload.Replicas(p.model) >= 2 {
		if budget := workload.MergeBudget(workload.Budget(p.model), have); budget != nil {
			p.Serving = append(p.Serving, budget)
		}
	} else if have != nil {
		p.Delete = append(p.Delete, have)
	}
}

// noteServingRevision copies into the status what the Deployment says it serves.
func (p *planner) noteServingRevision() {
	status := &p.Status
	status.Selector, status.Replicas, status.ReadyReplicas = workload.Selector(p.model), 0, 0
	if d := p.observed.Deployment; d != nil {
		status.Replicas, status.ReadyReplicas = d.Status.Replicas, d.Status.AvailableReplicas
		revision := p.deployedRevision()
		if p.podsReplaced() && revision != status.ServingRevision {
			status.ServingRevision = revision
			p.event(corev1.EventTypeNormal, ReasonServing, "every pod serves revision %s", revision)
		}
	}
}

// podsReplaced reports whether every serving pod is of the Deployment's current template.
func (p *planner) podsReplaced() bool {
	d := p.observed.Deployment
	return d != nil && d.Status.ObservedGeneration >= d.Generation && d.Status.UpdatedReplicas == d.Status.Replicas &&
		(d.Status.AvailableReplicas > 0 || *d.Spec.Replicas == 0)
}

func (p *planner) noteQuality() {
	status := &p.Status
	status.ServingQuality, status.ServingBuiltAt = "", nil
	if entry := p.entry(status.ServingRevision); entry != nil {
		status.ServingQuality = quality(entry.RevisionInfo)
		if !entry.Time.IsZero() {
			status.ServingBuiltAt = entry.Time.DeepCopy()
		}
	}
}

func quality(info v1alpha1.RevisionInfo) string {
	value, measured := info.Metrics[gate.Headline]
	if !measured {
		return ""
	}
	return fmt.Sprintf("%.3f (popular %.3f)", value, info.Popularity[gate.Headline])
}

// podsLack reports whether a pod cannot start for want of the named Secret.
func (p *planner) podsLack(secret string) bool {
	for i := range p.observed.Pods {
		if lacks(obstacleOf(&p.observed.Pods[i]), secret) {
			return true
		}
	}
	return false
}

func lacks(obstacle *ConditionDetail, secret string) bool {
	return obstacle != nil && strings.HasPrefix(obstacle.Message, "secret "+strconv.Quote(secret)+" not found")
}

// rolloutOf judges a Deployment that is as wanted, and whose status is current.
func (p *planner) rolloutOf(d *appsv1.Deployment) rollout {
	want := *d.Spec.Replicas
	if d.Status.Replicas == want && d.Status.UpdatedReplicas == want && d.Status.AvailableReplicas == want {
		return rollout{done: true}
	}
	r := p.podTrouble(d)
	for _, c := range d.Status.Conditions {
		switch {
		case c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue:
			r.trouble = cmp.Or(r.trouble, failure(ReasonPodRefused, "a serving pod was refused (a rollout needs room for one more): %s", c.Message))
			r.stuck = r.stuck || p.reached(c.LastTransitionTime.Add(refusalRetry))
		case c.Type == appsv1.DeploymentProgressing && c.Status == corev1.ConditionFalse:
			r.trouble = cmp.Or(r.trouble, failure(ReasonTimedOut, "the serving pods are not getting ready; see kubectl describe pods -n %s -l %s",
				p.model.Namespace, p.Status.Selector))
			r.stuck = true
		}
	}
	return r
}

// unreadyPods returns the pods of the Deployment's current template that should be answering, and are not.
func (p *planner) unreadyPods(d *appsv1.Deployment) []*corev1.Pod {
	var pods []*corev1.Pod
	for i := range p.observed.Pods {
		pod := &p.observed.Pods[i]
		current := pod.Labels[workload.TemplateLabel] == d.Spec.Template.Labels[workload.TemplateLabel]
		if current && !containerOf(pod).Ready && pod.DeletionTimestamp == nil && podUnfinished(pod) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// podTrouble returns the worst that keeps a pod from answering.
func (p *planner) podTrouble(d *appsv1.Deployment) rollout {
	var r rollout
	token, generated := workload.TokenSecret(p.model)
	for _, pod := range p.unreadyPods(d) {
		container := containerOf(pod)
		trouble, stuck := obstacleOf(pod), false
		if trouble != nil {
			// A Deployment has no deadline for a pod that it lost after its rollout.
			stuck = trouble.Reason == ReasonMissingSecret && (!generated || !lacks(trouble, token)) || p.reached(pod.CreationTimestamp.Add(startPatience))
		} else if trouble = crashOf(pod, lastExit(container)); trouble != nil {
			stuck = isTerminal(trouble.Reason, container.RestartCount+1)
		}
		if trouble != nil && (r.trouble == nil || stuck && !r.stuck) {
			r.trouble, r.stuck = failure(trouble.Reason, "a serving pod: %s", trouble.Message), stuck
		}
	}
	return r
}

func (p *planner) allPodsAnswer() bool { return p.Status.ReadyReplicas >= workload.Replicas(p.model) }
