package main

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
)

// A shop's items lie in categories, and those in departments.
const (
	categoryItems        = 200
	departmentCategories = 25
	categoryBrands       = 8
)

// shop describes 180 days of clicks in short sessions. A session mostly stays in
// one category, and often moves to one of an item's few usual successors.
type shop struct{ events, items int }

// itemID scatters the items' numbers, so that those of a category are not adjacent.
func itemID(item, items int) int {
	const prime = 2_654_435_761
	return 1 + item*prime%items
}

// skewed draws a number below n. The low ones are far likelier, as by Zipf's law.
func skewed(random *rand.Rand, n int) int {
	offset := 1 + float64(n)/100
	return min(n-1, int(offset*math.Pow(1+float64(n)/offset, random.Float64())-offset))
}

func (s shop) write(out *bufio.Writer) {
	const start, period, meanSession = 1_750_000_000, 180 * 24 * 60 * 60, 5
	random, categories := rand.New(rand.NewPCG(50, 2027)), s.items/categoryItems
	inCategory := func(category int) int { return category%categories*categoryItems + skewed(random, categoryItems) }
	fmt.Fprintln(out, "session,item,time")
	for session, written := 1, 0; written < s.events; session++ {
		item, second := inCategory(skewed(random, categories)), start+written*period/s.events
		for more := true; more && written < s.events; more = random.IntN(meanSession) > 0 {
			fmt.Fprintf(out, "%d,%d,%d\n", session, itemID(item, s.items), second)
			written, second = written+1, second+5+random.IntN(120)
			switch category, move := item/categoryItems, random.IntN(100); {
			case move < 30:
				item = category*categoryItems + (7*item+1+random.IntN(3))%categoryItems
			case move < 80:
				item = inCategory(category)
			case move < 93:
				item = inCategory(category - category%departmentCategories + random.IntN(departmentCategories))
			default:
				item = inCategory(skewed(random, categories))
			}
		}
	}
}

// catalog describes the items of a shop.
type catalog struct{ items int }

func (c catalog) write(out *bufio.Writer) {
	random := rand.New(rand.NewPCG(51, 2027))
	fmt.Fprintln(out, "item,title,department,category,brand,price")
	for item := range c.items {
		category := item / categoryItems
		department := category / departmentCategories
		brand := department*categoryBrands + random.IntN(categoryBrands)
		fmt.Fprintf(out, "%d,brand%d kind%d style%d,d%d,c%d,b%d,%.2f\n", itemID(item, c.items),
			brand, category, skewed(random, 2000), department, category, brand, float64(1+category%40)*(1+3*random.Float64()))
	}
}
