package dataset_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/matrix"
)

func TestSettings(t *testing.T) {
	const (
		ratings = "user,item,rating,date\na,x,2,2024-01-31\na,x,4,2024-01-01\na,y,3,2024-01-21\nb,y,5,2024-01-11\nb,z,1,2024-01-31\nc,y,4,2024-01-31\n"
		events  = "user,item,event\na,x,view\na,x,Buy\na,y,view\nb,x,cart\n"
	)
	merged := says("1 duplicate row")
	check(t, []reading{
		{"defaults", ratings, options{}, "a: x=2 y=3 / b: y=5 z=1 / c: y=4", merged},
		{"sum", ratings, options{Duplicates: dataset.Sum}, "a: x=6 y=3 / b: y=5 z=1 / c: y=4", merged},
		{"max", ratings, options{Duplicates: dataset.Max}, "a: x=4 y=3 / b: y=5 z=1 / c: y=4", merged},
		{"exclude", ratings, options{Exclude: []string{"y", "w"}, ExcludeUsers: []string{"b"}}, "a: x=2",
			says("2 rows of excluded users", "2 rows of excluded items", `dataset.exclude lists "w", which no row has`)},
		{"exclude in either spelling", "1.0,x\n2.0,x\n", options{ExcludeUsers: []string{"1"}}, "2: x=1", says("1 row of excluded users")},
		{"window", ratings, options{Window: "10d"}, "a: x=2 y=3 / b: z=1 / c: y=4", says("2 rows older")},
		{"window after exclude", ratings, options{Window: "1d", Exclude: []string{"x", "z"}, ExcludeUsers: []string{"c"}}, "a: y=3", says("1 row older")},
		{"window with no times", "a,x,4\n", options{Window: "1d"}, "", says("dataset.columns.time")},
		{"window with a time missing", "user,item,time\na,x,\n", options{Window: "1d"}, "", says("line 2", "is no time")},
		{"half-life", ratings, options{HalfLife: "10d"}, "a: x=2 y=1.5 / b: y=1.25 z=1 / c: y=4", merged},
		{"a late return of an old purchase", "user,item,qty,date\na,x,4,2024-01-01\na,x,-2,2024-01-21\n", options{HalfLife: "10d", Values: matrix.Raw}, "a: x=0.5", merged},
		{"minValue after merging", ratings, options{MinValue: new(3.0), Values: matrix.Binary}, "a: y=1 / b: y=1 / c: y=1", says("2 pairs below")},
		{"log", "user,item,plays\na,x,1\na,x,2\n", options{Values: matrix.Log}, "a: x=1.38629", merged},
		{"residue", "user,item,qty\na,x,0.1\na,x,0.2\na,x,-0.3\na,y,1\n", options{}, "a: y=1", says("1 pair whose net")},
		{"a count with a scale is a rating", "user,item,weight\na,x,0\n", options{Scale: &matrix.Scale{Max: 5}}, "a: x=0", nil},
		{"bots", ratings, options{Limits: dataset.Limits{MaxItemsPerUser: 1}}, "c: y=4", says("4 pairs of users past")},
		{"small users, then items", ratings, options{Limits: dataset.Limits{MinItemsPerUser: 2, MinUsersPerItem: 2}}, "a: y=3 / b: y=5",
			says("1 pair of users below", "2 pairs of items below")},
		{"events alike", events, options{}, "a: x=1 y=1 / b: x=1", says(`"Buy", "cart", "view" all count alike`)},
		{"weights", events, options{EventWeights: map[string]float64{"view": 1, "buy": 5}, Values: matrix.Raw}, "a: x=6 y=1", says(`not in dataset.eventWeights: "cart"`)},
		{"a weight of 0", events, options{EventWeights: map[string]float64{"view": 0, "buy": 5, "cart": 2}}, "a: x=1.79176 / b: x=1.09861", says("2 rows whose event weighs 0")},
		{"a misspelt weight", events, options{EventWeights: map[string]float64{"view": 1, "bye": 5}}, "", says("line 3", `"bye"`, `"Buy", "cart"`)},
		{"weights and quantities", "user,item,event,qty\na,x,view,\na,x,buy,2\n", options{EventWeights: map[string]float64{"view": 1, "buy": 5}, Values: matrix.Raw}, "a: x=11", merged},
		{"weights with no events", ratings, options{EventWeights: map[string]float64{"view": 1}}, "", says("dataset.columns.event")},
		{"bad span", ratings, options{Window: "90"}, "", says("dataset.window", "90d")},
		{"bad encoding", ratings, options{Dialect: table.Dialect{Encoding: "klingon"}}, "", says("dataset.encoding")},
		{"bad scale", ratings, options{Scale: &matrix.Scale{Min: 5, Max: 1}}, "", says("dataset.scale")},
	})
}

