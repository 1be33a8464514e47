package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/hack/gitops"
)

// The chart states the defaults again, for those who read its values, so the two must agree.
func TestChartsDefaultsAreTheOperators(t *testing.T) {
	text, err := os.ReadFile(configDir + "default/operator.yaml")
	must(t, err)
	var args []string
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		var d appsv1.Deployment
		if yaml.Unmarshal([]byte(document), &d) == nil && d.Kind == "Deployment" {
			args = d.Spec.Template.Spec.Containers[0].Args
		}
	}
	must(t, expect(slices.Contains(args, "--build-limits=memory=2Gi"), "the chart passes %v", args))
	flags := command().Flags()
	must(t, flags.Parse(args))
	for _, arg := range args {
		name, _, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		if flag := flags.Lookup(name); name != "image" && name != "leader-elect" && flag.Value.String() != flag.DefValue {
			t.Errorf("the chart sets --%s to %s, and the operator to %s", name, flag.Value, flag.DefValue)
		}
	}
}

func TestOneNamespaceLeavesASlotFree(t *testing.T) {
	t.Parallel()
	greedy, modest := newNamespace(t), newNamespace(t)
	startOperator(t, "--namespaces="+greedy+","+modest)
	for i := range 3 {
		create(t, greedy, fmt.Sprint("slow-", i), "").job(task.Build)
	}
	create(t, greedy, "fourth", "").awaitReason(plan.ReasonQueued, gitops.Progressing)
	create(t, modest, "other", "").job(task.Build)
}

func TestUpgradeSlotsSurviveARestart(t *testing.T) {
	t.Parallel()
	first, second := newNamespace(t), newNamespace(t)
	args := []string{"--namespaces=" + first + "," + second, "--max-concurrent-upgrades=1"}
	operator := startOperator(t, args...)
	models := []*model{serve(t, first, ""), serve(t, second, "")}
	upgrading := func() (found []*model) {
		for _, m := range models {
			if m.await("read", func() bool { return true }); m.Status.Upgrading {
				found = append(found, m)
			}
		}
		return found
	}

	operator.kill()
	operator = startOperator(t, append(args, "--https-proxy=http://proxy.test")...)
	eventually(t, func() error { return expect(len(upgrading()) > 0, "no model is being upgraded") })
	operator.restart().awaitIdle(2)
	early := upgrading()
	must(t, expect(len(early) == 1, "%d models are being upgraded", len(early)))

	early[0].rollOut("r1")
	eventually(t, func() error {
		late := upgrading()
		return expect(len(late) == 1 && late[0] != early[0], "the other model is not being upgraded")
	})
}
