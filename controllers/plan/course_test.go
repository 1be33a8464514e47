package plan_test

import (
	"errors"
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/controllers/workload"
	"kindred.dev/kindred/engine/fault"
)

// course is a world, and what a random course of events has done to it.
type course struct {
	*world
	t       *rapid.T
	exports []data
	// waived is set once bad data may be served: it was pinned, a bar was lowered, or nothing is left to compare it with.
	waived bool
}

func isBad(d data) bool { return d.interactions < 25_000 || d.quality < 0.15 }

// Whatever befalls a model, bad data is not served, Ready is true to its word (see checkRules), nothing that is served
// or can be pinned is removed, and an intact accepted revision ends an outage. Once all is well again, the
// model comes to rest on its last spec, with no more stored than it may keep.
func TestAnyCourseOfEvents(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" { // Give -rapid.seed and -rapid.checks for a longer search.
		if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300")); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		w, _ := newServed(t, keep(3))
		c := &course{world: w, t: t, exports: []data{w.data}}
		w.checkMore = c.checkGate
		actions := map[string]func(*rapid.T){"": func(*rapid.T) { c.checkStored() }}
		for name, event := range c.events() {
			actions[name] = func(*rapid.T) { event(); w.settle() }
		}
		t.Repeat(actions)
		c.outage()
		c.comeToRest()
	})
}

func (c *course) pick(n int) int { return rapid.IntRange(0, n-1).Draw(c.t, "choice") }

func oneOf[T any](c *course, choices ...T) T { return choices[c.pick(len(choices))] }

func (c *course) edits() []func(*spec) {
	return []func(*spec){
		func(s *spec) { s.K = oneOf[int32](c, 0, 1, 3) },
		func(s *spec) { s.Dataset.Window = oneOf[v1alpha1.Duration](c, "", "30d") },
		func(s *spec) { s.Evaluation.Seed = int64(c.pick(2)) },
		func(s *spec) { s.Build.Shards = int32(c.pick(3)) },
		func(s *spec) { s.Serving.Replicas = new(int32(c.pick(4))) },
		func(s *spec) { s.Suspend = c.pick(3) == 2 },
		func(s *spec) { s.Storage.Keep = int32(1 + c.pick(3)) },
		func(s *spec) { s.Gate.Minimum = map[string]float64{gate.Headline: 0.2 * float64(c.pick(3))} },
		func(s *spec) { s.Gate.MaxDrop = oneOf(c, nil, map[string]float64{gate.Headline: 0.1}) },
		func(s *spec) { s.Gate.MaxShrink = oneOf(c, nil, new(0.2), nil, new(1.0)) },
		func(s *spec) { s.Serving.S3SecretRef = oneOf(c, nil, &v1alpha1.SecretRef{Name: "reader"}) },
		func(s *spec) { s.Serving.Revision = oneOf(c, append(c.history(), "", "", "gone")...) },
		c.tryCanary,
		func(s *spec) { s.Refresh.TimeZone = oneOf(c, "", "", "Mars/Olympus") },
		func(s *spec) { s.ServiceAccountName = oneOf(c, "", "", "admin") },
	}
}

func (c *course) tryCanary(s *spec) {
	s.Serving.Revision, s.Serving.Canary = c.deployed(), oneOf(c, &v1alpha1.Canary{Percent: 10}, &v1alpha1.Canary{Percent: 50}, nil)
}

func (c *course) events() map[string]func() {
	edit := func(n int) func() {
		return func() {
			c.edit(func(s *spec) {
				for range n {
					oneOf(c, c.edits()...)(s)
				}
				if s.Serving.Revision == "" {
					s.Serving.Canary = nil // The schema demands it.
				}
			})
		}
	}
	export := func(d data) { c.data, c.dataGone = d, false }
	newData := func() {
		c.exports = append(c.exports, data{len(c.exports), oneOf[int64](c, 50_000, 10_000), oneOf(c, 0.3, 0.1)})
		export(c.exports[len(c.exports)-1])
	}
	return map[string]func(){
		"edit":           edit(1),
		"edit, and wait": func() { edit(1)(); c.converge() },
		"combined edits": edit(3),
		"new data":       newData,
		"retrain":        func() { newData(); c.checkNow(); c.converge() },
		"old data":       func() { export(oneOf(c, c.exports...)); c.checkNow() },
		"data is gone":   func() { c.dataGone = true },
		"check":          c.checkNow,
		"Job ends":       func() { c.finish(c.anyJob()) },
		"Job fails":      func() { c.fail(c.anyJob(), string(fault.StorageUnavailable), "down") },
		"Job is killed":  func() { c.end(c.anyJob(), exit{ExitCode: 137, Reason: "OOMKilled"}) },
		"canary":         func() { c.edit(c.tryCanary); c.converge() },
		"all ends":       c.converge,
		"time":           func() { c.wait(time.Duration(c.pick(40)) * time.Second) },
		"slots":          func() { c.HasSlot, c.HasUpgradeSlot = c.pick(3) < 2, c.pick(2) == 0 },
		"pods die":       func() { c.killPods(1 + c.pick(3)) },
		"pod hangs":      c.hangPod,
		"nodes":          func() { c.noNodes = c.pick(3) == 2; c.runPods() },
		"upgrade":        func() { c.config.Pods.Image.Name = oneOf(c, "kindred:1", "kindred:2", unpullable) },
		"file is lost":   func() { c.damage(c.anyRevision()) },
		"folder is lost": func() { c.remove(c.anyRevision()) },
		"file is back":   func() { c.stored[c.anyRevision()].damaged = false },
		"status is lost": func() { c.model.Status = v1alpha1.Status{} },
	}
}