func TestSpellingsOfATime(t *testing.T) {
	noon := time.Date(2024, 1, 31, 12, 30, 15, 0, time.UTC)
	for want, spellings := range map[time.Time][]string{
		noon: {
			"1706704215", "1706704215000", "1706704215000000", "1706704215000000000", "1706704215.0", "1.706704215E9", "20240131123015", "45322.52100694",
			"2024-01-31T12:30:15Z", "2024-01-31 12:30:15 UTC", "2024-01-31 13:30:15+01", "2024-01-31T07:00:15-05:30", "2024/1/31 12:30:15", "20240131T123015Z",
			"31/01/2024 12:30:15", "1/31/24 12:30:15 PM", "31.01.2024, 12:30:15", "31-JAN-24 12:30:15", "January 31st, 2024 at 12:30:15\u202fpm",
			"2024-01-31 20:30:15 +0800 CST", "2024-01-31 09:30:15 -0300 -03", "2024-01-31 12:30:15 +0000 UTC m=+0.25", "Wed Jan 31 12:30:15 +0000 2024",
			"Wed, 31 Jan 2024 12:30:15 GMT", "Wed Jan 31 04:30:15 PST 2024", "31/Jan/2024 12:30:15 +0000", "Wed Jan 31 2024 13:30:15 GMT+0100 (Central European Time)",
		},
		noon.Add(250 * time.Millisecond): {"1706704215250", "1706704215.25", "2024-01-31 12:30:15.250000000", "2024-01-31 12:30:15,25"},
		noon.Truncate(24 * time.Hour):    {"2024-01-31", "20240131", "45322", "1/31/2024 12:00 AM", "Jan 31, 2024"},
		{}:                               {"", "NULL", "0", "-1", "0000-00-00 00:00:00", "0001-01-01", "0001-01-01 00:00:00 +0000 UTC", "9999-12-31"},
	} {
		for _, spelling := range spellings {
			if _, s := read(t, parts("user\titem\ttime\na\tx\t"+spelling), options{}); !s.Newest.Equal(want) {
				t.Errorf("%q is %v, want %v", spelling, s.Newest, want)
			}
		}
	}
}

func TestTimes(t *testing.T) {
	const head = "user,item,rating,date\n"
	readings := []reading{
		{"in doubt", head + "a,x,1,01/02/2024\n", options{}, "", says("line 2", "dataset.dateOrder")},
		{"told", head + "a,x,1,01/02/2024\na,x,2,02/01/2024\n", options{Dialect: table.Dialect{DateOrder: "dmy"}}, "a: x=1", says("duplicate")},
		{"a later day", head + "a,x,1,01/02/2024\na,x,2,02/01/2024\n\fb,x,3,13/01/2024\n", options{}, "a: x=1 / b: x=3", says("duplicate")},
		{"a later month", head + "a,x,1,01/02/2024\na,x,2,02/01/2024\nb,x,3,01/13/2024\n", options{}, "a: x=2 / b: x=3", says("duplicate")},
		{"both orders", head + "a,x,1,13/01/2024\nb,x,3,01/13/2024\n", options{}, "", says("line 2", "line 3")},
		{"within a second", head + "a,x,1,1706704215900\na,x,2,1706704215100\n", options{}, "a: x=1", says("duplicate")},
		{"after 2106", head + "a,x,1,2200-01-02\na,x,2,2200-01-01\n", options{}, "a: x=1", says("duplicate")},
		{"the end of time", head + "a,x,1,9999-12-31\na,x,2,2024-01-01\n", options{}, "a: x=2", says("1 row with no time")},
		{"missing", head + "a,x,1,2024-01-01\na,x,2,\n", options{}, "a: x=1", says("1 row with no time")},
		{"a date and a clock", "user,item,rating,date,time\na,x,1,2024-01-01,2:00 PM\na,x,2,2024-01-01,09:00:00\n", options{}, "a: x=1", says("duplicate")},
	}
	for _, text := range []string{"soon", "2024-02-30", "2024-13-01", "2024-01-01 25:00", "2024-01-01 10:00 XYZ", "1.7067E+09"} {
		readings = append(readings, reading{text, head + "a,x,1," + text, options{}, "", says("line 2, column date", "dataset.columns.time")})
	}
	check(t, readings)
}

