package dataset_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

type row struct {
	user, item  string
	value, time int
}

// plainly does what the settings say, one after another.
func plainly(rows []row, o options, window int, counts bool) (kept []matrix.Rating) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.user == "" || slices.Contains(o.Exclude, r.item) })
	newest := 0
	for _, r := range rows {
		newest = max(newest, r.time)
	}
	merged := map[[2]string]row{}
	for _, r := range rows {
		old, seen := merged[[2]string{r.user, r.item}]
		switch {
		case window > 0 && r.time < newest-window:
			continue
		case seen && o.Duplicates == dataset.Sum:
			r.value += old.value
		case seen && o.Duplicates == dataset.Max:
			r.value = max(r.value, old.value)
		case seen && old.time > r.time:
			r = old
		}
		merged[[2]string{r.user, r.item}] = r
	}
	maps.DeleteFunc(merged, func(_ [2]string, r row) bool {
		return counts && r.value <= 0 || o.MinValue != nil && float64(r.value) < *o.MinValue
	})
	limits := [2][2]int{{o.Limits.MinItemsPerUser, cmp.Or(o.Limits.MaxItemsPerUser, len(rows))}, {o.Limits.MinUsersPerItem, len(rows)}}
	for side, limit := range limits {
		sizes := map[string]int{}
		for pair := range merged {
			sizes[pair[side]]++
		}
		maps.DeleteFunc(merged, func(pair [2]string, _ row) bool { return sizes[pair[side]] < limit[0] || sizes[pair[side]] > limit[1] })
	}
	for _, r := range merged {
		kept = append(kept, matrix.Rating{User: r.user, Item: r.item, Value: float32(r.value)})
	}
	return kept
}

func TestMatrixFollowsThePlainDefinition(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		size := 1 + random.IntN(60)
		if seed%25 == 0 {
			size = 90_000 // several chunks, parts and buckets
		}
		name := func(count int) func() string {
			prefix := []string{"", "u", "a-long-common-prefix/"}[random.IntN(3)]
			return func() string { return fmt.Sprint(prefix, random.IntN(1+random.IntN(count))*37) }
		}
		user, item := name(1+random.IntN(size)), name(1+random.IntN(size))
		rows := make([]row, size)
		for i := range rows {
			if rows[i] = (row{user(), item(), random.IntN(8) - 2, 1_700_000_000 + random.IntN(20)}); random.IntN(20) == 0 {
				rows[i].user = ""
			}
		}
		if random.IntN(2) == 0 {
			slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.user, a.user) })
		}
		sometimes := func(n int) int { return random.IntN(n) * random.IntN(2) }
		counts, window := random.IntN(2) == 0, sometimes(20)
		o := options{
			Duplicates: []dataset.Duplicates{dataset.Latest, dataset.Sum, dataset.Max}[random.IntN(3)],
			Values:     matrix.Raw, Exclude: []string{item()}, KeepEvents: random.IntN(2) == 0,
			Limits: dataset.Limits{MaxItemsPerUser: sometimes(30), MinItemsPerUser: sometimes(3), MinUsersPerItem: sometimes(4)},
		}
		if window > 0 {
			o.Window = fmt.Sprint(window, "s")
		}
		if random.IntN(3) == 0 {
			o.MinValue = new(2.0)
		}
		var text strings.Builder
		fmt.Fprintf(&text, "user,item,%s,time\n", map[bool]string{true: "quantity", false: "rating"}[counts])
		for _, r := range rows {
			fmt.Fprintf(&text, "%s,%s,%d,%d\n", r.user, r.item, r.value, r.time)
		}
		want := plainly(rows, o, window, counts)
		got, s, err := dataset.Read(t.Context(), parts(text.String()), o)
		if len(want) == 0 && fault.IsInput(err) {
			continue
		}
		if err != nil || entries(got) != entries(matrix.NewInteractions(want)) || s.Items != matrix.NewInteractions(want).Items.Len() {
			t.Fatalf("seed %d with %+v: the matrix differs (%v)", seed, o, err)
		}
		checkAccounts(t, s)
	}
}

// FuzzRead wants a sound matrix, or an error that blames the input.
func FuzzRead(f *testing.F) {
	events := starRatings(5)
	for _, seed := range [][]byte{
		asText(events, header, numberIDs), asText(events, "", jsonLine), asText(events, "Title\n\n"+header, withDates("Jan 2, 2006 3:04:05.0 PM -07:00")),
		[]byte("sku;customer;qty;date\r\n\"x\";1.0;1.234,5;31.01.24\r\n"), []byte("a::x::4\n"), []byte(" a  x 4 45000.5\n"),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		r, s, err := dataset.Read(t.Context(), parts(content), options{MaxBadRows: 3, KeepEvents: true})
		if err != nil {
			if !fault.IsInput(err) {
				t.Fatal(err)
			}
			return
		}
		checkAccounts(t, s)
		for user := range int32(r.Users.Len()) {
			if index, found := r.Users.Find(r.Users.At(user)); !found || index != user || !slices.IsSorted(r.ByUser.Row(user).Index) {
				t.Fatalf("the matrix is out of order: %s", entries(r))
			}
		}
	})
}
