package delta

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"

	"kindred.dev/kindred/engine/store"
)

// logName matches a commit, a checkpoint, and one part of a checkpoint, with the number of its parts.
var logName = regexp.MustCompile(`^(\d{20})\.(json|checkpoint\.(?:\d{10}\.(\d{10})\.)?parquet)$`)

// segment is the part of a log that gives the latest version.
type segment struct {
	// checkpoint holds the parts of the latest complete checkpoint, and commits all that follow it.
	checkpoint, commits []store.Object
	// latest is the latest commit, or the checkpoint where the log keeps none of that version.
	latest store.Object
	// missing is the first version that the segment needs and lacks, or -1.
	missing int64
}

func findSegment(log []store.Object) segment {
	type checkpoint struct{ version, parts int64 }
	commits, parts := map[int64]store.Object{}, map[checkpoint][]store.Object{}
	s, base := segment{missing: -1}, int64(-1)
	for _, object := range log {
		match := logName.FindStringSubmatch(path.Base(object.Key))
		if match == nil {
			continue
		}
		version, _ := strconv.ParseInt(match[1], 10, 64) // too large a number leaves a gap
		if match[2] == "json" {
			commits[version] = object
			continue
		}
		count, _ := strconv.ParseInt(match[3], 10, 64) // 0 for a checkpoint in one file
		c := checkpoint{version, max(1, count)}
		if parts[c] = append(parts[c], object); int64(len(parts[c])) == c.parts && version > base {
			base, s.checkpoint, s.latest = version, parts[c], object
		}
	}
	next := base + 1
	for _, version := range slices.Sorted(maps.Keys(commits)) {
		if version > next {
			s.missing = next
			return s
		}
		if version == next {
			s.commits, next = append(s.commits, commits[version]), next+1
		}
		if version >= base {
			s.latest = commits[version]
		}
	}
	if next == 0 {
		s.missing = 0
	}
	return s
}
