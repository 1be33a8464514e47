package plugin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
)

// edit makes one revision answer everyone, and so ends any canary.
type edit struct {
	// Revision is what will be served, and Pin the value of serving.revision that brings that about.
	Revision string `json:"revision"`
	Pin      string `json:"pin,omitempty"`
}

func (a *app) rollbackCommand() *cobra.Command {
	return a.editCommand("to", rollback, &cobra.Command{
		Use:   "rollback NAME",
		Short: "Pin the accepted revision before the served one",
		Long: `Rollback pins the accepted revision before the served one, or the one that --to names.
During a canary, the default is the pinned revision, which aborts the canary.`,
		Example: "  kubectl kindred rollback movies\n  kubectl kindred rollback movies --to r2af9 --dry-run",
	})
}

func (a *app) approveCommand() *cobra.Command {
	return a.editCommand("revision", approve, &cobra.Command{
		Use:   "approve NAME",
		Short: "Serve the latest revision, or promote the canary",
		Long: `Approve serves the canary to everyone or, with no canary, the latest revision.
One that the gate rejected is pinned. For one that it accepted, the pin is removed, so that later revisions follow.`,
		Example: "  kubectl kindred approve movies\n  kubectl kindred approve movies --dry-run",
	})
}

// rollback pins the chosen revision. If that is nil, it chooses.
func rollback(m *model, chosen *v1alpha1.HistoryEntry) (edit, error) {
	if chosen != nil {
		return edit{chosen.Revision, chosen.Revision}, nil
	}
	if pin := m.Spec.Serving.Revision; m.Spec.Serving.Canary != nil {
		return edit{pin, pin}, nil
	}
	history, served := m.Status.History, m.Status.ServingRevision
	if served == "" {
		return edit{}, fmt.Errorf("%s serves no revision yet, so there is none to go back from", m.Name)
	}
	at := slices.IndexFunc(history, func(entry v1alpha1.HistoryEntry) bool { return entry.Revision == served })
	for _, entry := range history[at+1:] {
		if at >= 0 && entry.Damage == "" && entry.Verdict != v1alpha1.Rejected && (entry.WasAccepted || entry.Verdict == v1alpha1.Accepted) {
			return edit{entry.Revision, entry.Revision}, nil
		}
	}
	return edit{}, fmt.Errorf("no accepted revision before %s is kept; choose one with --to, from %s", served, commandFor("history", m))
}

// approve serves the chosen revision, with no pin if the operator would then choose it. If that is nil, it chooses.
func approve(m *model, chosen *v1alpha1.HistoryEntry) (edit, error) {
	status := &m.Status
	if chosen = cmp.Or(chosen, status.Entry(servedCanary(m).Revision), status.Entry(status.LatestRevision)); chosen == nil {
		return edit{}, fmt.Errorf("%s has no revision yet; see %s", m.Name, commandFor("status", m))
	}
	if unpinned := status.Unpinned(status.ServingRevision); unpinned == chosen.Revision {
		return edit{Revision: chosen.Revision}, nil
	}
	return edit{chosen.Revision, chosen.Revision}, nil
}

// diff returns the edit as lines of the manifest, or "" if it changes nothing.
func (e edit) diff(m *model) string {
	var lines string
	if was := m.Spec.Serving.Revision; was != e.Pin {
		if was != "" {
			lines += "-    revision: " + was + "\n"
		}
		if e.Pin != "" {
			lines += "+    revision: " + e.Pin + "\n"
		}
	}
	if canary := m.Spec.Serving.Canary; canary != nil {
		lines += fmt.Sprintf("-    canary:\n-      percent: %d\n", canary.Percent)
	}
	if lines == "" {
		return ""
	}
	return " spec:\n   serving:\n" + lines
}

// patch returns the edit as a JSON merge patch, in which null removes a field.
func (e edit) patch() map[string]any {
	serving := map[string]*string{"revision": nil, "canary": nil}
	if e.Pin != "" {
		serving["revision"] = &e.Pin
	}
	return map[string]any{"spec": map[string]any{"serving": serving}}
}

