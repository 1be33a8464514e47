package plugin

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
	"kindred.dev/kindred/engine/sanitize"
)

const maxLogLine = 1 << 20

func (a *app) logsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs NAME",
		Short: "Follow the current build's log, or show the last one's",
		Long:  "Logs follows a build through its Jobs and shards until it ends. If none is under way, it shows the last build's log.",
		Args:  oneModel,
	}
	follow := cmd.Flags().BoolP("follow", "f", true, "wait for the build to end")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, err := a.get(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		streams, ctx := errgroup.WithContext(cmd.Context())
		f := &follower{app: a, follow: *follow, streams: streams, begun: map[string]bool{}}
		streams.Go(func() error { return f.followBuild(ctx, m) })
		return streams.Wait()
	}
	return cmd
}

// follower prints the log of each pod of a build once.
type follower struct {
	*app
	follow   bool
	streams  *errgroup.Group
	begun    map[string]bool
	printing sync.Mutex
}

func (f *follower) followBuild(ctx context.Context, m *model) (err error) {
	waits := &bar{out: f.errOut}
	// running is the Job that ran at the last poll, whose pod may have both begun and ended since.
	for running := ""; ; {
		build := cmp.Or(m.Status.Build, &v1alpha1.TaskStatus{})
		active := !observed(m) || build.State == v1alpha1.Running || build.State == v1alpha1.Waiting && !m.Spec.Suspend && !is(m, v1alpha1.Stalled)
		last := !active || !f.follow
		jobs := []string{running}
		if running = ""; observed(m) && build.State == v1alpha1.Running {
			running = build.Job
		}
		if last && len(f.begun) == 0 {
			jobs = append(jobs, cmp.Or(build.Job, m.Status.LastBuildJob))
		}
		for _, job := range append(jobs, running) {
			if err := f.beginPods(ctx, job); err != nil {
				return err
			}
		}
		if last {
			break
		}
		if doing := activityOf(m); doing != nil && len(f.begun) == 0 {
			waits.show(doing)
		}
		if m, err = f.poll(ctx, m); err != nil {
			return err
		}
	}
	if len(f.begun) == 0 {
		return fmt.Errorf("no pod of a build has a log; see %s", commandFor("status", m))
	}
	return nil
}

// beginPods starts to print the logs of a Job's pods, as far as they have started.
func (f *follower) beginPods(ctx context.Context, job string) error {
	if job == "" {
		return nil
	}
	// The operator deletes a step's Job as soon as it ends, so pods that are being deleted count too.
	pods, err := f.allPods(ctx, f.namespace, jobSelector(job))
	for _, pod := range pods {
		if !f.begun[pod.Name] && started(pod) {
			f.begun[pod.Name] = true
			f.streams.Go(func() error { return f.stream(ctx, pod) })
		}
	}
	return err
}

// started reports whether a pod is past waiting for its container. The phase alone is not enough:
// a pod whose container ends at once stays Pending until the kubelet has stopped its sandbox.
func started(pod corev1.Pod) bool {
	return pod.Status.Phase != corev1.PodPending || slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.Name == workload.ContainerName && (c.State.Running != nil || c.State.Terminated != nil)
	})
}

func (f *follower) stream(ctx context.Context, pod corev1.Pod) error {
	log, err := f.core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: workload.ContainerName, Follow: f.follow}).Stream(ctx)
	if apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) {
		f.note("pod %s has no log: %v", pod.Name, err)
		return nil
	} else if err != nil {
		return err
	}
	defer log.Close()
	source := pod.Labels[v1alpha1.ComponentLabel]
	if shard, indexed := pod.Annotations[batchv1.JobCompletionIndexAnnotation]; indexed {
		source += " " + shard
	}
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, maxLogLine)
	for lines.Scan() {
		if err := f.printLine(pod.Name, source, lines.Text()); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (f *follower) printLine(pod, source, text string) error {
	f.printing.Lock()
	defer f.printing.Unlock()
	if f.output == jsonOutput {
		return json.NewEncoder(f.out).Encode(map[string]string{"pod": pod, "task": source, "line": text})
	}
	_, err := fmt.Fprintf(f.out, "[%s] %s\n", source, sanitize.Text(text))
	return err
}
