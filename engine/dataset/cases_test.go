package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parse"
)

type (
	options = dataset.Options
	columns = dataset.Columns
)

// reading is an input, and what becomes of it.
type reading struct {
	name string
	// text holds the parts of a data set, with "\f" between them.
	text    string
	options options
	// want is the matrix, or empty if the input is refused.
	want string
	// says lists what the error or the warnings must hold. Without it there must be none.
	says []string
}

func says(phrases ...string) []string { return phrases }

func check(t *testing.T, readings []reading) {
	for _, c := range readings {
		t.Run(c.name, func(t *testing.T) {
			r, s, err := dataset.Read(t.Context(), parts(strings.Split(c.text, "\f")...), c.options)
			var said string
			switch {
			case err != nil && (c.want != "" || !fault.IsInput(err)):
				t.Fatalf("failed with reason %q: %v", fault.ReasonOf(err), err)
			case err != nil:
				said = err.Error()
			case entries(r) != c.want:
				t.Fatalf("got  %s\nwant %s", entries(r), c.want)
			default:
				checkAccounts(t, s)
				said = strings.Join(s.Warnings, "\n")
			}
			if len(c.says) == 0 && said != "" {
				t.Errorf("said: %s", said)
			}
			for _, phrase := range c.says {
				if !strings.Contains(said, phrase) {
					t.Errorf("%q is not in: %s", phrase, said)
				}
			}
		})
	}
}

