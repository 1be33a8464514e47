package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/recommend"
)

// readUsers reads a file with an id on each line, and perhaps a header such as user_id, with notes above it.
func readUsers(name string, r *recommend.Recommender) (ids []string, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, invalid("--users-from: %v", err)
	}
	defer file.Close()
	reader := csv.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	for anyKnown := false; ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return ids, nil
		} else if err != nil {
			return nil, invalid("--users-from %s: %v", name, err)
		}
		id := cells[0]
		if !utf8.ValidString(id) || strings.ContainsAny(id, "\x00\r\n") || strings.Join(cells[1:], "") != "" {
			line, _ := reader.FieldPos(0)
			return nil, invalid("--users-from %s must have one id on each line, in UTF-8 and in quotes if it holds a comma, but line %d has %s",
				name, line, table.QuoteAll(cells))
		}
		if _, known := r.FindUser(id); !known {
			id = strings.TrimSpace(id)
		}
		switch _, known := r.FindUser(id); {
		case !known && !anyKnown && heading.Of(id).Role == heading.User:
			ids = nil
		case id != "":
			ids, anyKnown = append(ids, id), anyKnown || known
		}
	}
}

// checkUsers warns of the users whom the model lacks. If it has none of them, the list is most likely of something else.
func checkUsers(cmd *cobra.Command, r *recommend.Recommender, ids []string) error {
	var unknown []string
	for _, id := range ids {
		if _, known := r.FindUser(id); !known {
			unknown = append(unknown, id)
		}
	}
	switch {
	case len(ids) == 0:
		return invalid("the list of users is empty")
	case len(unknown) == len(ids):
		return invalid("the model has none of the listed users, such as %s", table.QuoteAll(unknown))
	case len(unknown) > 0:
		warn(cmd, fmt.Sprintf("the model lacks %s, who get a stranger's list: %s", dataset.Count(len(unknown), "listed user"), table.QuoteAll(unknown)))
	}
	return nil
}