func TestTimesAndTrend(t *testing.T) {
	files := parts("user,item,date\nb,old,2024-01-01\na,old,2024-01-08\na,new,2024-01-15\na,new,2024-01-02\n")
	r, s := read(t, files, options{KeepEvents: true})
	if want := []float32{1, 0.75}; !slices.Equal(r.Trend, want) {
		t.Errorf("the trend is %v, want %v", r.Trend, want)
	}
	if want := []int64{1704153600e6, 1704672000e6, 1705276800e6, 1704067200e6}; !slices.Equal(s.Log.Times, want) {
		t.Errorf("the times are %v, want %v", s.Log.Times, want)
	}
	if r, s = read(t, parts("a,x,1,0\nb,x,1,0\n"), options{KeepEvents: true}); s.Log.Times != nil || r.Trend != nil {
		t.Errorf("rows of no time have times %v and trend %v", s.Log.Times, r.Trend)
	}
}

func TestScaleAndTransform(t *testing.T) {
	counts := parts("user,item,plays\na,x,3\na,y,7\n")
	if r, s := read(t, counts, options{}); r.Transform != matrix.Binary || r.Scale != (matrix.Scale{Min: 1, Max: 1}) || s.RawScale != (matrix.Scale{Min: 3, Max: 7}) {
		t.Errorf("got %v values in %v, from %v", r.Transform, r.Scale, s.RawScale)
	}
	if r, s := read(t, counts, options{KeepRaw: true}); r.Transform != matrix.Raw || s.Values != matrix.Binary || entries(r) != "a: x=3 y=7" {
		t.Errorf("got %v values %s, which are to be %v", r.Transform, entries(r), s.Values)
	}
	declared := matrix.Scale{Min: 0.1, Max: 10}
	if r, _ := read(t, parts("a,x,0.1\n"), options{Scale: &declared}); r.Scale != declared {
		t.Errorf("the scale is %v", r.Scale)
	}
	if r, _ := read(t, parts("a,x,8\na,x,8\n"), options{Scale: &declared, Duplicates: dataset.Sum}); r.Scale.Max != 16 {
		t.Errorf("a sum of 16 is outside the scale %v", r.Scale)
	}
}

func TestGiantUserIsNamed(t *testing.T) {
	text := "user,item\na,0\n"
	for item := range 200 {
		text += fmt.Sprintf("bot,%d\n", item)
	}
	if _, s := read(t, parts(text), options{}); len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], `user "bot" has 200 items`) {
		t.Errorf("the warnings are %q", s.Warnings)
	}
	check(t, []reading{{"guests", strings.ReplaceAll(text, "bot", "0"), options{}, "", says(`user "0"`, "dataset.excludeUsers")}})
}

func TestRowNumbersAreDoubtedAsUsers(t *testing.T) {
	var text string
	for row := range 100 {
		text += fmt.Sprintf("%d,7,3\n", row)
	}
	if _, s := read(t, parts(text), options{Columns: columns{User: "1"}}); len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "no user has two items") {
		t.Errorf("the warnings are %q", s.Warnings)
	}
}

func TestReadTest(t *testing.T) {
	o := options{Limits: dataset.Limits{MinItemsPerUser: 2}}
	train, _ := read(t, parts("1,1.0,4\n1,1.5,2\n"), o)
	test, _, err := dataset.ReadTest(t.Context(), parts("1.0,1.0,3\n2.0,2.0,5\n"), o, train)
	if want := "1: 1.0=3 / 2: 2=5"; err != nil || entries(test) != want {
		t.Errorf("got %v and %v, want %s", test, err, want)
	}
}

func TestReadPairs(t *testing.T) {
	pairs, err := dataset.ReadPairs(t.Context(), parts("item,user,rating\nx,b,?\nx,a,\n", "user,item\n1.0,y\nb,x\n"), options{})
	if want := []dataset.Pair{{"b", "x"}, {"a", "x"}, {"1.0", "y"}, {"b", "x"}}; err != nil || !slices.Equal(pairs, want) {
		t.Errorf("got %v and %v, want %v", pairs, err, want)
	}
	if _, err := dataset.ReadPairs(t.Context(), parts("a,x\nb,\n"), options{}); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("a pair with no item gave %v", err)
	}
}