// TestKnownTraps holds inputs on which other recommenders go wrong.
func TestKnownTraps(t *testing.T) {
	readings := []reading{
		{"ids are not indices", "7,1,5\n0,7,2\n", options{}, "0: 7=2 / 7: 1=5", nil},
		{"the latest wins", "a,x,5,200\na,x,1,100\n", options{}, "a: x=5", says("1 duplicate row")},
		{"or else the later", "a,x,5\na,x,1\n", options{}, "a: x=1", says("1 duplicate row")},
		{"zeros are entries", "a,x,0\na,y,0\nb,x,4\n", options{}, "a: x=0 y=0 / b: x=4", nil},
		{"mark, CRLF and quotes", "\uFEFFuser,item,rating\r\na,\"x,1\",4\r\n", options{}, "a: x,1=4", nil},
		{"out of scale", "a,1,1764\n", options{Scale: &matrix.Scale{Max: 1}}, "", says("part-0, line 1", "1764", "outside the scale 0:1")},
		{"times as third column", "a,x,881250949\nb,x,891717742\n", options{}, "", says("line 1", "holds times", "dataset.columns.time to 3")},
		{"and its remedy", "a,x,881250949\nb,x,891717742\n", options{Columns: columns{Time: "3"}}, "a: x=1 / b: x=1", nil},
		{"item first", "item,user,rating\nx,a,4\n", options{}, "a: x=4", nil},
		{"decimal comma", "Movie ID;Customer ID;Rating\nx;a;4,5\n", options{}, "a: x=4.5", nil},
		{"returns", "customer,sku,quantity\na,x,3\na,x,-1\na,y,2\na,y,-2\n", options{}, "a: x=1", says("1 pair whose net count", "summed")},
		{"two users", "user_id,customer_id,item\na,b,x\n", options{}, "", says("line 1", `"user_id", "customer_id"`, "dataset.columns.user")},
		{"ids stay text", "user,item\na,=1+1\na,<b>x</b>\na,a/b c%\n", options{}, "a: <b>x</b>=1 =1+1=1 a/b c%=1", nil},
	}
	for _, word := range []string{"NaN", "Inf", "-Infinity", "four", "0x10", "1_0", "1e99", "4.5.1", "-", ""} {
		readings = append(readings, reading{"a rating of " + word, "user,item,rating\na,x,4\na,y," + word + "\n", options{}, "",
			says(fmt.Sprintf("part-0, line 3, column rating: %q", word))})
	}
	check(t, readings)
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	const want = "a: x=4 y=2.5 / b: x=1"
	var readings []reading
	for name, text := range map[string]string{
		"no last line feed":   "user,item,rating\na,x,4\na,y,2.5\nb,x,1",
		"carriage returns":    "user,item,rating\ra,x,4\ra,y,2.5\rb,x,1\r",
		"doubled returns":     "user,item,rating\r\r\na,x,4\r\r\na,y,2.5\r\r\nb,x,1\r\r\n",
		"empty rows":          "\n\nuser,item,rating\n\na,x,4\n,,\na,y,2.5\n  \nb,x,1\n,,\n",
		"padding":             "user, item, rating\n a , x , 4\na, \"y\" ,2.5 \nb,\tx,1\n",
		"aligned":             "user  item  rating\n  a   x     4\n  a   y\t2.5\n  b   x     1  \n",
		"pipes":               "a|x|4\na|y|2.5\nb|x|1\n",
		"colons":              "a::x::4\na::y::2.5\nb::x::1\n",
		"Hive":                "a\x01x\x014\na\x01y\x012.5\nb\x01x\x011\n",
		"bare decimal commas": "a;x;4\na;y;2,5\nb;x;1\n",
		"quoted commas":       "user,item,rating\na,x,\"4,0\"\na,y,\"2,5\"\nb,x,1\n",
		"trailing separators": "user,item,rating,,\na,x,4,,\na,y,2.5,,\nb,x,1,,\n",
		"a hint for Excel":    "sep=;\nuser;item;rating\na;x;4\na;y;2.5\nb;x;1\n",
		"a frame's index":     ",user,item,rating\n0,a,x,4\n1,a,y,2.5\n2,b,x,1\n",
		"R's row names":       "\"user\" \"item\" \"rating\"\n\"a\" \"x\" 4\n\"a\" \"y\" 2.5\n\"b\" \"x\" 1\n",
		"joined parts":        "user,item,rating\na,x,4\n\uFEFFuser,item,rating\na,y,2.5\nb,x,1\n",
		"notes with breaks":   "user,item,note,rating\na,x,\"one\r\n\"\"two\"\"\",4\na,y,5\" tall,2.5\nb,x,\"Spark's \\\"way\\\"\",1\n",
		"other spellings":     "USER_ID,Product Code,Rating (1-5)\na,x,+4\na,y,25e-1\nb,x,1.\n",
		"names beside ids":    "user,user_id,title,movieId,stars\nAnn,a,X,x,4\nAnn,a,Y,y,2.5\nBo,b,X,x,1\n",
		"Ctrl-Z":              "a,x,4\r\na,y,2.5\r\nb,x,1\r\n\x1a",
		"nested JSON":         `{"user":{"id":"a"},"item":"x","rating":4}` + "\n\n" + `{"rating":"2.5","item":"\u0079","user":{"id":"a"}}` + "\r\n" + `{"user":{"id":"b"},"item":"x","rating":1,"tags":[1]}`,
		"parts":               "user,item,rating\na,x,4\n\f\fuser,item,rating\n\fRating;Item;User\n2,5;y;a\n\f{\"userId\":\"b\",\"itemId\":\"x\",\"stars\":1}",
		"one header for all":  "item,user,rating\nx,a,4\n\fy,a,2.5\n\fx,b,1\n",
	} {
		readings = append(readings, reading{name, text, options{}, want, nil})
	}
	check(t, append(readings, []reading{
		{"title", "Ratings, by user\nExported 2024-01-31,,\n\nuser,item,rating\na,x,4\na,y,2.5\nb,x,1\n", options{}, want, says("line 4: the table starts here")},
		{"title and no header", "My ratings\t\t\n\na\tx\t4\na\ty\t2.5\nb\tx\t1\n", options{}, want, says("line 3: the table starts here")},
		{"comments", "# Exported 2024\n# by hand\na x 4\na y 2.5\nb x 1\n", options{}, want, says("line 3: the table starts here")},
		{"a short first row", "a\na,y,2.5\nb,x,1\n", options{}, "", says("line 1", "expected 3 fields")},
		{"UTF-16", "\xff\xfea\x00,\x00\xe9\x00\n\x00", options{}, "a: é=1", nil},
		{"UTF-16 unmarked", "a\x00,\x00x\x00\n\x00", options{}, "", says("dataset.encoding")},
		{"Latin-1", "user,item\na,x\nb,caf\xe9\n", options{}, "", says("line 3", "column item", "dataset.encoding")},
		{"Latin-1 declared", "user,item\nb,caf\xe9\n", options{Dialect: table.Dialect{Encoding: "latin1"}}, "b: café=1", nil},
		{"Latin-1 unused", "user,item,note\nb,x,caf\xe9\n", options{}, "b: x=1", nil},
		{"another delimiter", "a~x~4\n", options{}, "", says("single column", "dataset.delimiter")},
		{"declared", "a~x~4\n", options{Dialect: table.Dialect{Delimiter: "~"}}, "a: x=4", nil},
		{"plain quotes", "a,\"x,4\n", options{Dialect: table.Dialect{Quotes: "none"}}, "a: \"x=4", nil},
		{"open quote", "user,item,rating\na,\"x,4\nb,y,1\n", options{}, "", says("line 2", "never closed")},
		{"short row", "user,item,rating\na,x,4\nb,y\n", options{}, "", says("line 3", "expected 3 fields", "maxBadRows")},
		{"unquoted decimal comma", "user,item,rating\na,x,4,5\n", options{}, "", says("line 2", "found 4")},
		{"bad rows allowed", "user,item,rating\na,x,4\nb,y\nb,z,?\n", options{MaxBadRows: 2}, "a: x=4", says("2 malformed rows", "line 3")},
		{"too many of them", "user,item,rating\na,x,4\nb,y\nb,z,?\n", options{MaxBadRows: 1}, "", says("maxBadRows (1)", "line 3")},
		{"bad JSON", "{\"user\":1,\"item\":2}\n{\"user\":1,\n", options{}, "", says("line 2", "not a JSON object")},
		{"JSON under a comment", "// rows\n{\"user\":1,\"item\":2}\n", options{}, "", says("line 1", "not a JSON object")},
		{"JSON array", `[{"user":1,"item":2}]`, options{}, "", says("one object a line")},
		{"JSON basket", `{"user":1,"items":[2,3]}`, options{}, "", says("is a list")},
		{"workbook", "PK\x03\x04....", options{}, "", says("Excel")},
		{"nothing", "", options{}, "", says("empty")},
		{"only a header", "user,item\n", options{}, "", says("part-0 has no rows")},
	}...))
}

