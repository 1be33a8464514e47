package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/store"
)

const successMarker = "_SUCCESS"

// Files returns the data files at a location: a file, a folder, an s3:// object
// or prefix, or "-" for standard input. They stay pinned to the versions listed.
func Files(ctx context.Context, location string, config store.S3Config) ([]dataset.File, error) {
	l, err := list(ctx, location, config, "")
	if err != nil {
		return nil, err
	}
	return l.files, l.missing
}

// Read reads the data set that o names, and does nothing else.
func Read(ctx context.Context, o Options) (*matrix.Interactions, *dataset.Summary, error) {
	if err := o.Data.Reading.Validate(); err != nil {
		return nil, nil, err
	}
	l, err := list(ctx, o.Data.URI, o.S3, o.Data.ReadyMarker)
	if err := cmp.Or(err, l.missing); err != nil {
		return nil, nil, err
	}
	return dataset.Read(ctx, l.files, o.Data.Reading)
}

// ReadCatalog reads the catalogue that o names, or returns nil if it names none.
func ReadCatalog(ctx context.Context, o Options, items matrix.IDs) (c *catalog.Catalog, warnings []string, err error) {
	if o.Catalog == nil {
		return nil, nil, nil
	}
	files, err := Files(ctx, o.Catalog.URI, o.S3)
	if err != nil {
		return nil, nil, err
	}
	return catalog.Read(ctx, files, items, o.Catalog.Reading)
}

// listing is what one look at a location found.
type listing struct {
	objects []store.Object
	files   []dataset.File
	// success says that _SUCCESS files cover all the data.
	success bool
	// missing is set if there is no data. An unfinished export explains that better.
	missing error
}

func list(ctx context.Context, location string, config store.S3Config, marker string) (listing, error) {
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
			return listing{}, err
		}
		return listFolder(ctx, s, marker)
	}
	s, key, err := store.Parent(location, config)
	if err != nil {
		return listing{}, err
	}
	return listObject(ctx, s, key, marker)
}

func listObject(ctx context.Context, s store.Store, key, marker string) (l listing, err error) {
	object, err := s.Stat(ctx, key)
	switch {
	case fault.ReasonOf(err) == fault.NotFound:
		l.missing = err
	case err != nil:
		return l, err
	default:
		l.add(s, object)
	}
	// The credentials may reach the one object and nothing beside it.
	if _, err = s.Stat(ctx, successMarker); err != nil && !fault.IsInput(err) {
		return l, err
	}
	l.success = err == nil
	return l, checkMarker(ctx, s, marker)
}

func listFolder(ctx context.Context, s store.Store, marker string) (l listing, err error) {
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
		if path.Base(object.Key) == successMarker {
			complete[path.Dir(object.Key)] = true
		}
	}
	l.success = len(complete) > 0
	for _, object := range withoutRevisions(objects) {
		if object.Key != marker && !table.Ignored(object.Key) {
			l.add(s, object)
			l.success = l.success && within(object.Key, complete)
		}
	}
	if len(l.files) == 0 {
		l.missing = fault.New(fault.NotFound, "%s holds no data files: check the location", s.URI(""))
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

func (l *listing) add(s store.Store, object store.Object) {
	l.objects = append(l.objects, object)
	l.files = append(l.files, dataset.File{
		Name: s.URI(object.Key),
		Size: object.Size,
		Open: func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
			return s.Open(ctx, object, offset, length)
		},
	})
}

func spoolPipe(name string) (listing, error) {
	pipe, err := os.Open(name)
	if err != nil {
		return listing{}, fault.New(fault.InvalidData, "%w", err)
	}
	defer pipe.Close()
	return spool(name, pipe)
}

// spool copies a stream to a temporary file, since readers open theirs many
// times. No two streams count as the same data.
func spool(name string, stream io.Reader) (listing, error) {
	file, err := store.TempFile()
	if err != nil {
		return listing{}, err
	}
	size, err := io.Copy(file, stream)
	if err != nil {
		return listing{}, fmt.Errorf("reading %s: %w", name, err)
	}
	open := func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(file, offset, length)), nil
	}
	return listing{
		objects: []store.Object{{Key: name, Size: size, ETag: rand.Text()}},
		files:   []dataset.File{{Name: name, Size: size, Open: open}},
	}, nil
}
