package live

import (
	"context"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"kindred.dev/kindred/engine/store"
)

// Folder is the log's place within a model's location, as task.LiveFolder is for the operator.
const Folder = "live/"

// parallelRequests is how many objects are read or deleted at once.
const parallelRequests = 16

// Log is a model's log in a store.
type Log struct {
	store           store.Store
	events, changes *stream
}

// Open returns the log in s, and touches nothing. Report is told once of each damaged object.
func Open(s store.Store, report func(problem string)) *Log {
	var reported sync.Map
	once := func(problem string) {
		if _, again := reported.LoadOrStore(problem, true); !again {
			report(problem)
		}
	}
	return &Log{s, &stream{store: s, folder: "events/", report: once}, &stream{store: s, folder: "changes/", report: once}}
}

func deleteAll(ctx context.Context, s store.Store, keys []string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for _, key := range keys {
		group.Go(func() error { return s.Delete(ctx, key) })
	}
	return group.Wait()
}

// IsObject reports whether a key is that of an object of some log.
func IsObject(key string) bool {
	folder, name := path.Split(key)
	return (path.Base(folder) == "events" || path.Base(folder) == "changes") && objectName.MatchString(name)
}

// Purge removes the log in s, or with dryRun nothing, and reports whether there was any.
func Purge(ctx context.Context, s store.Store, dryRun bool) (found bool, err error) {
	objects, err := s.List(ctx)
	var keys []string
	for _, object := range objects {
		if IsObject(object.Key) && strings.Count(object.Key, "/") == 1 {
			keys = append(keys, object.Key)
		}
	}
	if err == nil && !dryRun {
		err = deleteAll(ctx, s, keys)
	}
	return len(keys) > 0, err
}