func TestColumns(t *testing.T) {
	check(t, []reading{
		{"by name", "who,what,user,n\na,x,z,4\n", options{Columns: columns{User: "WHO", Item: "what", Value: "4"}}, "a: x=4", nil},
		{"by name, with no numbers to show a header", "who,what\na,x\n", options{Columns: columns{User: "who", Item: "what"}}, "a: x=1", nil},
		{"missing", "user,item\na,x\n", options{Columns: columns{Value: "stars"}}, "", says(`"stars"`, `"user", "item"`)},
		{"twice", "user,item\na,x\n", options{Columns: columns{User: "1", Item: "user"}}, "", says("both the user and the item")},
		{"swapped", "x,a,4\n", options{Columns: columns{User: "2"}}, "a: x=4", nil},
		{"time before value", "a,x,1700000000,4\n", options{Columns: columns{Time: "3"}}, "a: x=4", nil},
		{"no value", "a,x,4,1700000000\n", options{Columns: columns{Value: "none"}}, "a: x=1", nil},
		{"dates as third column", "a,x,2024-01-31\n", options{}, "", says("holds times")},
		{"wide with no header", "a,x,4,1,2\n", options{}, "", says("5 columns", "dataset.columns")},
		{"unknown names", "foo,bar,baz\na,x,4\n", options{}, "", says(`"foo", "bar", "baz" are not known`, "dataset.columns")},
		{"unknown names in a declared header", "foo,bar,baz\na,x,4\n", options{Dialect: table.Dialect{Header: new(true)}}, "a: x=4", nil},
		{"names that a tool made up", "V1,V2,V3\na,x,4\n", options{}, "a: x=4", nil},
		{"one left", "user,thing,rating\na,x,4\n", options{}, "", says(`"thing"`, "dataset.columns.item")},
		{"a column for each item", "user" + strings.Repeat(",item", 5000), options{}, "", says("5001 columns", "a row for each user and item")},
		{"no item", "user,foo,bar\na,x,y\n", options{}, "", says("dataset.columns.item")},
		{"unknown numbers", "user,item,liking\na,x,4\n", options{}, "", says(`"liking"`, "dataset.columns.value")},
		{"likes and dislikes", "user,item,liked\na,x,True\na,y,False\n", options{}, "", says(`"liked"`, "dataset.eventWeights")},
		{"as values", "user,item,liked\na,x,True\na,y,False\n", options{Columns: columns{Value: "liked"}}, "a: x=1 y=0", nil},
		{"a price is no rating", "user,item,unit_price\na,x,4\n", options{}, "a: x=1", nil},
		{"rating or quantity", "user,item,rating,quantity\na,x,4,1\n", options{}, "", says(`"rating", "quantity"`, "dataset.columns.value")},
		{"a customer before an order", "order_id,customer_id,sku\n1,a,x\n", options{}, "a: x=1", nil},
		{"an order without one", "order_id,sku\n1,x\n", options{}, "1: x=1", nil},
		{"parts that differ", "user,item,rating\na,x,4\n\fuser,item\nb,x\n", options{}, "", says("part-1", "part-0", "value")},
		{"a catalogue among the parts", "user,item,rating\na,x,4\n\fitem,title,genre\nx,X,Drama\n", options{}, "", says("part-1")},
	})
}

