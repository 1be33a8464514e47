package itemindex

import "testing"

// The best form hides this one on a processor with AVX-512.
func TestAVX2EqualsThePlainForms(t *testing.T) {
	if !hasVectors {
		t.Skip("the processor lacks AVX2")
	}
	best := addRuns
	defer func() { addRuns = best }()
	addRuns = addRunsAVX2
	TestKernelsEqualTheirPlainForms(t)
}
