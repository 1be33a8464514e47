package input

import (
	"path"
	"slices"
	"strings"
)

// isBookkeeping reports whether a key is no data: _SUCCESS, a checksum, a manifest, or anything in a hidden folder.
func isBookkeeping(key string) bool {
	base := strings.ToLower(path.Base(key))
	ends := func(suffix string) bool { return strings.HasSuffix(base, suffix) }
	return isHidden(key) || strings.HasSuffix(key, "/") || strings.TrimSuffix(base, path.Ext(base)) == "readme" ||
		slices.ContainsFunc([]string{".crc", ".metadata", "_$folder$", "manifest", "-manifest.csv", "thumbs.db", "desktop.ini"}, ends)
}

func isHidden(key string) bool {
	return slices.ContainsFunc(strings.Split(key, "/"), func(name string) bool {
		return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
	})
}