func TestRowNumbersAreNoUsers(t *testing.T) {
	var indexed, own string
	for row := range 10 {
		indexed += fmt.Sprintf("%d,7,%d\n", row*3%10, 1+row%2)
		own += fmt.Sprintf(" / %d: 7=%d", row, 1+row%2)
	}
	check(t, []reading{
		{"a shuffled index", indexed, options{}, "", says("row numbers", "user=2, item=3")},
		{"under column numbers", ",0,1\n" + indexed, options{}, "", says("row numbers")},
		{"the remedy", indexed, options{Columns: columns{User: "2", Item: "3", Value: "none"}}, "7: 1=1 2=1", says("8 duplicate rows")},
		{"nor are they values", indexed, options{Columns: columns{User: "2", Item: "3"}}, "", says("dataset.columns.value")},
		{"nor times", "9,a,x,1\n0,a,x,5\n", options{Columns: columns{User: "2", Item: "3", Value: "4"}}, "a: x=5", says("1 duplicate row")},
		{"but times are", "1700000009,a,x,1\n1700000000,a,x,5\n", options{Columns: columns{User: "2", Item: "3", Value: "4"}}, "a: x=1", says("1 duplicate row")},
		{"users after all", indexed, options{Columns: columns{User: "1"}}, own[3:], nil},
		{"R's row names", `"","V1","V2"` + "\n" + `"1",7,2`, options{}, "", says("column 1 has no name", "user=2, item=3")},
		{"column numbers", "0,1,2\n7,1,5\n", options{}, "", says("line 1", "dataset.header")},
		{"or data", "0,1,2\n7,1,5\n", options{Dialect: table.Dialect{Header: new(false)}}, "0: 1=2 / 7: 1=5", nil},
	})
	train, _ := read(t, parts("0,1,5\n"), options{})
	if _, _, err := dataset.ReadTest(t.Context(), parts(indexed), options{}, train); err != nil {
		t.Errorf("one held-out row for each user: %v", err)
	}
}

