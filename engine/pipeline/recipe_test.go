package pipeline

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/export"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/tune"
	"kindred.dev/kindred/hack/sample"
)

var update = flag.Bool("update", false, "rewrite the golden recipes")

// Each golden file holds a recipe, its name, and a digest of what was built from it.
func TestGoldenRecipes(t *testing.T) {
	p := inFake(t)
	p.put("a.csv", ratings)
	p.put("items.csv", string(sample.Catalog()))
	plain, full := p.options("a.csv"), p.options("a.csv")
	full.Catalog = &Catalog{URI: p.URI("items.csv")}
	full.Settings = model.Settings{K: 7, Weights: model.LearnedWeights}
	full.Tuning, full.Evaluation = &tune.Options{Trials: 2}, &evaluate.Options{}
	full.Exports = []export.Options{{Kind: export.Recommendations, Format: export.CSV}}
	full.Rebuild = "1"
	for name, o := range map[string]Options{"plain": plain, "full": full} {
		file, built := "testdata/"+name+".recipe", p.build(o, "out")
		recipe := p.plan(o).recipe() + "\n\nname " + built.Revision + "\n"
		got := recipe + "content " + digest(fmt.Sprint(built.Objects)) + "\n"
		want, _ := os.ReadFile(file) // a missing file differs
		switch {
		case got == string(want):
		case strings.HasPrefix(string(want), recipe):
			t.Errorf("%s: the same name now has other content. Raise the version of the step that changed or, if that version is not yet released, delete the file; then run with -update", file)
		case *update:
			check(t, os.WriteFile(file, []byte(got), 0o644))
		default:
			t.Errorf("%s: revisions are renamed. If that is meant, run with -update\ngot:\n%s\nwant:\n%s", file, got, want)
		}
	}
}

func TestFieldOrderChangesNoDigest(t *testing.T) {
	for given, want := range map[string]string{
		`{"settings":{"k":5,"mode":"user"},"data":{"uri":"a"}}`:      `{"data":{"uri":"a"},"settings":{"mode":"user","k":5}}`,
		`{"exports":[{"n":1,"kind":"a"},{"kind":"b"}]}`:              `{"exports":[{"kind":"a","n":1},{"kind":"b"}]}`,
		`{"tuning":{"later":1,"earlier":null,"trials":2}}`:           `{"tuning":{"trials":2,"earlier":null,"later":1}}`,
		`{"data":{"reading":{"eventWeights":{"\u003c":1e21,"":0}}}}`: `{"data":{"reading":{"eventWeights":{"":0,"\u003c":1e21}}}}`,
	} {
		if got := canonical("", []byte(given)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
