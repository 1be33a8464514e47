package revision

import "regexp"

// namePattern begins with a letter, so that YAML never takes a name for a number.
var namePattern = regexp.MustCompile(`^r[0-9a-f]{15}$`)

// IsName reports whether a text has the form of a revision's name.
func IsName(text string) bool { return namePattern.MatchString(text) }
