// Package input discovers the files of a data set or a catalogue, and whether their export has finished.
package input

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

// SuccessMarker is the file that Spark and Hadoop write when an export is complete.
const SuccessMarker = "_SUCCESS"

// Files returns the data files at a location: a file, a folder, an s3:// object
// or prefix, or "-" for standard input. They stay pinned to the versions listed.
func Files(ctx context.Context, location string, config store.S3Config) ([]dataset.File, error) {
	l, err := List(ctx, location, config, "")
	if err != nil {
		return nil, err
	}
	return l.Files, l.Missing
}

// Listing is what one look at a location found.
type Listing struct {
	Objects []store.Object
	Files   []dataset.File
	// Success says that _SUCCESS files cover all the data.
	Success bool
	// Missing is set if there is no data. An unfinished export explains that better.
	Missing error
}

// List finds the data files at a location. If marker names a file, that must be beside them.
func List(ctx context.Context, location string, config store.S3Config, marker string) (Listing, error) {
	isFolder := strings.HasSuffix(location, "/") || store.IsS3(location) && strings.Count(location, "/") == 2
	if location == "-" {
		return spool("standard input", os.Stdin)
	}
	if info, err := os.Stat(location); err == nil && !store.IsS3(location) {
		if isFolder = info.IsDir(); !isFolder && !info.Mode().IsRegular() {
			return spoolPipe(location)
		}
	}
	if isFolder {
		s, err := store.At(location, config)
		if err != nil {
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

func listObject(ctx context.Context, s store.Store, key, marker string) (l Listing, err error) {
	object, err := s.Stat(ctx, key)
	switch {
	case fault.ReasonOf(err) == fault.NotFound:
		l.Missing = err
	case err != nil:
		return l, err
	default:
		l.add(s, object)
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
	l.Success = len(complete) > 0
	for _, object := range withoutRevisions(objects) {
		if object.Key != marker && !table.Ignored(object.Key) {
			l.add(s, object)
			l.Success = l.Success && within(object.Key, complete)
		}
	}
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

func (l *Listing) add(s store.Store, object store.Object) {
	l.Objects = append(l.Objects, object)
	l.Files = append(l.Files, dataset.File{
		Name: s.URI(object.Key),
		Size: object.Size,
		Open: func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
			return s.Open(ctx, object, offset, length)
		},
	})
}

func spoolPipe(name string) (Listing, error) {
	pipe, err := os.Open(name)
	if err != nil {
		return Listing{}, fault.New(fault.InvalidData, "%w", err)
	}
	defer pipe.Close()
	return spool(name, pipe)
}

// spool copies a stream to a temporary file, since readers open theirs many
// times. No two streams count as the same data.
func spool(name string, stream io.Reader) (Listing, error) {
	file, err := store.TempFile()
	if err != nil {
		return Listing{}, err
	}
	size, err := io.Copy(file, stream)
	if err != nil {
		return Listing{}, fmt.Errorf("reading %s: %w", name, err)
	}
	open := func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(file, offset, length)), nil
	}
	return Listing{
		Objects: []store.Object{{Key: name, Size: size, ETag: rand.Text()}},
		Files:   []dataset.File{{Name: name, Size: size, Open: open}},
	}, nil
}
