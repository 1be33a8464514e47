package parse

import (
	"bytes"
	"errors"
	"strings"
	"time"
)

// ErrNotDate follows the text in a message.
var ErrNotDate = errors.New("is not a date")

var (
	months = strings.Fields("january february march april may june july august september october november december")
	// ignoredWords add nothing to a date.
	ignoredWords = strings.Fields("t z utc gmt at st nd rd th of mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday")
	// zones holds the hours east of UTC of the abbreviations that have one meaning.
	zones = map[string]int{"cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
)

// dateScanner reads the parts of a date from left to right.
type dateScanner struct {
	text []byte
	at   int

	// numbers holds the first count parts of the date, and digits the length of each.
	numbers, digits [3]int
	count           int
	// month is set if it was a word.
	month int
	// dotted dates always give the day first.
	dotted bool

	hasClock                     bool
	hour, minute, second, micros int
	// east is the zone's offset in seconds, and hasOffset says that it was given in digits.
	east      int
	hasOffset bool
}

// Date reads the usual spellings of a date with or without a time of day,
// which is in UTC unless it says otherwise. The order is "dmy", "mdy" or not known,
// in which case the month is first where it can be. MySQL's 0000-00-00 is the zero time.
// time.Parse, even with the layout known, makes reading a file of dates a third slower.
func Date(cell []byte, order string) (time.Time, Hint, error) {
	d := dateScanner{text: cell}
	d.skipISO()
	for d.at < len(cell) {
		if !d.next() {
			return time.Time{}, NoHint, ErrNotDate
		}
	}
	year, month, dayOfMonth, hint := d.date(order)
	if d.count == 3 && d.numbers == [3]int{} {
		return time.Time{}, NoHint, nil
	}
	if !isDate(year, month, dayOfMonth) || d.hour > 24 || d.minute > 59 || d.second > 60 {
		return time.Time{}, NoHint, ErrNotDate
	}
	return time.Date(year, time.Month(month), dayOfMonth, d.hour, d.minute, d.second-d.east, 1000*d.micros, time.UTC), hint, nil
}

func isDate(year, month, dayOfMonth int) bool {
	return year <= 9999 && month >= 1 && month <= 12 && dayOfMonth >= 1 &&
		(dayOfMonth <= 28 || dayOfMonth <= time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day())
}

// skipISO is a shortcut through a start such as 2024-01-31T12:30:15.
func (d *dateScanner) skipISO() {
	t := d.text
	if len(t) < 19 || t[4] != '-' || t[7] != '-' || t[10] != ' ' && t[10] != 'T' || t[13] != ':' || t[16] != ':' || len(t) > 19 && t[19]-'0' <= 9 {
		return
	}
	var highest byte
	two := func(at int) int {
		tens, ones := t[at]-'0', t[at+1]-'0'
		highest = max(highest, tens, ones)
		return 10*int(tens) + int(ones)
	}
	numbers, hour, minute, second := [3]int{100*two(0) + two(2), two(5), two(8)}, two(11), two(14), two(17)
	if highest <= 9 {
		d.at, d.numbers, d.digits[0], d.count = 19, numbers, 4, 3
		d.hour, d.minute, d.second, d.hasClock = hour, minute, second, true
		d.fraction()
		d.skip('Z')
	}
}

func (d *dateScanner) fraction() {
	if d.skip('.') || d.skip(',') {
		fraction, places := d.number()
		d.micros = fraction * int(powersOfTen[9-places]) / 1000
	}
}

func (d *dateScanner) peek() byte {
	if d.at < len(d.text) {
		return d.text[d.at]
	}
	return 0
}

func (d *dateScanner) skip(c byte) bool {
	found := d.peek() == c
	if found {
		d.at++
	}
	return found
}

// number reads digits, and keeps the first nine.
func (d *dateScanner) number() (value, digits int) {
	for ; d.peek()-'0' <= 9; d.at++ {
		if digits < 9 {
			value, digits = 10*value+int(d.peek()-'0'), digits+1
		}
	}
	return value, digits
}

// next reads one part, and reports whether it made sense.
func (d *dateScanner) next() bool {
	switch c := d.peek(); {
	case c-'0' <= 9:
		value, digits := d.number()
		switch {
		case d.peek() == ':' && !d.hasClock:
			return d.clock(value)
		case digits == 8 && d.count == 0:
			d.numbers, d.digits, d.count = [3]int{value / 1e4, value / 100 % 100, value % 100}, [3]int{4, 2, 2}, 3
		case d.count < 3:
			d.numbers[d.count], d.digits[d.count] = value, digits
			d.dotted = d.dotted || d.count == 0 && d.peek() == '.'
			d.count++
		case digits == 6 && !d.hasClock:
			d.hour, d.minute, d.second, d.hasClock = value/1e4, value/100%100, value%100, true
		default:
			return false
		}
	case c|0x20-'a' < 26:
		return d.word()
	case d.hasClock && (c == '+' || c == '-'):
		return d.offset()
	case c == '(' && d.hasClock:
		d.at = len(d.text) // JavaScript adds the zone's name
	case c == 0xe2 && bytes.HasPrefix(d.text[d.at:], []byte("\u202f")):
		d.at += len("\u202f")
	default:
		d.at++
		return c == ' ' || c == '-' || c == '/' || c == '.' || c == ',' || c == '_'
	}
	return true
}

func (d *dateScanner) clock(hour int) bool {
	d.at++
	var digits int
	d.hour, d.hasClock = hour, true
	if d.minute, digits = d.number(); digits > 0 && d.skip(':') {
		d.second, digits = d.number()
		d.fraction()
	}
	return digits > 0
}

func (d *dateScanner) offset() bool {
	sign := 1
	if !d.skip('+') && d.skip('-') {
		sign = -1
	}
	hours, digits := d.number()
	minutes := 0
	if digits == 4 {
		hours, minutes = hours/100, hours%100
	} else if d.skip(':') {
		minutes, _ = d.number()
	}
	d.east, d.hasOffset = sign*(3600*hours+60*minutes), true
	return digits > 0 && hours < 24 && minutes < 60
}

func (d *dateScanner) word() bool {
	var letters [len("wednesday") + 1]byte
	length := 0
	for ; d.peek()|0x20-'a' < 26 && length < len(letters); d.at++ {
		letters[length] = d.peek() | 0x20
		length++
	}
	word := string(letters[:length])
	for _, other := range ignoredWords {
		if word == other {
			return true
		}
	}
	if word == "am" || word == "pm" {
		valid := d.hasClock && d.hour <= 12
		if d.hour %= 12; word == "pm" {
			d.hour += 12
		}
		return valid
	}
	for i, month := range months {
		if length >= 3 && strings.HasPrefix(month, word) && d.month == 0 {
			d.month = i + 1
			return true
		}
	}
	if d.hasOffset {
		// Go prints the zone's name after its offset, and then perhaps a monotonic clock: m=+0.25.
		if word == "m" && d.peek() == '=' {
			d.at = len(d.text)
		}
		return true
	}
	hours, known := zones[word]
	d.east = 3600 * hours
	return known
}

// date sorts out the numbers. The month is 0 if they are no date.
func (d *dateScanner) date(order string) (year, month, dayOfMonth int, hint Hint) {
	a, b, c := d.numbers[0], d.numbers[1], d.numbers[2]
	switch {
	case d.month > 0 && d.count == 2 && d.digits[0] == 4:
		return a, d.month, b, NoHint
	case d.month > 0 && d.count == 2:
		return fullYear(b, d.digits[1]), d.month, a, NoHint
	case d.month > 0 || d.count < 3:
		return 0, 0, 0, NoHint
	case d.digits[0] == 4:
		return a, b, c, NoHint
	}
	year = fullYear(c, d.digits[2])
	switch {
	case order == "dmy", order == "" && d.dotted, a == b:
		return year, b, a, NoHint
	case order == "mdy":
		return year, a, b, NoHint
	case a > 12:
		return year, b, a, DayFirst
	case b > 12:
		return year, a, b, MonthFirst
	}
	return year, a, b, DayOrMonth
}

// fullYear takes two digits as POSIX does. Other lengths than 2 and 4 make no date.
func fullYear(year, digits int) int {
	switch {
	case digits == 4:
		return year
	case digits != 2:
		return 1e4
	case year < 69:
		return 2000 + year
	}
	return 1900 + year
}
