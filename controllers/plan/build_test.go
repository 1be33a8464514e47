package plan_test

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/engine/fault"
)

func setK(k int32) func(*spec) { return func(s *spec) { s.K = k } }

func TestNewModel(t *testing.T) {
	w := newWorld(t)
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonBuilding, w.job(task.Build).Name)
	w.wantCondition(v1alpha1.Available, "False", plan.ReasonNoPods)
	w.check(w.tokens == 1 && w.status().TokenSecret == "movies-token", "the token is not created with the model")
	w.check(w.Deployment == nil && w.Service == nil, "serving objects exist before any revision")

	w.finish(task.Build)
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonRollingOut)
	w.check(w.status().ServingRevision == "", "a revision is called served before any pod is ready")

	w.rollOut()
	w.wantServed(w.status().LatestRevision)
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
	w.wantCondition(v1alpha1.Available, "True", plan.ReasonServing, "http://movies.shop.svc")
	w.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate)
	w.check(w.status().ServingQuality == "0.300 (popular 0.200)", "quality: %q", w.status().ServingQuality)
	w.wantStarted(task.Build)
	w.check(w.last.Wake.IsZero() && !w.last.Acts(), "not at rest: %+v", w.last)
}

func TestLocation(t *testing.T) {
	for uri, want := range map[v1alpha1.URI]string{
		"":                  "s3://data/kindred/prod/shop/movies/",
		"s3://models":       "s3://models/prod/shop/movies/",
		"s3://models/recs/": "s3://models/recs/prod/shop/movies/",
	} {
		w := newWorld(t, func(s *spec) { s.Storage.URI = uri })
		got := w.request(w.job(task.Build)).Location
		w.check(got == want, "storage.uri %q gives %s, want %s", uri, got, want)
	}
}

func TestWhichEditsBuild(t *testing.T) {
	for name, c := range map[string]struct {
		edit            func(*spec)
		builds, restart bool
	}{
		"k":           {setK(20), true, true},
		"data set":    {func(s *spec) { s.Dataset.URI = "s3://data/other.csv" }, true, true},
		"rebuild":     {func(s *spec) { s.Rebuild = "1" }, true, true},
		"credentials": {func(s *spec) { s.S3.SecretRef = &v1alpha1.SecretRef{Name: "next"} }, true, true},
		"replicas":    {func(s *spec) { s.Serving.Replicas = new(int32(3)) }, false, false},
		"listUsers":   {func(s *spec) { s.Serving.ListUsers = true }, false, true},
		"gate":        {func(s *spec) { s.Gate.MaxShrink = new(0.1) }, false, false},
		"keep":        {func(s *spec) { s.Storage.Keep = 9 }, false, false},
		"schedule":    {func(s *spec) { s.Refresh.Schedule = "@daily" }, false, false},
		"shards":      {func(s *spec) { s.Build.Shards = 4 }, false, false},
		"suspend":     {func(s *spec) { s.Suspend = true }, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := newServed(t)
			pod := w.Pods[len(w.Pods)-1].Name
			w.edit(c.edit)
			w.converge()
			w.check((len(w.started) > 0) == c.builds, "started %v", w.started)
			restarted := true
			for _, p := range w.Pods {
				restarted = restarted && p.Name != pod
			}
			w.check(restarted == c.restart, "restarted the pods: %v", restarted)
			w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
		})
	}
}

func TestUpgradeBuildsNothing(t *testing.T) {
	w, revision := newServed(t, setK(20))
	// If this changes, every model of every cluster starts a Job after the upgrade.
	const digest = "af2b7f18a8de8bd2"
	w.check(w.status().BuiltSpec == digest, "the spec's digest is %s, and was %s", w.status().BuiltSpec, digest)

	w.config.Pods.Image.Name = "kindred:2"
	w.converge()
	w.wantStarted()
	w.wantServed(revision)
	w.check(w.Deployment.Spec.Template.Spec.Containers[0].Image == "kindred:2", "the pods keep the old image")
}

func TestQuickEditsEndAtTheLast(t *testing.T) {
	w, first := newServed(t)
	for k := range int32(5) {
		w.edit(setK(10 + k))
		w.check(len(w.running()) == 1 && w.request(w.job(task.Build)).Spec.K == 10+k, "the Jobs are not those of the last edit")
	}
	w.converge()
	w.wantServed(w.name(w.model.Spec))
	w.wantStored(first, w.name(w.model.Spec))
}

