// Package delta replays the transaction log of a Delta Lake table, to find the Parquet files of its latest version.
package delta

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/store"
)

// LogFolder holds a table's log.
const LogFolder = "_delta_log"

// maxLogFile bounds a commit or a part of a checkpoint, in bytes. It suits millions of data files.
const maxLogFile = 1 << 30

// Snapshot is one version of a table.
type Snapshot struct {
	// Commit is the file of the log that made this version.
	Commit store.Object
	// Columns names the columns of plain types. A file that lacks one has nulls there.
	Columns []string
	// Files are in the order in which they were written.
	Files []File
}

// File is a data file.
type File struct {
	Key string
	// Partition holds the values of the partition columns. A null is empty.
	Partition map[string]string
}

// replay is the state of a table, as far as its log has been read.
type replay struct {
	store store.Store
	// uri names the table in messages.
	uri      string
	live     map[string]*add
	metadata *metadata
	protocol *protocol
}

// Read returns the latest version of the table in a folder of s. log lists its LogFolder.
func Read(ctx context.Context, s store.Store, folder string, log []store.Object) (*Snapshot, error) {
	r := &replay{store: s, uri: s.URI(folder), live: map[string]*add{}}
	segment := findSegment(log)
	if segment.missing >= 0 {
		return nil, r.invalid("has no commit %d in its log, and no later checkpoint of the classic form; copy the whole of %s, or give a plain export as the uri", segment.missing, LogFolder)
	}
	if err := r.apply(ctx, segment.checkpoint, decodeCheckpoint); err != nil {
		return nil, err
	}
	if err := r.apply(ctx, segment.commits, decodeCommit); err != nil {
		return nil, err
	}
	if r.metadata == nil || r.protocol == nil {
		return nil, r.invalid("has no metadata or no protocol in its log; copy the whole of %s again", LogFolder)
	}
	if feature := r.protocol.lacking(r.metadata); feature != "" {
		return nil, r.invalid("needs the reader feature %s, which Kindred lacks; drop that feature, or give a Parquet export of the table as the uri", feature)
	}
	columns, err := r.metadata.columns()
	if err != nil {
		return nil, r.invalid("has a damaged schema (%v); copy the whole of %s again", err, LogFolder)
	}
	files, err := r.files(folder)
	return &Snapshot{Commit: segment.latest, Columns: columns, Files: files}, err
}

func (r *replay) apply(ctx context.Context, log []store.Object, decode func([]byte) ([]action, error)) error {
	for _, object := range log {
		content, err := store.ReadAll(ctx, r.store, object.Key, maxLogFile)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		actions, err := decode(content)
		if err != nil {
			return fault.New(fault.InvalidData, "%s is cut short or damaged (%v); copy the Delta table's log again", r.store.URI(object.Key), err)
		}
		// A commit's actions have no order, and it may remove a file and add it again.
		for _, a := range actions {
			if a.Remove != nil {
				delete(r.live, unescape(a.Remove.Path))
			}
		}
		for _, a := range actions {
			if a.Add != nil {
				r.live[unescape(a.Add.Path)] = a.Add
			}
			r.metadata, r.protocol = cmp.Or(a.Metadata, r.metadata), cmp.Or(a.Protocol, r.protocol)
		}
	}
	return nil
}

// unescape decodes a path of the log. Writers differ in which characters they escape.
func unescape(uri string) string {
	if name, err := url.PathUnescape(uri); err == nil {
		return name
	}
	return uri
}

// files puts the later files last, since of a pair's rows with no time the later one counts.
func (r *replay) files(folder string) (files []File, err error) {
	byAge := func(a, b string) int {
		return cmp.Or(cmp.Compare(r.live[a].Modified, r.live[b].Modified), cmp.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(r.live), byAge) {
		if uri, err := url.Parse(r.live[name].Path); err == nil && uri.IsAbs() || !filepath.IsLocal(name) {
			return nil, r.invalid("has files outside its folder, as a shallow clone does; give a deep clone or a Parquet export as the uri")
		}
		files = append(files, File{Key: path.Join(folder, name), Partition: r.live[name].PartitionValues})
	}
	return files, nil
}

func (r *replay) invalid(format string, args ...any) error {
	return fault.New(fault.InvalidData, "the Delta table %s "+format, append([]any{r.uri}, args...)...)
}
