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
	// personalData matches the last words of a name, so that "phone number" is personal and "phone model" is not.
	personalData = regexp.MustCompile(`(^| )(e ?mail|mail|(tele|cell|mobile)?phone|tel|telefon|mobile|fax|` +
		`(e?mail|ip|billing|shipping|street|home)?add?ress?e?|addr|street|zip|post(al)? ?code|plz|ip|iban|ssn|passport|password|` +
		`(credit )?card ?(number|no)|birth ?(day|date)|date ?of ?birth|dob|(first|last|full|sur|given|family|contact|recipient) ?name|` +
		`(vor|nach|kunden)name|stra(ß|ss)e|hausnummer|anschrift|wohnort|handy(nummer)?|telefonnummer|geburts(tag|datum)|pr[ée]nom|courriel|t[ée]l[ée](phone|fon[oe])|code postal|` +
		`apellidos?|correo( electr[óo]nico)?|direcci[óo]n|c[óo]digo postal|cognome|indirizzo|endere[çc]o|(voor|achter)naam|telefoon)` +
		`( ?(number|no|nr|line|code|hash))?$`)
	// aboutPerson matches the first word of a name such as "customer city" or "billing country".
	aboutPerson = regexp.MustCompile(`^(customer|user|buyer|client|member|recipient|billing|bill to|ship to|shipping (name|city|state|country)) `)
	// aboutOrder matches what describes the buyer in a table of orders, and may describe the item elsewhere.
	aboutOrder   = regexp.MustCompile(`(^| )(name|nom|nombre|age|gender|sex|city|ort|stadt|ville|ciudad|town|state|country|latitude|longitude|notes?|comments?|message|review|text)$`)
	emailAddress = regexp.MustCompile(`^[^@\s/]+@[^@\s/]+\.\pL{2,}$`)
	// imageName is like "tent@2x.png".
	imageName = regexp.MustCompile(`@\dx\.`)
)

// isPersonal reports whether a name is that of a user, or of personal data.
func isPersonal(name string) bool {
	role := heading.Of(name).Role
	return role == heading.User || personalData.MatchString(heading.Words(name)) ||
		aboutPerson.MatchString(heading.Words(name)+" ") && role != heading.Value && !strings.HasSuffix(heading.Words(name), "rating")
}

// holdsEmails finds personal data whatever its column is called.
func (c *column) holdsEmails() bool {
	emails := 0
	for _, value := range c.values {
		if strings.Contains(value, "@") && emailAddress.MatchString(value) && !imageName.MatchString(value) {
			emails++
		}
	}
	return 2*emails > len(c.values)
}

// isOrders reports whether the rows are users' rather than items'.
func (r *reader) isOrders() bool {
	repeats := slices.ContainsFunc(r.rows, func(rows uint32) bool { return rows > 1 })
	return slices.ContainsFunc(r.layout.head.Names, func(name string) bool {
		meaning := heading.Of(name)
		return meaning.IsSureID(heading.User) || repeats && (meaning.Role == heading.User || personalData.MatchString(heading.Words(name)))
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
	role, name := heading.Of(name).Role, heading.Words(name)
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
