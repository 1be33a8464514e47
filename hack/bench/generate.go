package main

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// curve is a distribution, as points of {quantile, value}.
type curve [][2]float64

// at interpolates log-linearly.
func (c curve) at(quantile float64) float64 {
	i := 1
	for i < len(c)-1 && quantile > c[i][0] {
		i++
	}
	t := (quantile - c[i-1][0]) / (c[i][0] - c[i-1][0])
	return c[i-1][1] * math.Pow(c[i][1]/c[i-1][1], t)
}

func constant(value float64) curve { return curve{{0, value}, {1, value}} }

// The entries of a user, and of an item, in MovieLens 20M.
var (
	movieLensUsers = curve{
		{0, 20}, {.25, 35}, {.5, 68}, {.75, 155}, {.9, 334}, {.95, 520}, {.98, 820}, {.99, 1114},
		{.997, 1700}, {.999, 2300}, {.9999, 4200}, {1, 9254},
	}
	movieLensItems = curve{
		{0, 1}, {.15, 1.2}, {.25, 3}, {.5, 18}, {.75, 205}, {.9, 1305}, {.95, 3612}, {.99, 14388}, {.999, 42000}, {1, 67310},
	}
)

// shape describes a file of ratings, which is the same wherever it is generated.
type shape struct {
	users, items         int
	activity, popularity curve
	// copies repeats the users, each time with new choices.
	copies int
	// continuous values are not rounded to half stars.
	continuous bool
	// counts replaces the stars by counts with a long tail, such as plays of a song.
	counts bool
	// bot adds a user who has every item.
	bot bool
}

const tastes = 24

type item struct {
	taste                int
	bias, wanted, weight float64
}

func (s shape) write(out *bufio.Writer) {
	random := rand.New(rand.NewPCG(20, 2027))
	sizes, items := make([]int, s.users), make([]item, s.items)
	for rank, user := range random.Perm(s.users) {
		sizes[user] = int(s.activity.at(float64(rank) / float64(s.users-1)))
	}
	for rank, i := range random.Perm(s.items) {
		wanted := s.popularity.at(float64(rank) / float64(s.items-1))
		items[i] = item{random.IntN(tastes), .4*random.NormFloat64() + .06*(math.Log(wanted)-9), wanted, wanted}
	}
	// Sampling without replacement flattens the head, so two passes calibrate the weights.
	for range 2 {
		got := make([]float64, s.items)
		choose(random, sizes, items, func(c choice) {
			for _, i := range c.items {
				got[i]++
			}
		})
		for i := range items {
			items[i].weight *= (items[i].wanted + 5) / (got[i] + 5)
		}
	}
	if s.counts {
		fmt.Fprintln(out, "user,item,plays,timestamp")
	} else {
		fmt.Fprintln(out, "userId,movieId,rating,timestamp")
	}
	user := 0
	rate := func(c choice) {
		user++
		slices.Sort(c.items)
		since := 850000000 + random.IntN(560000000)
		for _, i := range c.items {
			value := c.bias + items[i].bias + .8*random.NormFloat64()
			if c.likes(items[i]) {
				value += .6
			}
			digits := 3
			if s.counts {
				value, digits = math.Floor(min(1e4, math.Pow(1-random.Float64(), -1/1.2))), 0
			} else if !s.continuous {
				value, digits = min(5, max(.5, math.Round(2*value)/2)), 1
			}
			fmt.Fprintf(out, "%d,%d,%.*f,%d\n", user, i+1, digits, value, since+random.IntN(1e7))
		}
	}
	for range max(1, s.copies) {
		choose(random, sizes, items, rate)
	}
	if s.bot {
		rate(choice{bias: 3, items: random.Perm(s.items)})
	}
}

// choice is one user's tastes and items.
type choice struct {
	tastes [2]int
	bias   float64
	items  []int
}

func (c choice) likes(i item) bool { return i.taste == c.tastes[0] || i.taste == c.tastes[1] }

// choose draws each user's items by weight, favouring the user's tastes.
func choose(random *rand.Rand, sizes []int, items []item, visit func(choice)) {
	// An item is in the urn in proportion to its weight, so a uniform draw is a weighted one.
	var urn []int32
	for i, item := range items {
		for range max(1, int(item.weight/4+.5)) {
			urn = append(urn, int32(i))
		}
	}
	lastUser := make([]int, len(items))
	var c choice
	for user, size := range sizes {
		c = choice{[2]int{random.IntN(tastes), random.IntN(tastes)}, 3.45 + .42*random.NormFloat64(), c.items[:0]}
		for len(c.items) < size {
			i := int(urn[random.IntN(len(urn))])
			if lastUser[i] != user+1 && (c.likes(items[i]) || random.IntN(3) == 0) {
				lastUser[i], c.items = user+1, append(c.items, i)
			}
		}
		visit(c)
	}
}
