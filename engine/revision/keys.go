package revision

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"

	"kindred.dev/kindred/engine/store"
)

// The parts of a revision.
const (
	usersPart   = "users"
	itemsPart   = "items"
	byUserPart  = "by-user"
	byItemPart  = "by-item"
	seenPart    = "seen"
	logPart     = "log"
	tablePart   = "table"
	blendPart   = "blend"
	trendPart   = "trend"
	catalogPart = "catalog"
	exportPart  = "export"
)

const (
	draftKey      = "draft.kindred.json"
	shardPrefix   = "shard-"
	exportsFolder = "exports"
)

func isIntermediate(key string) bool { return key == draftKey || strings.HasPrefix(key, shardPrefix) }

// No file of a user's has such a name by chance, so the name alone shows whose it is.
var objectKey = regexp.MustCompile(`(?:^|/)([a-z0-9-]+-[0-9a-f]{32}\.kindred|exports/[a-z0-9][a-z0-9.-]*/kindred-[0-9a-f]{32}\.[a-z]+)$`)

func arraysKey(part, sum string) string { return part + "-" + sum + ".kindred" }

func exportKey(name, sum string) string {
	return exportsFolder + "/" + name + "/kindred-" + sum + path.Ext(name)
}

func isObjectKey(key string) bool {
	folder, ok := FolderOf(key)
	return ok && folder == "" && key != draftKey && !store.IsUnfinished(key)
}

// FolderOf reports whether a key has a name that only Kindred gives, and returns
// the folder of its revision, which is empty or ends in a slash. The manifest
// has no such name.
func FolderOf(key string) (folder string, ok bool) {
	folder, name := path.Split(key)
	switch {
	case name == draftKey:
		return folder, true
	case store.IsUnfinished(name):
		if above := path.Dir(path.Dir(folder)); path.Base(above) == exportsFolder {
			folder = strings.TrimSuffix(above, exportsFolder)
		}
		return folder, true
	case !strings.Contains(name, "kindred"):
		return "", false
	}
	match := objectKey.FindStringSubmatch(key)
	if match == nil {
		return "", false
	}
	return strings.TrimSuffix(key, match[1]), true
}

func checksum(content []byte) string { return hexOf(xxh3.Hash128(content)) }

func hexOf(sum xxh3.Uint128) string { return fmt.Sprintf("%016x%016x", sum.Hi, sum.Lo) }
