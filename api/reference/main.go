// Reference writes the resource's manual page from its CRD: reference CRD PAGE.
package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type schema = apiextensions.JSONSchemaProps

//go:embed introduction.md
var introduction string

// undivided matches the fields whose parts the page leaves out: Kubernetes' own types, and
// those whose description names the field that they are like.
var undivided = regexp.MustCompile(`\.(affinity|tolerations|networkPolicy\.from|metricsFrom|conditions|previous|tuned|target\.s3|storage\.s3|serving\.pod|recovery|verification|cleanup)$`)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: reference CRD PAGE")
	}
	root, err := readSchema(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], []byte(page(root)), 0o644); err != nil {
		log.Fatal(err)
	}
}

func readSchema(path string) (schema, error) {
	var crd apiextensions.CustomResourceDefinition
	text, err := os.ReadFile(path)
	if err = cmp.Or(err, yaml.Unmarshal(text, &crd)); err != nil {
		return schema{}, err
	}
	return *crd.Spec.Versions[0].Schema.OpenAPIV3Schema, nil
}

// field is a property, with its path from the resource's top.
type field struct {
	schema
	path     string
	required bool
}

// children returns the properties of an object, or of a list's items, required ones first.
func (f field) children() []field {
	parent, prefix := f.schema, f.path+"."
	if f.Items != nil {
		parent, prefix = *f.Items.Schema, f.path+"[]."
	}
	var required, optional []field
	for _, name := range slices.Sorted(maps.Keys(parent.Properties)) {
		if child := (field{parent.Properties[name], prefix + name, slices.Contains(parent.Required, name)}); child.required {
			required = append(required, child)
		} else {
			optional = append(optional, child)
		}
	}
	return append(required, optional...)
}

// descendants returns all that lies within a field, each part before its own parts.
func (f field) descendants() []field {
	var all []field
	for _, child := range f.children() {
		if all = append(all, child); !undivided.MatchString(child.path) {
			all = append(all, child.descendants()...)
		}
	}
	return all
}

func page(root schema) string {
	var out strings.Builder
	out.WriteString("<!-- Generated from api/ by make generate. Do not edit. -->\n" + introduction)
	for _, name := range []string{"spec", "status"} {
		top := field{schema: root.Properties[name], path: name}
		var plain, sections []field
		for _, child := range top.children() {
			if len(child.descendants()) > 0 && !undivided.MatchString(child.path) {
				sections = append(sections, child)
			} else {
				plain = append(plain, child)
			}
		}
		writeTable(&out, "##", top, plain)
		for _, section := range sections {
			writeTable(&out, "###", section, section.descendants())
		}
	}
	return out.String()
}

func writeTable(out *strings.Builder, heading string, parent field, rows []field) {
	fmt.Fprintf(out, "\n%s %s\n\n%s\n\n| field | value | meaning |\n|---|---|---|\n", heading, parent.path, parent.meaning())
	for _, row := range rows {
		name := strings.TrimLeft(strings.TrimPrefix(row.path, parent.path), "[].")
		fmt.Fprintf(out, "| `%s` | %s | %s |\n", name, valueOf(row.schema), strings.ReplaceAll(row.meaning(), "|", `\|`))
	}
}

func (f field) meaning() string {
	text := strings.Join(strings.Fields(f.Description), " ")
	if f.required && strings.HasPrefix(f.path, "spec") {
		return "Required. " + text
	}
	return text
}

func valueOf(s schema) string {
	switch {
	case len(s.Enum) > 0:
		var values []string
		for _, value := range s.Enum {
			values = append(values, "`"+strings.Trim(string(value.Raw), `"`)+"`")
		}
		return strings.Join(values, ", ")
	case s.Items != nil:
		return "list: " + valueOf(*s.Items.Schema)
	case s.AdditionalProperties != nil:
		return "map: " + valueOf(*s.AdditionalProperties.Schema)
	case s.XIntOrString:
		return "quantity"
	case s.Format == "date-time":
		return "time"
	case s.Type == "":
		return "string or number"
	default:
		return s.Type + bounds(s)
	}
}

func bounds(s schema) string {
	number := func(v *float64) string { return strconv.FormatFloat(*v, 'f', -1, 64) }
	switch {
	case s.Minimum == nil:
		return ""
	case s.Maximum == nil || *s.Maximum == math.MaxInt32:
		return " from " + number(s.Minimum)
	case s.ExclusiveMinimum && s.ExclusiveMaximum:
		return " between " + number(s.Minimum) + " and " + number(s.Maximum)
	default:
		return " from " + number(s.Minimum) + " to " + number(s.Maximum)
	}
}