// served is the condition that a command waits for after the edit.
func (e edit) served(m *model) (bool, error) {
	if m.Spec.Serving.Revision != e.Pin || m.Spec.Serving.Canary != nil {
		return false, fmt.Errorf("%s has undone the edit; commit it, as --dry-run prints it", cmp.Or(gitOpsTool(m), "another writer"))
	}
	if !observed(m) {
		return false, nil
	}
	status := m.Status
	if work := status.Verification; work != nil {
		if work.State == v1alpha1.Failed {
			return false, failure(m, work.Reason, fmt.Sprintf("revision %s cannot be served: %s", work.Revision, work.Message))
		}
		return false, nil
	}
	if rolledOut(m) && status.Canary == nil && (e.Pin == "" || status.ServingRevision == e.Pin) {
		return true, nil
	}
	// A spec that does not build is Stalled, and that is often why it is rolled back. Only the pods' own trouble counts.
	stalled := condition(m, v1alpha1.Stalled)
	ofSpec := !inState(status.Build, v1alpha1.Succeeded) || stalled.Reason == plan.ReasonRejected || refusesSpec(m, stalled.Reason)
	if stalled.Status == metav1.ConditionTrue && !ofSpec {
		return false, failure(m, stalled.Reason, stalled.Message)
	}
	return false, nil
}

// outcome is what rollback, approve and refresh print as JSON.
type outcome struct {
	// Revision is what the command asked for, or built.
	Revision string         `json:"revision,omitempty"`
	Patch    map[string]any `json:"patch,omitempty"`
	DryRun   bool           `json:"dryRun,omitempty"`
	// UndoneBy names the GitOps tool that manages the model.
	UndoneBy string  `json:"undoneBy,omitempty"`
	Status   summary `json:"status"`
}

type chooser func(*model, *v1alpha1.HistoryEntry) (edit, error)

func (a *app) editCommand(flag string, choose chooser, cmd *cobra.Command) *cobra.Command {
	name := cmd.Flags().String(flag, "", "the `revision` to serve, or the start of its name")
	dryRun := cmd.Flags().Bool("dry-run", false, "print the lines to commit, and change nothing")
	w := addWaitFlags(cmd)
	complete(cmd, flag, a.completeRevisions)
	cmd.Args = oneModel
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		m, err := a.get(ctx, args[0])
		if err != nil {
			return err
		}
		var chosen *v1alpha1.HistoryEntry
		if cmd.Flags().Changed(flag) {
			if chosen, err = findRevision(m, *name); err != nil {
				return err
			}
		}
		e, err := choose(m, chosen)
		if err != nil {
			return err
		}
		if entry := m.Status.Entry(e.Revision); entry != nil && entry.Damage != "" {
			return fmt.Errorf("revision %s is damaged (%s); choose another with --%s", e.Revision, entry.Damage, flag)
		}
		return a.carryOut(ctx, m, e, *dryRun, w)
	}
	return cmd
}

func (a *app) carryOut(ctx context.Context, m *model, e edit, dryRun bool, w *waiting) (err error) {
	diff, result := e.diff(m), outcome{Revision: e.Revision, DryRun: dryRun}
	if diff == "" {
		a.note("The spec already asks for revision %s.", e.Revision)
	} else if result.Patch, result.UndoneBy = e.patch(), gitOpsTool(m); result.UndoneBy != "" {
		a.note("Warning: %s manages this model, and may undo an edit that is not committed.", result.UndoneBy)
	}
	if a.output == tableOutput {
		fmt.Fprint(a.out, diff)
	}
	if !dryRun {
		if diff != "" {
			if m, err = a.patchSpec(ctx, m, e); err != nil {
				return err
			}
		}
		if m, err = a.await(ctx, m, w, e.served); err != nil {
			return err
		}
	}
	result.Status = summarize(m)
	return a.print(result, func() {
		if dryRun || !w.wait {
			return
		}
		fmt.Fprintf(a.out, "Every pod serves revision %s.\n", m.Status.ServingRevision)
		if e.Pin != "" {
			a.note("It is pinned, so new revisions are not served. To serve the latest and lift the pin: %s", commandFor("approve", m))
		}
	})
}

// patchSpec refuses to edit a spec that has changed since it was read. A change of the status alone is no obstacle.
func (c *cluster) patchSpec(ctx context.Context, read *model, e edit) (patched *model, err error) {
	err = retry.OnError(retry.DefaultBackoff, apierrors.IsConflict, func() error {
		current, err := c.get(ctx, read.Name)
		if err != nil {
			return err
		}
		if current.UID != read.UID || e.diff(current) != e.diff(read) {
			return fmt.Errorf("%s was edited meanwhile; run the command again", read.Name)
		}
		patch := e.patch()
		patch["metadata"] = map[string]string{"resourceVersion": current.ResourceVersion}
		patched, err = c.patch(ctx, read.Name, patch)
		return err
	})
	return patched, err
}
