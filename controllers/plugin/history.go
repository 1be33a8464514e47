package plugin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/v1alpha1"
)

// absent stands in a table for what is not known.
const absent = "-"

// revision is a kept revision, with what the rest of the model says of it.
type revision struct {
	v1alpha1.HistoryEntry
	// Roles holds any of serving, pinned and canary.
	Roles []string `json:"roles,omitempty"`
	// Changes tell it from the revision that was served when it was built.
	Changes []string `json:"changes,omitempty"`
}

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history NAME",
		Short: "List the kept revisions, latest first",
		Long:  "History lists the kept revisions. Each is compared with the one that was served when it was built.",
		Args:  oneModel,
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.get(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			revisions := revisionsOf(m)
			return a.print(revisions, func() { a.printHistory(revisions) })
		},
	}
}

func revisionsOf(m *model) []revision {
	revisions := []revision{}
	for _, entry := range m.Status.History {
		r := revision{HistoryEntry: entry, Changes: changesOf(entry.RevisionInfo)}
		for _, role := range [][2]string{{"serving", m.Status.ServingRevision}, {"pinned", m.Spec.Serving.Revision}, {"canary", servedCanary(m).Revision}} {
			if role[1] == entry.Revision {
				r.Roles = append(r.Roles, role[0])
			}
		}
		revisions = append(revisions, r)
	}
	return revisions
}

func servedCanary(m *model) v1alpha1.CanaryStatus {
	return *cmp.Or(m.Status.Canary, &v1alpha1.CanaryStatus{})
}

func changesOf(info v1alpha1.RevisionInfo) (changes []string) {
	before, compared := info.Previous, info.Comparison
	if before == nil {
		return nil
	}
	switch {
	case info.ReadingDigest != before.ReadingDigest:
		changes = append(changes, "dataset settings")
	case info.SettingsDigest != before.SettingsDigest:
		changes = append(changes, "settings")
	}
	if compared != nil && !compared.SameData || compared == nil && changes == nil {
		changes = append(changes, "data")
	}
	if compared != nil && !compared.SameCatalog && info.CatalogValues+before.CatalogValues > 0 {
		changes = append(changes, "catalogue")
	}
	if changes == nil {
		changes = append(changes, "rebuilt")
	}
	grew := func(what string, from, to float64) {
		if from > 0 && from != to {
			changes = append(changes, fmt.Sprintf("%s %+.1f%%", what, 100*(to/from-1)))
		}
	}
	grew("interactions", float64(before.Interactions), float64(info.Interactions))
	if after, measured := info.Metrics[gate.Headline]; measured && info.Protocol == before.Protocol {
		grew("nDCG", before.Metrics[gate.Headline], after)
	}
	return changes
}

func (a *app) printHistory(revisions []revision) {
	if len(revisions) == 0 {
		a.note("No revision is built yet.")
		return
	}
	rows := [][]string{{"REVISION", "AGE", "SIZE", "INTERACTIONS", "NDCG@10", "VERDICT", "ROLE", "CHANGED"}}
	var remarks [][]string
	for _, r := range revisions {
		verdict := string(r.Verdict)
		if r.Damage != "" {
			verdict = "Damaged"
		}
		rows = append(rows, []string{
			r.Revision, age(r.Time), size(r.Bytes), humanize.Comma(r.Interactions), headline(r.Metrics),
			verdict, cmp.Or(strings.Join(r.Roles, ","), absent), cmp.Or(strings.Join(r.Changes, ", "), absent),
		})
		if remark := cmp.Or(r.Damage, r.Message); remark != "" {
			remarks = append(remarks, []string{r.Revision + ": " + remark})
		}
	}
	a.table(rows)
	if remarks != nil {
		a.table(slices.Insert(remarks, 0, nil))
	}
}

func age(t metav1.Time) string {
	if t.IsZero() {
		return absent
	}
	return duration.HumanDuration(max(0, time.Since(t.Time)))
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(0, bytes))) }

func headline(metrics map[string]float64) string {
	if value, measured := metrics[gate.Headline]; measured {
		return fmt.Sprintf("%.3f", value)
	}
	return absent
}
