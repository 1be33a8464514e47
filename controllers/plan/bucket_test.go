package plan_test

import (
	"maps"
	"slices"
	"time"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/workload"
	"kindred.dev/kindred/engine/fault"
)

// bucket does what package task promises of each kind of Job, with no real data.
type bucket struct {
	data   data
	stored map[string]manifest
	builds int
}

type data struct {
	version      int
	interactions int64
	quality      float64
}

type manifest struct {
	*v1alpha1.RevisionInfo
	order int
}

func (b *bucket) run(request task.Request, now time.Time) task.Report {
	name := b.name(request.Spec)
	switch request.Kind {
	case task.Build:
		return b.build(name, request, now)
	case task.Publish:
		return b.build(request.Revision, request, now)
	case task.CheckData:
		return task.Report{Revision: name}
	case task.Prepare:
		return task.Report{Revision: name, Info: b.stored[name].RevisionInfo}
	case task.Verify:
		if found, ok := b.stored[request.Revision]; ok {
			return task.Report{Info: found.RevisionInfo}
		}
		return task.Report{Reason: string(fault.NotFound), Message: "there is no revision " + request.Revision}
	case task.Find:
		for _, info := range b.accepted(request.Spec.Gate) {
			if info.SettingsDigest == settingsOf(request.Spec) {
				return task.Report{Info: info}
			}
		}
	case task.Clean:
		b.clean(request)
	}
	return task.Report{}
}

func settingsOf(s spec) string { return workload.Digest(s.Dataset, s.Algorithm) }

func (b *bucket) name(s spec) string {
	return "r" + workload.Digest(settingsOf(s), s.Rebuild, b.data.version)[:8]
}

func (b *bucket) build(name string, request task.Request, now time.Time) task.Report {
	if _, whole := b.stored[name]; !whole {
		info := fake.RevisionInfo(name, now)
		info.SettingsDigest, info.ReadingDigest = settingsOf(request.Spec), workload.Digest(request.Spec.Dataset)
		info.Interactions, info.Metrics[gate.Headline], info.Previous = b.data.interactions, b.data.quality, request.Served
		if accepted := b.accepted(request.Spec.Gate); info.Previous == nil && len(accepted) > 0 {
			info.Previous = &accepted[0].Summary
		}
		if b.builds++; b.stored == nil {
			b.stored = map[string]manifest{}
		}
		b.stored[name] = manifest{info, b.builds}
	}
	return task.Report{Info: b.stored[name].RevisionInfo}
}

// accepted returns the revisions that pass the gate, newest first.
func (b *bucket) accepted(rules v1alpha1.Gate) []*v1alpha1.RevisionInfo {
	var accepted []*v1alpha1.RevisionInfo
	for _, m := range slices.SortedFunc(maps.Values(b.stored), func(a, b manifest) int { return b.order - a.order }) {
		if len(gate.Check(rules, *m.RevisionInfo)) == 0 {
			accepted = append(accepted, m.RevisionInfo)
		}
	}
	return accepted
}

func (b *bucket) clean(request task.Request) {
	keep := slices.Clone(request.Keep)
	for _, info := range b.accepted(request.Spec.Gate) {
		if len(keep) < len(request.Keep)+request.Spare && !slices.Contains(keep, info.Revision) {
			keep = append(keep, info.Revision)
		}
	}
	maps.DeleteFunc(b.stored, func(name string, _ manifest) bool { return !slices.Contains(keep, name) })
}