func TestRevertReusesTheRevision(t *testing.T) {
	w, first := newServed(t)
	w.edit(setK(20))
	w.converge()
	w.edit(setK(0))
	w.converge()
	w.wantServed(first)
	w.check(w.builds == 2 && len(w.history()) == 2 && w.history()[0] == first, "%d builds gave the history %v", w.builds, w.history())
}

func TestQueue(t *testing.T) {
	w, _ := newServed(t)
	w.HasSlot = false
	w.checkNow()
	w.converge()
	w.wantStarted(task.CheckData) // It needs no slot.

	w.data.version++
	w.checkNow()
	w.converge()
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
	w.wantCondition(v1alpha1.Fresh, "Unknown", plan.ReasonQueued, "limit on concurrent builds")

	w.edit(setK(20))
	w.finish(task.CheckData) // The revision might be stored.
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonQueued, "limit on concurrent builds")
	w.check(w.last.WantsSlot && !plan.HoldsSlot(w.status()), "it does not ask for a slot")
	w.wantStarted(task.CheckData, task.CheckData)

	w.HasSlot = true
	w.settle()
	w.check(plan.HoldsSlot(w.status()), "a running build holds no slot")
	w.fail(task.Build, string(fault.NotFound), "no data")
	w.check(!plan.HoldsSlot(w.status()) && !w.last.WantsSlot, "a build keeps its slot while it backs off")
}

func TestSuspend(t *testing.T) {
	w, first := newServed(t, func(s *spec) { s.Refresh.Schedule = "@hourly" })
	w.edit(setK(20))
	w.edit(func(s *spec) { s.Suspend = true })
	w.converge()
	w.check(w.deployed() != first, "the running build was not finished")
	w.wantStarted(task.Build)

	w.edit(setK(30))
	w.checkNow()
	w.wait(3 * time.Hour)
	w.wantStarted()
	w.wantCondition(v1alpha1.Ready, "False", plan.ReasonSuspended)
	w.wantCondition(v1alpha1.Reconciling, "False", plan.ReasonSuspended)

	w.edit(func(s *spec) { s.Suspend = false })
	w.converge()
	w.wantStarted(task.Build)
}

func TestShardedBuild(t *testing.T) {
	w := newWorld(t, func(s *spec) { s.Build.Shards = 4 })
	revision := w.name(w.model.Spec)
	w.finish(task.Prepare)
	w.HasSlot = false // The steps of one build share a slot.

	job := w.job(task.Shard)
	w.check(*job.Spec.CompletionMode == batchv1.IndexedCompletion && *job.Spec.Completions == 4 && *job.Spec.Parallelism == 4, "Job: %+v", job.Spec)
	w.check(w.request(job).Revision == revision, "the shards are given revision %q", w.request(job).Revision)
	w.finish(task.Shard)
	w.check(plan.HoldsSlot(w.status()) && w.request(w.job(task.Publish)).Revision == revision, "build: %+v", w.status().Build)

	// The data may change meanwhile, so a retry begins at the top, and the parts must still be there.
	w.HasSlot = true
	w.fail(task.Publish, string(fault.StorageUnavailable), "down")
	w.wait(5 * time.Second)
	w.converge()
	w.wantServed(revision)
	w.wantStarted(task.Prepare, task.Shard, task.Publish, task.Prepare, task.Shard, task.Publish, task.Clean)

	w.restore()
	w.converge()
	w.wantServed(revision)
	w.wantStarted(task.Prepare)
}

func TestRefresh(t *testing.T) {
	w, first := newServed(t, func(s *spec) { s.Refresh = v1alpha1.Refresh{Schedule: "0 3 * * *", TimeZone: "Asia/Tokyo"} })
	w.check(w.last.Wake.Equal(time.Date(2027, 3, 1, 18, 0, 0, 0, time.UTC)), "wakes at %v", w.last.Wake)

	generation := w.Deployment.Generation
	w.wait(6 * time.Hour)
	w.converge()
	w.wantStarted(task.CheckData)
	w.check(w.Deployment.Generation == generation, "unchanged data touched the Deployment")

	// The operator is away for a week.
	w.data.version++
	w.now = w.now.Add(7*24*time.Hour + time.Minute)
	w.settle()
	for _, kind := range []task.Kind{task.CheckData, task.Build} {
		w.finish(kind)
		w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing, first)
	}
	w.rollOut()
	w.wantServed(w.name(w.model.Spec))
	w.wait(23 * time.Hour)
	w.wantStarted(task.CheckData, task.Build)
}

