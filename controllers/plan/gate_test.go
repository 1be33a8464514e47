package plan_test

import (
	"testing"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
)

func window(s *spec) { s.Dataset.Window = "30d" }
func seed(s *spec)   { s.Evaluation.Seed = 1 }

func TestNoEditReleasesRejectedData(t *testing.T) {
	for dataName, bad := range map[string]data{"cut short": {1, 2500, 0.3}, "poor": {1, 50_000, 0.1}} {
		for editName, edit := range map[string]func(*spec){"dataset": window, "k": setK(20), "evaluation": seed} {
			t.Run(dataName+", "+editName, func(t *testing.T) {
				w, first := newServed(t)
				original := w.model.Spec
				w.retrain(bad.interactions, bad.quality)
				for _, edit := range []func(*spec){edit, func(s *spec) { *s = original }} {
					w.edit(edit)
					w.converge()
					w.wantServed(first)
					w.wantCondition(v1alpha1.Fresh, "False", plan.ReasonRejected)
				}
			})
		}
	}
}

func TestEditExcusesWhatItCaused(t *testing.T) {
	for _, edit := range []func(*spec){window, setK(3), seed} {
		w, _ := newServed(t)
		w.data.version++
		w.edit(edit)
		w.converge()
		w.wantServed(w.name(w.model.Spec))
	}
}

func TestMaxDropHoldsAcrossProtocols(t *testing.T) {
	w, first := newServed(t, func(s *spec) { s.Gate.MaxDrop = map[string]float64{gate.Headline: 0.1} })
	w.edit(func(s *spec) { seed(s); s.K = 3 })
	w.converge()
	w.wantServed(first)
	w.wantCondition(v1alpha1.Stalled, "True", plan.ReasonRejected, "went from 0.6 to 0.24")
}

func TestOldExportIsJudgedAgainstWhatIsServedNow(t *testing.T) {
	w, _ := newServed(t)
	old := w.data
	grown := w.retrain(500_000, 0.3)
	w.data = old
	w.checkNow()
	w.converge()
	w.wantServed(grown)
	w.wantCondition(v1alpha1.Fresh, "False", plan.ReasonRejected, "from 500000 to 50000")
	w.check(w.builds == 2, "%d builds", w.builds)
}

func TestBuildIsComparedAgainIfAnotherRevisionIsServedMeanwhile(t *testing.T) {
	w, small := newServed(t)
	grown := w.retrain(500_000, 0.3)
	w.edit(pin(small))
	w.converge()
	w.data = data{9, 50_000, 0.3}
	w.checkNow()
	w.finish(task.CheckData)
	w.edit(pin(""))
	w.finish(task.Verify)
	w.converge()
	w.wantServed(grown)
}

func TestRejectionOutlivesTheStoredRevisions(t *testing.T) {
	w, first := newServed(t)
	rejected := w.retrain(100, 0.3)
	w.model.Status = v1alpha1.Status{}
	w.settle()
	w.finish(task.Build)
	w.remove(first)
	w.remove(rejected)
	w.checkNow()
	w.converge()
	w.retrain(200, 0.3)
	w.wantServed(first)
}
