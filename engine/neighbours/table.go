package neighbours

import (
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
)

// Merge joins the tables of all of a build's shards.
func Merge(shards []*matrix.CSR) *matrix.CSR {
	return assemble(shards[0].Rows(), func(i int32) matrix.Row {
		for _, shard := range shards {
			if shard.Size(i) > 0 {
				return shard.Row(i)
			}
		}
		return matrix.Row{}
	})
}

// Truncate returns the table that a build with a smaller k would give.
func Truncate(table *matrix.CSR, k int) *matrix.CSR {
	return assemble(table.Rows(), func(i int32) matrix.Row {
		row := table.Row(i)
		n := min(k, row.Len())
		return matrix.Row{Index: row.Index[:n], Values: row.Values[:n]}
	})
}

func assemble(height int, rowAt func(i int32) matrix.Row) *matrix.CSR {
	table := allocate(height, func(i int32) int { return rowAt(i).Len() })
	table.EachRow(func(i int32, into matrix.Row) {
		row := rowAt(i)
		copy(into.Index, row.Index)
		copy(into.Values, row.Values)
	})
	return table
}

// allocate returns a square table whose rows have the given sizes.
func allocate(height int, size func(i int32) int) *matrix.CSR {
	table := &matrix.CSR{Width: height, Offsets: make([]int64, height+1)}
	for i := range int32(height) {
		table.Offsets[i+1] = table.Offsets[i] + int64(size(i))
	}
	entries := int(table.Offsets[height])
	table.Index, table.Values = memory.Spillable[int32](entries), memory.Spillable[float32](entries)
	return table
}

// shrink cuts each row to the given size, and closes the gaps in place.
func shrink(table *matrix.CSR, sizes []int32) {
	end := int64(0)
	for i, size := range sizes {
		start := table.Offsets[i]
		if start != end {
			copy(table.Index[end:], table.Index[start:start+int64(size)])
			copy(table.Values[end:], table.Values[start:start+int64(size)])
		}
		table.Offsets[i] = end
		end += int64(size)
	}
	table.Offsets[len(sizes)] = end
	table.Index, table.Values = table.Index[:end], table.Values[:end]
}
