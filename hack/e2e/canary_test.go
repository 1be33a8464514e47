//go:build e2e

package e2e

import (
	"fmt"
	"math"
	"net/http"
	"testing"

	"golang.org/x/sync/errgroup"

	kindred "kindred.dev/kindred/api/client"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/hack/sample"
)

const population = 10_000

// census asks every pod for every user, and returns the revision of each. It fails if two pods disagree on one.
func (m *model) census() []string {
	m.Helper()
	pods, revisions := m.eachPod(), make([]string, population)
	check(m.T, expect(len(pods) == 2, "there are %d pods", len(pods)))
	via := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4}}
	defer via.CloseIdleConnections()
	var askers errgroup.Group
	askers.SetLimit(4)
	for user := range revisions {
		askers.Go(func() error {
			for _, pod := range pods {
				list, err := pod.recommend(via, fmt.Sprint("user-", user))
				if err != nil {
					return err
				}
				if before := revisions[user]; before != "" && before != list.Revision {
					return fmt.Errorf("user %d sees both %s and %s", user, before, list.Revision)
				}
				revisions[user] = list.Revision
			}
			return nil
		})
	}
	check(m.T, askers.Wait())
	return revisions
}

// hasShare checks that a revision answers a share of the users, to within one point.
func (m *model) hasShare(revision string, percent float64) []string {
	m.Helper()
	revisions, count := m.census(), 0
	for _, answered := range revisions {
		if answered == revision {
			count++
		}
	}
	share := 100 * float64(count) / population
	m.Logf("at %v%%, revision %s answers %d of %d users", percent, revision, count, population)
	check(m.T, expect(math.Abs(share-percent) <= 1 && (percent > 0 || count == 0) && (percent < 100 || count == population), "the share is %v%%", share))
	return revisions
}

// pinAndRetrain pins the served revision, and returns it and a later one.
func (m *model) pinAndRetrain() (pinned, next string) {
	m.Helper()
	pinned = m.ready()
	m.edit("serving: {revision: %s}", pinned)
	return pinned, m.retrain(sample.Ratings(2, customers))
}

func TestCanary(t *testing.T) {
	t.Parallel()
	m, load := newTenant(t).serve("serving: {replicas: 2}")
	pinned, next := m.pinAndRetrain()
	load.expected = append(load.expected, next)
	built := m.status().LastBuildJob
	setShare := func(percent int) []string {
		m.edit("serving: {canary: {percent: %d}}", percent)
		m.ready()
		load.drained()
		canary := m.status().Canary
		check(t, expect(canary.Revision == next && int(canary.Percent) == percent && canary.Quality != "", "the status says %+v", canary))
		return m.hasShare(next, float64(percent))
	}

	tenth := setShare(10)
	api := m.api().via(newClient(false))
	for arm, want := range map[kindred.Arm]string{kindred.Pinned: pinned, kindred.Canary: next} {
		card, err := api.Model(t.Context(), arm)
		check(t, err)
		check(t, expect(card.Revision == want && *card.Canary == kindred.CanaryInfo{Revision: next, Percent: 10}, "the %s arm is %+v", arm, card))
	}
	check(t, matches(m.plugin("status"), `PINNED +CANARY\nRevision +`+pinned+` +`+next+`\nShare of users +90% +10%`))
	check(t, mentions(metricsOf(t, m.key()), `kindred_arm_recommendations_total{arm="canary",revision="`+next))
	check(t, mentions(metricsOf(t, operatorService), fmt.Sprintf(`kindred_model_canary_percent{model="shop",namespace=%q} 10`, m.namespace)))

	half := setShare(50)
	for user := range tenth {
		check(t, expect(tenth[user] != next || half[user] == next, "raising the share moved user %d back", user))
	}

	m.edit("serving: {canary: null}")
	check(t, expect(m.ready() == pinned && m.status().Canary == nil, "the abort left %+v", m.status().Canary))
	load.drained()
	m.hasShare(next, 0)

	// New pods give each user the arm that the old ones did.
	for user, revision := range setShare(50) {
		check(t, expect(revision == half[user], "new pods moved user %d", user))
	}
	check(t, mentions(m.plugin("approve"), "-    revision: "+pinned, "-    canary:", "Every pod serves revision "+next))
	check(t, expect(m.ready() == next, "the canary was not promoted"))
	load.drained()
	m.hasShare(next, 100)
	check(t, expect(m.status().LastBuildJob == built, "Job %s has built again", m.status().LastBuildJob))
	check(t, mentions(fmt.Sprint(m.tryApply(m.manifest("unpinned", "serving: {canary: {percent: 10}}"))), "a canary needs a pinned revision"))
}

// The canary passes its Job, and is gone by the time that a pod wants it.
func TestCanaryThatCannotLoad(t *testing.T) {
	t.Parallel()
	team := newTenant(t)
	valve := team.newValve()
	m, _ := team.serve("")
	pinned, next := m.pinAndRetrain()
	held := valve.hold("serve", anyRequest)
	m.edit("suspend: true, serving: {canary: {percent: 100}}")
	held.pod()
	for key := range m.objects(m.prefix() + next + "/") {
		m.remove(m.prefix() + next + "/" + key)
	}
	held.release()

	m.shows(v1alpha1.Stalled, "True", "CanaryFailed", next)
	status := m.await("without its canary", func(s v1alpha1.Status) bool { return s.Canary.Target == nil && s.Canary.Revision == "" })
	check(t, expect(is(status, v1alpha1.Available), "the model is not available"))
	check(t, mentions(m.plugin("status"), "CanaryFailed", "the pinned revision answers everyone"))
	check(t, mentions(m.plugin("rollback"), "-    canary:", "Every pod serves revision "+pinned))
	m.answers(pinned, "baker-1")
}
