package table

import (
	"bufio"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// pageHeaders walks the headers of a column chunk. It serves one case: a version 2 page of
// only nulls has no data, which some writers mark as compressed and parquet-go then refuses.
type pageHeaders struct {
	source *stream
	pages  *bufio.Reader
	// passed counts the data pages before the next header.
	passed int
}

// nullRows returns the number of rows in a data page, counted from 1, if it holds
// only nulls, and otherwise 0. Each call must be for a later page than the last.
func (h *pageHeaders) nullRows(page int) int {
	if h.pages == nil {
		h.pages = bufio.NewReader(h.source)
	}
	var header format.PageHeader
	for h.passed < page {
		header = format.PageHeader{}
		if thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(h.pages)).Decode(&header) != nil {
			return 0
		}
		if _, err := io.CopyN(io.Discard, h.pages, int64(header.CompressedPageSize)); err != nil {
			return 0
		}
		if header.Type != format.DictionaryPage {
			h.passed++
		}
	}
	v2 := header.DataPageHeaderV2.V
	if header.Type != format.DataPageV2 || v2.NumNulls != v2.NumValues || header.CompressedPageSize != v2.DefinitionLevelsByteLength+v2.RepetitionLevelsByteLength {
		return 0
	}
	return int(v2.NumRows)
}

// loadNulls stands in for load where the page that was just refused holds only nulls.
func (r *columnReader) loadNulls() bool {
	rows := r.headers.nullRows(r.pagesRead)
	if rows <= 0 || int64(rows) > r.rows {
		return false
	}
	r.indices, r.repetitions, r.hasNulls = slices.Repeat([]int32{-1}, rows), make([]byte, rows), true
	return true
}
