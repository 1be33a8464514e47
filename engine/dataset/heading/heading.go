// Package heading tells what a column holds from its name.
package heading

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Role is what a column holds. It is also the name of the setting that chooses one.
type Role string

// The roles.
const (
	User  Role = "user"
	Item  Role = "item"
	Value Role = "value"
	Time  Role = "time"
	Event Role = "event"
	Title Role = "title"
)

// Meaning is what a name suggests.
type Meaning struct {
	Role Role
	// Strength is the confidence, which settles which of several columns takes the role. It is 0 with no role.
	Strength int
	// Count says that a value adds up, as a rating does not.
	Count bool
	// Vague says that the name of a value also suits revenue, a flag or a parcel's weight.
	Vague bool

	// stem is the name without "id", if it had that ending.
	stem string
}

// IsSure reports whether the name leaves no doubt of its role.
func (m Meaning) IsSure() bool { return m.Strength == sure }

// IsSureID reports whether the name is like "item_id" rather than "item".
func (m Meaning) IsSureID(role Role) bool {
	return m.Role == role && m.Strength == sure && m.stem != ""
}

const (
	weak = iota + 1
	likely
	sure
)

var (
	meanings = vocabulary()
	// idEndings may follow the name of a user or an item.
	idEndings = strings.Fields("id ids no nr num number nummer key code uuid guid idx index ref sk hash token")
)

func vocabulary() map[string]Meaning {
	known := map[string]Meaning{}
	add := func(m Meaning, names string, endings ...string) {
		for name := range strings.FieldsSeq(names) {
			if len(endings) == 0 {
				known[name] = m
			}
			for _, ending := range endings {
				known[name+ending] = m
			}
		}
	}
	addIDs := func(role Role, strength int, stems string) {
		for stem := range strings.FieldsSeq(stems) {
			add(Meaning{Role: role, Strength: strength}, stem, "", "s")
			add(Meaning{Role: role, Strength: strength, stem: stem}, stem, idEndings...)
		}
	}
	const (
		users = `user usr customer cust client member visitor reviewer shopper buyer subscriber listener viewer
			reader player person rater consumer student learner kunde kunden benutzer utilisateur usuario cliente`
		items = `item product prod sku movie film book song track joke article game anime video recipe
			listing goods artikel produkt produit producto`
	)
	add(Meaning{Role: User, Strength: weak}, users, "name", "email")
	add(Meaning{Role: User, Strength: weak}, "email login")
	addIDs(User, weak, "session invoice order basket cart transaction receipt playlist device cookie")
	addIDs(User, likely, "account profile household contact")
	addIDs(User, sure, users)
	add(Meaning{Role: User, Strength: sure}, "uid userpseudoid distinctid")

	addIDs(Item, likely, "artist album business place venue hotel restaurant course content post page app show episode variant offer job news")
	addIDs(Item, sure, items)
	add(Meaning{Role: Item, Strength: sure}, "iid isbn isbn10 isbn13 asin stockcode lineitemsku")
	add(Meaning{Role: Item, Strength: likely}, "ean upc gtin barcode parentasin")

	add(Meaning{Role: Title, Strength: sure}, "title")
	add(Meaning{Role: Title, Strength: sure}, items+" artist album display lineitem", "title", "name")
	add(Meaning{Role: Title, Strength: likely}, "name")
	add(Meaning{Role: Title, Strength: weak}, "description itemdescription productdescription")

	add(Meaning{Role: Value, Strength: sure}, "rating ratings stars overall preference bewertung")
	add(Meaning{Role: Value, Strength: sure}, items+" user review star my", "rating", "score")
	add(Meaning{Role: Value, Strength: likely}, "score vote grade ratingvalue")
	add(Meaning{Role: Value, Strength: likely, Vague: true}, "rate")
	add(Meaning{Role: Value, Strength: weak, Vague: true}, "value label")
	add(Meaning{Role: Value, Strength: sure, Count: true}, `quantity qty count counts cnt plays clicks views purchases listens
		units visits menge anzahl quantité cantidad quantityordered qtyordered unitssold numplays`)
	add(Meaning{Role: Value, Strength: sure, Count: true}, "play listen click view purchase visit event interaction", "count")
	add(Meaning{Role: Value, Strength: sure, Count: true}, "item product order ordered lineitem total", "quantity", "qty")
	add(Meaning{Role: Value, Strength: likely, Count: true}, "frequency freq playtime hours hoursplayed watchtime")
	add(Meaning{Role: Value, Strength: likely, Count: true, Vague: true}, "weight")

	const acts = "event order invoice purchase transaction review rating click view visit sale interaction created creation"
	add(Meaning{Role: Time, Strength: sure}, "timestamp datetime ts tstamp unixtime unixtimestamp unixreviewtime epoch timestampms timestamputc zeitstempel")
	add(Meaning{Role: Time, Strength: sure}, acts, "timestamp", "datetime", "ts")
	add(Meaning{Role: Time, Strength: likely}, acts, "date", "time")
	add(Meaning{Role: Time, Strength: likely}, "created rated ordered purchased occurred viewed clicked played watched reviewed", "at", "on")
	add(Meaning{Role: Time, Strength: likely}, "date datum fecha tdat created")
	add(Meaning{Role: Time, Strength: weak}, "time when updatedat modifiedat updated")

	add(Meaning{Role: Event, Strength: sure}, "event action behavior behaviour interaction activity", "", "type", "name")
	add(Meaning{Role: Event, Strength: weak}, "reaction feedback", "", "type")
	return known
}

