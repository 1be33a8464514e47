// Package job does the work of the operator's Jobs, inside their pods.
package job

import (
	"context"
	"fmt"
	"io"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/resource"
	"kindred.dev/kindred/engine/retention"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// Host is what a Job needs of the program that runs it.
type Host struct {
	Version string
	Log     io.Writer
	// Print shows a finished revision, and the store that holds it.
	Print func(store.Store, *revision.Manifest) error
}

// Run carries out a request, and returns the report for the operator.
func Run(ctx context.Context, request task.Request, host Host) (_ task.Report, err error) {
	j := job{Request: request, host: host}
	if j.location, err = store.At(request.Location, resource.S3Config(request.Storage)); err != nil {
		return task.Report{}, err
	}
	if j.options, err = resource.Options(request.Spec, resource.S3Config(request.Data)); err != nil {
		return task.Report{}, err
	}
	j.options.Builder = host.Version
	return j.run(ctx)
}

// job does what package task says of each kind.
type job struct {
	task.Request
	host     Host
	location store.Store
	options  pipeline.Options
}

func (j job) run(ctx context.Context) (task.Report, error) {
	out, shards := j.location.Sub(j.Revision), int(j.Spec.Build.Shards)
	switch j.Kind {
	case task.CheckData, task.Build, task.Prepare:
		return j.start(ctx)
	case task.Shard:
		j.log("shard %d of %d, revision %s", j.Shard, shards, j.Revision)
		return task.Report{}, pipeline.Shard(ctx, out, revision.Shard{Index: j.Shard, Count: shards}, j.options)
	case task.Publish:
		return j.finished(pipeline.Publish(ctx, out, shards, j.options))
	case task.Find:
		return j.find(ctx)
	case task.Verify:
		return j.finished(revision.Verify(ctx, out))
	case task.Clean:
		removed, err := retention.Clean(ctx, j.location, retention.Policy{Keep: j.Keep, Spare: j.Spare, Accept: j.accepts})
		j.log("removed %d revisions: %v", len(removed), removed)
		return task.Report{}, err
	default:
		return task.Report{}, fault.New(fault.InvalidSettings, "there is no task %q: the operator and the image are of different versions", j.Kind)
	}
}

// start runs the tasks that begin by listing the data.
func (j job) start(ctx context.Context) (report task.Report, err error) {
	if j.options.Previous, err = j.previous(ctx); err != nil {
		return report, err
	}
	plan, err := pipeline.NewPlan(ctx, j.options)
	if err != nil {
		return report, err
	}
	report.Revision = plan.Revision
	j.log("the data and the settings make revision %s", plan.Revision)
	if j.Kind == task.CheckData {
		return report, nil
	}
	if previous := j.options.Previous; previous != nil {
		if err := plan.Follow(ctx, j.location.Sub(previous.Revision)); err != nil {
			return report, err
		}
	}
	out := j.location.Sub(plan.Revision)
	switch manifest, err := plan.Reuse(ctx, out); {
	case err != nil:
		return report, err
	case manifest != nil:
		j.log("it is stored and whole, so nothing is built")
		return j.finished(manifest, nil)
	case j.Kind == task.Prepare:
		if manifest, err = plan.Prepare(ctx, out); manifest == nil {
			return report, err
		}
		return j.finished(manifest, err)
	}
	return j.finished(plan.Build(ctx, out))
}

// previous is the served revision or, if the status has lost that, the one that most likely was.
func (j job) previous(ctx context.Context) (*revision.Summary, error) {
	if j.Served != nil {
		return resource.EngineSummary(*j.Served), nil
	}
	manifest, err := retention.Newest(ctx, j.location, j.accepts)
	if manifest == nil {
		return nil, err
	}
	return &manifest.Summary, nil
}

func (j job) find(ctx context.Context) (task.Report, error) {
	digest, err := j.options.SettingsDigest()
	if err != nil {
		return task.Report{}, err
	}
	manifest, err := retention.Newest(ctx, j.location, func(m *revision.Manifest) bool { return m.SettingsDigest == digest && j.accepts(m) })
	if manifest == nil {
		return task.Report{}, err
	}
	return j.finished(manifest, nil)
}

func (j job) accepts(manifest *revision.Manifest) bool {
	return len(gate.Check(j.Spec.Gate, resource.Facts(manifest))) == 0
}

func (j job) finished(manifest *revision.Manifest, err error) (task.Report, error) {
	if err != nil {
		return task.Report{}, err
	}
	facts := resource.Facts(manifest)
	return task.Report{Revision: manifest.Revision, Info: &facts}, j.host.Print(j.location.Sub(manifest.Revision), manifest)
}

func (j job) log(format string, args ...any) {
	fmt.Fprintf(j.host.Log, format+"\n", args...)
}
