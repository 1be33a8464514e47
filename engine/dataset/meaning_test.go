package dataset_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

// lines returns count lines, each made from its number.
func lines(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func TestStrayTimesCountAsNone(t *testing.T) {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, layout := range []string{time.RFC3339, "20060102"} {
		for name, days := range map[string][]int{
			"a month ahead": {230}, "next year": {565}, "2100": {27_800}, "9999": {2_900_000}, "1900": {-45_000}, "1970": {-19_700},
			"scattered": {215, 216, 220, 224, 229, 233, 238, 240, 246, 250, 900, 9000},
		} {
			t.Run(layout+" "+name, func(t *testing.T) {
				bulk := "user,item,time\n" + lines(4000, func(i int) string {
					return fmt.Sprintf("u%d,i%d,%s", i%97, i%89, start.Add(time.Duration(i)*72*time.Minute).Format(layout))
				})
				strays := lines(len(days), func(i int) string { return fmt.Sprintf("u%d,z,%s", i, start.AddDate(0, 0, days[i]).Format(layout)) })
				blanks := lines(len(days), func(i int) string { return fmt.Sprintf("u%d,z,", i) })
				for _, o := range []options{{KeepEvents: true}, {Window: "90d"}, {HalfLife: "30d"}} {
					got, s := read(t, parts(bulk+strays), o)
					want, _ := read(t, parts(bulk+blanks), o)
					if !same(got, want) || !strings.Contains(strings.Join(s.Warnings, "\n"), "taken to be the oldest") || s.Newest.Month() != time.July {
						t.Errorf("with %+v the matrix differs: %+v", o, *s)
					}
				}
			})
		}
	}
}

func TestRealTimesAreKept(t *testing.T) {
	for name, dayOf := range map[string]func(i int) int{
		"monthly":                   func(i int) int { return 30 * (i / 100) },
		"a log that resumes":        func(i int) int { return i/10 + 400*(i/1800) },
		"an import, then a trickle": func(i int) int { return max(0, i-1950) },
		"all in the future":         func(i int) int { return 40_000 + i/10 },
	} {
		const rows, start = 2000, 1_700_000_000
		text := lines(rows, func(i int) string { return fmt.Sprintf("u%d,i%d,%d", i%97, i%89, start+86400*dayOf(i)) })
		if _, s := read(t, parts("user,item,time\n"+text), options{}); len(s.Warnings) > 0 || s.Newest.Unix() != int64(start+86400*dayOf(rows-1)) {
			t.Errorf("%s: the newest time is %v, with warnings %q", name, s.Newest, s.Warnings)
		}
	}
}

func TestOneCellDecidesNoFormat(t *testing.T) {
	const head = "user,item,time\n"
	repeat := func(cell string) string { return strings.Repeat("a,x,"+cell+"\n", 30) }
	window := options{Window: "10d"}
	check(t, []reading{
		{"a small file", head + "a,x,2026-12-28\na,y,2026-12-29\nb,x,2026-12-30\nb,y,2026-12-30\nc,x,2026-12-31\nc,z,2027-12-31\n", options{Window: "90d"},
			"a: x=1 y=1 / b: x=1 y=1 / c: x=1", says("1 row with a time far from the others")},
		{"compact dates", head + repeat("20240301") + "a,y,20240101\na,z,99999999\n", window, "a: x=1", says("2 rows older")},
		{"compact minutes", head + repeat("202403011200") + "a,y,202401011200\n", window, "a: x=1", says("1 row older")},
		{"day numbers", head + repeat("45322") + "a,y,45300\na,z,1\n", window, "a: x=1", says("2 rows older")},
		{"Unix times", head + repeat("1706704215") + "a,y,45322\n", window, "a: x=1", says("far from the others")},
		{"week numbers", head + "a,x,5\na,y,52\n", window, "", says("neither dates nor Unix times", "dataset.columns.time")},
		{"many with no time", head + repeat("") + repeat("20240301"), window, "", says("line 2", "30 rows", "dataset.columns.time")},
		{"the order of dates", head + repeat("01/02/2024") + "a,y,13/02/2024\n", options{}, "", says("line 2", "dataset.dateOrder")},
		{"a date in the other order", head + repeat("13/02/2024") + "a,y,02/13/2024\n", options{MaxBadRows: 1}, "a: x=1", says("1 malformed row", "line 32")},
		{"the year first", head + "a,x,24-01-05\na,y,24-02-28\nb,y,23-12-16\n", options{}, "", says("line 2", "the year or the day first")},
		{"the decimal mark", "user,item,plays\n" + repeat(`"1,234"`) + "a,y,\"2,5\"\n", options{}, "", says("line 2", "dataset.decimal")},
	})
}

func TestCutTimeIsMalformed(t *testing.T) {
	for _, cell := range []string{"1700000200", "1700000200123", "20240131", "2024-01-31", "2024-01-31 12:30:15"} {
		whole := "user,item,time\na,x," + cell + "\nb,y," + cell
		read(t, parts(whole), options{})
		for cut := 1; cut < len(cell); cut++ {
			if _, _, err := dataset.Read(t.Context(), parts(whole[:len(whole)-cut]), options{}); fault.ReasonOf(err) != fault.InvalidData || !strings.Contains(err.Error(), "line 3") {
				t.Errorf("%q cut by %d gave %v", cell, cut, err)
			}
		}
	}
}

func TestOutliersAreMalformed(t *testing.T) {
	stars := "user,item,rating\n" + lines(500, func(i int) string { return fmt.Sprintf("u%d,i%d,%d", i%23, i%29, 1+i%5) })
	want, _ := read(t, parts(stars), options{})
	var readings []reading
	for _, outlier := range []string{"99", "-999", "45", "10", "-1"} {
		text := stars + "a,x," + outlier + "\nb,x," + outlier + "\n"
		readings = append(readings,
			reading{outlier, text, options{}, "", says("line 502", outlier, "dataset.scale")},
			reading{outlier + " skipped", text, options{MaxBadRows: 2}, entries(want), says("2 malformed rows")})
	}
	const small = "user,item,rating\na,x,5\na,y,4\nb,x,1\nb,y,99\n"
	check(t, append(readings, []reading{
		{"in a small file", small, options{}, "", says("line 5", "dataset.scale")},
		{"within a declared scale", small, options{Scale: &matrix.Scale{Max: 100}}, "a: x=5 y=4 / b: x=1 y=99", nil},
		{"percentages", "user,item,rating\na,x,70\na,y,85\nb,x,5\nb,y,99\n", options{}, "a: x=70 y=85 / b: x=5 y=99", nil},
	}...))
}

func TestUnnamedCountsAreNoRatings(t *testing.T) {
	for _, most := range []float64{40, 340, 30_000} {
		random := rand.New(rand.NewPCG(1, 2))
		text := lines(1000, func(i int) string {
			return fmt.Sprintf("u%d,i%d,%d", i%31, i%37, 1+int(most*random.Float64()*random.Float64()*random.Float64()))
		})
		check(t, []reading{{fmt.Sprint(most), text, options{MaxBadRows: 1000}, "", says("part-0", "dataset.values", "dataset.scale")}})
		read(t, parts(text), options{Duplicates: dataset.Sum, Values: matrix.Log})
	}
}

func TestVagueValues(t *testing.T) {
	const (
		revenue = "user,item,event,value\na,x,view,0\na,y,purchase,49.9\n"
		parcels = "user,item,weight\na,x,0.5\na,y,2.5\nb,x,0.5\nb,y,2.5\n"
	)
	asks := says("part-0", "dataset.columns.value")
	check(t, []reading{
		{"revenue", revenue, options{}, "", asks},
		{"weighted revenue", revenue, options{EventWeights: map[string]float64{"view": 1, "purchase": 5}}, "", asks},
		{"revenue left out", revenue, options{Columns: columns{Value: "none"}}, "a: x=1 y=1", says("count alike")},
		{"revenue alone", "user,item,value\na,x,25\na,y,49.9\n", options{}, "", asks},
		{"parcels", parcels, options{}, "", asks},
		{"parcels as asked", parcels, options{Columns: columns{Value: "weight"}}, "a: x=1 y=1 / b: x=1 y=1", nil},
		{"labels", "user,item,label\na,x,1\na,y,0\n", options{}, "", asks},
		{"zeros", `{"UserId":"a","ItemId":"x","Value":0}` + "\n" + `{"UserId":"a","ItemId":"y","Value":0}`, options{}, "", asks},
		{"zeros with no name", "a,x,0\na,y,0\n", options{}, "", asks},
		{"ratings", "user,item,value\na,x,4\na,y,2\nb,x,5\nb,y,2\n", options{}, "a: x=4 y=2 / b: x=5 y=2", nil},
		{"plays", "user,item,weight\na,x,400\na,y,2\nb,x,7\n", options{}, "a: x=1 y=1 / b: x=1", nil},
		{"ratings beside other columns", "user,item,nota,city\na,x,4,Oslo\n", options{}, "", asks},
		{"an unknown flag", "user,item,gefällt,city\na,x,yes,Oslo\na,y,no,Oslo\n", options{}, "", asks},
		{"other numbers", "user,item,position,zip\na,x,1,10115\n", options{}, "a: x=1", nil},
	})
}

func TestRowsThatShowNoInterest(t *testing.T) {
	var readings []reading
	for _, c := range [][3]string{
		{"liked", "yes", "no"}, {"is_click", "1", "0"}, {"reaction", "like", "angry"}, {"Order Status", "paid", "storniert"},
		{"event", "view", "remove_from_cart"}, {"stage", "paid", "Refunded"}, {"returned", "false", "true"},
		{"event", "view", "wishlistRemoved"}, {"action", "track_play", "track_skip"}, {"event", "osto", "palautus"}, {"behavior_type", "1", "4"},
		{"statut", "payé", "en litige"}, {"result", "success", "failed"}, {"type", "Sale", "Partial refund"},
	} {
		text := fmt.Sprintf("user,item,qty,%s\na,x,1,%s\na,y,1,%s\n", c[0], c[1], c[2])
		readings = append(readings,
			reading{c[0], text, options{}, "", says("part-0", c[0], c[2], "dataset.eventWeights")},
			reading{c[0] + " weighed", text, options{EventWeights: map[string]float64{c[1]: 1, c[2]: 0}, Values: matrix.Raw}, "a: x=1", says("weighs 0")},
			reading{c[0] + " left out", text, options{Columns: columns{Event: "none"}}, "a: x=1 y=1", nil})
	}
	check(t, append(readings, []reading{
		{"a late refund", "user,item,status\n" + strings.Repeat("a,x,paid\n", 1000) + "a,y,refunded\n", options{}, "", says("dataset.eventWeights")},
		{"a late refund as a type", "user,item,type\n" + strings.Repeat("a,x,sale\n", 1000) + "a,y,refund\n", options{}, "", says("dataset.eventWeights")},
		{"only dislikes", "user,item,event\na,x,dislike\n", options{}, "", says("dataset.eventWeights")},
		{"a time of cancelling", "user,item,Cancelled at\na,x,\na,y,2024-01-02\n", options{}, "", says(`"Cancelled at"`, "dataset.columns.event")},
		{"a returned quantity", "user,item,qty,return_qty\na,x,1,0\na,y,1,1\n", options{}, "", says(`"return_qty"`)},
		{"nothing returned", "user,item,qty,return_qty\na,x,1,0\n", options{}, "a: x=1", nil},
		{"events with no name", "user,item,event\na,x,view\na,y,\na,z,NULL\n", options{}, "a: x=1 y=1 z=1", says("count alike")},
		{"nothing cancelled", "user,item,Cancelled at\na,x,\n", options{}, "a: x=1", nil},
		{"categories", "user,item,category,is_mobile\na,x,Hidden Object,true\na,y,Removers,false\n", options{}, "a: x=1 y=1", nil},
		{"one unknown event", "user,item,event\na,x,view\na,y,zoom\n", options{}, "a: x=1 y=1", says("count alike")},
		{"beside an event", "user,item,event,status\na,x,buy,paid\na,y,buy,refunded\n", options{}, "", says(`"status"`, "dataset.columns.event")},
		{"all show interest", "user,item,status\na,x,paid\na,y,shipped\n", options{}, "a: x=1 y=1", says("count alike")},
		{"ratings speak for themselves", "user,item,rating,liked\na,x,5,yes\na,y,1,no\n", options{}, "a: x=5 y=1", nil},
	}...))
}

func TestPartsNamedAsReturns(t *testing.T) {
	for _, c := range []struct {
		first, second, quantity string
		refused                 bool
	}{
		{"shop/orders.csv", "shop/returns.csv", "1", true},
		{"log/view/0.csv", "log/remove_from_cart/0.csv", "1", true},
		{"shop/orders.csv", "shop/returns.csv", "-1", false},
		{"no-returns/1.csv", "no-returns/2.csv", "1", false},
	} {
		files := parts("user,item,qty\na,x,1\na,y,1\n", "user,item,qty\na,y,"+c.quantity+"\n")
		files[0].Name, files[1].Name = c.first, c.second
		if _, _, err := dataset.Read(t.Context(), files, options{}); (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), c.second) {
			t.Errorf("%+v gave %v", c, err)
		}
		read(t, files, options{Columns: columns{Event: "none"}})
	}
}

