package pipeline

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/input"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/similarity"
)

// recipeVersion is that of the text that Plan.recipe writes.
const recipeVersion = 2

// stepVersions has the version of each step of a build. Raise one when a release
// makes the step give another result for the same input and options, as a new
// default that depends on the data does.
// That renames the revisions that take the step.
var stepVersions = map[string]int{
	"read":       1,
	"catalog":    1,
	"tune":       1,
	"evaluate":   1,
	"neighbours": 1,
	"weights":    1,
	"blend":      1,
	"export":     1,
}

// name gives the plan its revision's name and digests.
func (p *Plan) name() error {
	reading, readingErr := digestOf("data", p.options.Data)
	settings, settingsErr := p.options.SettingsDigest()
	if err := cmp.Or(readingErr, settingsErr); err != nil {
		return err
	}
	p.summary = revision.Summary{ReadingDigest: reading, SettingsDigest: settings, SuccessMarker: p.data.Success}
	p.Revision = "r" + digest(p.recipe())
	p.summary.Revision = p.Revision
	return nil
}

// recipe spells out all that decides a revision's content: what the user set,
// what this version of Kindred makes of it, and the files. testdata has examples.
func (p *Plan) recipe() string {
	lines := []string{
		fmt.Sprintf("recipe %d", recipeVersion),
		fmt.Sprintf("format %d", revision.Format),
		"settings " + p.summary.SettingsDigest,
		fmt.Sprintf("rebuild %q", p.options.Rebuild),
	}
	lines = append(lines, p.options.stepLines()...)
	lines = append(lines, p.dataLines()...)
	lines = append(lines, fileLines("catalog", p.catalog)...)
	return strings.Join(lines, "\n")
}

func (p *Plan) dataLines() []string {
	lines := fileLines("data", p.data)
	if p.live != nil {
		lines = append(lines, "live "+p.live.Digest)
	}
	return lines
}

// stepLines has a line for each step that the build takes, with its version and
// with its options' defaults filled in, so that a changed default changes the line.
func (o Options) stepLines() (lines []string) {
	add := func(step, options string) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("step %s %d %s", step, stepVersions[step], options)))
	}
	add("read", "")
	if o.Catalog != nil {
		add("catalog", "")
	}
	if o.Tuning != nil {
		add("tune", validJSON("tuning", o.Tuning.WithDefaults()))
	}
	if o.Evaluation != nil {
		add("evaluate", validJSON("evaluation", o.Evaluation.WithDefaults()))
	}
	settings := o.Settings.WithDefaults()
	settings.Similarity.Params = withDefaultParams(settings.Similarity)
	add("neighbours", validJSON("settings", settings))
	if o.mayLearnWeights() {
		add("weights", "")
	}
	if settings.Ranking == model.BlendRanking {
		add("blend", "")
	}
	for _, export := range o.Exports {
		add("export", validJSON("exports", export.WithDefaults()))
	}
	return lines
}

// withDefaultParams returns a value for every parameter of a measure.
func withDefaultParams(measure similarity.Config) map[string]string {
	values := map[string]string{}
	for _, definition := range similarity.Definitions() {
		if definition.Name != measure.Name {
			continue
		}
		for _, param := range append(similarity.CommonParams(), definition.Params...) {
			values[param.Name] = cmp.Or(measure.Params[param.Name], param.Default)
		}
	}
	return values
}

func fileLines(role string, l input.Listing) (lines []string) {
	for _, object := range slices.Concat(l.Objects, l.Commits) {
		lines = append(lines, fmt.Sprintf("%s %q %q %d", role, object.Key, object.ETag, object.Size))
	}
	return lines
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:15] }
