// Package input discovers the files of a data set or a catalogue, and whether their export has finished.
package input

import (
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// SuccessMarker is the file that Spark and Hadoop write when an export is complete.
const SuccessMarker = "_SUCCESS"

// Files returns the data files at a location: a file, a folder, an s3:// object
// or prefix, or "-" for standard input. They stay pinned to the versions listed.
func Files(ctx context.Context, location string, config store.S3Config) ([]table.File, error) {
	l, err := List(ctx, location, config, "")
	if err != nil {
		return nil, err
	}
	return l.Files, l.Missing
}

// Listing is what a location held when it was listed.
type Listing struct {
	Objects []store.Object
	Files   []table.File
	// Commits holds the latest commit of each Delta table.
	Commits []store.Object
	// Success says that _SUCCESS files cover all the data.
	Success bool
	// Missing is set if there is no data. An unfinished export explains that better.
	Missing error

	// partitions holds each file's partition values, and columns those of the Delta tables.
	partitions []map[string]string
	columns    []string
}

// List finds the data files at a location. If marker names a file, that must be beside them.
func List(ctx context.Context, location string, config store.S3Config, marker string) (Listing, error) {
	if location == "-" {
		return spool(ctx, "standard input", os.Stdin)
	}
	if info, err := os.Stat(location); err == nil && !store.IsS3(location) && !info.IsDir() && !info.Mode().IsRegular() {
		return spoolPipe(ctx, location)
	}
	if IsFolder(location) {
		s, err := store.At(location, config)
		if err != nil {
			return Listing{}, err
		}
		if err := refusePartOfTable(ctx, location, config); err != nil {
			return Listing{}, err
		}
		return listFolder(ctx, s, marker)
	}
	s, key, err := store.Parent(location, config)
	if err != nil {
		return Listing{}, err
	}
	return listObject(ctx, s, key, marker)
}

// IsFolder reports whether a location names a folder or a prefix, and not one file.
func IsFolder(location string) bool {
	if info, err := os.Stat(location); err == nil && !store.IsS3(location) {
		return info.IsDir()
	}
	return strings.HasSuffix(location, "/") || store.IsS3(location) && strings.Count(location, "/") == 2
}

func listObject(ctx context.Context, s store.Store, key, marker string) (l Listing, err error) {
	object, err := s.Stat(ctx, key)
	switch {
	case fault.ReasonOf(err) == fault.NotFound:
		l.Missing = err
	case err != nil:
		return l, err
	default:
		l.add(s, object, nil)
	}
	// The credentials may reach the one object and nothing beside it.
	if _, err = s.Stat(ctx, SuccessMarker); err != nil && !fault.IsInput(err) {
		return l, err
	}
	l.Success = err == nil
	return l, checkMarker(ctx, s, marker)
}

func listFolder(ctx context.Context, s store.Store, marker string) (l Listing, err error) {
	// A marker that is there before and after has vouched for the whole listing.
	if err := checkMarker(ctx, s, marker); err != nil {
		return l, err
	}
	objects, err := s.List(ctx)
	if err != nil {
		return l, err
	}
	complete := map[string]bool{}
	for _, object := range objects {
		if path.Base(object.Key) == SuccessMarker {
			complete[path.Dir(object.Key)] = true
		}
	}
	if objects, err = l.addDeltaTables(ctx, s, objects); err != nil {
		return l, err
	}
	if err := refuseOtherTables(s, objects); err != nil {
		return l, err
	}
	for _, object := range withoutRevisions(objects) {
		if object.Key != marker && !isBookkeeping(object.Key) {
			l.add(s, object, hivePartition(object.Key))
		}
	}
	setConstants(l.Files, l.partitions, l.columns)
	l.Success = len(complete) > 0 && !slices.ContainsFunc(l.Objects, func(o store.Object) bool { return !within(o.Key, complete) })
	if len(l.Files) == 0 {
		l.Missing = fault.New(fault.NotFound, "%s holds no data files: check the location", s.URI(""))
	}
	return l, checkMarker(ctx, s, marker)
}

func within(key string, folders map[string]bool) bool {
	folder := path.Dir(key)
	return folders[folder] || folder != path.Dir(folder) && within(folder, folders)
}

// withoutRevisions drops the output of every model, wherever it was told to write.
func withoutRevisions(objects []store.Object) []store.Object {
	manifests := map[string]bool{}
	objects = slices.DeleteFunc(objects, func(o store.Object) bool {
		folder, own := revision.FolderOf(o.Key)
		if own {
			manifests[folder+revision.ManifestKey] = true
		}
		return own
	})
	return slices.DeleteFunc(objects, func(o store.Object) bool { return manifests[o.Key] })
}

func checkMarker(ctx context.Context, s store.Store, marker string) error {
	if marker == "" {
		return nil
	}
	_, err := s.Stat(ctx, marker)
	if fault.ReasonOf(err) == fault.NotFound {
		return fault.New(fault.DataNotReady, "the data is unfinished: %s (dataset.readyMarker) is not there yet", s.URI(marker))
	}
	return err
}

func (l *Listing) add(s store.Store, object store.Object, partition map[string]string) {
	l.Objects, l.partitions = append(l.Objects, object), append(l.partitions, partition)
	l.Files = append(l.Files, table.File{
		Name: s.URI(object.Key),
		Size: object.Size,
		Open: func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
			return s.Open(ctx, object, offset, length)
		},
	})
}
