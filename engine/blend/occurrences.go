package blend

import (
	"math"

	"kindred.dev/kindred/engine/memory"
)

// stepBytes and placeBytes are the sizes of a step, and of its place in a sequence.
const stepBytes, placeBytes = 8, 8

// bands cuts the items into runs whose occurrences fit in memory. If the sequence does not fit
// beside them, it also returns room for an excerpt, which takes its place for one band at a time.
func (s sequence) bands(counts []itemCounts) ([]memory.Band, *excerpt) {
	bands := func(bytes int) []memory.Band {
		return memory.Bands(len(counts), func(item int32) int { return bytes * keptOccurrences(counts[item]) })
	}
	if stepBytes*len(s) <= memory.Room()/2 {
		return bands(2 * placeBytes), nil
	}
	const samples = 256
	steps := 0
	for i := range samples {
		from, to := s.window(i * len(s) / samples)
		steps += to - from
	}
	all := bands(placeBytes + stepBytes*steps/samples)
	return all, &excerpt{steps: memory.Alloc[step](min(len(s), memory.Room()/stepBytes))}
}

func keptOccurrences(c itemCounts) int { return int(min(c.events, maxOccurrences)) }

// occurrences returns the places of each item of a band, at most maxOccurrences of them and evenly
// spaced. Unless e is nil, it copies their windows to that, and the places are those in the copy.
func (s sequence) occurrences(counts []itemCounts, band memory.Band, e *excerpt) [][]int {
	counts = counts[band.From:band.To]
	total := 0
	for _, c := range counts {
		total += keptOccurrences(c)
	}
	all, places := memory.Alloc[int](total), make([][]int, len(counts))
	for i, c := range counts {
		places[i], all = all[:0:keptOccurrences(c)], all[keptOccurrences(c):]
	}
	// This is Bresenham's algorithm: an item's credit rises at each occurrence, and pays for one that is kept.
	credits := make([]int64, len(counts))
	if e != nil {
		*e = excerpt{steps: e.steps[:0]}
	}
	for place, step := range s {
		if !band.Has(step.item) {
			continue
		}
		i := step.item - band.From
		if credits[i] += int64(keptOccurrences(counts[i])); credits[i] >= counts[i].events {
			if credits[i] -= counts[i].events; e != nil {
				place = e.add(s, place)
			}
			places[i] = append(places[i], place)
		}
	}
	return places
}

// window returns the range of the steps that addNeighbours reads for a place.
func (s sequence) window(place int) (from, to int) {
	from, to = place, place+1
	for left := s[place].reach(); int(s[from].gap) <= left; from-- {
		left -= int(s[from].gap)
	}
	for left := s[place].reach(); to < len(s) && int(s[to].gap) <= left; to++ {
		left -= int(s[to].gap)
	}
	return from, to
}

// excerpt holds stretches of a longer sequence, each as if it were a user's.
type excerpt struct {
	steps sequence
	// from and to are the range of the last stretch, in the longer sequence.
	from, to int
}

// add copies the window of a place of s, and returns the place in the copy.
func (e *excerpt) add(s sequence, place int) int {
	from, to := s.window(place)
	if from < e.from || from >= e.to {
		e.steps, e.from, e.to = append(e.steps, step{s[from].item, s[from].basket, math.MaxUint8}), from, from+1
	}
	if to > e.to {
		e.steps, e.to = append(e.steps, s[e.to:to]...), to
	}
	return len(e.steps) - (e.to - place)
}