// longestName is past any known name, however it is spaced.
const longestName = 100

// Key is a name without its case, spaces and punctuation.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

var (
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordGap   = regexp.MustCompile(`\PL+`)
)

// Words spells a name as lower-case words, with spaces between them.
func Words(name string) string {
	return strings.TrimSpace(wordGap.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")), " "))
}

// Of returns what a name suggests. It may have a table or an object before it, as
// in "orders.user_id", or a type or a unit after it, as in "Rating (1-5)".
func Of(name string) Meaning {
	if at := strings.IndexAny(name, "([:"); at > 0 {
		name = name[:at]
	}
	// Only the end of a long path can be a known name, and each dot costs a pass over the rest.
	name = name[max(0, len(name)-longestName):]
	for {
		if meaning, known := meanings[Key(name)]; known {
			return meaning
		}
		var nested bool
		if _, name, nested = strings.Cut(name, "."); !nested {
			return Meaning{}
		}
	}
}

// Candidates returns the columns that suit a role best, of those not taken.
func Candidates(names []string, role Role, taken []int) []int {
	var best []int
	strength := weak
	for column, name := range names {
		m := Of(name)
		if m.Role != role || m.Strength < strength || slices.Contains(taken, column) {
			continue
		}
		if m.Strength > strength {
			best, strength = nil, m.Strength
		}
		best = append(best, column)
	}
	// Beside "user_id", a column "user" holds a name.
	stems := map[string]bool{}
	for _, column := range best {
		stems[Of(names[column]).stem] = true
	}
	return slices.DeleteFunc(best, func(column int) bool { return stems[Key(names[column])] })
}

// Weigher returns a table.Scanner's Weigh, which also knows the names that the user gave.
func Weigher(given ...string) func(cell string) int {
	var keys []string
	for _, name := range given {
		if key := Key(name); strings.Trim(key, "0123456789") != "" && key != "none" {
			keys = append(keys, key)
		}
	}
	return func(cell string) int {
		if len(cell) > longestName {
			return 0
		}
		switch m, key := Of(cell), Key(cell); {
		case m.Strength == sure || m.stem != "" || slices.Contains(keys, key):
			return 2
		case m.Strength > 0 || key == "id":
			return 1
		}
		return 0
	}
}

var unrelated = regexp.MustCompile(`(?i:^(|id|row|index|age|year|month|week|day|hour|rank|position)$|^unnamed|index_level|price|cost|revenue|discount|mobile|gift|weekend|[_ .-]id$)|I[dD]$`)

// IsUnrelated reports whether a name is that of numbers which are no opinion, such as
// a price, a row number or another id.
func IsUnrelated(name string) bool { return unrelated.MatchString(name) }

var outcome = regexp.MustCompile(`^((order|payment|financial|fulfill?ment|transaction|purchase|line|lineitem)?status|(order|payment)state|` +
	`(bestell|zahlungs|auftrags)status|statut|reaction(type)?|feedback|sentiment|thumbs?(up)?|votedup|outcome|` +
	`(is|has|was|did)?(liked?|disliked?|click(ed)?|purchased?|bought|converted|conversion|watched|skipped|recommend(ed)?|return(ed)?|refund(ed)?|cancell?ed))$`)

// IsOutcome reports whether a name is that of a column which says whether a row shows interest.
func IsOutcome(name string) bool { return outcome.MatchString(Key(name)) }
