package input

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset/table"
)

// hiveNull is how Hive and Spark name the partition of nulls.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// hivePartition returns the values in the folders of a key such as event=view/day=2024-01-31/part-0.csv.
func hivePartition(key string) map[string]string {
	values := map[string]string{}
	for folder := range strings.SplitSeq(path.Dir(key), "/") {
		name, value, found := strings.Cut(folder, "=")
		if !found || name == "" {
			continue
		}
		if value == hiveNull {
			value = ""
		}
		values[unescape(name)] = unescape(value)
	}
	return values
}

// unescape undoes percent-encoding, and leaves a name such as 50% as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// setConstants gives every file each of the columns, and each that some partition has.
// Where a file's own partition has no value, that is null.
func setConstants(files []table.File, partitions []map[string]string, columns []string) {
	all := map[string]string{}
	for _, name := range columns {
		all[name] = ""
	}
	for _, partition := range partitions {
		maps.Copy(all, partition)
	}
	names := slices.Sorted(maps.Keys(all))
	for i := range files {
		for _, name := range names {
			files[i].Constants = append(files[i].Constants, table.Constant{Name: name, Value: partitions[i][name]})
		}
	}
}
