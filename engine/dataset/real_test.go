package dataset_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
)

func realFile(t *testing.T, name string) []dataset.File {
	t.Helper()
	folder := os.Getenv("KINDRED_DATA")
	if folder == "" {
		t.Skip("KINDRED_DATA is not set")
	}
	content, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return []dataset.File{table.Bytes(name, content)}
}

func TestPublicDataSets(t *testing.T) {
	for _, c := range []struct {
		name         string
		rows         int64
		users, items int
		duplicates   int64
		kind         dataset.Kind
	}{
		{"article-example.csv", 22, 7, 5, 0, dataset.Ratings},
		{"ml-100k/u.data", 100_000, 943, 1682, 0, dataset.Ratings},
		{"ml-1m/ratings.dat", 1_000_209, 6040, 3706, 0, dataset.Ratings},
		{"ml-latest-small/ratings.csv", 100_004, 671, 9066, 0, dataset.Ratings},
		{"lastfm/user_artists.dat", 92_834, 1892, 17_632, 0, dataset.Counts},
		{"jester/jester5k.csv", 363_209, 5000, 100, 0, dataset.Ratings},
		{"filmtrust/ratings.txt", 35_497, 1508, 2071, 3, dataset.Ratings},
		{"book-crossing/quoted-piece.csv", 39_268, 4287, 29_248, 0, dataset.Ratings},
		{"online-retail/online-retail.csv.gz", 541_909, 4372, 3684, 541_909 - 135_080 - 267_615, dataset.Counts},
		{"amazon-book/pairs.tsv", 603_378, 52_639, 82_629, 0, dataset.Events},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := realFile(t, c.name)
			_, s, err := dataset.Read(t.Context(), files, dataset.Options{})
			if strings.HasPrefix(c.name, "book-crossing") {
				if err == nil || !strings.Contains(err.Error(), "line 38357") || !strings.Contains(err.Error(), "dataset.encoding") {
					t.Errorf("Latin-1 gave %v", err)
				}
				_, s, err = dataset.Read(t.Context(), files, dataset.Options{Dialect: table.Dialect{Encoding: "latin1"}})
			}
			if err != nil {
				t.Fatal(err)
			}
			if s.Rows != c.rows || s.Found.Users != c.users || s.Found.Items != c.items || s.DuplicateRows != c.duplicates || s.Kind != c.kind {
				t.Errorf("got %+v, want %+v", *s, c)
			}
		})
	}
}
