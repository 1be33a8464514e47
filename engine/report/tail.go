package report

import (
	"fmt"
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

// longTail draws counts in falling order, at one rank for each pixel.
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
	curve := series{Style: style(0), Filled: true}
	for pixel := range chartWidth + 1 {
		rank := pixel * (len(counts) - 1) / chartWidth
		curve.points = append(curve.points, point{float64(rank + 1), float64(counts[rank])})
	}
	curve.points = slices.Compact(curve.points)
	ranks := linearAxis(0, float64(len(counts)))
	ranks.Title = fmt.Sprintf("%ss, %s first", noun, head)
	return plot{
		Title: "Interactions per " + noun,
		Hint: fmt.Sprintf("the top %.2g%% have half of them; median %s, most %s",
			100*float64(half)/float64(len(counts)), count(counts[len(counts)/2]), count(counts[0])),
		Chart: newChart(ranks, linearAxis(0, float64(counts[0])), []series{curve}),
	}
}
