package resource

import (
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/model"
)

// AlgorithmFields returns the fields of a spec's algorithm by their model.Descriptor's Path.
func AlgorithmFields(a *v1alpha1.Algorithm) map[string]model.Field {
	return map[string]model.Field{
		"mode":             model.Word(&a.Mode),
		"similarity":       model.Word(&a.Similarity),
		"k":                model.Count(&a.K),
		"weights":          model.Word(&a.Weights),
		"ranking":          model.Word(&a.Ranking),
		"predictor.method": model.Word(&a.Predictor.Method),
		"predictor.k":      model.Count(&a.Predictor.K),
	}
}

// Settings maps the algorithm's part of a spec.
func Settings(a v1alpha1.Algorithm) (s model.Settings, err error) {
	fields := AlgorithmFields(&a)
	for _, d := range model.Descriptors() {
		if value := fields[d.Path].String(); value != "" {
			if err := d.Field(&s).Set(value); err != nil {
				return s, fault.New(fault.InvalidSettings, "spec.%s is %s: %w", d.Path, value, err)
			}
		}
	}
	parameters := map[string]string{}
	for name, value := range a.Parameters {
		parameters[name] = string(value)
	}
	return s.WithParameters(parameters)
}

// Algorithm is the inverse of Settings.
func Algorithm(s model.Settings) v1alpha1.Algorithm {
	a := v1alpha1.Algorithm{Parameters: map[string]v1alpha1.Scalar{}}
	fields := AlgorithmFields(&a)
	for _, d := range model.Descriptors() {
		_ = fields[d.Path].Set(d.Value(s)) // only an unset count is refused, and so stays unset
	}
	for name, value := range s.Parameters() {
		a.Parameters[name] = v1alpha1.Scalar(value)
	}
	return a
}