func TestParquetIsSampledAsTextIs(t *testing.T) {
	type row struct {
		User   string `parquet:"user"`
		Item   string `parquet:"item"`
		Date   string `parquet:"order_date"`
		Clock  int32  `parquet:"order_time,time(millisecond)"`
		Stage  string `parquet:"stage"`
		Keen   bool   `parquet:"keen"`
		Amount int    `parquet:"amount"`
	}
	file := func(change func(*row)) []dataset.File {
		first := row{"a", "x", "2024-01-31", 45_015_000, "paid", true, 250}
		second := first
		change(&second)
		return parts(asParquet(t, []row{first, second, second}, 10))
	}
	for want, change := range map[string]func(*row){
		`"stage" holds`:       func(r *row) { r.Stage = "refunded" },
		`"keen" may say`:      func(r *row) { r.Keen = false },
		"a list on each line": func(r *row) { r.Item = "x,y" },
	} {
		if _, _, err := dataset.Read(t.Context(), file(change), options{}); fault.ReasonOf(err) != fault.InvalidData || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, s := read(t, file(func(r *row) { r.Item = "y" }), options{}); s.Newest.Format(time.DateTime) != "2024-01-31 12:30:15" {
		t.Errorf("the date and the time of day gave %v", s.Newest)
	}
}

func TestIndexesAreNoUsers(t *testing.T) {
	indexed := func(rows int) string {
		return lines(rows, func(i int) string { return fmt.Sprintf("%d,%d,%d", i, i%3, 1+i%5) })
	}
	check(t, []reading{
		{"named id", "id,item,rating\n" + indexed(60), options{}, "", says("dataset.columns.user")},
		{"named as orders", "order_id,item,rating\n" + indexed(60), options{}, "", says("row numbers", "dataset.columns")},
		{"a small file", indexed(6), options{}, "", says("row numbers")},
		{"an index in each part", indexed(60) + "\f" + indexed(50), options{}, "", says("row numbers")},
	})
}

func TestListsAreNoItems(t *testing.T) {
	var readings []reading
	for name, text := range map[string]string{
		"quoted":    "user,items\na,\"tent,stove\"\nb,\"tent,lamp\"\n",
		"pipes":     "user,item\na,tent|stove\nb,tent\nc,lamp|tent\n",
		"brackets":  "user,item\na,\"[1, 2]\"\nb,[3]\n",
		"spaces":    "a\t1 2 3\nb\t4 5\nc\t6 7 8 9\n",
		"spaced":    "user,item\na,sku-1 sku-2 sku-3\nb,sku-4 sku-5\nc,sku-1\n",
		"baskets":   "milk,bread,eggs\ntea\nmilk\ntea,jam\njam\n",
		"adjacency": "0 5 6 7 8 9 10 11\n1 5 6 7 8\n2 6 7 9 11\n3 5 9\n",
		"unquoted":  "user,items\na,tent,stove\nb,tent\nc,tent,lamp,mat\n",
	} {
		readings = append(readings, reading{name, text, options{MaxBadRows: 9}, "", says("part-0", "a list on each line", "a row for each user and item")})
	}
	check(t, append(readings, []reading{
		{"compound ids", "user,item\na,x|1\na,y|2\n", options{}, "a: x|1=1 y|2=1", nil},
		{"titles", "user,movie\na,\"Fly, The\"\na,Up\n", options{}, "a: Fly, The=1 Up=1", nil},
		{"ids after all", "user,items\na,x|y\n", options{IDs: "text"}, "a: x|y=1", nil},
	}...))
}

func TestChangedReadingIsRefused(t *testing.T) {
	const first = "session,item,rating,date\na,x,\"4,5\",31/01/2024\n"
	_, earlier := read(t, parts(first), options{})
	for text, setting := range map[string]string{
		"Item,Session,Rating,Date,note\nx,a,4,2024-01-31,\n":  "",
		"session,user,item,rating,date\ns,a,x,4,31/01/2024\n": "dataset.columns.user",
		"session,item,date\na,x,31/01/2024\n":                 "dataset.columns.value",
		"session,item,rating,date\na,x,4.5,31/01/2024\n":      "dataset.decimal",
		"session,item,rating,date\na,x,4,01/31/2024\n":        "dataset.dateOrder",
	} {
		_, s := read(t, parts(text), options{})
		err := s.Reading.CheckSame(earlier.Reading, "data", "r1")
		if (err == nil) != (setting == "") || err != nil && (fault.ReasonOf(err) != fault.InvalidData || !strings.Contains(err.Error(), setting)) {
			t.Errorf("%q gave %v, want a question about %q", text, err, setting)
		}
	}
}
