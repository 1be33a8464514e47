package plan_test

import (
	"fmt"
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
	data     data
	dataGone bool
	dataTime time.Time
	// memory and disk are what a build needs, in bytes.
	memory, disk int64

	stored map[string]*manifest
	builds int
	// lost names the revisions that a test has ever damaged or deleted.
	lost map[string]bool
}

type data struct {
	version      int
	interactions int64
	quality      float64
}

type manifest struct {
	v1alpha1.RevisionInfo
	spec    spec
	data    data
	order   int
	damaged bool
}

func (b *bucket) intact(name string) bool { return b.stored[name] != nil && !b.stored[name].damaged }

// damage spoils one of a revision's files, but leaves its manifest.
func (b *bucket) damage(name string) { b.stored[name].damaged, b.lost[name] = true, true }

func (b *bucket) remove(name string) {
	b.damage(name)
	delete(b.stored, name)
}

func (b *bucket) run(request task.Request, now time.Time) task.Report {
	switch request.Kind {
	case task.CheckData, task.Build, task.Prepare:
		if b.dataGone {
			return task.Report{Reason: string(fault.NotFound), Message: "there is no data"}
		}
		report := b.start(request, now)
		report.Revision, report.DataTime = b.name(request.Spec), b.dataTime
		return report
	case task.Publish:
		return b.build(request.Revision, request, now)
	case task.Verify:
		if b.intact(request.Revision) {
			return task.Report{Info: &b.stored[request.Revision].RevisionInfo}
		}
		return task.Report{Reason: string(fault.NotFound), Message: "there is no whole revision " + request.Revision}
	case task.Find:
		return task.Report{Info: b.find(request)}
	case task.Clean:
		b.clean(request)
	}
	return task.Report{}
}

func (b *bucket) start(request task.Request, now time.Time) task.Report {
	switch name := b.name(request.Spec); {
	case request.Kind == task.CheckData:
		report := task.Report{Stored: b.intact(name)}
		if served := request.Served; served != nil && !b.intact(served.Revision) {
			report.DamagedRevision, report.Damage = served.Revision, "its table is missing"
		}
		return report
	case !b.intact(name) && (request.ResizeAbove > 0 && b.memory > request.ResizeAbove || request.ResizeAboveDisk > 0 && b.disk > request.ResizeAboveDisk):
		return task.Report{MemoryNeeded: b.memory, DiskNeeded: b.disk}
	case request.Kind == task.Build || b.intact(name):
		return b.build(name, request, now)
	default:
		return task.Report{}
	}
}

func settingsOf(s spec) string { return workload.Digest(s.Dataset, s.Algorithm, s.Evaluation) }

func (b *bucket) name(s spec) string {
	return "r" + workload.Digest(settingsOf(s), s.Rebuild, b.data.version)[:8]
}

// measure stands in for a build. Three edits matter: a window leaves a quarter
// of the data, k: 3 is a poor setting, and each seed is a protocol with its own scale.
func measure(s spec, seed int64, d data) *v1alpha1.Measurement {
	m := fake.RevisionInfo("", time.Time{}).Measurement
	m.Interactions, m.Protocol, m.Metrics[gate.Headline] = d.interactions, fmt.Sprint("seed ", seed), d.quality*float64(1+seed)
	if s.Dataset.Window != "" {
		m.Interactions /= 4
	}
	if s.K == 3 {
		m.Metrics[gate.Headline] *= 0.4
	}
	return &m
}

func (b *bucket) build(name string, request task.Request, now time.Time) task.Report {
	built := b.stored[name]
	if !b.intact(name) {
		b.builds++
		built = &manifest{RevisionInfo: *fake.RevisionInfo(name, now), spec: request.Spec, data: b.data, order: b.builds}
		if old := b.stored[name]; old != nil {
			built.data, built.Previous, built.Comparison = old.data, old.Previous, old.Comparison
		}
		built.SettingsDigest, built.ReadingDigest = settingsOf(request.Spec), workload.Digest(request.Spec.Dataset)
		built.Measurement = *measure(request.Spec, request.Spec.Evaluation.Seed, built.data)
		built.RevisionInfo = b.compare(built, request)
		b.stored[name] = built
	}
	return task.Report{Info: new(b.compare(built, request))}
}

func (b *bucket) compare(built *manifest, request task.Request) v1alpha1.RevisionInfo {
	info := built.RevisionInfo
	var served *manifest
	if request.Served != nil {
		served = b.stored[request.Served.Revision]
		if served == nil && request.Served.Users > 0 && request.Served.Revision != built.Revision {
			info.Previous, info.Comparison = request.Served, &v1alpha1.Comparison{}
			return info
		}
	}
	if accepted := b.accepted(request); served == nil && len(accepted) > 0 {
		served = accepted[0]
	}
	if served == nil || served.Revision == built.Revision {
		return info
	}
	seed := served.spec.Evaluation.Seed
	info.Previous, info.Comparison = &served.Summary, &v1alpha1.Comparison{SameData: served.data == built.data, SameCatalog: true}
	if c := info.Comparison; served.Protocol == built.Protocol {
		c.Control = measure(served.spec, seed, built.data)
	} else if !served.damaged {
		c.Baseline, c.Control = &served.Measurement, measure(served.spec, seed, built.data)
		c.Remeasured = measure(served.spec, built.spec.Evaluation.Seed, built.data).Metrics
	}
	return info
}

// accepted returns the revisions that pass the gate, newest first.
func (b *bucket) accepted(request task.Request) []*manifest {
	all := slices.SortedFunc(maps.Values(b.stored), func(a, b *manifest) int { return b.order - a.order })
	return slices.DeleteFunc(all, func(m *manifest) bool {
		return slices.Contains(request.Rejected, m.Revision) || len(gate.Check(request.Spec.Gate, m.RevisionInfo)) > 0
	})
}

func (b *bucket) find(request task.Request) *v1alpha1.RevisionInfo {
	names := slices.Clone(request.Keep)
	for _, m := range b.accepted(request) {
		if len(request.Keep) == 0 && m.SettingsDigest == settingsOf(request.Spec) {
			return &m.RevisionInfo
		}
		if len(request.Keep) > 0 {
			names = append(names, m.Revision)
		}
	}
	if i := slices.IndexFunc(names, b.intact); i >= 0 {
		return &b.stored[names[i]].RevisionInfo
	}
	return nil
}

func (b *bucket) clean(request task.Request) {
	keep := slices.Clone(request.Keep)
	for _, m := range b.accepted(request) {
		if len(keep) < len(request.Keep)+request.Spare && !slices.Contains(keep, m.Revision) {
			keep = append(keep, m.Revision)
		}
	}
	maps.DeleteFunc(b.stored, func(name string, _ *manifest) bool { return !slices.Contains(keep, name) })
}
