package model

import (
	"errors"
	"strconv"
)

// Field reads and writes a setting as text, in Settings or in the resource's spec.
type Field interface {
	// String returns "" if the setting is unset.
	String() string
	Set(text string) error
}

// Word returns the Field of a setting that is text.
func Word[T ~string](field *T) Field { return word[T]{field} }

type word[T ~string] struct{ field *T }

func (w word[T]) String() string { return string(*w.field) }

func (w word[T]) Set(text string) error {
	*w.field = T(text)
	return nil
}

// Count returns the Field of a setting that is a whole number above 0.
func Count[T int | int32](field *T) Field { return count[T]{field} }

type count[T int | int32] struct{ field *T }

func (c count[T]) String() string {
	if *c.field == 0 {
		return ""
	}
	return strconv.Itoa(int(*c.field))
}

func (c count[T]) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return errors.New("give one whole number, from 1 up")
	}
	*c.field = T(n)
	return nil
}
