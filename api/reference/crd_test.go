package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/similarity"
)

const crdFile = "../../config/crd/kindred.dev_recommendermodels.yaml"

// everyField leaves out nothing, unlike descendants.
func everyField(t *testing.T) []field {
	t.Helper()
	root, err := readSchema(crdFile)
	if err != nil {
		t.Fatal(err)
	}
	fields := []field{{schema: root.Properties["spec"], path: "spec"}, {schema: root.Properties["status"], path: "status"}}
	for i := 0; i < len(fields); i++ {
		fields = append(fields, fields[i].children()...)
	}
	return fields
}

func TestMeasuresAreTheEngines(t *testing.T) {
	want := "`" + strings.Join(slices.Sorted(slices.Values(similarity.Names())), "`, `") + "`"
	var checked []string
	for _, f := range everyField(t) {
		if strings.HasSuffix(f.path, ".similarity") {
			if checked = append(checked, f.path); valueOf(f.schema) != want {
				t.Errorf("%s allows\n%s\nand the engine has\n%s", f.path, valueOf(f.schema), want)
			}
		}
	}
	if !slices.Equal(checked, []string{"spec.similarity", "status.history[].tuned.similarity"}) {
		t.Errorf("checked %v", checked)
	}
}

func TestSettingsAreTheEngines(t *testing.T) {
	fields := everyField(t)
	for _, d := range model.Descriptors() {
		i := slices.IndexFunc(fields, func(f field) bool { return f.path == "spec."+d.Path })
		if i < 0 {
			t.Fatalf("the resource has no spec.%s", d.Path)
		}
		s := fields[i].schema
		var choices []string
		for _, choice := range s.Enum {
			choices = append(choices, strings.Trim(string(choice.Raw), `"`))
		}
		if d.Choices != nil && !slices.Equal(slices.Sorted(slices.Values(choices)), slices.Sorted(slices.Values(d.Choices))) {
			t.Errorf("spec.%s allows %q, and the engine %q", d.Path, choices, d.Choices)
		}
		if d.Max > 0 && (s.Maximum == nil || *s.Maximum != float64(d.Max)) {
			t.Errorf("spec.%s must have the engine's maximum, %d", d.Path, d.Max)
		}
		if !strings.Contains(strings.Join(strings.Fields(s.Description), " "), "Default: "+d.Default) {
			t.Errorf("the description of spec.%s must give the engine's default, %s", d.Path, d.Default)
		}
	}
}

// The API server does not hold a number to its format, and one model that
// the operator cannot decode fails its list of all.
func TestNoNumberOverflows(t *testing.T) {
	for _, f := range everyField(t) {
		s := f.schema
		if s.Items != nil {
			s = *s.Items.Schema
		}
		heldByRule := strings.HasSuffix(f.path, ".preferredDuringSchedulingIgnoredDuringExecution[].weight")
		if strings.HasPrefix(f.path, "spec.") && s.Format == "int32" && !heldByRule && (s.Minimum == nil || s.Maximum == nil) {
			t.Errorf("%s needs a minimum and a maximum", f.path)
		}
	}
}

// YAML 1.1, which kubectl reads, takes these for booleans.
func TestNoNameNeedsQuotes(t *testing.T) {
	for _, f := range everyField(t) {
		if name := f.path[strings.LastIndex(f.path, ".")+1:]; slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, name) {
			t.Errorf("%s cannot be written bare", f.path)
		}
	}
}

// "kubectl apply" copies the CRD into an annotation, which holds 256 KiB. Its JSON is smaller than its file.
func TestSize(t *testing.T) {
	info, err := os.Stat(crdFile)
	if err != nil {
		t.Fatal(err)
	}
	if info.Size() > 256<<10 {
		t.Errorf("the CRD has %d bytes", info.Size())
	}
}
