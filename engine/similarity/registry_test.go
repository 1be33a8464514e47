package similarity_test

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/internal/fixture"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/similarity"
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// docsTable returns the rows, below the header, of the table in a section of docs/measures.md.
func docsTable(t *testing.T, heading string) []string {
	_, section, _ := strings.Cut(readFile(t, "docs/measures.md"), "\n## "+heading+"\n")
	_, table, _ := strings.Cut(section, "---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	return strings.Split(table, "\n")
}

func TestDocsListEveryMeasureAndWhatItRefuses(t *testing.T) {
	var documented, want []string
	for _, row := range docsTable(t, "Measures") {
		cells := strings.Split(strings.ReplaceAll(row, `\|`, ""), "|")
		documented = append(documented, strings.Trim(cells[1], " `")+": "+strings.TrimSpace(cells[3]))
	}
	kinds := []string{"unary", "negative", "continuous"}
	data := []*matrix.Interactions{fixture.Ratings("a: x y"), fixture.Ratings("a: x=-1 y=1"), diagonal(33, 33)}
	for _, name := range similarity.Names() {
		var refused []string
		for i, r := range data {
			if _, err := similarity.Bind(similarity.Config{Name: name}, r, matrix.ItemMode); err != nil {
				refused = append(refused, kinds[i])
			}
		}
		want = append(want, name+": "+strings.Join(refused, ", "))
	}
	if !slices.Equal(documented, want) {
		t.Errorf("docs/measures.md has\n%q\nand the registry\n%q", documented, want)
	}
}

func TestDocsListEveryParameter(t *testing.T) {
	var want []string
	add := func(owner string, params []similarity.Param) {
		for _, p := range params {
			want = append(want, fmt.Sprintf("| %s | `%s` | %s | %s | %s |", owner, p.Name, cmp.Or(p.Default, "by the data"), p.Range(), p.Summary))
		}
	}
	add("all", similarity.CommonParams())
	for _, definition := range similarity.Definitions() {
		add("`"+definition.Name+"`", definition.Params)
	}
	if !slices.Equal(docsTable(t, "Parameters"), want) {
		t.Errorf("the parameters in docs/measures.md should be\n%s", strings.Join(want, "\n"))
	}
}

func TestCRDListsEveryMeasure(t *testing.T) {
	want, lists := slices.Sorted(slices.Values(similarity.Names())), 0
	for _, enum := range regexp.MustCompile(`enum:\n((?: +- \S+\n)+)`).FindAllStringSubmatch(readFile(t, "config/crd/kindred.dev_recommendermodels.yaml"), -1) {
		if got := strings.Fields(strings.ReplaceAll(enum[1], "- ", "")); slices.Contains(got, similarity.Default) {
			if lists++; !slices.Equal(slices.Sorted(slices.Values(got)), want) {
				t.Errorf("the CRD has %v, and the registry %v", got, want)
			}
		}
	}
	if lists == 0 {
		t.Error("the CRD has no list of measures")
	}
}