func (c *course) anyJob() task.Kind {
	if len(c.running()) == 0 {
		c.t.Skip("no Job runs")
	}
	return kindOf(oneOf(c, c.running()...))
}

func (c *course) anyRevision() string {
	if len(c.stored) == 0 {
		c.t.Skip("nothing is stored")
	}
	return oneOf(c, slices.Sorted(maps.Keys(c.stored))...)
}

func (c *course) checkGate(next plan.Plan) {
	s, target := c.model.Spec, next.Status.Target
	served := c.status().Entry(c.deployed())
	// Without the served revision's manifest there is no control, and its figures in the status speak only for its own settings.
	forgotten := c.stored[c.deployed()] == nil && (served == nil || served.SettingsDigest != settingsOf(s))
	c.waived = c.waived || forgotten || ptr.Deref(s.Gate.MaxShrink, 0) == 1
	if target == nil || c.stored[target.Revision] == nil || !isBad(c.stored[target.Revision].data) {
		return
	}
	c.waived = c.waived || target.Revision == s.Serving.Revision
	c.check(c.waived, "revision %s of the bad data %v is served", target.Revision, c.stored[target.Revision].data)
}

func (c *course) checkStored() {
	names := append(c.history(), c.deployed())
	for _, pod := range c.Pods {
		names = append(names, pod.Labels[v1alpha1.RevisionLabel], pod.Labels[v1alpha1.CanaryLabel])
	}
	for _, name := range names {
		c.check(name == "" || c.stored[name] != nil || c.lost[name], "revision %s was removed", name)
	}
}

func (c *course) letTimePass() {
	for range 3 {
		c.converge()
		c.wait(c.config.MaxRetryDelay)
	}
	c.converge()
}

// outage kills every pod, and leaves the spec, the data and the slots as they are.
func (c *course) outage() {
	c.noNodes, c.config.Pods.Image.Name = false, "kindred:1"
	c.settle()
	c.rollOut()
	c.letTimePass()
	hasIntact := slices.ContainsFunc(c.status().History, func(e v1alpha1.HistoryEntry) bool { return e.Verdict == v1alpha1.Accepted && c.intact(e.Revision) })
	// With the status lost, no Job can run until the service account is allowed.
	mayRun := c.status().Target != nil || c.model.Spec.ServiceAccountName == ""
	if hasIntact && mayRun && c.model.Spec.Serving.Revision == "" {
		c.check(c.answering() == workload.Replicas(c.model), "the model is down: %+v", c.status())
	}
}

func (c *course) comeToRest() {
	c.HasSlot, c.HasUpgradeSlot, c.dataGone, c.data = true, true, false, data{len(c.exports), 50_000, 0.3}
	c.edit(func(s *spec) {
		s.Suspend, s.Serving.Revision, s.Refresh.TimeZone, s.ServiceAccountName = false, "", "", ""
		s.Serving.Canary = nil
		// A revision that is damaged or gone cannot be measured again, and then only a lowered bar lets the next one through.
		s.Gate = v1alpha1.Gate{}
		if len(c.lost) > 0 {
			s.Gate, c.waived = v1alpha1.Gate{MaxShrink: new(1.0), MaxDrop: map[string]float64{gate.Headline: 1}}, true
		}
	})
	c.checkNow()
	c.letTimePass()
	c.wantServed(c.name(c.model.Spec))
	c.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
	c.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate)
	c.check(c.status().Canary == nil && c.deployedCanary() == "", "a canary remains")
	c.check(c.last.Wake.IsZero() && len(c.Jobs) == 1, "not at rest: %d Jobs, wakes at %v", len(c.Jobs), c.last.Wake)
	c.check(len(c.history()) <= int(c.model.Spec.Storage.Keep)+2, "the history holds %v", c.history())
}
