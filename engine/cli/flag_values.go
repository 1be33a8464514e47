package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"kindred.dev/kindred/api/v1alpha1"
)

// setter parses a flag's text into a field of the spec.
type setter struct {
	parse func(text string) error
	// bare is set if the flag may stand without a value, which means true.
	bare bool
}

func setText[T ~string](field *T) setter {
	return setter{parse: func(text string) error {
		*field = T(text)
		return nil
	}}
}

func setInteger[T int32 | int64](field *T, least T) setter {
	return setter{parse: func(text string) error {
		n, err := strconv.ParseInt(text, 10, 64)
		if *field = T(n); err != nil || int64(*field) != n || *field < least {
			return fmt.Errorf("give one whole number, from %d up", least)
		}
		return nil
	}}
}

func setNumber(field **float64) setter {
	return setter{parse: func(text string) error {
		n, err := parseNumber(text)
		*field = &n
		return err
	}}
}

func setPositive(field *float64) setter {
	return setter{parse: func(text string) (err error) {
		if *field, err = parseNumber(text); err != nil || *field <= 0 {
			return errors.New("give a number above 0")
		}
		return nil
	}}
}

func parseNumber(text string) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	return n, nil
}

func parseScalar(text string) (v1alpha1.Scalar, error) { return v1alpha1.Scalar(text), nil }

func onBool(set func(bool)) setter {
	return setter{bare: true, parse: func(text string) error {
		value, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("write true or false")
		}
		set(value)
		return nil
	}}
}

func setBool(field **bool) setter { return onBool(func(value bool) { *field = &value }) }

func setScale(field **v1alpha1.Scale) setter {
	return setter{parse: func(text string) error {
		low, high, _ := strings.Cut(text, ":")
		lowest, lowErr := parseNumber(low)
		highest, highErr := parseNumber(high)
		if lowErr != nil || highErr != nil {
			return errors.New("write MIN:MAX, such as 1:5")
		}
		*field = &v1alpha1.Scale{Min: lowest, Max: highest}
		return nil
	}}
}

// listEntries cuts a list at its commas, but for those within quotes.
func listEntries(text string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace = true
	lines, err := reader.ReadAll()
	return slices.Concat(lines...), err
}

// eachOf calls use for each entry of a list.
func eachOf(use func(entry string) error) setter {
	return setter{parse: func(text string) error {
		entries, err := listEntries(text)
		if err != nil {
			return errors.New(`put commas between the entries, and quotes around a whole entry that holds one: a,"b,c"`)
		}
		for _, entry := range entries {
			if err := use(entry); err != nil {
				return err
			}
		}
		return nil
	}}
}

func appendList(field *[]v1alpha1.Scalar) setter {
	return eachOf(func(entry string) error {
		*field = append(*field, v1alpha1.Scalar(entry))
		return nil
	})
}

func eachPair(use func(name, value string) error) setter {
	return eachOf(func(entry string) error {
		name, value, ok := strings.Cut(entry, "=")
		if !ok || name == "" {
			return fmt.Errorf("%q is not of the form name=value", entry)
		}
		return use(name, value)
	})
}

func setPairs[T any](field *map[string]T, parse func(string) (T, error)) setter {
	return eachPair(func(name, text string) (err error) {
		if *field == nil {
			*field = map[string]T{}
		}
		(*field)[name], err = parse(text)
		return err
	})
}

func setRoles(fields map[string]*v1alpha1.Scalar) setter {
	return eachPair(func(role, column string) error {
		field, ok := fields[role]
		if !ok {
			return fmt.Errorf("%q is no role; use %s", role, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		*field = v1alpha1.Scalar(column)
		return nil
	})
}
