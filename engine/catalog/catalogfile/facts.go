package catalogfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
)

// A table of orders may serve as a catalogue, and whoever may call the API can read every attribute.
// So a column that is not listed is kept only if it is a fact of the item.

var (
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordGap   = regexp.MustCompile(`\PL+`)
	// personalData matches the last words of a name, so that "phone number" is personal and "phone model" is not.
	personalData = regexp.MustCompile(`(^| )(e ?mail|mail|(tele|cell|mobile)?phone|tel|telefon|mobile|fax|` +
		`(e?mail|ip|billing|shipping|street|home)?add?ress?e?|addr|street|zip|post(al)? ?code|plz|ip|iban|ssn|passport|password|` +
		`(credit )?card ?(number|no)|birth ?(day|date)|date ?of ?birth|dob|(first|last|full|sur|given|family|contact|recipient) ?name)` +
		`( ?(number|no|nr|line|code|hash))?$`)
	// aboutPerson matches the first word of a name such as "customer city" or "billing country".
	aboutPerson = regexp.MustCompile(`^(customer|user|buyer|client|member|recipient|billing|bill to|ship to|shipping (name|city|state|country)) `)
	// aboutOrder matches what describes the buyer in a table of orders, and may describe the item elsewhere.
	aboutOrder = regexp.MustCompile(`(^| )(name|age|gender|sex|city|town|state|country|latitude|longitude|notes?|comments?|message|review|text)$`)
)

// words spells a name as lower-case words, with spaces between them.
func words(name string) string {
	return strings.TrimSpace(wordGap.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")), " "))
}

// isPersonal reports whether a name is that of a user, or of personal data.
func isPersonal(name string) bool {
	role := heading.Of(name).Role
	return role == heading.User || personalData.MatchString(words(name)) ||
		aboutPerson.MatchString(words(name)+" ") && role != heading.Value && !strings.HasSuffix(words(name), "rating")
}

// isOrders reports whether the rows are users' rather than items'.
func (r *reader) isOrders() bool {
	repeats := slices.ContainsFunc(r.rows, func(rows uint32) bool { return rows > 1 })
	return slices.ContainsFunc(r.layout.head.Names, func(name string) bool {
		meaning := heading.Of(name)
		return meaning.IsSureID(heading.User) || repeats && (meaning.Role == heading.User || personalData.MatchString(words(name)))
	})
}

// isFact reports whether a field that was not asked for describes the item, and not the row.
func (r *reader) isFact(name string, a agreement, orders bool) bool {
	if name == catalog.Title {
		// Titles get reworded, but a buyer's name has no majority.
		return !orders || r.Columns.Title != "" || 2*a.split <= a.repeated
	}
	if len(r.Columns.Attributes) > 0 {
		return true
	}
	if !orders {
		return a.differing <= a.items/100 // a stray duplicate row does not cost a column
	}
	role, name := heading.Of(name).Role, words(name)
	ofOrder := role == heading.Value || role == heading.Time || role == heading.Event ||
		aboutOrder.MatchString(name) && (!strings.HasSuffix(name, " name") || a.repeated == 0)
	return a.differing == 0 && !ofOrder
}

func unusedWarning(names []string, why string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the catalogue's %s %s, and so went unused; catalog.columns chooses otherwise", table.QuoteAll(names), why)}
}
