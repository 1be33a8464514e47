// Package job does the work of the operator's Jobs, inside their pods.
package job

import (
	"context"
	"fmt"
	"io"
	"slices"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/live"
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
	if j.options.Live != nil {
		j.options.Live.Store = j.location.Sub(task.LiveFolder)
	}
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
		return j.build(ctx)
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
		policy := retention.Policy{Keep: j.Keep, Spare: j.Spare, Accept: j.accepts}
		if j.options.Live != nil {
			policy.Log = live.Open(j.options.Live.Store, func(problem string) { j.log("%s", problem) })
		}
		removed, err := retention.Clean(ctx, j.location, policy)
		j.log("removed %d revisions: %v", len(removed), removed)
		return task.Report{}, err
	default:
		return task.Report{}, fault.New(fault.InvalidSettings, "there is no task %q: the operator and the image are of different versions", j.Kind)
	}
}

// find searches the store for a revision to serve.
func (j job) find(ctx context.Context) (task.Report, error) {
	if len(j.Keep) > 0 {
		return j.finished(j.findIntact(ctx))
	}
	digest, err := j.options.SettingsDigest()
	if err != nil {
		return task.Report{}, err
	}
	return j.finished(retention.Newest(ctx, j.location, func(m *revision.Manifest) bool { return m.SettingsDigest == digest && j.accepts(m) }))
}

// findIntact tries the revisions that the operator names, and then the accepted ones that it does not know of.
func (j job) findIntact(ctx context.Context) (*revision.Manifest, error) {
	names := slices.Clone(j.Keep)
	_, err := retention.Newest(ctx, j.location, func(m *revision.Manifest) bool {
		if j.accepts(m) && !slices.Contains(j.Keep, m.Revision) {
			names = append(names, m.Revision)
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		manifest, err := revision.Verify(ctx, j.location.Sub(name))
		if !isDamage(err) {
			return manifest, err
		}
		j.log("%v", err)
	}
	return nil, nil
}

func isDamage(err error) bool {
	return err != nil && fault.Ignore(err, fault.NotFound, fault.DamagedRevision) == nil
}

func (j job) accepts(manifest *revision.Manifest) bool {
	return !slices.Contains(j.Rejected, manifest.Revision) && len(gate.Check(j.Spec.Gate, resource.RevisionInfo(manifest))) == 0
}

// finished reports a whole revision, or nothing if manifest is nil.
func (j job) finished(manifest *revision.Manifest, err error) (task.Report, error) {
	if err != nil || manifest == nil {
		return task.Report{}, err
	}
	info := resource.RevisionInfo(manifest)
	return task.Report{Revision: manifest.Revision, Info: &info}, j.host.Print(j.location.Sub(manifest.Revision), manifest)
}

func (j job) log(format string, args ...any) {
	fmt.Fprintf(j.host.Log, format+"\n", args...)
}
