package selection

import (
	"kindred.dev/kindred/engine/internal/radix"
	"kindred.dev/kindred/engine/topk"
)

// Ranked returns the key of every index of scores, best first.
func Ranked(scores []float32) []topk.Key {
	// This turns the descending order of keys into the ascending order of words, and back.
	const flip = 1<<63 - 1
	words := make([]uint64, len(scores))
	for i, score := range scores {
		words[i] = uint64(topk.NewKey(score, int32(i)) ^ flip)
	}
	words, _ = radix.Sort(words, make([]uint64, len(words)), 32)
	keys := make([]topk.Key, len(words))
	for i, word := range words {
		keys[i] = topk.Key(word) ^ flip
	}
	return keys
}
