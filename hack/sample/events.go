package sample

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// Unsold are the products, one for each hobby, that are in ShopCatalog but in nobody's events.
var Unsold = []string{"Family tent", "Steel mixing bowl", "Folding helmet", "Copper trowel", "Sable brush set", "Bass guitar strings"}

// Trending is the product that campers have taken to in the last two weeks.
const Trending = "Hammock"

const day = 24 * time.Hour

// Events returns a CSV file of the purchases in the 90 days before end, oldest first. Customers come a few
// times. In a visit they mostly go from one product of their hobby to the next in its list, as from the
// tent to the sleeping bag. The same arguments always give the same file.
func Events(seed uint64, customers int, end time.Time) []byte {
	random := rand.New(rand.NewPCG(seed, 1))
	var rows []string
	for i := range customers {
		own, bought := hobbies[i%len(hobbies)], map[string]bool{}
		for range 1 + random.IntN(3) {
			at := end.Add(-day - time.Duration(random.Int64N(int64(89*day))))
			titles := visit(random, own)
			if end.Sub(at) < 14*day && slices.Contains(own.products, Trending) {
				titles = append(titles, Trending)
			}
			for _, title := range titles {
				if at = at.Add(time.Duration(20+random.IntN(200)) * time.Second); !bought[title] {
					rows = append(rows, fmt.Sprintf("%s,%s,%s\n", at.UTC().Format(time.RFC3339), customerID(i), productID(title)))
				}
				bought[title] = true
			}
		}
	}
	slices.Sort(rows)
	return []byte("time,user,item\n" + strings.Join(rows, ""))
}

// visit returns the titles that a customer picks in one visit, in order.
func visit(random *rand.Rand, own hobby) (titles []string) {
	favourPopular := func() int { return int(math.Pow(random.Float64(), 2) * float64(len(own.products))) }
	at := favourPopular()
	for range 2 + random.IntN(4) {
		titles = append(titles, own.products[at])
		switch draw := random.Float64(); {
		case draw < 0.65:
			at = (at + 1) % len(own.products)
		case draw < 0.7:
			other := hobbies[random.IntN(len(hobbies))].products
			titles = append(titles, other[random.IntN(len(other))])
			fallthrough
		default:
			at = favourPopular()
		}
	}
	return titles
}

// ShopCatalog is Catalog with the unsold products.
func ShopCatalog() []byte {
	file := Catalog()
	for i, title := range Unsold {
		file = fmt.Appendf(file, "%s,%s,%s\n", productID(title), title, hobbies[i].name)
	}
	return file
}
