package plugin

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/engine/fault"
)

func (a *app) refreshCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refresh NAME",
		Short: "Check for new data now, and build and serve it",
		Long: `Refresh checks for new data now, or tries a failed build again. It fails if the build does, or if the gate rejects the result.
It sets an annotation, and leaves the spec as it is.`,
		Args: oneModel,
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "print the annotation, and change nothing")
	w := addWaitFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		before, err := a.get(ctx, args[0])
		if err != nil {
			return err
		}
		if before.Spec.Suspend {
			return fmt.Errorf("%s has suspend set, so it checks for no data; remove that first", before.Name)
		}
		request := time.Now().UTC().Format(time.RFC3339Nano)
		patch := map[string]any{"metadata": map[string]any{"annotations": map[string]string{v1alpha1.RefreshAnnotation: request}}}
		if *dryRun {
			return a.print(outcome{Patch: patch, DryRun: true, Status: summarize(before)}, func() {
				fmt.Fprintf(a.out, " metadata:\n   annotations:\n+    %s: %q\n", v1alpha1.RefreshAnnotation, request)
			})
		}
		m, err := a.patch(ctx, before.Name, patch)
		if err != nil {
			return err
		}
		if m, err = a.await(ctx, m, w, refreshed(m)); err != nil {
			return err
		}
		result := outcome{Patch: patch, Status: summarize(m)}
		if w.wait {
			result.Revision = m.Status.LatestRevision
		}
		return a.print(result, func() { fmt.Fprintln(a.out, describeRefresh(before, m, w.wait)) })
	}
	return cmd
}

// refreshed returns the condition that a request has been answered, given the model just after it.
func refreshed(asked *model) func(*model) (bool, error) {
	return func(m *model) (bool, error) {
		status, fresh := m.Status, condition(m, v1alpha1.Fresh)
		// A check that another caller asked for later answers this request too.
		taken := status.LastRefreshRequest == m.Annotations[v1alpha1.RefreshAnnotation] && status.LastRefreshRequest != asked.Status.LastRefreshRequest
		switch stalled := condition(m, v1alpha1.Stalled); {
		case !observed(m):
			return false, nil
		case m.Spec.Suspend:
			return false, fmt.Errorf("%s was suspended meanwhile", m.Name)
		case !taken && stalled.Status == metav1.ConditionTrue && refusesSpec(m, stalled.Reason):
			return false, failure(m, stalled.Reason, stalled.Message)
		case !taken:
			return false, nil
		case inState(status.Build, v1alpha1.Failed):
			return false, failure(m, status.Build.Reason, status.Build.Message)
		case !inState(status.Build, v1alpha1.Succeeded):
			return false, nil
		case fresh.Status == metav1.ConditionFalse:
			return false, failure(m, fresh.Reason, fresh.Message)
		default:
			return fresh.Status == metav1.ConditionTrue, nil
		}
	}
}

// refusesSpec reports whether the operator itself finds the spec invalid, and so starts no Job.
func refusesSpec(m *model, reason string) bool {
	fromJob := m.Status.Build != nil && m.Status.Build.Reason == reason
	return !fromJob && (reason == string(fault.InvalidSettings) || reason == plan.ReasonServiceAccountNotAllowed)
}

func describeRefresh(before, after *model, waited bool) string {
	latest := after.Status.LatestRevision
	switch {
	case !waited:
		return "A check for new data is asked for."
	case latest == before.Status.LatestRevision:
		return "There is no new data. The latest revision is still " + latest + "."
	case latest == after.Status.ServingRevision:
		return "Every pod serves the new revision " + latest + "."
	case latest == servedCanary(after).Revision:
		return "The new revision " + latest + " is the canary."
	default:
		return "The new revision " + latest + " is built, but " + after.Status.ServingRevision + " is pinned."
	}
}
