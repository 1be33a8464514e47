package dataset

import (
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parse"
)

// idSet gathers the users, or the items.
type idSet struct {
	*dictionary
	parse.IDRules
	role int
	// spelling is Options.IDs.
	spelling string
	excluded map[string]int
}

func newIDSet(role int, spelling string, exclude []string) *idSet {
	s := &idSet{dictionary: newDictionary(), role: role, spelling: spelling, excluded: map[string]int{}}
	s.IDRules = parse.IDRules{Users: role == userRole, Exact: spelling == "text"}
	for i, id := range exclude {
		s.excluded[id] = i
		if other, found := matrix.OtherSpelling(id); found && spelling != "text" {
			s.excluded[other] = i
		}
	}
	return s
}

// view returns text as a string, for as long as it does not change.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// readIDs fills in the codes of the users or the items, and drops the rows that have none.
func (w *worker) readIDs(s *idSet) error {
	column, codes := &w.batch.Columns[w.slots[s.role]], w.cells[s.role]
	inRuns := w.runs.find(column, len(codes))
	if inRuns {
		defer w.runs.expand(codes)
		column, codes = &w.runs.Column, codes[:len(w.runs.starts)-1]
	}
	keys := w.keys[:len(codes)]
	w.missed = s.lookUp(column, keys, codes, w.missed[:0])
	fresh := w.missed[:0]
	for _, i := range w.missed {
		start, end, id := i, i+1, ""
		if inRuns {
			start, end = w.runs.starts[i], w.runs.starts[i+1]
		}
		if keys[i] != 0 {
			id = view(column.Cell(int(i)))
		}
		if usable, err := w.checkNewID(s, id, int(start), int(end)); err != nil {
			return err
		} else if usable {
			fresh = append(fresh, i)
		}
	}
	return s.add(column, keys, codes, fresh)
}

// checkNewID looks at an id that is not in the dictionary, and drops its rows unless it may enter.
func (w *worker) checkNewID(s *idSet, id string, start, end int) (usable bool, err error) {
	if !slices.Contains(w.dropped[start:end], false) {
		return false, nil
	}
	why, invalid := malformed, s.CheckForm(id)
	if i, excluded := s.excluded[id]; excluded {
		why, w.excluded[s.role][i] = excludedUser+reason(s.role), true
	} else if s.IsMissing(id) {
		why = noUser + reason(s.role)
		w.blanks[s.role].add(id)
	} else if invalid == nil {
		if !utf8.ValidString(id) {
			return false, w.batch.NotUTF8(start, w.slots[s.role], section)
		}
		if matrix.IsDotted(id) {
			w.dotted[s.role].note(w.batch, start, w.slots[s.role])
		}
		return true, w.checkHeader(start)
	}
	for row := start; row < end; row++ {
		if why == malformed {
			w.reject(row, s.role, invalid)
		} else {
			w.skip(row, why)
		}
	}
	return false, nil
}

// rank sorts the ids, and frees the dictionary. Those in known are spelled as they are there.
func (s *idSet) rank(known matrix.IDs, dotted example) (ranked, error) {
	defer func() { s.dictionary = nil }()
	memory.Free(s.slots)
	s.slots = nil
	floats, numbers := 0, 0
	for code := range s.size() {
		if id := s.id(uint64(code)); matrix.IsDotted(view(id)) {
			floats++
		} else if id[0]-'0' <= 9 || id[0] == '-' {
			numbers++
		}
	}
	// A few words among them, such as "test", do not show that the numbers are text.
	fromFrame := numbers == 0 && int64(s.size()-floats) <= maxStrays(int64(s.size()))
	trimmed := floats > 0 && (s.spelling == "integer" || s.spelling != "text" && fromFrame)
	r := rankTexts(s.size(), len(s.text), func(code uint32) []byte {
		id := s.id(uint64(code))
		if known.Len() > 0 && s.spelling != "text" {
			if index, found := known.Lookup(view(id)); found {
				return known.Text[known.Offsets[index]:known.Offsets[index+1]]
			}
		}
		if trimmed && matrix.IsDotted(view(id)) {
			return id[:len(id)-len(".0")]
		}
		return id
	})
	if floats == 0 || trimmed || s.spelling == "text" {
		return r, nil
	}
	for i := range int32(r.Len()) {
		if id := r.At(i); matrix.IsDotted(id) {
			if _, twice := r.Find(strings.TrimSuffix(id, ".0")); twice {
				return r, fault.New(fault.InvalidData, "%s ends in .0, but not every %s does, and %s is written both with and without it; set dataset.ids to integer if those are the same, or else to text",
					dotted.text, roles[s.role], table.Quote(id))
			}
		}
	}
	return r, nil
}