func TestCheckNow(t *testing.T) {
	w := newWorld(t)
	w.checkNow() // The running build may have listed the data already.
	w.converge()
	w.wantStarted(task.Build, task.CheckData)

	w.checkNow()
	w.fail(task.CheckData, string(fault.NotFound), "no data")
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
	w.wantCondition(v1alpha1.Fresh, "False", string(fault.NotFound), "no data")
	w.checkNow() // It cuts the back-off short.
	w.converge()
	w.wantStarted(task.CheckData, task.CheckData)
	w.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate)
}

func TestSettingsThatTheSchemaCannotCheck(t *testing.T) {
	const invalid = string(fault.InvalidSettings)
	for name, c := range map[string]struct {
		edit         func(*spec)
		reason, text string
	}{
		"schedule":  {func(s *spec) { s.Refresh.Schedule = "0 25 * * *" }, invalid, "refresh.schedule"},
		"never":     {func(s *spec) { s.Refresh.Schedule = "0 0 30 2 *" }, invalid, "never comes"},
		"time zone": {func(s *spec) { s.Refresh.TimeZone = "Mars/Olympus" }, invalid, "refresh.timeZone"},
		"timeout":   {func(s *spec) { s.Build.Timeout = "999y" }, invalid, "build.timeout"},
		"size":      {func(s *spec) { s.Dataset.Exclude = []v1alpha1.Scalar{v1alpha1.Scalar(make([]byte, 20_000))} }, invalid, "shorten"},
		"account":   {func(s *spec) { s.ServiceAccountName = "admin" }, plan.ReasonServiceAccountNotAllowed, "shop/admin"},
	} {
		t.Run(name, func(t *testing.T) {
			w, first := newServed(t)
			w.edit(func(s *spec) { c.edit(s); s.K = 20 })
			w.wait(time.Hour)
			w.wantCondition(v1alpha1.Stalled, "True", c.reason, c.text)
			w.wantStarted()
			w.wantServed(first)
			w.check(w.Deployment.Spec.Template.Spec.ServiceAccountName == "", "the pods took the service account")
		})
	}
}

func TestAllowedServiceAccounts(t *testing.T) {
	for pattern, allowed := range map[string]bool{
		"trainer": true, "shop/trainer": true, "shop/*": true, "*": true, "*/train*": true,
		"other/trainer": false, "other/*": false, "train": false, "shop": false,
	} {
		w := newWorld(t, func(s *spec) { s.ServiceAccountName = "trainer" })
		w.config.AllowedServiceAccounts = []string{pattern}
		w.settle()
		w.check((len(w.started) > 0) == allowed, "%q: started %v", pattern, w.started)
	}
}

func TestInvalidSpecHoldsNoSlotBetweenJobs(t *testing.T) {
	w := newWorld(t, func(s *spec) { s.Build.Shards = 2 })
	w.edit(func(s *spec) { s.Refresh.TimeZone = "Mars/Olympus" })
	w.finish(task.Prepare)
	w.check(!plan.HoldsSlot(w.status()) && !w.last.WantsSlot, "other models wait for a build that has no Job: %+v", w.status().Build)

	w.edit(func(s *spec) { s.Refresh.TimeZone = "" })
	w.converge()
	w.wantStarted(task.Prepare, task.Prepare, task.Shard, task.Publish, task.Clean)
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
}

func TestRevertNeedsNoSlot(t *testing.T) {
	w, first := newServed(t)
	w.edit(setK(20))
	w.converge()
	w.HasSlot = false
	w.edit(setK(0))
	w.finish(task.CheckData)
	w.check(!plan.HoldsSlot(w.status()) && !w.last.WantsSlot, "the revert counts as a build")
	w.fail(task.Build, string(fault.StorageUnavailable), "down")
	w.wait(5 * time.Second)
	w.converge()
	w.wantServed(first)
}
