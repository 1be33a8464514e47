// Package gitops judges a model's health as GitOps tools do, for tests.
package gitops

import (
	"fmt"
	"os"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	"kindred.dev/kindred/api/v1alpha1"
)

// Health is a model's state in the words of each tool.
type Health struct {
	// Flux is the verdict of kstatus, which Helm shares.
	Flux kstatus.Status
	// Argo is the verdict of the Lua check that Kindred ships for Argo CD.
	Argo string
}

// The states that a model can be in.
var (
	Healthy     = Health{kstatus.CurrentStatus, "Healthy"}
	Progressing = Health{kstatus.InProgressStatus, "Progressing"}
	Suspended   = Health{kstatus.InProgressStatus, "Suspended"}
	Failed      = Health{kstatus.FailedStatus, "Degraded"}
	// Stale is a served model whose refresh failed or was rejected.
	Stale = Health{kstatus.CurrentStatus, "Degraded"}
)

// Check returns a model's health. patchFile is the path of config/argocd/health.yaml.
func Check(model *v1alpha1.RecommenderModel, patchFile string) (Health, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(model)
	if err != nil {
		return Health{}, err
	}
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: fields})
	if err != nil {
		return Health{}, err
	}
	argo, err := runCheck(fields, patchFile)
	return Health{result.Status, argo}, err
}

// runCheck uses Argo CD's interpreter and, like Argo CD, withholds the string library.
func runCheck(fields map[string]any, patchFile string) (string, error) {
	text, err := os.ReadFile(patchFile)
	if err != nil {
		return "", err
	}
	var patch corev1.ConfigMap
	if err := yaml.UnmarshalStrict(text, &patch); err != nil {
		return "", err
	}
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, fields))
	key := "resource.customizations.health." + v1alpha1.GroupVersion.Group + "_" + v1alpha1.Kind
	if err := state.DoString(patch.Data[key]); err != nil {
		return "", err
	}
	result, ok := state.Get(-1).(*lua.LTable)
	if !ok || lua.LVAsString(result.RawGetString("message")) == "" {
		return "", fmt.Errorf("%s in %s gave no message", key, patchFile)
	}
	return result.RawGetString("status").String(), nil
}

func toLua(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case map[string]any:
		table := state.NewTable()
		for key, element := range value {
			table.RawSetString(key, toLua(state, element))
		}
		return table
	case []any:
		table := state.NewTable()
		for _, element := range value {
			table.Append(toLua(state, element))
		}
		return table
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	}
	return lua.LNil
}
