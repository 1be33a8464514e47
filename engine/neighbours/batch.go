package neighbours

import "slices"

// A wide panel does not fit the caches. Long rows therefore meet it in batches,
// one block of columns at a time, so that each block is fetched once a batch.
const (
	// blockLines makes a block of 2 MiB.
	blockLines = 32 << 10
	// minBlockEntries is the entries in each block that make a row worth cutting up.
	minBlockEntries = 96
	batchRows       = 512
)

// batch is a run of ranks whose rows are cut at the same columns.
type batch struct {
	from, to, blocks int
	// cuts holds blocks+1 places in each row, which bound its parts.
	cuts []int32
}

// part returns the entries of a rank's row that lie in a block.
func (b *batch) part(row entries, rank, block int) entries {
	cuts := b.cuts[(rank-b.from)*(b.blocks+1)+block:]
	return entries{row.index[cuts[0]:cuts[1]], row.start + int64(cuts[0]), rank}
}

// batches covers the first ranks, as far as the rows are long enough to gain.
func batches(rows []rankedRow, width, blockColumns int) (all []batch) {
	for from := 0; from < len(rows); from += batchRows {
		b := batch{from: from, to: min(from+batchRows, len(rows))}
		b.blocks = min(width/blockColumns, len(rows[b.to-1].index)/minBlockEntries)
		if b.blocks < 2 {
			break
		}
		for _, row := range rows[b.from:b.to] {
			for block := range b.blocks + 1 {
				at, _ := slices.BinarySearch(row.index, int32(block*width/b.blocks))
				b.cuts = append(b.cuts, int32(at))
			}
		}
		all = append(all, b)
	}
	return all
}
