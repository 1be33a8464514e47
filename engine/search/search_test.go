package search

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestMatches(t *testing.T) {
	titles := []string{"The Godfather (1972)", "Talk to Her (2002)", "Her (2013)", "Life of Pi (2012)", "2012 (2009)", "Pi",
		"Les Misérables", "Straße", "C++ in a day", "Bjørn’s ＡＢＣ", "किताब", "東京物語", ""}
	x := NewIndex(len(titles), func(i int) (string, string) { return "sku-" + strconv.Itoa(i), titles[i] })
	for query, want := range map[string][3][]int{
		"her":                  {{2}, {1, 2}, {0, 1, 2}},
		" HER  (2013)":         {{2}, {2}, {2}},
		"pi":                   {{5}, {3, 5}, {3, 5}},
		"2012":                 {{4}, {3, 4}, {3, 4}},
		"(2012)":               {nil, {3}, {3}},
		"miserables":           {nil, {6}, {6}},
		"les mise\u0301rables": {{6}, {6}, {6}},
		"STRASSE":              {{7}, {7}, {7}},
		"day c++":              {nil, {8}, {8}},
		"bjorn's abc":          {{9}, {9}, {9}},
		"कताब":                 {},
		"物語":                   {nil, nil, {11}},
		"SKU-1":                {{1}, {1}, {1, 10, 11, 12}},
		"sku-3 life":           {nil, {3}, {3}},
		"godfather her 2002":   {},
	} {
		for match, want := range want {
			if got := slices.Collect(x.Matches(query, Match(match))); !slices.Equal(got, want) {
				t.Errorf("%q, match %d: got %v, want %v", query, match, got, want)
			}
		}
	}
	if got := slices.Collect(x.Matches(" ", WholeName)); len(got) != len(titles) {
		t.Errorf("an empty query matches only %v", got)
	}
}

func TestSignaturesLoseNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	phrase := func(words int) (text string) {
		for range words {
			text += strconv.FormatInt(random.Int64N(4<<random.IntN(12)), 4) + " "
		}
		return text
	}
	titles := make([]string, 2*groupItems+blockItems+3)
	for i := range titles {
		titles[i] = phrase(1 + random.IntN(3))
	}
	x := NewIndex(len(titles), func(i int) (string, string) { return "id", titles[i] })
	for range 200 {
		query := phrase(1 + random.IntN(2))
		var want [3][]int
		for i, title := range titles {
			fits := [3]bool{title == query, true, true}
			for word := range strings.FieldsSeq(query) {
				fits[WholeWords] = fits[WholeWords] && slices.Contains(strings.Fields(title), word)
				fits[PartsOfWords] = fits[PartsOfWords] && strings.Contains(title, word)
			}
			for match, fit := range fits {
				if fit {
					want[match] = append(want[match], i)
				}
			}
		}
		for match, want := range want {
			if got := slices.Collect(x.Matches(query, Match(match))); !slices.Equal(got, want) {
				t.Fatalf("%q, match %d: got %v, want %v", query, match, got, want)
			}
		}
	}
}

func FuzzATitleFindsItself(f *testing.F) {
	f.Add("(500) Days\tof Été", "\u0301")
	f.Fuzz(func(t *testing.T, title, other string) {
		x := NewIndex(2, func(i int) (string, string) { return "id", []string{other, title}[i] })
		for match := WholeName; match <= PartsOfWords; match++ {
			if tokens(title) != "" && !slices.Contains(slices.Collect(x.Matches(title, match)), 1) {
				t.Errorf("match %d fails", match)
			}
		}
	})
}
