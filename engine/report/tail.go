package report

import (
	"fmt"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

func longTails(r *matrix.Interactions) []plot {
	byItem, byUser := make([]int, r.Items.Len()), make([]int, r.Users.Len())
	for _, item := range r.ByUser.Index {
		byItem[item]++
	}
	for user := range byUser {
		byUser[user] = r.ByUser.Size(int32(user))
	}
	return []plot{longTail("item", "most popular", byItem), longTail("user", "most active", byUser)}
}

const tailPoints = 300

// longTail draws counts in falling order, on logarithmic axes.
func longTail(noun, head string, counts []int) plot {
	counts = slices.DeleteFunc(counts, func(n int) bool { return n == 0 })
	slices.Sort(counts)
	slices.Reverse(counts)
	total := 0
	for _, n := range counts {
		total += n
	}
	half := 0
	for sum := 0; 2*sum < total; half++ {
		sum += counts[half]
	}
	curve := series{Style: "tail"}
	for step := range tailPoints + 1 {
		rank := math.Round(math.Pow(float64(len(counts)), float64(step)/tailPoints))
		curve.points = append(curve.points, point{rank, float64(counts[int(rank)-1])})
	}
	curve.points = slices.Compact(curve.points)
	ranks := logAxis(fmt.Sprintf("%ss, %s first", noun, head), powersOfTen(len(counts)), 0.2)
	return plot{
		Title: "Interactions per " + noun,
		Hint: fmt.Sprintf("the top %.3g%% have half of them; median %s, most %s; both axes are logarithmic",
			100*float64(half)/float64(len(counts)), count(counts[len(counts)/2]), count(counts[0])),
		Charts: []*chart{newChart(ranks, logAxis("", powersOfTen(counts[0]), 0.1), []series{curve}, math.NaN())},
	}
}

// powersOfTen returns 1, 10 and so on, up to the first that is at least n.
func powersOfTen(n int) []float64 {
	powers := []float64{1, 10}
	for last := 10.0; last < float64(n); last *= 10 {
		powers = append(powers, 10*last)
	}
	return powers
}
