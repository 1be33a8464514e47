package resource

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/model"
)

const (
	modelKind       = "RecommenderModel"
	maxManifestSize = 16 << 20
)

// ReadManifest returns the spec of the one RecommenderModel in a file, or in
// standard input for "-". It decodes as kubectl and the API server do.
func ReadManifest(name string) (spec v1alpha1.Spec, err error) {
	file := os.Stdin
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return spec, fault.New(fault.InvalidSettings, "-f %s: %w: check the path", name, errors.Unwrap(err))
		}
		defer file.Close()
	}
	if spec, err = decodeManifest(file); err != nil {
		return spec, fault.New(fault.InvalidSettings, "-f %s: %w", name, err)
	}
	return spec, nil
}

func decodeManifest(from io.Reader) (spec v1alpha1.Spec, err error) {
	documents, err := modelDocuments(from)
	if err != nil {
		return spec, err
	}
	if len(documents) != 1 {
		return spec, fmt.Errorf("found %d resources of kind %s: give a manifest with one, or name a data set without -f", len(documents), modelKind)
	}
	type plain v1alpha1.RecommenderModel // without its own decoder, which would hide unknown fields
	var resource plain
	unknown, err := kjson.UnmarshalStrict(documents[0], &resource)
	if want := v1alpha1.GroupVersion.String(); resource.APIVersion != want {
		return spec, fmt.Errorf("apiVersion is %q: this Kindred reads %s", resource.APIVersion, want)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path also names embedded Go types, which begin with a capital.
		path := slices.DeleteFunc(strings.Split(wrong.Field, "."), func(name string) bool { return name < "a" })
		err = fmt.Errorf("%s cannot be this %s: write numbers and true or false without quotes, and text within them", strings.Join(path, "."), wrong.Value)
	}
	if err := cmp.Or(err, errors.Join(unknown...)); err != nil {
		return spec, fmt.Errorf("%w\nThe fields are listed in docs/resource.md, and by kubectl explain rec.spec", err)
	}
	return resource.Spec, refuseZeros(documents[0])
}

// refuseZeros refuses, as the API server does, a 0 that would pass for "unset".
func refuseZeros(document []byte) error {
	var resource unstructured.Unstructured
	if err := resource.UnmarshalJSON(document); err != nil {
		return err
	}
	paths := []string{"spec.tuning.trials", "spec.evaluation.fraction", "spec.evaluation.users", "spec.build.maxWork"}
	for _, d := range model.Descriptors() {
		paths = append(paths, "spec."+d.Path)
	}
	for _, path := range paths {
		value, _, _ := unstructured.NestedFieldNoCopy(resource.Object, strings.Split(path, ".")...)
		if value == int64(0) {
			return fmt.Errorf("%s is 0: give a number above 0, or leave it out", path)
		}
	}
	return nil
}

// modelDocuments returns the JSON of each RecommenderModel among a file's resources.
func modelDocuments(from io.Reader) (models [][]byte, err error) {
	limited := &io.LimitedReader{R: from, N: maxManifestSize}
	text := transform.NewReader(limited, unicode.BOMOverride(transform.Nop))
	for reader, number := kyaml.NewYAMLReader(bufio.NewReader(text)), 1; ; number++ {
		document, err := reader.Read()
		switch {
		case limited.N == 0:
			return nil, fmt.Errorf("a manifest has at most %d MiB; name the data set without -f", maxManifestSize>>20)
		case errors.Is(err, io.EOF):
			return models, nil
		case err != nil:
			return nil, err
		}
		if document, err = yaml.YAMLToJSONStrict(document); err != nil {
			return nil, fmt.Errorf("document %d: %w: a manifest is YAML in UTF-8, indented with spaces", number, err)
		}
		var meta metav1.TypeMeta
		if kjson.UnmarshalCaseSensitivePreserveInts(document, &meta) == nil && meta.Kind == modelKind {
			models = append(models, document)
		}
	}
}
