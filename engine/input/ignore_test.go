package input

import "testing"

func TestBookkeeping(t *testing.T) {
	for name, want := range map[string]bool{
		"_SUCCESS": true, ".part-0.csv.crc": true, "_temporary/0/part-0": true, "day=1_$folder$": true, "query.csv.metadata": true, "README.md": true, "~$book.csv": true,
		"part-0.csv": false, "_day=1/part-0": false, "20240131_000000_00001_abcde_bucket-0": false,
	} {
		if isBookkeeping(name) != want {
			t.Errorf("isBookkeeping(%q) is %v", name, !want)
		}
	}
}
