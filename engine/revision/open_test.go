package revision

import (
	"os"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/fault/faulttest"
)

func TestOpenModelOutlivesChangesToItsFiles(t *testing.T) {
	s, manifest := written(t)
	r, err := Open(t.Context(), s)
	check(t, err)
	defer r.Close()
	want := spelled(r.Model)
	for name, content := range map[string][]byte{"truncated": nil, "overwritten": make([]byte, 4096)} {
		for _, object := range manifest.Objects {
			check(t, os.WriteFile(s.URI(object.Key), content, 0o600)) // in place, as cp writes
		}
		if spelled(r.Model) != want {
			t.Errorf("the model changed when its files were %s", name)
		}
	}
}

func TestVerifyRefusesWhatOpenRefuses(t *testing.T) {
	for problem, test := range map[string]struct {
		spoil  func(*Manifest)
		reason fault.Reason
	}{
		"unknown settings": {func(m *Manifest) { m.Settings.Similarity.Name = "later" }, NewerFormat},
		"wrong counts":     {func(m *Manifest) { m.Counts.Users++ }, fault.DamagedRevision},
		"no table": {func(m *Manifest) {
			m.Objects = slices.DeleteFunc(m.Objects, func(o Object) bool { return o.Part == tablePart })
		}, fault.DamagedRevision},
	} {
		s, manifest := written(t)
		test.spoil(manifest)
		check(t, manifest.put(t.Context(), s, ManifestKey))
		_, err := Verify(t.Context(), s)
		faulttest.Want(t, err, test.reason, "")
		if _, err = Open(t.Context(), s); fault.ReasonOf(err) != test.reason {
			t.Errorf("%s: Open gave %v", problem, err)
		}
	}
}
