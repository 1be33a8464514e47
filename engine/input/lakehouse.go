package input

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/input/delta"
	"kindred.dev/kindred/engine/store"
)

// The folders of a lakehouse table hold deleted and overwritten rows too, so only its log says which files to read.
var (
	deltaLog        = regexp.MustCompile(`^(|.*/)` + delta.LogFolder + `/[^/]+$`)
	icebergMetadata = regexp.MustCompile(`^(|.*/)metadata/[^/]*\.metadata\.json(\.gz)?$`)
	hudiMetadata    = regexp.MustCompile(`^(|.*?/)\.hoodie(/|_partition_metadata)`)
)

// tableFolder returns the folder of the table whose metadata a key is part of, unless that folder is hidden.
func tableFolder(metadata *regexp.Regexp, key string) (folder string, found bool) {
	match := metadata.FindStringSubmatch(key)
	if match == nil || isHidden(match[1]) {
		return "", false
	}
	return match[1], true
}

// addDeltaTables adds the current files of each Delta table among objects, and returns the objects of none.
func (l *Listing) addDeltaTables(ctx context.Context, s store.Store, objects []store.Object) (rest []store.Object, err error) {
	logs := map[string][]store.Object{}
	for _, object := range objects {
		if folder, found := tableFolder(deltaLog, object.Key); found {
			logs[folder] = append(logs[folder], object)
		}
	}
	rest = slices.Clone(objects)
	for _, folder := range slices.Sorted(maps.Keys(logs)) {
		snapshot, err := delta.Read(ctx, s, folder, logs[folder])
		if err != nil {
			return nil, err
		}
		if err := l.addSnapshot(ctx, s, snapshot, objects); err != nil {
			return nil, err
		}
		rest = slices.DeleteFunc(rest, func(o store.Object) bool { return strings.HasPrefix(o.Key, folder) })
	}
	return rest, nil
}

// addSnapshot takes the files' versions from listed, which is in key order.
func (l *Listing) addSnapshot(ctx context.Context, s store.Store, snapshot *delta.Snapshot, listed []store.Object) error {
	for _, file := range snapshot.Files {
		at, found := slices.BinarySearchFunc(listed, file.Key, func(o store.Object, key string) int { return strings.Compare(o.Key, key) })
		if found && listed[at].Size > 0 {
			l.add(s, listed[at], file.Partition)
			continue
		}
		// A listing is not atomic, and may have passed the file's place before the commit.
		object, err := s.Stat(ctx, file.Key)
		if fault.ReasonOf(err) == fault.NotFound || err == nil && object.Size == 0 {
			return fault.New(fault.InvalidData, "%s is missing or empty, but the Delta table's log lists it; restore the file, or copy the whole table again", s.URI(file.Key))
		} else if err != nil {
			return err
		}
		l.add(s, object, file.Partition)
	}
	l.Commits, l.columns = append(l.Commits, snapshot.Commit), append(l.columns, snapshot.Columns...)
	return nil
}

// refuseOtherTables refuses the formats whose logs are not read.
func refuseOtherTables(s store.Store, objects []store.Object) error {
	for _, object := range objects {
		for format, metadata := range map[string]*regexp.Regexp{"Iceberg": icebergMetadata, "Hudi": hudiMetadata} {
			if folder, found := tableFolder(metadata, object.Key); found {
				return fault.New(fault.InvalidData, "%s is an Apache %s table, whose files hold deleted rows too, and whose log Kindred cannot read; give a Parquet export or a Delta table as the uri", s.URI(folder), format)
			}
		}
	}
	return nil
}

// refusePartOfTable refuses a folder that is a partition of a Delta table, or lies in an Iceberg table's data.
func refusePartOfTable(ctx context.Context, location string, config store.S3Config) error {
	if absolute, err := filepath.Abs(location); err == nil && !store.IsS3(location) {
		location = filepath.ToSlash(absolute)
	}
	parent, name := path.Split(strings.TrimSuffix(location, "/"))
	if name != "data" && !strings.Contains(name, "=") || parent == "s3://" {
		return nil
	}
	s, err := store.At(parent, config)
	if err != nil {
		return err
	}
	folder := delta.LogFolder
	if name == "data" {
		folder = "metadata"
	}
	// The credentials may reach the location and nothing beside it.
	objects, err := s.Sub(folder).ListTop(ctx)
	if err != nil && !fault.IsInput(err) {
		return err
	}
	if folder == delta.LogFolder && len(objects) > 0 {
		return fault.New(fault.InvalidData, "%s is a partition of a Delta table, and may hold deleted rows; give the whole table, %s, as the uri", location, s.URI(""))
	}
	for i := range objects {
		objects[i].Key = path.Join(folder, objects[i].Key)
	}
	if err := refuseOtherTables(s, objects); err != nil {
		return err
	}
	return refusePartOfTable(ctx, parent, config)
}
