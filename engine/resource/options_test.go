package resource

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/pipeline"
	"kindred.dev/kindred/engine/store"
)

const storedResource = "../cli/testdata/v1alpha1.yaml"

func optionsOf(t *testing.T, spec v1alpha1.Spec) pipeline.Options {
	t.Helper()
	o, err := Options(spec, store.S3Config{})
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// A field that is added to the resource and forgotten here would be silently ignored.
func TestEveryFieldReachesTheEngine(t *testing.T) {
	operatorsOwn := []string{
		".S3", ".ServiceAccountName", ".Storage", ".Gate", ".Refresh", ".Suspend", ".Serving",
		".Build.Shards", ".Build.Resources", ".Build.Timeout", ".Build.Pod",
	}
	var spec v1alpha1.Spec
	var visit func(path string, field reflect.Value)
	visit = func(path string, field reflect.Value) {
		if slices.Contains(operatorsOwn, path) {
			return
		}
		before := optionsOf(t, *spec.DeepCopy())
		defer field.SetZero()
		switch field.Kind() {
		case reflect.Struct:
			for i := range field.NumField() {
				visit(path+"."+field.Type().Field(i).Name, field.Field(i))
			}
			return
		case reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
			defer func() { visit(path, field.Elem()) }()
		case reflect.Slice:
			field.Set(reflect.MakeSlice(field.Type(), 1, 1))
			defer func() { visit(path+"[]", field.Index(0)) }()
		case reflect.Map:
			field.Set(reflect.MakeMap(field.Type()))
			field.SetMapIndex(reflect.ValueOf("name"), reflect.Zero(field.Type().Elem()))
		case reflect.String:
			field.SetString("7")
		case reflect.Bool:
			field.SetBool(true)
		default:
			field.Set(reflect.ValueOf(7).Convert(field.Type()))
		}
		if reflect.DeepEqual(optionsOf(t, spec), before) {
			t.Errorf("spec%s changes nothing", path)
		}
	}
	visit("", reflect.ValueOf(&spec).Elem())
}

func FuzzManifest(f *testing.F) {
	stored, err := os.ReadFile(storedResource)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(stored)
	f.Add([]byte("kind: Secret\n---\n{apiVersion: kindred.dev/v1alpha1, kind: RecommenderModel, spec: {k: 1}}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		spec, err := decodeManifest(bytes.NewReader(text))
		if err != nil {
			return
		}
		o, err := Options(spec, store.S3Config{})
		if err = cmp.Or(err, o.Validate()); err != nil {
			if !fault.IsInput(err) {
				t.Errorf("refused without a reason: %v", err)
			}
			return
		}
		// The operator hands a spec to its pods as JSON, so that must build the same model.
		sent, err := json.Marshal(spec)
		var received v1alpha1.Spec
		if err = cmp.Or(err, json.Unmarshal(sent, &received)); err != nil {
			t.Fatal(err)
		}
		if got := optionsOf(t, received); !equality.Semantic.DeepEqual(got, o) {
			t.Errorf("a pod would get\n%+v\nand not\n%+v", got, o)
		}
	})
}
