package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"kindred.dev/kindred/api/v1alpha1"
)

// summary is what status shows of a model.
type summary struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Ready     bool   `json:"ready"`
	// Reason is that of the first fault, or else of Ready.
	Reason        string       `json:"reason"`
	URL           string       `json:"url,omitempty"`
	Replicas      int32        `json:"replicas"`
	ReadyReplicas int32        `json:"readyReplicas"`
	LastCheck     *metav1.Time `json:"lastCheck,omitempty"`
	// Arms holds the served revision and then, if there is one, the canary.
	Arms     []arm     `json:"arms"`
	Activity *activity `json:"activity,omitempty"`
	Faults   []problem `json:"faults,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
}

// arm is a revision that answers a share of the users.
type arm struct {
	// Arm is serving, pinned or canary.
	Arm     string `json:"arm"`
	Percent int32  `json:"percent"`
	v1alpha1.RevisionInfo
}

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show what is served, what is happening, and what to do about any fault",
		Long:  "Status describes one model. With no name, it lists those of the namespace.",
		Args:  cobra.MaximumNArgs(1),
	}
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "list the models of every namespace")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch ctx := cmd.Context(); {
		case len(args) == 0 && *everywhere:
			return a.listModels(ctx, metav1.NamespaceAll)
		case len(args) == 0:
			return a.listModels(ctx, a.namespace)
		case *everywhere:
			return errors.New("give a name or -A, not both")
		default:
			m, err := a.get(ctx, args[0])
			if err != nil {
				return err
			}
			s := summarize(m)
			a.addProgress(ctx, m, s.Activity)
			return a.print(s, func() { a.printSummary(m, s) })
		}
	}
	return cmd
}

func summarize(m *model) summary {
	status := m.Status
	s := summary{
		Namespace: m.Namespace, Name: m.Name, Ready: observed(m) && is(m, v1alpha1.Ready), Reason: condition(m, v1alpha1.Ready).Reason,
		URL: status.URL, Replicas: ptr.Deref(m.Spec.Serving.Replicas, 1), ReadyReplicas: status.ReadyReplicas, LastCheck: status.LastRefreshTime,
		Arms: []arm{}, Activity: activityOf(m), Faults: problemsOf(m), Warnings: status.Warnings,
	}
	if len(s.Faults) > 0 {
		s.Reason = s.Faults[0].Reason
	} else if !observed(m) {
		s.Reason = "Pending"
	}
	add := func(name, revision string, percent int32) {
		if revision == "" {
			return
		}
		served := arm{Arm: name, Percent: percent}
		if served.Revision = revision; status.Entry(revision) != nil {
			served.RevisionInfo = status.Entry(revision).RevisionInfo
		}
		s.Arms = append(s.Arms, served)
	}
	canary, name := servedCanary(m), "serving"
	if canary.Revision != "" || m.Spec.Serving.Revision == status.ServingRevision {
		name = "pinned"
	}
	add(name, status.ServingRevision, 100-canary.Percent)
	add("canary", canary.Revision, canary.Percent)
	return s
}

func (s summary) state() string {
	if s.Ready {
		return "Ready"
	}
	return "Not ready"
}

func (a *app) printSummary(m *model, s summary) {
	facts := [][]string{
		{"Model:", s.Namespace + "/" + s.Name},
		{"State:", fmt.Sprintf("%s (%s)", s.state(), s.Reason)},
		{"Pods:", fmt.Sprintf("%d of %d answer", s.ReadyReplicas, s.Replicas)},
		{"URL:", cmp.Or(s.URL, absent)},
	}
	if s.LastCheck != nil {
		data := "checked " + age(*s.LastCheck) + " ago"
		if written := m.Status.DataTime; written != nil {
			data = "written " + age(*written) + " ago, " + data
		}
		facts = append(facts, []string{"Data:", data})
	}
	if s.Activity != nil {
		facts = append(facts, []string{"Now:", s.Activity.String()})
	}
	for _, note := range notesOf(m) {
		facts = append(facts, []string{"Note:", note})
	}
	for _, warning := range s.Warnings {
		facts = append(facts, []string{"Warning:", warning})
	}
	a.table(facts)
	if len(s.Arms) > 0 {
		a.table(armRows(s.Arms))
	}
	for _, p := range s.Faults {
		rows := [][]string{nil, {"Fault:", p.Reason + ": " + p.Message}}
		for _, advice := range p.Advice {
			rows = append(rows, []string{"To do:", advice})
		}
		a.table(rows)
	}
}

// notesOf tells of what is no fault, but keeps new data from users.
func notesOf(m *model) (notes []string) {
	if m.Spec.Suspend {
		notes = append(notes, "suspend is set, so nothing is built")
	}
	canary, served := servedCanary(m), m.Status.Entry(m.Status.ServingRevision)
	switch pin := m.Spec.Serving.Revision; {
	case canary.Revision != "":
		notes = append(notes, "to promote the canary: "+commandFor("approve", m), "to abort it: "+commandFor("rollback", m))
	case canary.Message != "" && canary.Verification == nil:
		notes = append(notes, "there is no canary: "+canary.Message)
	case pin != "" && m.Spec.Serving.Canary == nil:
		notes = append(notes, "while a revision is pinned, new ones are not served; to serve the latest: "+commandFor("approve", m))
	}
	if served != nil && served.Message != "" {
		notes = append(notes, "revision "+served.Revision+" is served, although "+served.Message)
	}
	return notes
}

// armRows sets the arms side by side.
func armRows(arms []arm) [][]string {
	rows := [][]string{nil, {""}, {"Revision"}, {"Share of users"}, {"Age"}, {"nDCG@10"}, {"  of popular items"}, {"Users"}, {"Items"}, {"Interactions"}, {"Size"}}
	for _, r := range arms {
		for i, cell := range []string{
			strings.ToUpper(r.Arm), r.Revision, fmt.Sprintf("%d%%", r.Percent), age(r.Time), headline(r.Metrics), headline(r.Popularity),
			humanize.Comma(r.Users), humanize.Comma(r.Items), humanize.Comma(r.Interactions), size(r.Bytes),
		} {
			rows[i+1] = append(rows[i+1], cell)
		}
	}
	if len(arms) == 2 && arms[0].Protocol != arms[1].Protocol {
		rows[5] = append(rows[5], "(measured in different ways)")
	}
	return rows
}

func (a *app) listModels(ctx context.Context, namespace string) error {
	models, err := a.list(ctx, namespace)
	if err != nil {
		return err
	}
	summaries := []summary{}
	rows := [][]string{{"NAMESPACE", "NAME", "READY", "REASON", "SERVING", "AGE", "NDCG@10", "CANARY", "PODS", "NOW"}}
	for i := range models {
		s := summarize(&models[i])
		a.addProgress(ctx, &models[i], s.Activity)
		arms, canary, now := append(slices.Clip(s.Arms), arm{}), absent, absent
		if len(s.Arms) == 2 {
			canary = fmt.Sprintf("%d%% %s", arms[1].Percent, arms[1].Revision)
		}
		if s.Activity != nil {
			now = s.Activity.String()
		}
		summaries, rows = append(summaries, s), append(rows, []string{
			s.Namespace, s.Name, fmt.Sprint(s.Ready), s.Reason, cmp.Or(arms[0].Revision, absent), age(arms[0].Time), headline(arms[0].Metrics),
			canary, fmt.Sprintf("%d/%d", s.ReadyReplicas, s.Replicas), now,
		})
	}
	return a.print(summaries, func() {
		if len(models) == 0 {
			a.note("No models were found in %s.", cmp.Or(namespace, "any namespace"))
		} else {
			a.table(rows)
		}
	})
}
