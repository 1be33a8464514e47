package dataset

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"kindred.dev/kindred/engine/internal/radix"
	"kindred.dev/kindred/engine/matrix"
)

// ranked is a set of ids, with the index in it of each code.
type ranked struct {
	matrix.IDs
	index []uint32
}

// Rank returns the set of some texts, which may repeat, and the index in it of each.
func Rank(texts []string) (matrix.IDs, []uint32) {
	r := rankTexts(len(texts), 0, func(code uint32) []byte { return unsafe.Slice(unsafe.StringData(texts[code]), len(texts[code])) })
	return r.IDs, r.index
}

// rankTexts ranks the texts of the codes below count. Size is the room to make for them.
func rankTexts(count, size int, text func(code uint32) []byte) ranked {
	words := make([]uint64, count)
	for code := range words {
		words[code] = uint64(code)
	}
	sortTexts(words, make([]uint64, count), 0, text)
	r := ranked{matrix.IDs{Text: make([]byte, 0, size), Offsets: make([]int64, 1, count+1)}, make([]uint32, count)}
	var last []byte
	for i, word := range words {
		if id := text(uint32(word)); i == 0 || !bytes.Equal(id, last) {
			r.Text, last = append(r.Text, id...), id
			r.Offsets = append(r.Offsets, int64(len(r.Text)))
		}
		r.index[uint32(word)] = uint32(r.Len() - 1)
	}
	return r
}

// usedBy returns the set without the ids whose rows were all dropped.
func (r ranked) usedBy(blocks []block, role int) ranked {
	used := make([]bool, r.Len())
	var codes []uint64
	for i := range blocks {
		codes = blocks[i].unpack(role, codes)
		for _, code := range codes {
			used[r.index[code]] = true
		}
	}
	kept, places := matrix.NewIDs(), make([]uint32, r.Len())
	for i := range int32(r.Len()) {
		if used[i] {
			places[i] = uint32(kept.Len())
			kept.Append(r.At(i))
		}
	}
	for code, i := range r.index {
		r.index[code] = places[i]
	}
	return ranked{kept, r.index}
}

// sortTexts puts the codes in the lower halves of words in the byte order of
// their texts, which agree in their first depth bytes. It is a most-significant-digit
// radix sort, four times as fast as slices.SortFunc on a million ids.
func sortTexts(words, spare []uint64, depth int, text func(code uint32) []byte) {
	const fewWords, manyWords = 16, 512
	longest := 0
	for i, word := range words {
		var prefix [4]byte
		id := text(uint32(word))
		copy(prefix[:], id[min(depth, len(id)):])
		words[i], longest = uint64(binary.BigEndian.Uint32(prefix[:]))<<32|uint64(uint32(word)), max(longest, len(id))
	}
	switch {
	case len(words) < fewWords || longest <= depth:
		slices.SortFunc(words, func(a, b uint64) int { return bytes.Compare(text(uint32(a)), text(uint32(b))) })
		return
	case len(words) < manyWords:
		slices.Sort(words)
	default:
		sorted, _ := radix.Sort(words, spare[:len(words)], 32)
		copy(words, sorted)
	}
	for start, end := 0, 0; start < len(words); start = end {
		for end < len(words) && words[end]>>32 == words[start]>>32 {
			end++
		}
		if end-start > 1 {
			sortTexts(words[start:end], spare, depth+4, text)
		}
	}
}
