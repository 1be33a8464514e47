package table

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"kindred.dev/kindred/engine/fault"
)

// Dialect is what the user said of how a data set or a catalogue is written. The rest is found from the content.
type Dialect struct {
	// Delimiter is the text between fields, or "tab" or "space".
	Delimiter string `json:"delimiter,omitempty"`
	Header    *bool  `json:"header,omitempty"`
	// Encoding is a name such as "latin1" or "shift_jis".
	Encoding string `json:"encoding,omitempty"`
	// Quotes is how a quoted field holds a quote: "double", "backslash" or "none".
	Quotes string `json:"quotes,omitempty"`
	// Decimal is "point" or "comma", for files in which 1,234 could be either.
	Decimal string `json:"decimal,omitempty"`
	// DateOrder is "dmy" or "mdy", for files in which 01/02/2024 could be either.
	DateOrder string `json:"dateOrder,omitempty"`
}

// Format is a Dialect as one reader applies it.
type Format struct {
	Dialect
	// Section, such as "dataset", comes before the name of a setting in messages.
	Section string
	// KeepSpaces keeps the spaces around unquoted fields.
	KeepSpaces bool
}

// Validate checks the settings.
func (f Format) Validate() error {
	if _, err := f.encoding(); err != nil {
		return fault.New(fault.InvalidSettings, "%s.encoding is %q, which is not known; examples are utf-8, latin1, windows-1251, shift_jis and utf-16le", f.Section, f.Encoding)
	}
	if len(f.delimiter()) > Slack || strings.ContainsAny(f.delimiter(), "\"\r\n\x00") {
		return fault.New(fault.InvalidSettings, "%s.delimiter is %q; it must be at most %d bytes, with no quote or line break", f.Section, f.Delimiter, Slack)
	}
	return cmp.Or(f.oneOf("quotes", f.Quotes, "double", "backslash", "none"),
		f.oneOf("decimal", f.Decimal, "point", "comma"),
		f.oneOf("dateOrder", f.DateOrder, "dmy", "mdy"))
}

func (f Format) oneOf(setting, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fault.New(fault.InvalidSettings, "%s.%s is %q; it must be one of %q", f.Section, setting, value, choices)
}

func (f Format) delimiter() string {
	for delimiter, name := range delimiterNames {
		if f.Delimiter == name {
			return delimiter
		}
	}
	return strings.ReplaceAll(f.Delimiter, `\t`, "\t")
}

// encodingAliases holds Python's spellings, which the WHATWG list lacks.
var encodingAliases = map[string]string{"": "utf-8", "utf-8-sig": "utf-8", "latin-1": "latin1", "utf16": "utf-16", "cp932": "shift_jis"}

func (f Format) encoding() (encoding.Encoding, error) {
	name := strings.ToLower(f.Encoding)
	if alias, ok := encodingAliases[name]; ok {
		name = alias
	}
	return htmlindex.Get(name)
}
