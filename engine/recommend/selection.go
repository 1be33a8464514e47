package recommend

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/filter"
	"kindred.dev/kindred/engine/matrix"
)

// key packs a candidate so that a greater key is a better one: a higher score,
// or the same score and a lower index.
type key uint64

func newKey(index int32, score float32) key {
	bits := math.Float32bits(score)
	bits ^= uint32(int32(bits)>>31) | 1<<31
	return key(bits)<<32 | key(^uint32(index))
}

func (k key) index() int32 { return int32(^uint32(k)) }

func (k key) score() float32 {
	bits := uint32(k >> 32)
	return math.Float32frombits(bits ^ (uint32(int32(^bits)>>31) | 1<<31))
}

// toScore rounds a sum to a score, which is never infinite.
func toScore(sum float64) float32 {
	if math.Abs(sum) > math.MaxFloat32 {
		sum = math.Copysign(math.MaxFloat32, sum)
	}
	return float32(sum)
}

// multiplier is what a boost multiplies a score by, so that a factor above 1 raises a negative score too.
func multiplier(score float32, factor float64) float64 {
	if score < 0 {
		return 1 / factor
	}
	return factor
}

// leastFloor is the floor of a selection that has no positive score to beat.
const leastFloor = math.SmallestNonzeroFloat32

// selection keeps the best candidates that a list's options allow.
type selection struct {
	filter.Rules
	size int
	// open holds the candidates that are not ruled out yet, and most is at least their number.
	open bitset
	most int

	want int
	// heap has the worst of the kept candidates at its root, once it is full.
	heap []key
	// floor is positive, and a positive sum below it cannot be kept. Scorers use it to skip work.
	floor float64
	// headroom is the most that boosts and rounding can multiply a sum by.
	headroom float64

	// sums and values are scratch space, and zero between uses.
	sums   []float64
	values []float32
	sketchpad
}

// newSelection has all of size candidates open.
func newSelection(size int) selection {
	s := selection{size: size, open: newBitset(size), most: size}
	s.open.fill(size)
	return s
}

func (s *selection) begin(want int) {
	s.want, s.heap, s.floor = want, s.heap[:0], leastFloor
	s.headroom = s.MaxFactor() * (1 + 1e-6)
}

func (s *selection) offer(i int32, score float32) {
	if s.admits(i) {
		s.keep(newKey(i, s.boosted(i, score)))
	}
}

func (s *selection) admits(i int32) bool { return s.open.has(i) && s.Passes(i) }

func (s *selection) boosted(i int32, score float32) float32 {
	if len(s.Boosts) == 0 {
		return score
	}
	return toScore(float64(score) * multiplier(score, s.Factor(i)))
}

func (s *selection) keep(k key) {
	switch {
	case len(s.heap) < s.want:
		s.heap = append(s.heap, k)
		if len(s.heap) < s.want {
			return
		}
		for at := len(s.heap)/2 - 1; at >= 0; at-- {
			sink(s.heap, at, s.heap[at])
		}
	case k > s.heap[0]:
		sink(s.heap, 0, k)
	default:
		return
	}
	if floor := float64(s.heap[0].score()) / s.headroom; floor > s.floor {
		s.floor = floor
	}
}

// offerRow offers each entry of a row, whatever its sign.
func (s *selection) offerRow(row matrix.Row, bestFirst bool) {
	for e, score := range row.Values {
		if float64(score) >= s.floor || s.floor == leastFloor {
			s.offer(row.Index[e], score)
		} else if bestFirst {
			return
		}
	}
}

// sink puts k at a place in the heap, or as far below as it belongs.
func sink(heap []key, at int, k key) {
	for child := 2*at + 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if k <= heap[child] {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = k
}

// sorted returns the kept candidates, best first.
func (s *selection) sorted() []key {
	slices.Sort(s.heap)
	slices.Reverse(s.heap)
	return s.heap
}
