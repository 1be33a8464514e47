package v1alpha1

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"kindred.dev/kindred/engine/parse"
)

// Scalar is the text of a value that may be written as a string, a number or a boolean.
//
// +kubebuilder:validation:Type=""
// +kubebuilder:pruning:PreserveUnknownFields
type Scalar string

// UnmarshalJSON keeps anything but a string as its JSON text. It refuses no
// value, since one resource that cannot be decoded would hide all others from the operator.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = Scalar(data)
	return nil
}

// bareScalar matches the texts that every JSON and YAML reader gives back unchanged.
var bareScalar = regexp.MustCompile(`^(true|false|0|-?[1-9][0-9]{0,5}|-?(0|[1-9][0-9]{0,5})\.[0-9]{0,3}[1-9])$`)

// MarshalJSON writes booleans and short numbers bare, as a person would.
func (s Scalar) MarshalJSON() ([]byte, error) {
	if bareScalar.MatchString(string(s)) {
		return []byte(s), nil
	}
	return json.Marshal(string(s))
}

// Quantity is an amount of a resource, such as 500m or 2Gi.
// ---
// Kubernetes' own schema for one lets through texts that its decoder refuses,
// such as 1e1.5, and one such model would hide all others from the operator.
//
// +kubebuilder:validation:Type=""
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:Pattern=`^([0-9]{1,18}(\.[0-9]{0,9})?|\.[0-9]{1,9})([KMGTPE]i|[mkMGTPE]|e[0-9]{1,2})?$`
type Quantity string

// UnmarshalJSON takes a string or a number.
func (q *Quantity) UnmarshalJSON(data []byte) error { return (*Scalar)(q).UnmarshalJSON(data) }

// Value returns the amount, which is 0 if q is empty.
func (q Quantity) Value() resource.Quantity {
	value, _ := resource.ParseQuantity(string(q)) // The schema lets through nothing else.
	return value
}

// Duration is a length of time in years, weeks, days, hours, minutes and seconds, such as 90d or 1h30m.
//
// +kubebuilder:validation:Pattern=`^([0-9]{1,9}(\.[0-9]+)?[ywdhms])+$`
// +kubebuilder:validation:MaxLength=32
type Duration string

// Parse returns the length of time, which is 0 if d is empty.
func (d Duration) Parse() (time.Duration, error) {
	seconds, ok := parse.Seconds(string(d))
	total := seconds * float64(time.Second)
	if !ok || total >= math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a length of time under 290 years; write it like 90d, 12h or 1h30m", string(d))
	}
	return time.Duration(total), nil
}