func TestLateJSONKeys(t *testing.T) {
	const rows = 12000
	early := strings.Repeat(`{"session":"s","item":"x"}`+"\n", rows)
	rated := `{"session":"s","item":"y","rating":2}`
	check(t, []reading{
		{"a rating", early + rated, options{}, "", says("line 12001", `"rating"`, "dataset.columns.value to none")},
		{"left out", early + rated, options{Columns: columns{Value: "none"}}, "s: x=1 y=1", says("duplicate")},
		{"a surer user", early + `{"session":"s","user_id":"a","item":"y"}`, options{}, "", says(`"user_id"`, "dataset.columns.user to session")},
		{"of no use", early + `{"session":"s","item":"y","page":"p","colour":"red"}`, options{}, "s: x=1 y=1", says("duplicate")},
	})
}

func TestIDs(t *testing.T) {
	check(t, []reading{
		{"byte for byte", "user,item\n007,1.50\n7,1.5\nÉ,é\n", options{}, "007: 1.50=1 / 7: 1.5=1 / É: é=1", nil},
		{"from a frame", "user,item\n17850.0,1.0\n,2\n9.0,1.5\n", options{}, "17850: 1.0=1 / 9: 1.5=1", says("1 row with no user")},
		{"a word among them", "user,item\n1.0,x\n2.0,x\n3.0,x\ntest,x\n", options{}, "1: x=1 / 2: x=1 / 3: x=1 / test: x=1", nil},
		{"as text", "user,item\n17850.0, x\n9.0,NULL\n", options{IDs: "text"}, "17850.0:  x=1 / 9.0: NULL=1", nil},
		{"both spellings", "user,item\n1.0,x\n\fuser,item\n1,y\n", options{}, "", says("part-0, line 2", "dataset.ids")},
		{"united", "user,item\n1.0,x\n\fuser,item\n1,y\n", options{IDs: "integer"}, "1: x=1 y=1", nil},
		{"guests", "user,item\nNULL,x\nGuest,y\n\\N,z\n0,x\n0,\n", options{}, "0: x=1", says("3 rows with no user", `"Guest", "NULL"`, "1 row with no item")},
		{"only guests", "user,item\n,x\n", options{}, "", says("nothing is left", "1 row with no user")},
		{"rounded by a spreadsheet", "user,isbn\na,9.78031E+12\n", options{}, "", says("line 2", "lost its last digits")},
		{"long", "user,item\na," + strings.Repeat("x", parse.MaxID+1), options{}, "", says("line 2", "1024 bytes")},
	})
}

func TestNumbers(t *testing.T) {
	raw := options{Values: matrix.Raw}
	check(t, []reading{
		{"in doubt", "user;item;plays\na;x;1,234\n", raw, "", says("line 2", "dataset.decimal")},
		{"told", "user;item;plays\na;x;1,234\n", options{Values: matrix.Raw, Dialect: table.Dialect{Decimal: "point"}}, "a: x=1234", nil},
		{"a later row shows thousands", "user;item;plays\na;x;1,234\na;y;1,234,567.5\n", raw, "a: x=1234 y=1.23457e+06", nil},
		{"a later row shows decimals", "user;item;plays\na;x;1,234\na;y;0,125\n", raw, "a: x=1.234 y=0.125", nil},
		{"German thousands", "user;item;plays\na;x;1.234\na;y;2,5\n", raw, "a: x=1234 y=2.5", nil},
		{"points among whole counts", "user,item,plays\na,x,1.234\na,y,12\n", raw, "", says("line 2", "dataset.decimal")},
		{"three decimals", "user,item,rating\na,x,1.234\na,y,3\n", options{}, "a: x=1.234 y=3", nil},
		{"typography", "user;item;rating\na;x;\u22121,5\na;y;(2)\na;z;1\u00a0000\na;w;TRUE\na;v;3-\n", raw, "a: v=-3 w=1 x=-1.5 y=-2 z=1000", nil},
	})
}
