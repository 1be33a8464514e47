package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// setWarnings tells of settings that the administrator's limits override, and of a limit that is too low for the revision.
func (p *planner) setWarnings() {
	p.Status.Warnings = nil
	spec, config := p.model.Spec, p.config
	if p.settings.timeout > config.MaxBuildTimeout {
		p.warnOverLimit("build.timeout", string(spec.Build.Timeout), config.MaxBuildTimeout.String())
	}
	if p.settings.shards > config.MaxShards {
		p.warnOverLimit("build.shards", fmt.Sprint(p.settings.shards), fmt.Sprint(config.MaxShards))
	}
	p.warnOfResources("build", spec.Build.Resources, config.Pods.Build.Max)
	p.warnOfResources("serving", spec.Serving.Resources, config.Pods.Serving.Max)
	if tooFrequent(p.settings.schedule, config.MinRefreshInterval) {
		p.warn("refresh.schedule is %q, but the administrator allows a scheduled check only every %v", spec.Refresh.Schedule, config.MinRefreshInterval)
	}
	if entry := p.entry(p.targetRevision()); entry != nil {
		limits := config.Pods.ServingResources(p.model, p.servedBytes()).Limits
		if limits.Memory().Value() < p.servedBytes() {
			p.warn("serving.resources.limits.memory is %v, below the %v of revision %s%s, so pods will answer slowly from disk or run out of memory",
				limits.Memory(), workload.Mebibytes(p.servedBytes()), entry.Revision, when(canaryOf(&p.Status).Target != nil, " and its canary"))
		}
	}
}

func (p *planner) warnOfResources(section string, given v1alpha1.Resources, ceilings corev1.ResourceList) {
	for _, name := range slices.Sorted(maps.Keys(ceilings)) {
		ceiling := ceilings[name]
		if amount := cmp.Or(given.Limits[name], given.Requests[name]); ceiling.Cmp(amount.Value()) < 0 {
			p.warnOverLimit(fmt.Sprintf("the %s of %s.resources", name, section), string(amount), ceiling.String())
		}
	}
}

// tooFrequent looks at the first few gaps of a schedule, which may be uneven.
func tooFrequent(schedule cron.Schedule, interval time.Duration) bool {
	if schedule == nil {
		return false
	}
	last := schedule.Next(time.Unix(0, 0))
	for range 4 {
		next := schedule.Next(last)
		if next.After(last) && next.Sub(last) < interval {
			return true
		}
		last = next
	}
	return false
}

func (p *planner) warnOverLimit(field, asked, allowed string) {
	p.warn("%s is %s, but the administrator allows at most %s, which is used instead", field, asked, allowed)
}

func (p *planner) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	p.Status.Warnings = append(p.Status.Warnings, text)
	if !slices.Contains(p.model.Status.Warnings, text) {
		p.event(corev1.EventTypeWarning, ReasonLimited, "%s", text)
	}
}
